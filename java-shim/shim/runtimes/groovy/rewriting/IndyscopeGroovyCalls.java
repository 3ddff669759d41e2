package java.lang.invoke;

import jdk.internal.vm.annotation.ForceInline;

/**
 * The bootstrap methods of the calls that {@code optimize} rewrites in Groovy and in Groovy code. They are public
 * so that a class of any loader can name them. {@code original} is the replaced callee, which the JVM has resolved
 * with the caller's own access rights.
 */
public final class IndyscopeGroovyCalls {
    private static final MethodHandle ENABLED = IndyscopeJdk.newToken();
    /** Compiled code depends on its target, so {@link #isEnabled} is a constant there. */
    private static final MutableCallSite STATE = new MutableCallSite(ENABLED);

    private IndyscopeGroovyCalls() {}

    /** Links a call of a static helper of Groovy's runtime. The site runs the helper until it gets an inline cache. */
    public static CallSite linkHelper(MethodHandles.Lookup caller, String name, MethodType type, MethodHandle original) {
        return new ConstantCallSite(original);
    }

    /** Links a call of {@code MetaClass.invokeMethod} whose receiver is often a closure. */
    public static CallSite linkClosureCall(MethodHandles.Lookup caller, String name, MethodType type, MethodHandle original) {
        try {
            return bindSite(new IndyscopeGroovyClosureCalls(caller.lookupClass(), original), "invokeMethod", type, original);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError unknownVersion) {
            return new ConstantCallSite(original);
        }
    }

    /** Returns a site of {@code type} that calls {@code method} of {@code target}, which takes the metaclass as an {@code Object}. */
    private static CallSite bindSite(Object target, String method, MethodType type, MethodHandle original)
            throws ReflectiveOperationException {
        // The target passes the site's arguments to the original callee unchecked.
        if (original.type() != type || type.parameterType(0).isPrimitive()) {
            throw new WrongMethodTypeException(original.type() + " cannot be the callee of a site of type " + type);
        }
        MethodType erased = type.changeParameterType(0, Object.class);
        MethodHandle bound = MethodHandles.Lookup.IMPL_LOOKUP.findVirtual(target.getClass(), method, erased).bindTo(target);
        return new ConstantCallSite(bound.copyWith(type, bound.form));
    }

    @ForceInline
    static boolean isEnabled() {
        return IndyscopeJdk.getTarget(STATE) == ENABLED;
    }

    /** While {@code isEnabled} is false, the rewritten calls in Groovy's own runtime run their original callees. */
    @IndyscopeBinding
    static void setEnabled(boolean isEnabled) {
        MethodHandleNatives.setCallSiteTargetVolatile(STATE, isEnabled ? ENABLED : IndyscopeJdk.newToken());
    }
}
