package java.lang.invoke;

import java.util.List;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/** An immutable entry of an {@link IndyscopeGroovyDispatcher}: guards on a call's name and classes, assumptions, and a target. */
final class IndyscopeGroovyEntry {
    /** Values of {@link #argumentCount} for operands that are no argument array. */
    private static final int IGNORED_OPERAND = -1;

    private static final int SINGLE_VALUE = -2;
    private static final int UNROLLED_ARGUMENTS = 3;

    /** Null if Groovy's own code must take the matching calls. */
    final IndyscopeGroovyTarget target;
    /** Whether a strong reference to this entry keeps nothing loaded that the dispatcher's holders do not. */
    final boolean holdsOnlyLiveClasses;

    private final IndyscopeGroovyRuntime groovy;
    private final String name;
    /** Null if the receiver is null or a class, and must be {@link #receiverIdentity}. */
    private final Class<?> receiverClass;

    private final Object receiverIdentity;
    private final int argumentCount;
    /** Null stands for a null argument. C2 would unroll a loop too late to remove the argument array. */
    private final Class<?> firstClass;

    private final Class<?> secondClass;
    private final Class<?> thirdClass;
    /** For many or cast arguments, three classes for each: its own, the type of the cast, and the class of the cast value. */
    private final Class<?>[] signature;

    private final IndyscopeGroovyAssumptions assumptions;
    /** What Groovy's lookups returned. Null unless entries are verified. */
    private final List<String> selections;
    /** The counts of misses and hits, as {@code profileBoolean} takes them. C2 compiles a miss only after one has occurred. */
    private final int[] profile = {0, 1000};

    IndyscopeGroovyEntry(IndyscopeGroovyResolution resolution, IndyscopeGroovyOperation operation, IndyscopeGroovyTarget target) {
        this.target = target;
        groovy = resolution.groovy;
        name = resolution.name;
        boolean isIdentity = resolution.receiver == null || resolution.receiver instanceof Class;
        receiverClass = isIdentity ? null : resolution.receiver.getClass();
        receiverIdentity = isIdentity ? resolution.receiver : null;
        Object[] arguments = resolution.arguments;
        boolean isArray = !operation.isRead() && !operation.isWrite() && resolution.operand instanceof Object[];
        argumentCount = isArray ? arguments.length : operation.isRead() ? IGNORED_OPERAND : SINGLE_VALUE;
        firstClass = arguments.length > 0 ? getClassOf(arguments[0]) : null;
        secondClass = arguments.length > 1 ? getClassOf(arguments[1]) : null;
        thirdClass = arguments.length > 2 ? getClassOf(arguments[2]) : null;
        boolean needsSignature = isArray && (arguments.length > UNROLLED_ARGUMENTS || resolution.hasCastArgument());
        signature = needsSignature ? new Class<?>[3 * arguments.length] : null;
        for (int i = 0; needsSignature && i < signature.length; i++) {
            signature[i] = getSignatureClass(arguments[i / 3], i % 3);
            resolution.holdClass(signature[i]);
        }
        assumptions = resolution.buildAssumptions();
        selections = resolution.selections;
        holdsOnlyLiveClasses = resolution.holdsOnlyLiveClasses;
    }

    /** Equal for all calls that one entry matches, but for entries that ignore their operand. */
    static int hashCall(Object receiver, String name, Object operand) {
        Object argument = operand instanceof Object[] && ((Object[]) operand).length > 0 ? ((Object[]) operand)[0] : operand;
        Object receiverKey = receiver instanceof Class ? receiver : getClassOf(receiver);
        return 31 * (31 * name.hashCode() + System.identityHashCode(receiverKey)) + System.identityHashCode(getClassOf(argument));
    }

    @ForceInline
    private static Class<?> getClassOf(Object value) {
        return value == null ? null : value.getClass();
    }

    /** Only for use where this entry is a constant in compiled code. */
    @ForceInline
    @IndyscopeHidden
    boolean matchesWithProfile(Object receiver, String callName, Object operand) throws Throwable {
        return MethodHandleImpl.profileBoolean(matches(receiver, callName, operand), profile);
    }

    void recordMiss() {
        if (profile[0] == 0) {
            profile[0] = profile[1];
        }
    }

    @ForceInline
    @IndyscopeHidden
    boolean matches(Object receiver, String callName, Object operand) throws Throwable {
        return (receiverClass == null ? receiver == receiverIdentity : receiver != null && receiver.getClass() == receiverClass)
                && (name == callName || name.equals(callName))
                && matchesOperand(operand)
                && assumptions.hold(receiver);
    }

    @ForceInline
    private boolean matchesOperand(Object operand) {
        if (argumentCount < 0) {
            return argumentCount == IGNORED_OPERAND || getClassOf(operand) == firstClass;
        }
        if (!(operand instanceof Object[])) {
            return false;
        }
        Object[] arguments = (Object[]) operand;
        return arguments.length == argumentCount
                && (argumentCount < 1 || getClassOf(arguments[0]) == firstClass)
                && (argumentCount < 2 || getClassOf(arguments[1]) == secondClass)
                && (argumentCount < 3 || getClassOf(arguments[2]) == thirdClass)
                && (signature == null || matchesSignature(arguments));
    }

    @DontInline
    private boolean matchesSignature(Object[] arguments) {
        for (int i = 0; i < arguments.length; i++) {
            Object argument = arguments[i];
            if (getClassOf(argument) != signature[3 * i]
                    || signature[3 * i + 1] != null
                            && (getSignatureClass(argument, 1) != signature[3 * i + 1] || getSignatureClass(argument, 2) != signature[3 * i + 2])) {
                return false;
            }
        }
        return true;
    }

    private Class<?> getSignatureClass(Object argument, int index) {
        if (index == 0) {
            return getClassOf(argument);
        }
        Class<?> type = getClassOf(argument);
        if (type != groovy.javaWrapperClass && type != groovy.groovyWrapperClass) {
            return null;
        }
        return index == 1
                ? (Class<?>) IndyscopeJdk.getReference(argument, groovy.castTypeOffset)
                : getClassOf(IndyscopeJdk.getReference(argument, type == groovy.javaWrapperClass ? groovy.javaValueOffset : groovy.groovyValueOffset));
    }

    /** Throws unless {@code current}, which was resolved for a call that this entry matches, selects the same. */
    void verify(IndyscopeGroovyEntry current) {
        if (current.target != null) {
            verifySelections(name, selections, current.selections);
        }
    }

    static void verifySelections(String name, List<String> cached, List<String> current) {
        if (!cached.equals(current)) {
            throw new AssertionError("stale Groovy cache entry for name=" + name + ": cached " + cached + ", current " + current);
        }
    }
}
