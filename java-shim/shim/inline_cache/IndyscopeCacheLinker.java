package java.lang.invoke;

import java.util.StringJoiner;
import jdk.internal.vm.annotation.ForceInline;

/**
 * Chooses the guards and resolves the targets of an inline cache; one subclass for each kind of site.
 *
 * <p>The rule of soundness: on any call that passes an entry's tests, its target does exactly what the
 * site's own target would. A constructor or {@link #resolveTarget} declines by throwing an {@link IndyscopeBailout}.
 */
abstract class IndyscopeCacheLinker {
    private static final MethodHandle KEEPS_TARGET = IndyscopeHandles.ofVirtual(IndyscopeCacheLinker.class, "keepsTarget", boolean.class);

    final MethodType type;
    /** The target that the entries stand for, where the delegate site could get another. */
    final MethodHandle assumedTarget;
    private final CallSite mutable;

    /** {@code mutable} is the delegate site, or null where no new target could invalidate an entry. */
    IndyscopeCacheLinker(MethodType type, CallSite mutable) {
        this.type = type;
        this.mutable = mutable;
        assumedTarget = mutable == null ? null : mutable.getTarget();
    }

    /** Returns the guards that identify the entry for a call with {@code arguments}, in the order of testing. */
    abstract IndyscopeGuard[] getGuards(Object[] arguments) throws Throwable;

    /**
     * Fills in {@code entry}, on the thread that is making the call with {@code arguments}. The original has
     * had a call with the same guards before, so whatever its first lookup loads or initializes is done.
     */
    abstract void resolveTarget(IndyscopeCacheEntry entry, Object[] arguments, IndyscopeCache cache) throws Throwable;

    void emitGuard(IndyscopeGuardChain chain, IndyscopeGuard guard) {
        guard.emitTest(chain, guard.emitOperand(chain));
    }

    /** On the optimizer's thread, adds what a resolved {@code entry} tests beyond its guards, and returns its target. */
    abstract MethodHandle emitEntry(IndyscopeGuardChain chain, IndyscopeCacheEntry entry) throws Throwable;

    /** Adds all of {@code entry} to {@code chain}. */
    final void emit(IndyscopeGuardChain chain, IndyscopeCacheEntry entry, boolean countsHits) throws Throwable {
        for (IndyscopeGuard guard : entry.guards) {
            emitGuard(chain, guard);
        }
        if (mutable != null) {
            chain.test(KEEPS_TARGET.bindTo(this));
        }
        MethodHandle target = emitEntry(chain, entry);
        chain.recordHit(entry, countsHits);
        chain.call(target);
    }

    /** Whether something that a resolved {@code entry} depends on has changed. */
    boolean isStale(IndyscopeCacheEntry entry) throws Throwable {
        for (SwitchPoint dependency : entry.dependencies) {
            if (dependency.hasBeenInvalidated()) {
                return true;
            }
        }
        return false;
    }

    @ForceInline
    @IndyscopeHidden
    final boolean keepsTarget() {
        return mutable == null || mutable.getTarget() == assumedTarget;
    }

    /** The name of {@code entry} in the profile. */
    String describe(IndyscopeCacheEntry entry) {
        StringJoiner names = new StringJoiner(", ");
        for (IndyscopeGuard guard : entry.guards) {
            names.add(guard.describe());
        }
        return entry.name != null ? entry.name : names.toString();
    }

    /** Returns how long an entry with {@code guards} stays without a call, or 0 if it holds nothing that {@code caller}, the site's class, does not. */
    long getIdleTimeoutNanos(IndyscopeGuard[] guards, Class<?> caller) {
        for (IndyscopeGuard guard : guards) {
            if (guard.expected != null && !IndyscopeOrigins.outlives(guard.getHeldClass(), caller)) {
                return IndyscopeCacheEntry.IDLE_TIMEOUT_NANOS;
            }
        }
        return 0;
    }

    /** Whether the runtime changes the delegate site's target, and an entry can fall back to it. */
    boolean isRuntimeManaged() {
        return false;
    }

    /** Whether the runtime's own fast path has taken the calls since this was last asked. */
    boolean isRuntimeCacheEffective() throws Throwable {
        return false;
    }

    boolean supportsInlineCache() {
        return true;
    }

    /** Whether an entry also gains behind an indirect call, where its target is not inlined into the caller. */
    boolean supportsDispatchTable() {
        return true;
    }

    boolean supportsStubs() {
        return false;
    }
}
