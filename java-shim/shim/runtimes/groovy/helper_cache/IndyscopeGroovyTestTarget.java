package java.lang.invoke;

import java.util.Map;
import jdk.internal.vm.annotation.ForceInline;

/** A truth test, a {@code case} of a switch, or the operator {@code in} or {@code !in}. */
final class IndyscopeGroovyTestTarget extends IndyscopeGroovyHelperTarget {
    private final boolean isNegated;
    /** Groovy 6 has its own rules for membership in maps and text. */
    private final boolean isMembership;
    private final MethodHandle castToBoolean;

    IndyscopeGroovyTestTarget(Class<?> caller, MethodHandle helper) throws ReflectiveOperationException {
        super(caller, helper, IndyscopeGroovyOperation.INVOKE_METHOD, null);
        isNegated = helperName.startsWith("isNot");
        isMembership = helperName.endsWith("In");
        castToBoolean = MethodHandles.Lookup.IMPL_LOOKUP.findStatic(
                IndyscopeRuntimes.beside(groovy.objectClass, "org.codehaus.groovy.runtime.typehandling.DefaultTypeTransformation"),
                "castToBoolean", MethodType.methodType(boolean.class, Object.class));
    }

    @Override
    String getEntryName() {
        return "test";
    }

    /** {@code value} is neither null nor a {@code Boolean}. */
    @ForceInline
    @IndyscopeHidden
    @LambdaForm.Compiled
    boolean test(Object value) throws Throwable {
        return (Boolean) dispatch(value, "asBoolean", NO_ARGUMENTS);
    }

    @ForceInline
    @IndyscopeHidden
    @LambdaForm.Compiled
    boolean test(Object value, Object label) throws Throwable {
        if (label == null || isMembership && (label instanceof Map || label instanceof CharSequence)) {
            return (int) helper.invokeBasic(value, label) != 0;
        }
        Object result = dispatchAndUnwrap(label, "isCase", new Object[] {value});
        return isNegated != (result instanceof Boolean ? (Boolean) result : (int) castToBoolean.invokeBasic(result) != 0);
    }
}
