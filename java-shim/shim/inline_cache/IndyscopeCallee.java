package java.lang.invoke;

import static java.lang.invoke.MethodHandles.Lookup.IMPL_LOOKUP;

import java.lang.reflect.Modifier;

/** The one Java method that a cache entry reaches, with a slot in which a stub can stand in for it. */
final class IndyscopeCallee {
    /** Calls the method. Its type is the method's own, after the receiver's exact class unless it is static. */
    final MethodHandle direct;
    /** Declares the method that {@code direct} runs. */
    final Class<?> holder;
    final String name;
    final String descriptor;
    final boolean isStatic;
    /** The stub's own state, which so lives no longer than the entry. */
    Object attachment;

    private final MutableCallSite slot;
    private volatile boolean revoked;

    private IndyscopeCallee(MethodHandle direct, MemberName method) {
        this.direct = direct;
        holder = method.getDeclaringClass();
        name = method.getName();
        descriptor = method.getMethodType().toMethodDescriptorString();
        isStatic = method.isStatic();
        slot = new MutableCallSite(direct);
    }

    /** What {@code handle} runs for receivers that pass the guard; null if that is not plain to see. */
    static IndyscopeCallee of(DirectMethodHandle handle, IndyscopeGuard receiver) {
        MemberName method = handle.member;
        MethodType type = method.getInvocationType();
        if (method.isStatic()) {
            return new IndyscopeCallee(handle.viewAsType(type, false), method);
        }
        Class<?> declared = handle.type().parameterType(0);
        Class<?> exact = receiver.getHeldClass();
        if (exact == null || !declared.isAssignableFrom(exact)) {
            return null;
        }
        MemberName selected = isDispatched(method) ? override(method, exact) : method;
        if (selected == null) {
            return null;
        }
        MethodHandle typed = handle.viewAsType(type.changeParameterType(0, declared), false);
        MethodHandle narrowing = receiver.narrowing(MethodType.methodType(declared, exact));
        return new IndyscopeCallee(MethodHandles.filterArguments(typed, 0, narrowing), selected);
    }

    /** Whether the receiver's class decides what a call of this method runs. */
    static boolean isDispatched(MemberName method) {
        byte kind = method.getReferenceKind();
        return (kind == MethodHandleInfo.REF_invokeVirtual || kind == MethodHandleInfo.REF_invokeInterface)
                && !method.canBeStaticallyBound();
    }

    private static MemberName override(MemberName method, Class<?> receiver) {
        MemberName found;
        try {
            found = IMPL_LOOKUP.findVirtual(receiver, method.getName(), method.getMethodType()).internalMemberName();
        } catch (ReflectiveOperationException | LinkageError e) {
            return null;
        }
        // A method of the same name overrides a package-private one only from within its package.
        Class<?> above = method.getDeclaringClass();
        Class<?> below = found.getDeclaringClass();
        boolean visible = (method.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0
                || above.getClassLoader() == below.getClassLoader() && above.getPackageName().equals(below.getPackageName());
        return visible && !found.isPrivate() && !found.isAbstract() ? found : null;
    }

    /** {@code plan} has the type of {@link #direct}. */
    synchronized void install(MethodHandle plan) {
        if (!revoked) {
            slot.setTarget(plan);
        }
    }

    void uninstall() {
        install(direct);
    }

    /** Empties the slot for good. */
    synchronized void revoke() {
        uninstall();
        revoked = true;
    }

    boolean isRevoked() {
        return revoked;
    }

    /** Calls whatever is in the slot. */
    MethodHandle invoker() {
        return slot.dynamicInvoker();
    }
}
