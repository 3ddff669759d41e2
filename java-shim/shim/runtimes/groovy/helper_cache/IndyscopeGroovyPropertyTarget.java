package java.lang.invoke;

import static java.lang.invoke.MethodHandles.Lookup.IMPL_LOOKUP;

import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/** A property write, or a read by a computed name: {@code get|set[GroovyObject]Property[Safe]}. */
final class IndyscopeGroovyPropertyTarget extends IndyscopeGroovyHelperTarget {
    /** The one helper that has no catch clause and ignores its sender in every version. */
    private static final String SAFE_WRITE = "setGroovyObjectPropertySafe";

    IndyscopeGroovyPropertyTarget(Class<?> caller, MethodHandle helper, Class<?> sender) throws ReflectiveOperationException {
        this(caller, helper, sender, getName(helper).startsWith("set"), passesSender(helper, sender));
    }

    private IndyscopeGroovyPropertyTarget(Class<?> caller, MethodHandle helper, Class<?> sender, boolean isWrite, boolean passesSender)
            throws ReflectiveOperationException {
        super(caller, helper,
                passesSender
                        ? isWrite ? IndyscopeGroovyOperation.SET_WITH_SENDER : IndyscopeGroovyOperation.GET_WITH_SENDER
                        : isWrite ? IndyscopeGroovyOperation.SET_PROPERTY : IndyscopeGroovyOperation.GET_PROPERTY,
                passesSender ? sender : null);
    }

    private static boolean passesSender(MethodHandle helper, Class<?> sender) throws ReflectiveOperationException {
        if (findRuntime(helper).majorVersion == 4 || getName(helper).equals(SAFE_WRITE)) {
            return false;
        }
        if (sender == null) {
            throw IndyscopeGroovyHelperLinker.Bailout.NO_SENDER_CLASS.bailout();
        }
        return !getName(helper).startsWith("getGroovyObject");
    }

    @Override
    String getEntryName() {
        return helperName.startsWith("set") ? "set" : "get";
    }

    @ForceInline
    @IndyscopeHidden
    @LambdaForm.Compiled
    Object get(Class<?> sender, Object receiver, String name) throws Throwable {
        if (receiver == null || name == null) {
            return (Object) helper.invokeBasic(sender, receiver, name);
        }
        try {
            return dispatch(receiver, name, null);
        } catch (RuntimeException thrown) {
            return handleException(thrown, sender, receiver, name, null);
        }
    }

    @ForceInline
    @IndyscopeHidden
    @LambdaForm.Compiled
    void set(Object value, Class<?> sender, Object receiver, String name) throws Throwable {
        if (receiver == null || name == null) {
            helper.invokeBasic(value, sender, receiver, name);
            return;
        }
        try {
            dispatch(receiver, name, value);
        } catch (RuntimeException thrown) {
            handleException(thrown, sender, receiver, name, value);
        }
    }

    /** The helper's catch clauses. From Groovy 5 on, they retry a missing property as a private one of the sender. */
    @DontInline
    @IndyscopeHidden
    private Object handleException(RuntimeException thrown, Class<?> sender, Object receiver, String name, Object value) throws Throwable {
        boolean isWrite = helperName.startsWith("set");
        boolean isOnGroovyObject = helperName.contains("GroovyObject");
        boolean isUncaught = groovy.majorVersion == 4
                ? isOnGroovyObject && !isWrite
                : isOnGroovyObject && isWrite && receiver.getClass().getMethod("setProperty", String.class, Object.class).isDefault();
        if (isUncaught || helperName.equals(SAFE_WRITE)) {
            throw thrown;
        }
        boolean mayRetry = groovy.majorVersion > 4 && groovy.missingPropertyClass.isInstance(thrown) && groovy.objectClass.isInstance(receiver);
        Class<?> retrySender = !mayRetry ? null : isOnGroovyObject ? sender : isWrite ? findEnclosingClass(sender) : null;
        if (retrySender == null || retrySender == receiver.getClass() || !retrySender.isInstance(receiver)) {
            throw groovy.unwrapException(thrown);
        }
        Object metaClass = (Object) groovy.getMetaClass.invokeBasic(receiver);
        MethodType getter = MethodType.methodType(Object.class, Class.class, Object.class, String.class, boolean.class, boolean.class);
        if (!isWrite) {
            return IMPL_LOOKUP.findVirtual(groovy.metaClassClass, "getProperty", getter)
                    .invoke(metaClass, retrySender, receiver, name, false, false);
        }
        MethodType setter = getter.insertParameterTypes(3, Object.class).changeReturnType(void.class);
        return IMPL_LOOKUP.findVirtual(groovy.metaClassClass, "setProperty", setter)
                .invoke(metaClass, retrySender, receiver, name, value, false, false);
    }

    /** The class in which the closure class {@code sender} was written, or null if that is no closure class. */
    private Class<?> findEnclosingClass(Class<?> sender) {
        Class<?> enclosing = sender;
        while (enclosing != null && groovy.generatedClosureClass.isAssignableFrom(enclosing)) {
            enclosing = enclosing.getEnclosingClass();
        }
        return enclosing == sender ? null : enclosing;
    }
}
