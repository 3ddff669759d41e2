package java.lang.invoke;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import jdk.internal.vm.annotation.ForceInline;

/** {@code items*.name} or {@code items*.method()}. Its own dispatcher gets the iterator, and a second target takes the elements. */
final class IndyscopeGroovySpreadTarget extends IndyscopeGroovyHelperTarget {
    /** Exactly one of these two is set. */
    private final IndyscopeGroovyPropertyTarget elementRead;

    private final IndyscopeGroovyInvocationTarget elementCall;

    IndyscopeGroovySpreadTarget(Class<?> caller, MethodHandle helper, Class<?> sender) throws ReflectiveOperationException {
        super(caller, helper, IndyscopeGroovyOperation.INVOKE_METHOD, null);
        boolean isRead = helperName.startsWith("get");
        MethodType type = MethodType.methodType(Object.class, Class.class, Object.class, String.class);
        MethodHandle elementHelper = MethodHandles.Lookup.IMPL_LOOKUP.findStatic(helper.internalMemberName().getDeclaringClass(),
                isRead ? "getPropertySafe" : "invokeMethodNSafe", isRead ? type : type.appendParameterTypes(Object[].class));
        elementRead = isRead ? new IndyscopeGroovyPropertyTarget(caller, elementHelper, sender) : null;
        elementCall = isRead ? null : new IndyscopeGroovyInvocationTarget(caller, elementHelper, sender);
    }

    @Override
    String getEntryName() {
        return "spread";
    }

    @ForceInline
    @IndyscopeHidden
    @LambdaForm.Compiled
    Object spread(Class<?> sender, Object receiver, String name) throws Throwable {
        return spread(sender, receiver, name, NO_ARGUMENTS);
    }

    @ForceInline
    @IndyscopeHidden
    @LambdaForm.Compiled
    Object spread(Class<?> sender, Object receiver, String name, Object[] arguments) throws Throwable {
        if (receiver == null) {
            return null;
        }
        List<Object> results = new ArrayList<>();
        for (Iterator<?> elements = (Iterator<?>) dispatch(receiver, "iterator", NO_ARGUMENTS); elements.hasNext(); ) {
            Object element = elements.next();
            results.add(elementRead != null ? elementRead.get(sender, element, name) : elementCall.invoke(sender, element, name, arguments));
        }
        return results;
    }
}
