package java.lang.invoke;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * One site's inline cache: it installs the entries that the agent chooses, and samples calls for it.
 *
 * <p>Each poll opens a window of a few calls, in which hits are counted and misses are sorted into entries.
 * Outside a window a call only reads, so threads that share a site do not contend.
 */
final class IndyscopeCache {
    /** How many entries a site remembers if it can have a dispatch table. */
    static final int MAX_HASHED_ENTRIES = 256;
    private static final boolean[] BOOLEANS = {false, true};

    private static final int MAX_UNHASHED_ENTRIES = 32;
    private static final int WINDOW_CALLS = 256;

    // A poll is the site's flags and its calls of no known entry. Each entry then has its id, flags, cost (or -1),
    // calls, fallbacks, idle time and idle timeout (or 0), the last two in milliseconds.
    static final int HEADER_WORDS = 2;
    static final int ENTRY_WORDS = 7;
    // The flags of a site.
    static final int RUNTIME_CACHE_EFFECTIVE = 1;
    static final int TARGET_CHANGED = 2;
    // The flags of an entry.
    static final int INSTALLED = 1;
    static final int STALE = 2;
    static final int HAS_CALLEE = 4;

    private static final IndyscopeCacheEntry[] NO_ENTRIES = {};
    private static final MethodHandle SAMPLE = IndyscopeHandles.ofVirtual(IndyscopeCache.class, "sample", void.class, Object[].class);
    /** By basic type, the inline and the out-of-line probe. A cold site so costs one bound handle and no class. */
    private static final Map<MethodType, MethodHandle[]> PROBES = new HashMap<>();

    final IndyscopeCacheLinker linker;
    final boolean needsCallees;
    private final IndyscopeSite site;

    /** The agent sets it before the probe is first installed. */
    int callsUntilWarm;
    int remainingSamples;
    private int unknownCallCount;
    /** Passes a call's arguments to {@link #sample}. Set before the first window opens. */
    private volatile MethodHandle sampler;
    /** Copied on write. Null while the site is cold or disabled. */
    private final AtomicReference<IndyscopeCacheEntry[]> entries = new AtomicReference<>();
    private final AtomicInteger lastId = new AtomicInteger();
    /** Null unless entries are installed. */
    private IndyscopeCacheEntry[] inlineEntries;
    private boolean countsHits;
    private IndyscopeDispatchTable table;
    /** That of the most frequent entry that has one. */
    IndyscopeBailout bailout;

    IndyscopeCache(IndyscopeSite site, IndyscopeCacheLinker linker, boolean needsCallees) {
        this.site = site;
        this.linker = linker;
        this.needsCallees = needsCallees;
    }

    /** Makes the site run its original target, with calls sampled. */
    void installProbe() throws Throwable {
        site.install(bindProbe(true));
        markInstalled(null, NO_ENTRIES);
    }

    private MethodHandle bindProbe(boolean isInline) throws Throwable {
        MethodHandle bound = getProbes(linker.type.basicType())[isInline ? 0 : 1].bindTo(this);
        return bound.copyWith(linker.type, bound.form);
    }

    private static synchronized MethodHandle[] getProbes(MethodType basicType) throws Throwable {
        MethodHandle[] probes = PROBES.get(basicType);
        if (probes == null) {
            Class<?> generated = IndyscopeGuardChain.defineClass(generateProbes(basicType.toMethodDescriptorString()));
            MethodType type = basicType.insertParameterTypes(0, IndyscopeCache.class);
            probes = new MethodHandle[] {
                DirectMethodHandle.make(IndyscopeJdk.staticMethod(generated, "callInline", type)),
                DirectMethodHandle.make(IndyscopeJdk.staticMethod(generated, "callOutOfLine", type))
            };
            PROBES.put(basicType, probes);
        }
        return probes;
    }

    /**
     * Makes the site test {@code inlineIds} in order, and then look {@code hashedIds} up in a table. A change of
     * the table's content alone leaves the site's compiled code in place. Returns the entries' names.
     */
    String[] installEntries(int[] inlineIds, int[] hashedIds, boolean countsHits) throws Throwable {
        IndyscopeCacheEntry[] inline = getEntries(inlineIds);
        IndyscopeCacheEntry[] hashed = getEntries(hashedIds);
        // Out of line, compiled code does not depend on a target that the runtime keeps changing.
        MethodHandle miss = bindProbe(!linker.isRuntimeManaged());
        IndyscopeDispatchTable previousTable = table;
        if (hashed.length == 0) {
            table = null;
        } else {
            table = table != null && table.fits(hashed) ? table : new IndyscopeDispatchTable(linker, hashed, miss);
            table.update(hashed);
        }
        if (table != previousTable || countsHits != this.countsHits || !Arrays.equals(inline, inlineEntries)) {
            IndyscopeGuardChain chain = new IndyscopeGuardChain(linker.type);
            for (IndyscopeCacheEntry entry : inline) {
                linker.emit(chain, entry, countsHits);
            }
            if (table == null) {
                chain.call(miss);
            } else {
                table.emitDispatch(chain);
            }
            site.install(chain.build());
            this.countsHits = countsHits;
        }
        IndyscopeCacheEntry[] installed = Arrays.copyOf(inline, inline.length + hashed.length);
        System.arraycopy(hashed, 0, installed, inline.length, hashed.length);
        markInstalled(inline, installed);
        String[] names = new String[installed.length];
        for (int i = 0; i < names.length; i++) {
            names[i] = linker.describe(installed[i]);
        }
        return names;
    }

    private void markInstalled(IndyscopeCacheEntry[] inline, IndyscopeCacheEntry[] installed) {
        inlineEntries = inline;
        table = inline == null ? null : table;
        for (IndyscopeCacheEntry entry : entries.get() == null ? NO_ENTRIES : entries.get()) {
            entry.isInstalled = false;
        }
        for (IndyscopeCacheEntry entry : installed) {
            // The calls that were sampled since the last poll are no hits of the new code.
            entry.callCount = 0;
            entry.isInstalled = true;
        }
    }

    IndyscopeCacheEntry[] getEntries(int... ids) {
        IndyscopeCacheEntry[] found = new IndyscopeCacheEntry[ids.length];
        for (IndyscopeCacheEntry entry : entries.get()) {
            for (int i = 0; i < ids.length; i++) {
                found[i] = entry.id == ids[i] ? entry : found[i];
            }
        }
        return found;
    }

    /** Gives the site its original target, and drops every entry, and with them every class. */
    void disable() {
        site.uninstall();
        remainingSamples = 0;
        entries.set(null);
        markInstalled(null, NO_ENTRIES);
    }

    /** Takes the counts of the last window and, unless {@code isDisabled}, opens the next. */
    int[] poll(boolean isDisabled) throws Throwable {
        int[] poll = isDisabled ? new int[HEADER_WORDS] : takeCounts();
        poll[0] |= (linker.isRuntimeCacheEffective() ? RUNTIME_CACHE_EFFECTIVE : 0) | (linker.keepsTarget() ? 0 : TARGET_CHANGED);
        if (!isDisabled) {
            if (sampler == null) {
                MethodType type = linker.type.changeReturnType(void.class);
                sampler = SAMPLE.bindTo(this).asCollector(Object[].class, type.parameterCount()).asType(type);
            }
            remainingSamples = WINDOW_CALLS;
        }
        return poll;
    }

    private int[] takeCounts() throws Throwable {
        entries.compareAndSet(null, NO_ENTRIES);
        IndyscopeCacheEntry[] known = entries.get();
        long now = System.nanoTime();
        int[] poll = new int[HEADER_WORDS + ENTRY_WORDS * known.length];
        poll[1] = unknownCallCount;
        unknownCallCount = 0;
        int length = HEADER_WORDS;
        int maxBailoutCalls = 0;
        for (IndyscopeCacheEntry entry : known) {
            int fallbackCount = entry.fallbackCount;
            int callCount = entry.callCount;
            entry.callCount = 0;
            entry.fallbackCount = 0;
            if (entry.wasUsed) {
                entry.wasUsed = false;
                entry.lastUsedNanos = now;
            }
            boolean isStale = entry.isResolved && (linker.isStale(entry) || entry.callee != null && entry.callee.isRevoked());
            boolean isUsable = entry.isResolved && entry.bailout == null;
            if (entry.bailout != null && callCount > maxBailoutCalls) {
                maxBailoutCalls = callCount;
                bailout = entry.bailout;
            }
            poll[length++] = entry.id;
            poll[length++] = (entry.isInstalled ? INSTALLED : 0) | (isStale ? STALE : 0) | (isUsable && entry.callee != null ? HAS_CALLEE : 0);
            poll[length++] = isUsable ? entry.cost : -1;
            poll[length++] = callCount;
            poll[length++] = fallbackCount;
            poll[length++] = toMillis(now - entry.lastUsedNanos);
            poll[length++] = entry.hasIdleTimeout ? toMillis(entry.idleTimeoutNanos) : 0;
        }
        return poll;
    }

    private static int toMillis(long nanos) {
        return (int) Math.min(nanos / 1_000_000, Integer.MAX_VALUE);
    }

    void evictEntries(int[] ids) {
        List<IndyscopeCacheEntry> evicted = Arrays.asList(getEntries(ids));
        IndyscopeCacheEntry[] known;
        List<IndyscopeCacheEntry> remaining;
        do {
            known = entries.get();
            remaining = new ArrayList<>(Arrays.asList(known));
            remaining.removeAll(evicted);
        } while (!entries.compareAndSet(known, remaining.toArray(NO_ENTRIES)));
    }

    /** Returns the handle to pass this call's arguments to, or null if the call is not sampled. */
    @ForceInline
    @IndyscopeHidden
    MethodHandle getSampler() {
        int remainingCalls = callsUntilWarm;
        if (isPositive(remainingCalls - 1)) {
            callsUntilWarm = remainingCalls - 1;
            return null;
        }
        return isPositive(remainingCalls) || isPositive(remainingSamples) ? beginSample() : null;
    }

    /**
     * Tests {@code count > 0} with a fixed profile and no branch of its own. C2 hoists a branch that it has never
     * seen taken out of the caller's loop, and the trap that follows turns off predication in that loop for good.
     */
    @ForceInline
    @IndyscopeHidden
    private static boolean isPositive(int count) {
        return IndyscopeJdk.rarely(BOOLEANS[-count >>> 31]);
    }

    @DontInline
    @IndyscopeHidden
    private MethodHandle beginSample() {
        if (callsUntilWarm == 0) {
            return sampler;
        }
        callsUntilWarm = IndyscopeOptimizer.requestPoll(site.nativeHandle) ? 0 : WINDOW_CALLS;
        return null;
    }

    @ForceInline
    @IndyscopeHidden
    MethodHandle getOriginal() {
        return site.delegateTarget();
    }

    /** The same for code in which it is no constant, and so needs a lambda form of its own to be fast. */
    @ForceInline
    @IndyscopeHidden
    MethodHandle getCustomizedOriginal() {
        MethodHandle original = site.delegateTarget();
        Invokers.checkCustomized(original);
        return original;
    }

    @DontInline
    @IndyscopeHidden
    private void sample(Object[] arguments) {
        try {
            remainingSamples--;
            IndyscopeCacheEntry entry = findOrAddEntry(linker.getGuards(arguments));
            if (entry == null) {
                unknownCallCount++;
            } else if (entry.isInstalled) {
                entry.fallbackCount++;
            } else {
                entry.callCount++;
                entry.wasUsed = true;
                if (entry.observationCount < 2 && ++entry.observationCount == 2) {
                    resolveEntry(entry, arguments);
                }
            }
        } catch (Throwable e) {
            // Out of stack or memory, or an adapter's fault. The call goes on to the original.
            unknownCallCount++;
        }
    }

    private IndyscopeCacheEntry findOrAddEntry(IndyscopeGuard[] guards) {
        IndyscopeCacheEntry[] known = entries.get();
        if (known == null) {
            return null;
        }
        for (IndyscopeCacheEntry entry : known) {
            if (entry.hasGuards(guards)) {
                return entry;
            }
        }
        if (known.length >= (linker.supportsDispatchTable() ? MAX_HASHED_ENTRIES : MAX_UNHASHED_ENTRIES)) {
            return null;
        }
        IndyscopeCacheEntry entry = new IndyscopeCacheEntry(this, lastId.incrementAndGet(), guards, linker.getIdleTimeoutNanos(guards, site.caller));
        IndyscopeCacheEntry[] extended = Arrays.copyOf(known, known.length + 1);
        extended[known.length] = entry;
        return entries.compareAndSet(known, extended) ? entry : null;
    }

    private void resolveEntry(IndyscopeCacheEntry entry, Object[] arguments) {
        try {
            linker.resolveTarget(entry, arguments, this);
        } catch (Throwable e) {
            entry.bailout = IndyscopeBailout.from(e);
        }
        entry.isResolved = true;
    }

    private static native byte[] generateProbes(String descriptor);
}
