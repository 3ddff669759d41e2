package java.lang.invoke;

import static java.lang.invoke.MethodHandleStatics.UNSAFE;

import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/** Runs before a method handle that stands for an instruction, and covers the cases where the two differ. */
final class IndyscopeCallGuard {
    private final Class<?> type;

    @Stable
    private boolean initialized;

    private IndyscopeCallGuard(Class<?> type) {
        this.type = type;
    }

    static CallSite always(boolean answer, MethodType type) {
        MethodHandle constant = MethodHandles.constant(boolean.class, answer);
        return new ConstantCallSite(MethodHandles.dropArguments(constant, 0, type.parameterList()));
    }

    /** Shut for null and for a receiver of the wrong class, for which the JVM has its own messages. */
    static CallSite forInstancesOf(Class<?> receiver) throws ReflectiveOperationException {
        return new IndyscopeCallGuard(receiver).site("admits", MethodType.methodType(boolean.class, Object.class));
    }

    /**
     * Always open, once it has initialized the class of a static method or a constructor. A handle would
     * do that too, but with frames of its own in the initializer's stack traces.
     */
    static CallSite afterInitializing(MemberName method) throws ReflectiveOperationException {
        MethodType type = MethodType.methodType(boolean.class);
        return UNSAFE.shouldBeInitialized(method.getDeclaringClass())
                ? new IndyscopeCallGuard(method.getDeclaringClass()).site("initializes", type)
                : always(true, type);
    }

    private CallSite site(String name, MethodType type) throws ReflectiveOperationException {
        MethodHandle test = MethodHandles.Lookup.IMPL_LOOKUP.findVirtual(IndyscopeCallGuard.class, name, type);
        return new ConstantCallSite(test.bindTo(this));
    }

    @ForceInline
    @IndyscopeHidden
    boolean admits(Object receiver) {
        return type.isInstance(receiver);
    }

    @ForceInline
    @IndyscopeHidden
    boolean initializes() {
        if (!initialized) {
            initializeOrWait();
        }
        return true;
    }

    @DontInline
    @IndyscopeHidden
    @LambdaForm.Compiled
    private void initializeOrWait() {
        initialize(type);
        // A call from within the initializer gets here early, and other threads must still wait.
        if (!UNSAFE.shouldBeInitialized(type)) {
            initialized = true;
        }
    }

    @IndyscopeHidden
    private static native void initialize(Class<?> type);
}
