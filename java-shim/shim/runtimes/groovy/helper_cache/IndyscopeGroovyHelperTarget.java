package java.lang.invoke;

import jdk.internal.vm.annotation.ForceInline;

/**
 * Stands in for a helper of Groovy's runtime. A subclass repeats what its helpers do around their one call into the
 * meta-object protocol, and makes that call through a dispatcher. The helper itself takes every other case.
 */
abstract class IndyscopeGroovyHelperTarget {
    static final Object[] NO_ARGUMENTS = {};

    final IndyscopeGroovyRuntime groovy;
    final MethodHandle helper;
    final String helperName;
    private final MethodHandle dispatcher;

    /** {@code caller} holds the site, and {@code sender} is null if {@code operation} has none. */
    IndyscopeGroovyHelperTarget(Class<?> caller, MethodHandle helper, IndyscopeGroovyOperation operation, Class<?> sender)
            throws ReflectiveOperationException {
        groovy = findRuntime(helper);
        this.helper = helper;
        helperName = getName(helper);
        dispatcher = groovy.newDispatcher(operation, caller, sender);
    }

    static IndyscopeGroovyRuntime findRuntime(MethodHandle helper) throws ReflectiveOperationException {
        return IndyscopeGroovyRuntime.of(helper.internalMemberName().getDeclaringClass());
    }

    static String getName(MethodHandle helper) {
        return helper.internalMemberName().getName();
    }

    /** The name of the subclass's method that takes the helper's arguments, with {@code Object} for Groovy's own types. */
    abstract String getEntryName();

    /** Returns a handle of the helper's type. */
    final MethodHandle createHandle() throws ReflectiveOperationException {
        MethodType type = helper.type();
        for (int i = 0; i < type.parameterCount(); i++) {
            type = type.parameterType(i) == groovy.objectClass ? type.changeParameterType(i, Object.class) : type;
        }
        MethodHandle bound = MethodHandles.Lookup.IMPL_LOOKUP.findVirtual(getClass(), getEntryName(), type).bindTo(this);
        return bound.copyWith(helper.type(), bound.form);
    }

    @ForceInline
    @IndyscopeHidden
    @LambdaForm.Compiled
    final Object dispatch(Object receiver, String name, Object operand) throws Throwable {
        return (Object) dispatcher.invokeBasic(receiver, name, operand);
    }

    /** Also does to an exception what {@code ScriptBytecodeAdapter.unwrap} does. */
    @ForceInline
    @IndyscopeHidden
    @LambdaForm.Compiled
    final Object dispatchAndUnwrap(Object receiver, String name, Object operand) throws Throwable {
        try {
            return (Object) dispatcher.invokeBasic(receiver, name, operand);
        } catch (RuntimeException thrown) {
            throw groovy.unwrapException(thrown);
        }
    }
}
