package java.lang.invoke;

import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * A {@code GroovyRuntimeException} that one step of a call returns to the step before, where Groovy would throw it.
 *
 * <p>The failure of a lookup that is proven to find nothing is lazy: it is a constant, and its exception is created only
 * if no step recovers from it. No failure reaches the program, since {@link IndyscopeGroovyDispatcher#invoke} throws it.
 */
final class IndyscopeGroovyFailure {
    private final IndyscopeGroovyRuntime groovy;
    private final Class<?> exceptionClass;
    /** Null if this failure is lazy. */
    private final Throwable thrown;
    /** The name and the receiver's class of a lazy failure. */
    private final String name;

    private final Class<?> type;
    /** If not null, this lazy failure is {@code primary} with {@code suppressed} added. */
    private final IndyscopeGroovyFailure primary;

    private final IndyscopeGroovyFailure suppressed;

    private IndyscopeGroovyFailure(IndyscopeGroovyRuntime groovy, Class<?> exceptionClass, Throwable thrown, String name, Class<?> type,
            IndyscopeGroovyFailure primary, IndyscopeGroovyFailure suppressed) {
        this.groovy = groovy;
        this.exceptionClass = exceptionClass;
        this.thrown = thrown;
        this.name = name;
        this.type = type;
        this.primary = primary;
        this.suppressed = suppressed;
    }

    /** Returns the lazy failure of a lookup of {@code name} in {@code type}; {@code exceptionClass} says of which kind of member. */
    static IndyscopeGroovyFailure ofLookup(IndyscopeGroovyRuntime groovy, Class<?> exceptionClass, String name, Class<?> type) {
        return new IndyscopeGroovyFailure(groovy, exceptionClass, null, name, type, null, null);
    }

    /** Returns {@code thrown} as a failure. Rethrows it unless it is a {@code GroovyRuntimeException}, since no step handles another. */
    @DontInline
    @IndyscopeHidden
    static IndyscopeGroovyFailure of(IndyscopeGroovyRuntime groovy, Throwable thrown) throws Throwable {
        if (!groovy.runtimeExceptionClass.isInstance(thrown)) {
            throw thrown;
        }
        return new IndyscopeGroovyFailure(groovy, thrown.getClass(), thrown, null, null, null, null);
    }

    @ForceInline
    boolean isInstanceOf(Class<?> expected) {
        return exceptionClass == expected || thrown != null && expected.isInstance(thrown);
    }

    /** Whether this is a {@code MissingMethodException} for {@code methodName}, and for {@code receiverClass} unless that is null. */
    @ForceInline
    @IndyscopeHidden
    boolean isMissingMethod(String methodName, Class<?> receiverClass) throws Throwable {
        if (thrown != null) {
            return isThrownMissingMethod(methodName, receiverClass);
        }
        return exceptionClass == groovy.missingMethodClass && (receiverClass == null || type == receiverClass) && name.equals(methodName);
    }

    @DontInline
    @IndyscopeHidden
    private boolean isThrownMissingMethod(String methodName, Class<?> receiverClass) throws Throwable {
        IndyscopeGroovyProtocol protocol = groovy.getProtocol();
        return groovy.missingMethodClass.isInstance(thrown)
                && (receiverClass == null || protocol.getMissingType.invokeBasic(thrown) == receiverClass)
                && methodName.equals(protocol.getMissingName.invokeBasic(thrown));
    }

    /** If a {@code methodMissing} closure itself called a missing method, throws that exception. Otherwise returns this. */
    @ForceInline
    @IndyscopeHidden
    IndyscopeGroovyFailure throwCauseOfFailedHook() throws Throwable {
        if (isInstanceOf(groovy.executionFailedClass)) {
            throw (Throwable) groovy.missingMethodClass.cast(thrown.getCause());
        }
        return this;
    }

    /** Returns the cause that {@code ClosureMetaClass} inspects in a thrown exception, or null if that is not one of Groovy's. */
    @DontInline
    @IndyscopeHidden
    IndyscopeGroovyFailure findRootCause() throws Throwable {
        Throwable root = thrown;
        while (root.getCause() != root && groovy.runtimeExceptionClass.isInstance(root.getCause())) {
            root = root.getCause();
        }
        // Groovy 4 goes on to a cause of any class, and later versions stop before it.
        return groovy.majorVersion == 4 && root.getCause() != null && root.getCause() != root ? null : of(groovy, root);
    }

    /** Returns this failure with {@code other} as a suppressed exception, which Groovy 4 does not record. */
    @DontInline
    @IndyscopeHidden
    IndyscopeGroovyFailure addSuppressed(IndyscopeGroovyFailure other, Object operand) throws Throwable {
        if (groovy.majorVersion == 4) {
            return this;
        }
        if (thrown == null) {
            return new IndyscopeGroovyFailure(groovy, exceptionClass, null, name, type, this, other);
        }
        thrown.addSuppressed(other.toThrowable(operand));
        return this;
    }

    /** Returns the exception that Groovy would have thrown. {@code operand} is that of the call which failed. */
    @DontInline
    @IndyscopeHidden
    Throwable toThrowable(Object operand) throws Throwable {
        if (thrown != null) {
            return thrown;
        }
        if (primary != null) {
            Throwable exception = primary.toThrowable(operand);
            exception.addSuppressed(suppressed.toThrowable(operand));
            return exception;
        }
        IndyscopeGroovyProtocol protocol = groovy.getProtocol();
        Object exception = exceptionClass == groovy.missingMethodClass
                ? protocol.newMissingMethod.invokeBasic(name, type, operand, Boolean.FALSE)
                : protocol.newMissingProperty.invokeBasic(name, type);
        return (Throwable) exception;
    }
}
