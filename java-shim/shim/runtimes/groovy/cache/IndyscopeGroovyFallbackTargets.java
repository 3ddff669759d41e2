package java.lang.invoke;

import static java.lang.invoke.IndyscopeGroovyProtocol.findPublic;
import static java.lang.invoke.MethodHandleStatics.UNSAFE;

import java.lang.ref.WeakReference;
import java.util.Map;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/** The steps of the meta-object protocol that try one thing on a receiver and then another. */
final class IndyscopeGroovyFallbackTargets {
    private IndyscopeGroovyFallbackTargets() {}

    /** A step for the name of one resolution. */
    private abstract static class Step extends IndyscopeGroovyTarget {
        final IndyscopeGroovyRuntime groovy;
        final String name;

        Step(IndyscopeGroovyResolution resolution) {
            groovy = resolution.groovy;
            name = resolution.name;
        }
    }

    /** Calls a {@code GroovyObject}'s own {@code invokeMethod} if its metaclass has no such method. */
    static final class InvokeMethodFallback extends Step {
        private final IndyscopeGroovyTarget metaClassStep;
        private final IndyscopeGroovyDispatcher objectStep;

        InvokeMethodFallback(IndyscopeGroovyResolution resolution, IndyscopeGroovyTarget metaClassStep, boolean fallsBack) throws Throwable {
            super(resolution);
            this.metaClassStep = metaClassStep;
            objectStep = fallsBack ? resolution.newDispatcher(IndyscopeGroovyOperation.INVOKE_ON_OBJECT) : null;
        }

        @Override
        @ForceInline
        @IndyscopeHidden
        Object invoke(Object receiver, Object arguments) throws Throwable {
            Object result;
            try {
                result = metaClassStep.invoke(receiver, arguments);
            } catch (RuntimeException thrown) {
                result = IndyscopeGroovyFailure.of(groovy, thrown);
            }
            return result instanceof IndyscopeGroovyFailure ? recover((IndyscopeGroovyFailure) result, receiver, arguments) : result;
        }

        @DontInline
        @IndyscopeHidden
        private Object recover(IndyscopeGroovyFailure failure, Object receiver, Object arguments) throws Throwable {
            boolean isMissing = failure.throwCauseOfFailedHook().isMissingMethod(name, receiver.getClass());
            return isMissing && objectStep != null ? objectStep.dispatch(receiver, name, arguments) : failure;
        }
    }

    /**
     * The end of {@code MetaClassImpl.invokePropertyOrMissing}: calls the value that a property, a map or a script's binding has
     * for a method's name.
     */
    static final class CallableValue extends Step {
        private final IndyscopeGroovyProtocol protocol;
        /** Reads the property, or is null. */
        private final IndyscopeGroovyTarget property;

        private final MethodHandle getBinding;
        private final MethodHandle getVariables;
        private final MethodHandle getValueMetaClass;
        private final IndyscopeGroovyDispatcher closureStep;
        /** Null if {@code invokeMissingMethod} is not resolved. */
        private final IndyscopeGroovyTarget missingStep;

        private final Object metaClass;

        CallableValue(IndyscopeGroovyResolution resolution, IndyscopeGroovyTarget property, IndyscopeGroovyTarget missingStep) throws Throwable {
            super(resolution);
            this.property = property;
            this.missingStep = missingStep;
            protocol = groovy.getProtocol();
            metaClass = resolution.stockMetaClass;
            boolean readsBinding = property == null && !(resolution.receiver instanceof Map);
            getBinding = readsBinding ? findPublic(groovy.scriptClass, "getBinding") : null;
            getVariables = readsBinding ? findPublic(groovy.bindingClass, "getVariables") : null;
            getValueMetaClass = IndyscopeGroovyRuntime.erase(groovy.findMethod(groovy.classInfoClass, "getMetaClass", 1));
            closureStep = resolution.newDispatcher(IndyscopeGroovyOperation.INVOKE_CLOSURE_VALUE);
        }

        @Override
        @ForceInline
        @IndyscopeHidden
        Object invoke(Object receiver, Object arguments) throws Throwable {
            Object value = property != null
                    ? property.invoke(receiver, null)
                    : ((Map<?, ?>) (getBinding == null ? receiver : getVariables.invokeBasic(getBinding.invokeBasic(receiver)))).get(name);
            if (value == null && missingStep != null) {
                return missingStep.invoke(receiver, arguments);
            }
            if (groovy.closureClass.isInstance(value)) {
                Object result = closureStep.attempt(value, "doCall", arguments);
                if (!(result instanceof IndyscopeGroovyFailure) || !((IndyscopeGroovyFailure) result).isInstanceOf(groovy.missingMethodClass)) {
                    return result;
                }
            }
            return callOtherValue(receiver, value, arguments);
        }

        @DontInline
        @IndyscopeHidden
        private Object callOtherValue(Object receiver, Object value, Object arguments) throws Throwable {
            if (value != null && !(value instanceof Map) && !name.equals("call")) {
                Object classInfo = groovy.getClassInfo(value instanceof Class ? (Class<?>) value : value.getClass());
                try {
                    return protocol.metaInvoke.invokeBasic(getValueMetaClass.invokeBasic(classInfo, value), value, "call", arguments);
                } catch (RuntimeException thrown) {
                    if (!groovy.missingMethodClass.isInstance(thrown)) {
                        throw thrown;
                    }
                }
            }
            return protocol.invokeMissingMethod.invokeBasic(metaClass, receiver, name, arguments);
        }
    }

    /** A {@code methodMissing} that is a closure. Groovy marks a {@code MissingMethodException} from inside it. */
    static final class MethodMissingClosure extends Step {
        private final IndyscopeGroovyTarget hook;
        private final MethodHandle newMarkedException;

        MethodMissingClosure(IndyscopeGroovyResolution resolution, IndyscopeGroovyTarget hook) throws ReflectiveOperationException {
            super(resolution);
            newMarkedException = groovy.getProtocol()
                    .findConstructor("MissingMethodExecutionFailed", String.class, Class.class, Object[].class, boolean.class, Throwable.class);
            this.hook = hook;
        }

        @Override
        @ForceInline
        @IndyscopeHidden
        Object invoke(Object receiver, Object arguments) throws Throwable {
            try {
                return hook.invoke(receiver, arguments);
            } catch (RuntimeException thrown) {
                throw markException(thrown);
            }
        }

        @DontInline
        @IndyscopeHidden
        private Throwable markException(Throwable thrown) throws Throwable {
            Class<?> type = groovy.missingMethodClass;
            Throwable missing = groovy.invocationExceptionClass.isInstance(thrown) ? thrown.getCause() : thrown;
            if (!type.isInstance(missing)) {
                return thrown;
            }
            return (Throwable) (Object) newMarkedException.invokeBasic(groovy.callOn(missing, type, "getMethod"), missing.getClass(),
                    groovy.callOn(missing, type, "getArguments"), groovy.callOn(missing, type, "isStatic"), missing);
        }
    }

    /** A {@code propertyMissing} hook. Groovy unwraps a {@code MissingPropertyException} from inside it. */
    static final class PropertyMissingHook extends Step {
        private final IndyscopeGroovyTarget hook;

        PropertyMissingHook(IndyscopeGroovyResolution resolution, IndyscopeGroovyTarget hook) {
            super(resolution);
            this.hook = hook;
        }

        @Override
        @ForceInline
        @IndyscopeHidden
        Object invoke(Object receiver, Object value) throws Throwable {
            try {
                return hook.invoke(receiver, value);
            } catch (RuntimeException thrown) {
                boolean isWrapped = groovy.invocationExceptionClass.isInstance(thrown) && groovy.missingPropertyClass.isInstance(thrown.getCause());
                throw isWrapped ? thrown.getCause() : thrown;
            }
        }
    }

    /** {@code Script.invokeMethod}: the metaclass, and then a closure that a property of the method's name holds. */
    static final class ScriptMethod extends Step {
        private final IndyscopeGroovyDispatcher metaClassStep;
        private final IndyscopeGroovyDispatcher propertyStep;
        private final MethodHandle callClosure;

        ScriptMethod(IndyscopeGroovyResolution resolution) throws Throwable {
            super(resolution);
            metaClassStep = resolution.newDispatcher(IndyscopeGroovyOperation.INVOKE_ON_META_CLASS);
            propertyStep = resolution.newDispatcher(IndyscopeGroovyOperation.GET_PROPERTY);
            callClosure = findPublic(groovy.closureClass, "call", Object[].class);
        }

        @Override
        @IndyscopeHidden
        Object invoke(Object script, Object arguments) throws Throwable {
            Object missing = metaClassStep.attempt(script, name, arguments);
            if (!(missing instanceof IndyscopeGroovyFailure) || !((IndyscopeGroovyFailure) missing).isMissingMethod(name, null)) {
                return missing;
            }
            Object result = propertyStep.attempt(script, name, null);
            if (groovy.closureClass.isInstance(result)) {
                try {
                    return callClosure.invokeBasic(result, arguments);
                } catch (RuntimeException thrown) {
                    result = IndyscopeGroovyFailure.of(groovy, thrown);
                }
            }
            return result instanceof IndyscopeGroovyFailure && !((IndyscopeGroovyFailure) result).isInstanceOf(groovy.missingPropertyClass) ? result : missing;
        }
    }

    /** {@code Script.getProperty}: the binding, and then the metaclass. */
    static final class ScriptProperty extends Step {
        private final long bindingOffset;
        private final long variablesOffset;
        private final MethodHandle getVariable;
        private final IndyscopeGroovyDispatcher metaClassStep;

        ScriptProperty(IndyscopeGroovyResolution resolution) throws Throwable {
            super(resolution);
            bindingOffset = UNSAFE.objectFieldOffset(groovy.scriptClass, "binding");
            variablesOffset = UNSAFE.objectFieldOffset(groovy.bindingClass, "variables");
            getVariable = findPublic(groovy.bindingClass, "getVariable", String.class);
            metaClassStep = resolution.newDispatcher(IndyscopeGroovyOperation.GET_ON_META_CLASS);
        }

        @Override
        @ForceInline
        @IndyscopeHidden
        Object invoke(Object script, Object operand) throws Throwable {
            Object binding = IndyscopeJdk.getReference(script, bindingOffset);
            if (binding == null) {
                return groovy.getProtocol().objectGet.invokeBasic(script, name);
            }
            try {
                if (binding.getClass() != groovy.bindingClass) {
                    return getVariable.invokeBasic(binding, name);
                }
                Map<?, ?> variables = (Map<?, ?>) IndyscopeJdk.getReference(binding, variablesOffset);
                Object value = variables == null ? null : variables.get(name);
                if (value != null || variables != null && variables.containsKey(name)) {
                    return value;
                }
            } catch (RuntimeException thrown) {
                if (!groovy.missingPropertyClass.isInstance(thrown)) {
                    throw thrown;
                }
            }
            return metaClassStep.dispatch(script, name, null);
        }
    }

    /** Calls the receiver's current metaclass, which is the program's own. {@code sender} is null for the overload without one. */
    static final class CustomMetaClassCall extends Step {
        private final IndyscopeGroovyProtocol protocol;
        private final Class<?> sender;
        private final MethodHandle initialize;
        /** Groovy initializes a metaclass when a site first selects from it. Threads race on this, which at worst repeats that. */
        private WeakReference<Object> lastInitialized = new WeakReference<>(null);

        CustomMetaClassCall(IndyscopeGroovyResolution resolution, Class<?> sender) throws Throwable {
            super(resolution);
            protocol = groovy.getProtocol();
            this.sender = sender;
            initialize = findPublic(groovy.metaClassClass, "initialize");
        }

        @Override
        @ForceInline
        @IndyscopeHidden
        Object invoke(Object receiver, Object arguments) throws Throwable {
            Object metaClass = protocol.findMetaClass.invokeBasic(receiver);
            if (lastInitialized.get() != metaClass) {
                Object ignored = initialize.invokeBasic(metaClass);
                lastInitialized = new WeakReference<>(metaClass);
            }
            return sender == null
                    ? protocol.metaInvoke.invokeBasic(metaClass, receiver, name, arguments)
                    : protocol.metaInvokeWithSender.invokeBasic(metaClass, sender, receiver, name, arguments, Boolean.FALSE, Boolean.FALSE);
        }
    }

    /** The outermost step at one of Groovy's own sites: it throws what the calling code must see. */
    static final class ExceptionUnwrapping extends Step {
        private final IndyscopeGroovyTarget step;
        private final boolean passesFirstArgument;
        private final boolean mayFail;

        /** {@code passesFirstArgument} is for a property write, whose operand is the value. */
        ExceptionUnwrapping(IndyscopeGroovyResolution resolution, IndyscopeGroovyTarget step, boolean passesFirstArgument) {
            super(resolution);
            this.step = step;
            this.passesFirstArgument = passesFirstArgument;
            mayFail = step.mayMissMethod();
        }

        @Override
        boolean mayMissMethod() {
            return mayFail;
        }

        @Override
        @ForceInline
        @IndyscopeHidden
        Object invoke(Object receiver, Object arguments) throws Throwable {
            Object result;
            try {
                result = step.invoke(receiver, passesFirstArgument ? ((Object[]) arguments)[0] : arguments);
            } catch (RuntimeException thrown) {
                throw groovy.unwrapException(thrown);
            }
            if (mayFail && result instanceof IndyscopeGroovyFailure) {
                throw groovy.unwrapException(((IndyscopeGroovyFailure) result).toThrowable(arguments));
            }
            return result;
        }
    }
}
