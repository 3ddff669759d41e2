package java.lang.invoke;

import static java.lang.invoke.IndyscopeGroovyRuntime.erase;
import static java.lang.invoke.MethodHandles.Lookup.IMPL_LOOKUP;

import jdk.internal.vm.annotation.DontInline;

/** Groovy's own, uncached meta-object protocol. Every step that a cache cannot prove runs through here. */
final class IndyscopeGroovyProtocol {
    final IndyscopeGroovyRuntime groovy;

    /** Of {@code GroovyObject}. */
    final MethodHandle objectInvoke;

    final MethodHandle objectGet;
    final MethodHandle objectSet;
    /** Of {@code MetaClass}, with the arguments in an {@code Object[]}. */
    final MethodHandle metaInvoke;
    /** Of {@code MetaClass}. The last two parameters, {@code isCallToSuper} and {@code fromInsideClass}, are boxed. */
    final MethodHandle metaInvokeWithSender;

    final MethodHandle metaGetWithSender;
    final MethodHandle metaSetWithSender;
    /** {@code InvokerHelper.getMetaClass(Object)}. */
    final MethodHandle findMetaClass;
    /** Of {@code MetaClass}. */
    final MethodHandle invokeMissingMethod;
    /** Of {@code MissingMethodException}. */
    final MethodHandle getMissingName;

    final MethodHandle getMissingType;
    /** The constructors of the exceptions without a stack trace that a metaclass throws. */
    final MethodHandle newMissingMethod;

    final MethodHandle newMissingProperty;

    private final MethodHandle metaInvokeWithObject;
    private final MethodHandle metaGet;
    private final MethodHandle metaSet;
    private final MethodHandle helperInvoke;
    private final MethodHandle helperGet;
    private final MethodHandle helperSet;

    IndyscopeGroovyProtocol(IndyscopeGroovyRuntime groovy) throws ReflectiveOperationException {
        this.groovy = groovy;
        Class<?> any = Object.class;
        Class<?> name = String.class;
        Class<?> flag = boolean.class;
        Class<?> metaClass = groovy.metaClassClass;
        objectInvoke = findPublic(groovy.objectClass, "invokeMethod", name, any);
        objectGet = findPublic(groovy.objectClass, "getProperty", name);
        objectSet = findPublic(groovy.objectClass, "setProperty", name, any);
        metaInvoke = findPublic(metaClass, "invokeMethod", any, name, Object[].class);
        metaInvokeWithObject = findPublic(metaClass, "invokeMethod", any, name, any);
        metaInvokeWithSender = findPublic(metaClass, "invokeMethod", Class.class, any, name, Object[].class, flag, flag);
        metaGet = findPublic(metaClass, "getProperty", any, name);
        metaGetWithSender = findPublic(metaClass, "getProperty", Class.class, any, name, flag, flag);
        metaSet = findPublic(metaClass, "setProperty", any, name, any);
        metaSetWithSender = findPublic(metaClass, "setProperty", Class.class, any, name, any, flag, flag);
        findMetaClass = findPublic(groovy.helperClass, "getMetaClass", any);
        invokeMissingMethod = findPublic(metaClass, "invokeMissingMethod", any, name, Object[].class);
        getMissingName = findPublic(groovy.missingMethodClass, "getMethod");
        getMissingType = findPublic(groovy.missingMethodClass, "getType");
        newMissingMethod = findConstructor("MissingMethodExceptionNoStack", name, Class.class, Object[].class, flag);
        newMissingProperty = findConstructor("MissingPropertyExceptionNoStack", name, Class.class);
        helperInvoke = findPublic(groovy.helperClass, "invokeMethod", any, name, any);
        helperGet = findPublic(groovy.helperClass, "getProperty", any, name);
        helperSet = findPublic(groovy.helperClass, "setProperty", any, name, any);
    }

    /** Runs the static initializers that calls need. A stack overflow in one during a call would break every later call. */
    IndyscopeGroovyProtocol initializeClasses() {
        try {
            run(IndyscopeGroovyOperation.INVOKE_DELEGATE_METHOD, null, null, null, null);
        } catch (Throwable outOfStack) {
            throw MethodHandleStatics.uncaughtException(outOfStack);
        }
        return this;
    }

    /** Returns an erased handle of a constructor of the class {@code simpleName} in Groovy's package of metaclasses. */
    MethodHandle findConstructor(String simpleName, Class<?>... parameters) throws ReflectiveOperationException {
        Class<?> type = groovy.loadClass("org.codehaus.groovy.runtime.metaclass." + simpleName);
        return erase(IMPL_LOOKUP.findConstructor(type, MethodType.methodType(void.class, parameters)));
    }

    /** Returns an erased handle of the public method {@code name} of {@code owner}. */
    static MethodHandle findPublic(Class<?> owner, String name, Class<?>... parameters) throws ReflectiveOperationException {
        return erase(IMPL_LOOKUP.unreflect(owner.getMethod(name, parameters)));
    }

    /** Runs {@code operation} as Groovy does. It may return an {@link IndyscopeGroovyFailure}. */
    @DontInline
    @IndyscopeHidden
    Object run(IndyscopeGroovyOperation operation, Class<?> sender, Object receiver, String name, Object operand) throws Throwable {
        switch (operation) {
            case INVOKE_METHOD:
                return helperInvoke.invokeBasic(receiver, name, operand);
            case INVOKE_ON_CURRENT:
                return invokeOnCurrent(sender, receiver, name, operand);
            case INVOKE_ON_OBJECT:
                return objectInvoke.invokeBasic(receiver, name, operand);
            case INVOKE_ON_META_CLASS:
                return metaInvokeWithObject.invokeBasic(getOwnMetaClass(receiver), receiver, name, operand);
            case INVOKE_CLOSURE_VALUE:
                return invokeWithSender(receiver.getClass(), receiver, name, operand, Boolean.FALSE);
            case INVOKE_DELEGATE_METHOD:
                return IndyscopeGroovyClosureTargets.UNRESOLVED;
            case GET_PROPERTY:
                return helperGet.invokeBasic(receiver, name);
            case SET_PROPERTY:
                return helperSet.invokeBasic(receiver, name, operand);
            case GET_ON_META_CLASS:
                return sender == null ? metaGet.invokeBasic(findMetaClass.invokeBasic(receiver), receiver, name) : get(sender, receiver, name);
            case SET_ON_META_CLASS:
                return sender == null
                        ? metaSet.invokeBasic(findMetaClass.invokeBasic(receiver), receiver, name, operand)
                        : set(sender, receiver, name, operand);
            case GET_WITH_SENDER:
                return callsObject(sender, receiver, false) ? objectGet.invokeBasic(receiver, name) : get(sender, receiver, name);
            case SET_WITH_SENDER:
                return callsObject(sender, receiver, true) ? objectSet.invokeBasic(receiver, name, operand) : set(sender, receiver, name, operand);
            default:
                throw new IllegalArgumentException("operation=" + operation + " needs a call site");
        }
    }

    @IndyscopeHidden
    Object getOwnMetaClass(Object groovyObject) throws Throwable {
        return groovy.getMetaClass.invokeBasic(groovyObject);
    }

    @IndyscopeHidden
    Object invokeWithSender(Class<?> sender, Object groovyObject, String name, Object arguments, Boolean fromInside) throws Throwable {
        return metaInvokeWithSender.invokeBasic(getOwnMetaClass(groovyObject), sender, groovyObject, name, arguments, Boolean.FALSE, fromInside);
    }

    @IndyscopeHidden
    private Object get(Class<?> sender, Object receiver, String name) throws Throwable {
        return metaGetWithSender.invokeBasic(findMetaClass.invokeBasic(receiver), sender, receiver, name, Boolean.FALSE, Boolean.FALSE);
    }

    @IndyscopeHidden
    private Object set(Class<?> sender, Object receiver, String name, Object value) throws Throwable {
        return metaSetWithSender.invokeBasic(findMetaClass.invokeBasic(receiver), sender, receiver, name, value, Boolean.FALSE, Boolean.FALSE);
    }

    /** Whether {@code ScriptBytecodeAdapter} passes a property access to {@code receiver} itself instead of its metaclass. */
    boolean callsObject(Class<?> sender, Object receiver, boolean isWrite) throws NoSuchMethodException {
        if (!groovy.objectClass.isInstance(receiver)) {
            return false;
        }
        Class<?> type = receiver.getClass();
        return sender == null
                || !(isWrite ? type.getMethod("setProperty", String.class, Object.class) : type.getMethod("getProperty", String.class)).isDefault();
    }

    @IndyscopeHidden
    private Object invokeOnCurrent(Class<?> sender, Object receiver, String name, Object arguments) throws Throwable {
        boolean intercepts = groovy.interceptableClass.isInstance(receiver);
        try {
            return intercepts ? objectInvoke.invokeBasic(receiver, name, arguments) : invokeWithSender(sender, receiver, name, arguments, Boolean.TRUE);
        } catch (RuntimeException thrown) {
            IndyscopeGroovyFailure failure = IndyscopeGroovyFailure.of(groovy, thrown).throwCauseOfFailedHook();
            return !intercepts && failure.isMissingMethod(name, receiver.getClass()) ? objectInvoke.invokeBasic(receiver, name, arguments) : failure;
        }
    }
}
