package java.lang.invoke;

import static java.lang.invoke.MethodHandleStatics.UNSAFE;

import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/** The steps by which a closure passes a method call or a property access to its owner and its delegate. */
final class IndyscopeGroovyClosureTargets {
    /** The owner or delegate has no such method in its metaclass. */
    static final Object NOT_FOUND = new Object();
    /** No entry says whether it has, and nothing has run. */
    static final Object UNRESOLVED = new Object();

    // The values of Closure.resolveStrategy. Any other means that the owner comes first.
    private static final int DELEGATE_FIRST = 1;
    private static final int OWNER_ONLY = 2;
    private static final int DELEGATE_ONLY = 3;
    private static final int TO_SELF = 4;

    private IndyscopeGroovyClosureTargets() {}

    /** The state of both kinds of delegation. The strategy, owner and delegate are read on each call. */
    private abstract static class Delegation extends IndyscopeGroovyTarget {
        final IndyscopeGroovyRuntime groovy;
        final IndyscopeGroovyProtocol protocol;
        final String name;
        /** The class around the closure, whose private members Groovy 5 and 6 also try; null where they do not. */
        final Class<?> thisType;

        final IndyscopeGroovyDispatcher firstStep;
        final IndyscopeGroovyDispatcher secondStep;

        Delegation(IndyscopeGroovyResolution resolution, IndyscopeGroovyOperation operation, Class<?> thisType) throws Throwable {
            groovy = resolution.groovy;
            protocol = groovy.getProtocol();
            name = resolution.name;
            this.thisType = groovy.majorVersion == 4 ? null : thisType;
            firstStep = resolution.newDispatcher(operation);
            secondStep = resolution.newDispatcher(operation);
        }

        @ForceInline
        final boolean isSubclassInstance(Object object) {
            return thisType != null && thisType != object.getClass() && thisType.isInstance(object);
        }
    }

    /** {@code ClosureMetaClass.invokeMethod}, for a method that the closure itself does not have. */
    static final class MethodDelegation extends Delegation {
        private final Object metaClass;
        private final Class<?> sender;
        private final IndyscopeGroovyDispatcher directStep;

        MethodDelegation(IndyscopeGroovyResolution resolution, Class<?> sender) throws Throwable {
            super(resolution, IndyscopeGroovyOperation.INVOKE_METHOD, resolution.groovy.getThisType(sender));
            metaClass = resolution.stockMetaClass;
            this.sender = sender;
            directStep = resolution.newDispatcher(IndyscopeGroovyOperation.INVOKE_DELEGATE_METHOD);
        }

        @Override
        @ForceInline
        @IndyscopeHidden
        Object invoke(Object closure, Object arguments) throws Throwable {
            int strategy = UNSAFE.getInt(closure, groovy.resolveStrategyOffset);
            Object owner = IndyscopeJdk.getReference(closure, groovy.ownerOffset);
            Object delegate = IndyscopeJdk.getReference(closure, groovy.delegateOffset);
            boolean isDelegateFirst = strategy == DELEGATE_FIRST || strategy == DELEGATE_ONLY;
            Object first = isDelegateFirst ? delegate : owner;
            Object second = isDelegateFirst ? owner : delegate;
            boolean isUnusual = strategy == TO_SELF || first == null || first == closure || second == closure;
            Object result = isUnusual ? UNRESOLVED : directStep.dispatch(first, name, arguments);
            if (result != NOT_FOUND && result != UNRESOLVED) {
                return result;
            }
            boolean isOnly = strategy == OWNER_ONLY || strategy == DELEGATE_ONLY;
            if (result == UNRESOLVED || isOnly && !groovy.objectClass.isInstance(first)) {
                return runMetaClass(closure, arguments);
            }
            return invokeOnEach(first, isOnly ? first : second, arguments);
        }

        @DontInline
        @IndyscopeHidden
        private Object runMetaClass(Object closure, Object arguments) throws Throwable {
            return protocol.metaInvokeWithSender.invokeBasic(metaClass, sender, closure, name, arguments, Boolean.FALSE, Boolean.FALSE);
        }

        /** Not inlined: the chain of owners recurses through here, and C2 would copy each level into each site. */
        @DontInline
        @IndyscopeHidden
        private Object invokeOnEach(Object first, Object second, Object arguments) throws Throwable {
            Object result = firstStep.attempt(first, name, arguments);
            if (!(result instanceof IndyscopeGroovyFailure)) {
                return result;
            }
            IndyscopeGroovyFailure missing = findMissingMethod((IndyscopeGroovyFailure) result, true);
            if (missing == null) {
                return result;
            }
            result = retryAsThisType(first, arguments, missing);
            if (!(result instanceof IndyscopeGroovyFailure) || second == first) {
                return result;
            }
            IndyscopeGroovyFailure firstFailure = (IndyscopeGroovyFailure) result;
            result = secondStep.attempt(second, name, arguments);
            if (!(result instanceof IndyscopeGroovyFailure)) {
                return result;
            }
            missing = findMissingMethod((IndyscopeGroovyFailure) result, groovy.majorVersion > 4);
            if (missing == null) {
                return result;
            }
            if (groovy.majorVersion == 4) {
                return missing == result ? firstFailure : missing;
            }
            result = retryAsThisType(second, arguments, missing);
            return result instanceof IndyscopeGroovyFailure ? firstFailure.addSuppressed((IndyscopeGroovyFailure) result, arguments) : result;
        }

        /** Returns the {@code MissingMethodException} that {@code failure} is or wraps, or null if it must propagate. */
        @IndyscopeHidden
        private IndyscopeGroovyFailure findMissingMethod(IndyscopeGroovyFailure failure, boolean requiresSameName) throws Throwable {
            if (failure.isInstanceOf(groovy.missingMethodClass)) {
                return failure;
            }
            IndyscopeGroovyFailure root = failure.findRootCause();
            return root != null && (requiresSameName ? root.isMissingMethod(name, null) : root.isInstanceOf(groovy.missingMethodClass)) ? root : null;
        }

        @IndyscopeHidden
        private Object retryAsThisType(Object object, Object arguments, IndyscopeGroovyFailure failure) throws Throwable {
            if (!isSubclassInstance(object)) {
                return failure;
            }
            try {
                return protocol.invokeWithSender(thisType, object, name, arguments, Boolean.TRUE);
            } catch (RuntimeException thrown) {
                return failure.addSuppressed(IndyscopeGroovyFailure.of(groovy, thrown), arguments);
            }
        }
    }

    /** {@code Closure.getProperty} and {@code Closure.setProperty}, for a property that the closure itself does not have. */
    static final class PropertyDelegation extends Delegation {
        private final boolean isWrite;

        PropertyDelegation(IndyscopeGroovyResolution resolution, boolean isWrite) throws Throwable {
            super(resolution, isWrite ? IndyscopeGroovyOperation.SET_PROPERTY : IndyscopeGroovyOperation.GET_PROPERTY,
                    resolution.groovy.generatedClosureClass.isInstance(resolution.receiver)
                            ? resolution.groovy.getThisType(resolution.receiver.getClass())
                            : null);
            this.isWrite = isWrite;
        }

        @Override
        @ForceInline
        @IndyscopeHidden
        Object invoke(Object closure, Object value) throws Throwable {
            int strategy = UNSAFE.getInt(closure, groovy.resolveStrategyOffset);
            Object owner = IndyscopeJdk.getReference(closure, groovy.ownerOffset);
            Object delegate = IndyscopeJdk.getReference(closure, groovy.delegateOffset);
            boolean isDelegateFirst = strategy == DELEGATE_FIRST || strategy == DELEGATE_ONLY;
            Object first = isDelegateFirst ? delegate : owner;
            if (strategy == TO_SELF || first == null || owner == closure || delegate == closure) {
                return protocol.run(firstStep.operation, null, closure, name, value);
            }
            Object result = firstStep.attempt(first, name, value);
            if (!(result instanceof IndyscopeGroovyFailure)) {
                return result;
            }
            Object second = strategy == OWNER_ONLY || strategy == DELEGATE_ONLY ? first : isDelegateFirst ? owner : delegate;
            return recover((IndyscopeGroovyFailure) result, first, second, value);
        }

        @DontInline
        @IndyscopeHidden
        private Object recover(IndyscopeGroovyFailure firstFailure, Object first, Object second, Object value) throws Throwable {
            Object result = retryAsThisType(first, value, firstFailure);
            boolean triesSecond = isWrite
                    || second != null && (firstFailure.isInstanceOf(groovy.missingPropertyClass) || firstFailure.isInstanceOf(groovy.missingFieldClass));
            if (!(result instanceof IndyscopeGroovyFailure) || second == first || !triesSecond) {
                return result;
            }
            IndyscopeGroovyFailure failure = (IndyscopeGroovyFailure) result;
            result = secondStep.attempt(second, name, value);
            if (result instanceof IndyscopeGroovyFailure) {
                result = retryAsThisType(second, value, (IndyscopeGroovyFailure) result);
            }
            return result instanceof IndyscopeGroovyFailure ? failure.addSuppressed((IndyscopeGroovyFailure) result, value) : result;
        }

        @IndyscopeHidden
        private Object retryAsThisType(Object object, Object value, IndyscopeGroovyFailure failure) throws Throwable {
            if (object == null || !isSubclassInstance(object)) {
                return failure;
            }
            try {
                Object metaClass = protocol.getOwnMetaClass(object);
                return isWrite
                        ? protocol.metaSetWithSender.invokeBasic(metaClass, thisType, object, name, value, Boolean.FALSE, Boolean.TRUE)
                        : protocol.metaGetWithSender.invokeBasic(metaClass, thisType, object, name, Boolean.FALSE, Boolean.TRUE);
            } catch (RuntimeException thrown) {
                return failure.addSuppressed(IndyscopeGroovyFailure.of(groovy, thrown), value);
            }
        }
    }
}
