package java.lang.invoke;

import static java.lang.invoke.MethodHandleNatives.Constants.REF_invokeStatic;
import static java.lang.invoke.MethodHandleNatives.Constants.REF_invokeVirtual;
import static java.lang.invoke.MethodHandleStatics.UNSAFE;

import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.ForceInline;

/**
 * JDK internals whose names differ between releases. The JIT compilers see through {@code linkTo...}
 * with a constant member, so each costs what the intrinsic behind it costs.
 */
final class IndyscopeJdk {
    private static final long THREAD_ID = UNSAFE.objectFieldOffset(Thread.class, "tid");
    private static final long CLASS_LOADER = UNSAFE.objectFieldOffset(Class.class, "classLoader");
    private static final MemberName CARRIER =
            either(REF_invokeStatic, Thread.class, "currentCarrierThread", "currentThread", Thread.class);
    private static final MemberName GET_REFERENCE =
            either(REF_invokeVirtual, Unsafe.class, "getReference", "getObject", Object.class, Object.class, long.class);
    private static final int[] RARELY_TRUE = {10_000, 1};

    private static final boolean USES_JVMCI_COMPILER = IndyscopeNative.usesJvmciCompiler();

    private IndyscopeJdk() {}

    @IndyscopeBinding
    static boolean usesJvmciCompiler() {
        return USES_JVMCI_COMPILER;
    }

    /**
     * Returns the target of {@code site}, and makes compiled code depend on it. C1 and C2 record that
     * dependency for a read of the field, and may leave {@code getTarget} uninlined in a deep chain of
     * calls. Graal records it only for {@code getTarget}, and only if the result is used.
     */
    @ForceInline
    static MethodHandle getTarget(MutableCallSite site) {
        MethodHandle target = site.target;
        return USES_JVMCI_COMPILER ? site.getTarget() : target;
    }

    static MemberName staticMethod(Class<?> owner, String name, MethodType type) throws ReflectiveOperationException {
        return MethodHandles.Lookup.IMPL_LOOKUP.resolveOrFail(REF_invokeStatic, owner, name, type);
    }

    static MemberName either(
            byte kind, Class<?> owner, String newName, String oldName, Class<?> result, Class<?>... parameters) {
        MethodType type = MethodType.methodType(result, parameters);
        for (String name : new String[] {newName, oldName}) {
            try {
                return MethodHandles.Lookup.IMPL_LOOKUP.resolveOrFail(kind, owner, name, type);
            } catch (ReflectiveOperationException absent) {
                continue;
            }
        }
        throw new LinkageError(newName);
    }

    @ForceInline
    static long threadId() {
        return UNSAFE.getLong(Thread.currentThread(), THREAD_ID);
    }

    /** The id of the platform thread that runs this one. */
    @ForceInline
    static long carrierId() throws Throwable {
        return UNSAFE.getLong((Thread) MethodHandle.linkToStatic(CARRIER), THREAD_ID);
    }

    @ForceInline
    static Object getReference(Object holder, long offset) {
        try {
            return (Object) MethodHandle.linkToSpecial(UNSAFE, holder, offset, GET_REFERENCE);
        } catch (Throwable outOfStack) {
            throw MethodHandleStatics.uncaughtException(outOfStack);
        }
    }

    /** Unlike {@code getClassLoader}, this asks no security manager. */
    static ClassLoader loaderOf(Class<?> type) {
        return (ClassLoader) getReference(type, CLASS_LOADER);
    }

    /** Tells C2 that a branch is rare, since all sites share the filters' bytecode and so its profile. */
    @ForceInline
    static boolean rarely(boolean condition) {
        return MethodHandleImpl.isCompileConstant(RARELY_TRUE)
                ? MethodHandleImpl.profileBoolean(condition, RARELY_TRUE)
                : condition;
    }

    /** A handle that is only ever compared. Making a real one would spin classes. */
    static MethodHandle newToken() {
        try {
            return (MethodHandle) UNSAFE.allocateInstance(DirectMethodHandle.class);
        } catch (InstantiationException impossible) {
            throw new InternalError(impossible);
        }
    }
}
