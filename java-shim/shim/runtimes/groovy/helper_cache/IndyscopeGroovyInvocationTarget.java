package java.lang.invoke;

import jdk.internal.vm.annotation.ForceInline;

/** A call by a computed name, {@code invokeMethod[OnCurrent](0|N)[Safe]}, or {@code asType}. */
final class IndyscopeGroovyInvocationTarget extends IndyscopeGroovyHelperTarget {
    IndyscopeGroovyInvocationTarget(Class<?> caller, MethodHandle helper, Class<?> sender) throws ReflectiveOperationException {
        super(caller, helper,
                isOnCurrent(helper) ? IndyscopeGroovyOperation.INVOKE_ON_CURRENT : IndyscopeGroovyOperation.INVOKE_METHOD,
                isOnCurrent(helper) ? sender : null);
    }

    private static boolean isOnCurrent(MethodHandle helper) {
        return getName(helper).contains("OnCurrent");
    }

    @Override
    String getEntryName() {
        return helperName.equals("asType") ? "convert" : "invoke";
    }

    @ForceInline
    @IndyscopeHidden
    @LambdaForm.Compiled
    Object invoke(Class<?> sender, Object receiver, String name, Object[] arguments) throws Throwable {
        return receiver == null || name == null || arguments == null
                ? (Object) helper.invokeBasic(sender, receiver, name, arguments)
                : dispatchAndUnwrap(receiver, name, arguments);
    }

    @ForceInline
    @IndyscopeHidden
    @LambdaForm.Compiled
    Object invoke(Class<?> sender, Object receiver, String name) throws Throwable {
        return receiver == null || name == null
                ? (Object) helper.invokeBasic(sender, receiver, name)
                : dispatchAndUnwrap(receiver, name, NO_ARGUMENTS);
    }

    @ForceInline
    @IndyscopeHidden
    @LambdaForm.Compiled
    Object convert(Object value, Class<?> type) throws Throwable {
        return value == null ? (Object) helper.invokeBasic(value, type) : dispatchAndUnwrap(value, "asType", new Object[] {type});
    }
}
