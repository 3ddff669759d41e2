package java.lang.invoke;

import static java.lang.invoke.IndyscopeGroovyRuntime.erase;
import static java.lang.invoke.IndyscopeGroovyRuntime.readField;
import static java.lang.invoke.MethodHandles.Lookup.IMPL_LOOKUP;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import sun.invoke.util.Wrapper;

/**
 * What a dispatcher's entry runs. The subclasses here make the final call; others stand for a step of the meta-object protocol.
 *
 * <p>The JIT compilers trust final fields in this package, so a constant target inlines with all that it refers to.
 */
abstract class IndyscopeGroovyTarget {
    /** Performs the call. It may throw, or return an {@link IndyscopeGroovyFailure} in place of throwing. */
    abstract Object invoke(Object receiver, Object operand) throws Throwable;

    /** False if this returns no failure and throws no bare {@code MissingMethodException}. Reflection wraps that of a called method. */
    boolean mayMissMethod() {
        return true;
    }

    /**
     * Returns the target that calls {@code metaMethod} with an argument array whose classes are those of {@code arguments}.
     * {@code entryPoint} is the method of {@code MetaMethod} that Groovy calls: {@code invoke} or {@code doMethodInvoke}.
     */
    static IndyscopeGroovyTarget ofMetaMethod(
            IndyscopeGroovyResolution resolution, Object metaMethod, String entryPoint, Object[] arguments, boolean copiesArguments) throws Throwable {
        IndyscopeGroovyTarget direct = findDirectCall(resolution, metaMethod, arguments);
        return direct != null ? direct : new MetaMethodCall(resolution.groovy, metaMethod, entryPoint, copiesArguments);
    }

    /** Returns a call of {@code metaMethod} without reflection, or null unless it takes {@code arguments} as they are. */
    static IndyscopeGroovyTarget findDirectCall(IndyscopeGroovyResolution resolution, Object metaMethod, Object[] arguments) throws Throwable {
        IndyscopeGroovyRuntime groovy = resolution.groovy;
        if (groovy.closureMethodClass.isInstance(metaMethod)) {
            Object closure = readField(metaMethod, groovy.closureMethodClass, "callable");
            resolution.holdClass(closure.getClass());
            Object doCall = readField(metaMethod, groovy.closureMethodClass, "doCall");
            // Groovy 5 gives the closure a null delegate in place of the null object.
            boolean isPlain = metaMethod.getClass() == groovy.closureMethodClass && !resolution.receiver.getClass().getName().endsWith(".NullObject");
            IndyscopeGroovyTarget body = isPlain && doCall != null ? findDirectCall(resolution, doCall, arguments) : null;
            return body == null ? null : new ExpandoClosureCall(groovy, closure, body);
        }
        if (metaMethod.getClass() != groovy.cachedMethodClass) {
            return null;
        }
        Method method = (Method) groovy.callOn(metaMethod, groovy.cachedMethodClass, "getCachedMethod");
        if (!acceptsAll(method.getParameterTypes(), arguments) || !isAccessible(method) || new MemberName(method).isCallerSensitive()
                || Modifier.isStatic(method.getModifiers()) && MethodHandleStatics.UNSAFE.shouldBeInitialized(method.getDeclaringClass())) {
            return null;
        }
        MethodHandle handle = IMPL_LOOKUP.unreflect(method);
        return new MethodCall(groovy, Modifier.isStatic(method.getModifiers()) ? MethodHandles.dropArguments(handle, 0, Object.class) : handle);
    }

    /** Whether Groovy's reflection may use {@code member}, after Groovy has tried to make it accessible. */
    @SuppressWarnings("deprecation")
    static <T extends AccessibleObject & Member> boolean isAccessible(T member) {
        Class<?> declarer = member.getDeclaringClass();
        return member.isAccessible()
                || Modifier.isPublic(member.getModifiers() & declarer.getModifiers()) && declarer.getModule().isExported(declarer.getPackageName());
    }

    /** Whether Groovy passes each of {@code arguments} without a conversion. It may collect or convert those for an array parameter. */
    static boolean acceptsAll(Class<?>[] parameters, Object[] arguments) {
        boolean accepts = parameters.length == arguments.length;
        for (int i = 0; accepts && i < parameters.length; i++) {
            accepts = !parameters[i].isArray() && accepts(parameters[i], arguments[i]);
        }
        return accepts;
    }

    static boolean accepts(Class<?> type, Object value) {
        return type.isPrimitive() ? Wrapper.asWrapperType(type).isInstance(value) : value == null || type.isInstance(value);
    }

    /** Calls a handle that takes the receiver and each element of the operand. */
    static class HandleCall extends IndyscopeGroovyTarget {
        private static final int MAX_UNROLLED_ARGUMENTS = 3;

        private final int argumentCount;
        private final MethodHandle handle;

        HandleCall(MethodHandle target) {
            argumentCount = target.type().parameterCount() - 1;
            handle = argumentCount > MAX_UNROLLED_ARGUMENTS ? erase(target).asSpreader(Object[].class, argumentCount) : erase(target);
        }

        @Override
        @ForceInline
        @IndyscopeHidden
        Object invoke(Object receiver, Object operand) throws Throwable {
            Object[] arguments = (Object[]) operand;
            if (argumentCount == 0) {
                return handle.invokeBasic(receiver);
            } else if (argumentCount == 1) {
                return handle.invokeBasic(receiver, arguments[0]);
            } else if (argumentCount == 2) {
                return handle.invokeBasic(receiver, arguments[0], arguments[1]);
            } else if (argumentCount == MAX_UNROLLED_ARGUMENTS) {
                return handle.invokeBasic(receiver, arguments[0], arguments[1], arguments[2]);
            }
            return handle.invokeBasic(receiver, operand);
        }
    }

    /** Calls a Java method, and wraps its exceptions as {@code CachedMethod.invoke} does. */
    private static final class MethodCall extends HandleCall {
        private final IndyscopeGroovyRuntime groovy;

        MethodCall(IndyscopeGroovyRuntime groovy, MethodHandle method) {
            super(method);
            this.groovy = groovy;
        }

        @Override
        @ForceInline
        @IndyscopeHidden
        Object invoke(Object receiver, Object operand) throws Throwable {
            try {
                return super.invoke(receiver, operand);
            } catch (Throwable thrown) {
                throw wrapException(thrown);
            }
        }

        @DontInline
        @IndyscopeHidden
        private Throwable wrapException(Throwable thrown) throws Throwable {
            if (thrown instanceof RuntimeException && !groovy.missingMethodClass.isInstance(thrown)) {
                return thrown;
            }
            return (Throwable) (Object) groovy.newInvocationException.invokeBasic(thrown);
        }

        @Override
        boolean mayMissMethod() {
            return false;
        }
    }

    /** Calls a {@code MetaMethod} through Groovy, which converts the arguments. */
    private static final class MetaMethodCall extends IndyscopeGroovyTarget {
        private final MethodHandle entryPoint;
        private final Object metaMethod;
        private final boolean copiesArguments;
        private final boolean usesReflection;

        MetaMethodCall(IndyscopeGroovyRuntime groovy, Object metaMethod, String entryPoint, boolean copiesArguments) throws Throwable {
            this.entryPoint = erase(groovy.findMethod(groovy.metaMethodClass, entryPoint, 2));
            this.metaMethod = metaMethod;
            this.copiesArguments = copiesArguments;
            usesReflection = metaMethod.getClass() == groovy.cachedMethodClass;
        }

        @Override
        @ForceInline
        @IndyscopeHidden
        Object invoke(Object receiver, Object operand) throws Throwable {
            return entryPoint.invokeBasic(metaMethod, receiver, copiesArguments ? ((Object[]) operand).clone() : operand);
        }

        @Override
        boolean mayMissMethod() {
            return !usesReflection;
        }
    }

    /** Calls a closure that is a method of an {@code ExpandoMetaClass}: a copy of it, with the receiver as its delegate. */
    private static final class ExpandoClosureCall extends IndyscopeGroovyTarget {
        private final Object closure;
        private final MethodHandle copyClosure;
        private final MethodHandle setDelegate;
        private final IndyscopeGroovyTarget body;

        ExpandoClosureCall(IndyscopeGroovyRuntime groovy, Object closure, IndyscopeGroovyTarget body) throws Throwable {
            this.closure = closure;
            this.body = body;
            copyClosure = erase(groovy.findMethod(groovy.closureClass, "clone", 0));
            setDelegate = erase(groovy.findMethod(groovy.closureClass, "setDelegate", 1));
        }

        @Override
        @ForceInline
        @IndyscopeHidden
        Object invoke(Object receiver, Object operand) throws Throwable {
            Object copy = copyClosure.invokeBasic(closure);
            Object ignored = setDelegate.invokeBasic(copy, receiver);
            return body.invoke(copy, operand);
        }

        @Override
        boolean mayMissMethod() {
            return false;
        }
    }

    /** Calls an erased handle that takes the receiver, a name unless that is null, and the operand if there is one. */
    static final class NamedCall extends IndyscopeGroovyTarget {
        private final MethodHandle handle;
        private final String name;
        private final boolean passesOperand;

        NamedCall(MethodHandle handle, String name) {
            this.handle = handle;
            this.name = name;
            passesOperand = handle.type().parameterCount() == (name == null ? 2 : 3);
        }

        @Override
        @ForceInline
        @IndyscopeHidden
        Object invoke(Object receiver, Object operand) throws Throwable {
            if (name == null) {
                return passesOperand ? handle.invokeBasic(receiver, operand) : handle.invokeBasic(receiver);
            }
            return passesOperand ? handle.invokeBasic(receiver, name, operand) : handle.invokeBasic(receiver, name);
        }
    }

    /** Calls an accessor or hook with a new argument array: a name unless that is null, and the operand if {@code passesOperand}. */
    static final class ArgumentAdapter extends IndyscopeGroovyTarget {
        private final IndyscopeGroovyTarget method;
        private final String name;
        private final boolean passesOperand;
        private final boolean returnsResult;

        ArgumentAdapter(IndyscopeGroovyResolution resolution, Object metaMethod, String entryPoint, String name, boolean passesOperand,
                boolean returnsResult) throws Throwable {
            this.name = name;
            this.passesOperand = passesOperand;
            this.returnsResult = returnsResult;
            // Only a write passes its operand and has no result. At a site, its value is the first argument.
            Object operand = passesOperand && !returnsResult ? resolution.arguments[0] : resolution.operand;
            method = ofMetaMethod(resolution, resolution.recordSelection(metaMethod), entryPoint, createArguments(operand), false);
        }

        @ForceInline
        private Object[] createArguments(Object operand) {
            if (name == null) {
                return passesOperand ? new Object[] {operand} : new Object[0];
            }
            return passesOperand ? new Object[] {name, operand} : new Object[] {name};
        }

        @Override
        @ForceInline
        @IndyscopeHidden
        Object invoke(Object receiver, Object operand) throws Throwable {
            Object result = method.invoke(receiver, createArguments(operand));
            return returnsResult ? result : null;
        }

        @Override
        boolean mayMissMethod() {
            return method.mayMissMethod();
        }
    }

    /** Returns a lazy failure or a marker. */
    static final class Constant extends IndyscopeGroovyTarget {
        private final Object value;

        Constant(Object value) {
            this.value = value;
        }

        @Override
        @ForceInline
        Object invoke(Object receiver, Object operand) {
            return value;
        }
    }
}
