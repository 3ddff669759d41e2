package java.lang.invoke;

import jdk.internal.vm.annotation.ForceInline;

/**
 * One combination of guarded types at a site, with its target and what the target depends on. Threads
 * race on its counts, which are only hints.
 */
final class IndyscopeCacheEntry {
    static final long IDLE_TIMEOUT_NANOS = 450_000_000;

    private final IndyscopeCache cache;
    final int id;
    final IndyscopeGuard[] guards;
    final long idleTimeoutNanos;

    // The linker fills these in before `isResolved` is set.
    /** What the original lookup costs, in guards. A guard takes about a nanosecond. */
    int cost;
    /** Whatever else the linker needs to emit the entry. */
    Object linkerData;
    SwitchPoint[] dependencies = {};
    IndyscopeCallee callee;
    String name;
    /** Whether it holds something that could be collected before the site, and so is removed when idle. */
    boolean hasIdleTimeout;

    volatile boolean isResolved;
    /** Why it cannot be installed, or null. */
    volatile IndyscopeBailout bailout;
    volatile boolean isInstalled;
    volatile boolean wasUsed = true;

    int observationCount;
    int callCount;
    /** Calls that passed the guards and still fell back to the original. */
    int fallbackCount;
    long lastUsedNanos;

    IndyscopeCacheEntry(IndyscopeCache cache, int id, IndyscopeGuard[] guards, long idleTimeoutNanos) {
        this.cache = cache;
        this.id = id;
        this.guards = guards;
        this.idleTimeoutNanos = Math.max(idleTimeoutNanos, IDLE_TIMEOUT_NANOS);
        hasIdleTimeout = idleTimeoutNanos > 0;
    }

    /** Runs on each call that the entry takes. */
    @ForceInline
    @IndyscopeHidden
    void recordHit(boolean countsHits, boolean resetsIdleTimeout) {
        if (countsHits && cache.remainingSamples > 0) {
            cache.remainingSamples--;
            callCount++;
        }
        if (resetsIdleTimeout && !wasUsed) {
            wasUsed = true;
        }
    }

    boolean hasGuards(IndyscopeGuard[] others) {
        boolean isSame = guards.length == others.length;
        for (int i = 0; isSame && i < guards.length; i++) {
            isSame = guards[i].isSameAs(others[i]);
        }
        return isSame;
    }
}
