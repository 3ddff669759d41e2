package java.lang.invoke;

import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * Keeps a direct entry valid across Groovy's invalidations.
 *
 * <p>Groovy trusts a selection until its switch point is invalidated, and then selects again. While the first switch point
 * holds, this costs nothing. After each invalidation, the next call checks the selection's assumptions instead of selecting.
 */
final class IndyscopeGroovyEpoch {
    private final IndyscopeGroovyRuntime groovy;
    private final Class<?> type;
    /** Null if a category was in use at the start, so that the threads may differ with no further invalidation. */
    private final SwitchPoint first;
    /** Null if they do not cover the selection, which then ends with the first switch point. */
    private final IndyscopeGroovyAssumptions assumptions;

    private final IndyscopeGroovyCategories categories;
    /** Null unless the receiver's metaclass is in the registry, where any object of the class may get one of its own. */
    private final Object classInfo;

    /** The latest switch point under which the assumptions held. */
    private volatile SwitchPoint checked;

    private volatile boolean isBroken;
    /** Calls that a category took. Threads race on it. */
    int categoryMissCount;

    /** {@code switchPoint} is that of {@code type}, and {@code hadCategory} was read after it, both before the selection. */
    IndyscopeGroovyEpoch(IndyscopeGroovyRuntime groovy, Class<?> type, SwitchPoint switchPoint, boolean hadCategory,
            IndyscopeGroovyAssumptions assumptions, boolean isProvable, Object classInfo) {
        this.groovy = groovy;
        this.type = type;
        first = hadCategory ? null : switchPoint;
        checked = switchPoint;
        this.assumptions = isProvable ? assumptions : null;
        categories = assumptions.categories;
        this.classInfo = classInfo;
    }

    @ForceInline
    @IndyscopeHidden
    boolean holds() throws Throwable {
        if (first != null && !first.hasBeenInvalidated()) {
            return true;
        }
        // The volatile read comes first, and keeps the others from being hoisted out of a loop.
        if (checked.hasBeenInvalidated() && !renew()) {
            return false;
        }
        if (categories == null || categories.areUnchanged()) {
            return true;
        }
        categoryMissCount++;
        return false;
    }

    /** Whether it will never hold again. This also finds a change for which Groovy has not yet invalidated anything. */
    boolean isBroken() throws Throwable {
        if (assumptions == null ? checked.hasBeenInvalidated() : !assumptionsHold()) {
            isBroken = true;
        }
        return isBroken;
    }

    @DontInline
    @IndyscopeHidden
    private boolean renew() {
        try {
            SwitchPoint current = groovy.getSwitchPoint(type);
            if (!isBroken && assumptions != null && assumptionsHold()) {
                checked = current;
                return true;
            }
            isBroken = true;
        } catch (Throwable outOfStack) {
            // The original takes this call.
        }
        return false;
    }

    private boolean assumptionsHold() throws Throwable {
        return assumptions.holdForClass() && (classInfo == null || groovy.getClassInfo(type) == classInfo && !groovy.hasInstanceMetaClasses(classInfo));
    }
}
