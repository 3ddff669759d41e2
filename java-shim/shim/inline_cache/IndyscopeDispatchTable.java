package java.lang.invoke;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jdk.internal.vm.annotation.ForceInline;

/**
 * The entries of a site that do not fit inline, as a hash table of guard chains.
 *
 * <p>The hash only picks a bucket, whose chain tests every guard, so no result depends on it. Compiled code
 * reads a bucket on each call, so {@link #update} deoptimizes nothing.
 */
final class IndyscopeDispatchTable {
    private static final int INDEX_BITS = 9;
    private static final int GOLDEN_RATIO = 0x9E3779B9;

    // What of an operand is hashed.
    private static final int NOTHING = 0;
    private static final int BY_IDENTITY = 1;
    private static final int BY_CLASS = 2;
    /** A {@code Class} object's identity, and any other value's class. */
    private static final int BY_CLASS_OR_MIRROR = 3;

    private final MethodHandle[] buckets = new MethodHandle[1 << INDEX_BITS];
    private final IndyscopeCacheLinker linker;
    /** For each index into an entry's guards. */
    private final int[] hashModes;
    private final MethodHandle miss;
    private final MethodHandle emptyBucket;
    private Map<Integer, List<IndyscopeCacheEntry>> entriesByBucket = new HashMap<>();
    /** Gives the hashed operands. It is one of the entries, so that no removed entry stays reachable. */
    private IndyscopeCacheEntry prototype;

    /** An empty table whose hash separates {@code entries}. {@code miss} takes the calls that fit no entry. */
    IndyscopeDispatchTable(IndyscopeCacheLinker linker, IndyscopeCacheEntry[] entries, MethodHandle miss) throws Throwable {
        this.linker = linker;
        this.miss = miss;
        hashModes = chooseHashModes(entries);
        prototype = entries[0];
        emptyBucket = buildBucket(List.of());
        Arrays.fill(buckets, emptyBucket);
    }

    private static int[] chooseHashModes(IndyscopeCacheEntry[] entries) {
        int[] modes = new int[entries[0].guards.length];
        for (int index = 0; index < modes.length; index++) {
            modes[index] = chooseHashMode(entries, index);
        }
        return modes;
    }

    private static int chooseHashMode(IndyscopeCacheEntry[] entries, int index) {
        IndyscopeGuard first = entries[0].guards[index];
        boolean varies = false;
        boolean testsClass = false;
        boolean testsMirror = false;
        boolean acceptsAnyMirror = false;
        for (IndyscopeCacheEntry entry : entries) {
            IndyscopeGuard guard = index < entry.guards.length ? entry.guards[index] : null;
            if (guard == null || guard.kind == IndyscopeGuard.ON_NUMBER || !guard.hasSameOperand(first)) {
                return NOTHING;
            }
            varies |= !guard.isSameAs(first);
            testsClass |= guard.kind == IndyscopeGuard.ON_CLASS;
            testsMirror |= guard.kind == IndyscopeGuard.ON_IDENTITY && guard.expected instanceof Class;
            acceptsAnyMirror |= guard.kind == IndyscopeGuard.ON_CLASS && guard.expected == Class.class;
        }
        return !varies ? NOTHING : !testsClass ? BY_IDENTITY : testsMirror && !acceptsAnyMirror ? BY_CLASS_OR_MIRROR : BY_CLASS;
    }

    /** Whether this table's hash is also the one for {@code entries}. */
    boolean fits(IndyscopeCacheEntry[] entries) {
        boolean fits = Arrays.equals(hashModes, chooseHashModes(entries));
        for (int index = 0; fits && index < hashModes.length; index++) {
            fits = hashModes[index] == NOTHING || prototype.guards[index].hasSameOperand(entries[0].guards[index]);
        }
        return fits;
    }

    /** Makes {@code entries} the table's content. Buckets whose entries stay the same keep their compiled code. */
    void update(IndyscopeCacheEntry[] entries) throws Throwable {
        Map<Integer, List<IndyscopeCacheEntry>> updated = new HashMap<>();
        for (IndyscopeCacheEntry entry : entries) {
            Integer index = toIndex(hashGuards(entry.guards));
            updated.putIfAbsent(index, new ArrayList<>());
            updated.get(index).add(entry);
        }
        for (int index = 0; index < buckets.length; index++) {
            List<IndyscopeCacheEntry> before = entriesByBucket.get(index);
            List<IndyscopeCacheEntry> after = updated.get(index);
            if (after == null) {
                buckets[index] = emptyBucket;
            } else if (before == null || before.size() != after.size() || !before.containsAll(after)) {
                MethodHandle bucket = buildBucket(after);
                MethodHandleStatics.UNSAFE.storeFence();
                buckets[index] = bucket;
            }
        }
        entriesByBucket = updated;
        prototype = entries[0];
    }

    private MethodHandle buildBucket(List<IndyscopeCacheEntry> entries) throws Throwable {
        IndyscopeGuardChain chain = new IndyscopeGuardChain(linker.type);
        for (IndyscopeCacheEntry entry : entries) {
            linker.emit(chain, entry, true);
        }
        chain.call(miss);
        return chain.build();
    }

    /** Ends {@code chain} with a call of the bucket for its arguments. */
    void emitDispatch(IndyscopeGuardChain chain) {
        chain.beginHash(this);
        for (int index = 0; index < hashModes.length; index++) {
            if (hashModes[index] != NOTHING) {
                chain.hash(prototype.guards[index].emitOperand(chain), hashModes[index]);
            }
        }
        chain.callBucket();
    }

    /** The hash of every call that passes {@code guards}. */
    private int hashGuards(IndyscopeGuard[] guards) {
        int hash = 0;
        for (int index = 0; index < hashModes.length; index++) {
            if (hashModes[index] != NOTHING) {
                hash = mix(hash, guards[index].expected, guards[index].kind == IndyscopeGuard.ON_CLASS ? BY_IDENTITY : hashModes[index]);
            }
        }
        return hash;
    }

    @ForceInline
    @IndyscopeHidden
    static int mix(int hash, Object value, int mode) {
        boolean isOwnKey = mode == BY_IDENTITY || value == null || mode == BY_CLASS_OR_MIRROR && value instanceof Class;
        return hash * 31 + System.identityHashCode(isOwnKey ? value : value.getClass());
    }

    @ForceInline
    @IndyscopeHidden
    private static int toIndex(int hash) {
        return hash * GOLDEN_RATIO >>> Integer.SIZE - INDEX_BITS;
    }

    @ForceInline
    @IndyscopeHidden
    MethodHandle getBucket(int hash) {
        return buckets[toIndex(hash)];
    }
}
