package java.lang.invoke;

import java.util.List;
import jdk.internal.vm.annotation.ForceInline;

/** All that a resolved call depends on but the classes of its receiver and arguments. */
final class IndyscopeGroovyAssumptions {
    private static final int UNROLLED_CONDITIONS = 3;

    /** Null if the call does not depend on the receiver's metaclass. */
    private final MetaClassGuard metaClassGuard;
    /** Null if no category can affect the call. */
    final IndyscopeGroovyCategories categories;

    private final IndyscopeGroovyCondition first;
    private final IndyscopeGroovyCondition second;
    private final IndyscopeGroovyCondition third;
    private final IndyscopeGroovyCondition[] others;

    /** A test of the receiver's metaclass. It creates none. */
    static final class MetaClassGuard {
        private final IndyscopeGroovyRuntime groovy;
        /**
         * The {@code getMetaClass} method of a {@code GroovyObject}. Null if the metaclass is in the registry, or, without a
         * {@link #holder}, in the receiver's field of {@code GroovyObjectSupport}.
         */
        private final MethodHandle getter;
        /** The object to call {@link #getter} on, or null for the receiver; without a getter, the {@code ClassInfo}. */
        private final Object holder;
        /** If not null, the metaclass must be of this class, and {@link #expected} applies to its adaptee. */
        private final Class<?> expectedClass;
        /** Null accepts any metaclass of {@link #expectedClass}. */
        private final Object expected;

        private final boolean checksInstance;

        MetaClassGuard(
                IndyscopeGroovyRuntime groovy, MethodHandle getter, Object holder, boolean checksInstance, Class<?> expectedClass, Object expected) {
            this.groovy = groovy;
            this.getter = getter;
            this.holder = holder;
            this.checksInstance = checksInstance;
            this.expectedClass = expectedClass;
            this.expected = expected;
        }

        MetaClassGuard withExpected(Class<?> newExpectedClass, Object newExpected) {
            return new MetaClassGuard(groovy, getter, holder, checksInstance, newExpectedClass, newExpected);
        }

        @ForceInline
        @IndyscopeHidden
        boolean passes(Object receiver) throws Throwable {
            Object actual;
            if (getter != null) {
                actual = getter.invokeBasic(holder != null ? holder : receiver);
            } else if (holder == null) {
                actual = IndyscopeJdk.getReference(receiver, groovy.supportMetaClassOffset);
            } else {
                actual = checksInstance && receiver != null ? groovy.getInstanceMetaClass.invokeBasic(holder, receiver) : null;
                actual = actual != null ? actual : groovy.getRegisteredMetaClass.invokeBasic(holder);
            }
            if (expectedClass == null) {
                return actual == expected;
            }
            return actual != null
                    && actual.getClass() == expectedClass
                    && (expected == null || IndyscopeJdk.getReference(actual, groovy.adapteeOffset) == expected);
        }
    }

    IndyscopeGroovyAssumptions(MetaClassGuard metaClassGuard, IndyscopeGroovyCategories categories, List<IndyscopeGroovyCondition> conditions) {
        this.metaClassGuard = metaClassGuard;
        this.categories = categories;
        int count = conditions.size();
        first = count > 0 ? conditions.get(0) : null;
        second = count > 1 ? conditions.get(1) : null;
        third = count > 2 ? conditions.get(2) : null;
        others = count > UNROLLED_CONDITIONS ? conditions.subList(UNROLLED_CONDITIONS, count).toArray(new IndyscopeGroovyCondition[0]) : null;
    }

    /** Whether everything holds for a call on {@code receiver} by the current thread. */
    @ForceInline
    @IndyscopeHidden
    boolean hold(Object receiver) throws Throwable {
        return (metaClassGuard == null || metaClassGuard.passes(receiver)) && conditionsHold() && (categories == null || categories.areUnchanged());
    }

    /** Whether everything holds that depends on neither the receiver's identity nor the thread. */
    boolean holdForClass() throws Throwable {
        return (metaClassGuard == null || metaClassGuard.holder == null || metaClassGuard.passes(null)) && conditionsHold();
    }

    @ForceInline
    @IndyscopeHidden
    private boolean conditionsHold() throws Throwable {
        return first == null
                || first.holds() && (second == null || second.holds() && (third == null || third.holds() && (others == null || othersHold())));
    }

    @IndyscopeHidden
    private boolean othersHold() throws Throwable {
        for (IndyscopeGroovyCondition condition : others) {
            if (!condition.holds()) {
                return false;
            }
        }
        return true;
    }
}
