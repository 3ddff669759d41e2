package java.lang.invoke;

import java.text.MessageFormat;
import java.util.List;
import java.util.Map;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/** A comparison operator, for operands of two classes on which Groovy dispatches {@code compareTo} or {@code equals}. */
final class IndyscopeGroovyComparisonTarget extends IndyscopeGroovyHelperTarget {
    private final boolean isComparable;
    private final boolean isEquality;
    private final boolean acceptsLess;
    private final boolean acceptsEqual;
    private final boolean acceptsGreater;

    private IndyscopeGroovyComparisonTarget(Class<?> caller, MethodHandle helper, boolean isComparable) throws ReflectiveOperationException {
        super(caller, helper, IndyscopeGroovyOperation.INVOKE_METHOD, null);
        this.isComparable = isComparable;
        isEquality = isEquality(helperName);
        boolean isNegated = helperName.equals("compareNotEqual");
        acceptsLess = isNegated || helperName.contains("Less");
        acceptsEqual = !isNegated && helperName.endsWith("Equal");
        acceptsGreater = isNegated || helperName.contains("Greater");
    }

    private static boolean isEquality(String helperName) {
        return helperName.equals("compareEqual") || helperName.equals("compareNotEqual");
    }

    /** Declines numbers, text, arrays, lists and map entries, which Groovy compares by rules of its own. */
    static IndyscopeGroovyComparisonTarget create(Class<?> caller, MethodHandle helper, Object left, Object right)
            throws ReflectiveOperationException {
        boolean isBuiltIn = left == null || right == null || left instanceof Number || left instanceof CharSequence
                || left instanceof Character || left instanceof List || left instanceof Map.Entry
                || left.getClass().isArray() || right.getClass().isArray();
        if (isBuiltIn || !(left instanceof Comparable ? right instanceof Comparable : isEquality(getName(helper)))) {
            throw IndyscopeGroovyHelperLinker.Bailout.BUILT_IN_OPERATION.bailout();
        }
        return new IndyscopeGroovyComparisonTarget(caller, helper, left instanceof Comparable);
    }

    @Override
    String getEntryName() {
        return helperName.equals("compareTo") ? "computeSign" : "test";
    }

    @ForceInline
    @IndyscopeHidden
    @LambdaForm.Compiled
    boolean test(Object left, Object right) throws Throwable {
        int order = compare(left, right);
        return order < 0 ? acceptsLess : order == 0 ? acceptsEqual : acceptsGreater;
    }

    @ForceInline
    @IndyscopeHidden
    @LambdaForm.Compiled
    Integer computeSign(Object left, Object right) throws Throwable {
        return Integer.signum(compare(left, right));
    }

    @ForceInline
    @IndyscopeHidden
    @LambdaForm.Compiled
    private int compare(Object left, Object right) throws Throwable {
        if (left == right) {
            return 0;
        }
        if (!isComparable) {
            return (Boolean) dispatch(left, "equals", new Object[] {right}) ? 0 : 1;
        }
        try {
            return (Integer) dispatch(left, "compareTo", new Object[] {right});
        } catch (ClassCastException cause) {
            return handleIncomparable(cause, left, right);
        }
    }

    @DontInline
    @IndyscopeHidden
    private int handleIncomparable(ClassCastException cause, Object left, Object right) {
        if (isEquality) {
            return -1;
        }
        throw new IllegalArgumentException(
                MessageFormat.format("Cannot compare {0} with value ''{1}'' and {2} with value ''{3}''",
                        left.getClass().getName(), left, right.getClass().getName(), right),
                cause);
    }
}
