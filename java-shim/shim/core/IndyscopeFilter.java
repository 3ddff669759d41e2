package java.lang.invoke;

import static java.lang.invoke.MethodHandleStatics.UNSAFE;

import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * The entry and exit filters, which the generated linkers string together. What is inlined here is
 * paid by every call of every site. The rest runs only for sampled calls.
 */
final class IndyscopeFilter {
    /** The token of a call that is counted and not sampled. That of a sampled call is greater. */
    static final long COUNTED_TOKEN = 1;

    /** The layout of the countdowns, which {@code thread_counters.rs} describes. */
    static final int CHUNK_SIZE = 1 << 12;

    static final int DIRECTORY_SIZE = 1 << 17;
    static final int OWNER_SHIFT = 16;
    private static final long NULL_BLOCK = IndyscopeNative.getCountdownAddress();
    private static final long DIRECTORIES = NULL_BLOCK + Long.BYTES * CHUNK_SIZE;

    static final int NO_POSITION = 0xff;
    private static final int LAST = 16;
    private static final int OPTIMIZED = 32;

    private IndyscopeFilter() {}

    /** Initializes what the filters use, so that no call can fail on it. */
    static void prepare() {
        if (NULL_BLOCK == 0) {
            throw new IllegalStateException("there is no address space for the call counters");
        }
        IndyscopeTypes.prepare();
    }

    /** Counts the call, unless it is to be sampled. */
    @ForceInline
    @IndyscopeHidden
    static boolean shouldSample(IndyscopeSite site) throws Throwable {
        if (site.stableProbe == IndyscopeSite.EXACT) {
            return true;
        }
        long carrier = IndyscopeJdk.carrierId();
        long slot = site.slot;
        long entry = slot / CHUNK_SIZE * DIRECTORY_SIZE + (carrier & DIRECTORY_SIZE - 1);
        long blockOffset = UNSAFE.getLong(null, DIRECTORIES + Long.BYTES * entry);
        long address = NULL_BLOCK + Long.BYTES * (slot & CHUNK_SIZE - 1) + blockOffset;
        // Counting past zero borrows from the owner's bits, so one test covers both.
        long countdown = UNSAFE.getLong(null, address) - 1;
        boolean hasExpired = (int) (countdown >>> OWNER_SHIFT) != (int) carrier;
        if (!IndyscopeJdk.rarely(hasExpired)) {
            UNSAFE.putLong(null, address, countdown);
        }
        return IndyscopeJdk.rarely(hasExpired);
    }

    @ForceInline
    static boolean wasSampled(IndyscopeSite site, long token) {
        boolean isSampled = token > COUNTED_TOKEN;
        return MethodHandleImpl.isCompileConstant(site) && site.stableProbe != IndyscopeSite.EXACT ? IndyscopeJdk.rarely(isSampled) : isSampled;
    }

    /**
     * If only its key goes out of line, C2 can keep a value in registers. Costly keys everywhere would
     * double its work, so those are found inline only for a box, or for a value whose class it knows.
     */
    @ForceInline
    private static boolean findsKeyInline(Object value, IndyscopeSite site, int position) {
        return MethodHandleImpl.isCompileConstant(site)
                && (!site.adapter.hasCostlyKeys()
                        || (site.numberPositions >>> position & 1) != 0
                        || MethodHandleImpl.isCompileConstant(value == null ? null : value.getClass()));
    }

    @ForceInline
    @IndyscopeHidden
    private static Object key(Object value, IndyscopeSite site, int position) {
        if (position < site.firstArgument || value == null) {
            return null;
        }
        if (position == site.receiver) {
            site.adapter.inspect(site, value);
        }
        return site.adapter.typeKey(value);
    }

    /**
     * Records up to four arguments, whose positions are the bytes of {@code positions}. Returns the
     * receiver's index, to be passed along with the next four, or after the last ones the call's token.
     */
    @ForceInline
    @IndyscopeHidden
    static long enter(long receiver, IndyscopeSite site, int positions, boolean areLast, Object a, Object b, Object c, Object d)
            throws Throwable {
        int flags = (areLast ? LAST : 0) | (MethodHandleImpl.isCompileConstant(site) ? OPTIMIZED : 0);
        // The positions are tested here, since even a helper that folds away uses up C2's inlining budget.
        int positionA = positions & 0xff;
        if (positionA == NO_POSITION || positionA < site.firstArgument) {
            a = null;
        } else if (findsKeyInline(a, site, positionA)) {
            a = key(a, site, positionA);
            flags |= 1;
        }
        int positionB = positions >>> 8 & 0xff;
        if (positionB == NO_POSITION || positionB < site.firstArgument) {
            b = null;
        } else if (findsKeyInline(b, site, positionB)) {
            b = key(b, site, positionB);
            flags |= 2;
        }
        int positionC = positions >>> 16 & 0xff;
        if (positionC == NO_POSITION || positionC < site.firstArgument) {
            c = null;
        } else if (findsKeyInline(c, site, positionC)) {
            c = key(c, site, positionC);
            flags |= 4;
        }
        int positionD = positions >>> 24;
        if (positionD == NO_POSITION || positionD < site.firstArgument) {
            d = null;
        } else if (findsKeyInline(d, site, positionD)) {
            d = key(d, site, positionD);
            flags |= 8;
        }
        return enterOutOfLine((int) receiver, site, positions, flags, a, b, c, d);
    }

    /** The low bits of {@code flags} tell which values are keys already. */
    @DontInline
    @IndyscopeHidden
    private static long enterOutOfLine(
            int receiver, IndyscopeSite site, int positions, int flags, Object a, Object b, Object c, Object d) throws Throwable {
        receiver = observe(receiver, site, positions & 0xff, a, (flags & 1) != 0);
        receiver = observe(receiver, site, positions >>> 8 & 0xff, b, (flags & 2) != 0);
        receiver = observe(receiver, site, positions >>> 16 & 0xff, c, (flags & 4) != 0);
        receiver = observe(receiver, site, positions >>> 24, d, (flags & 8) != 0);
        if ((flags & LAST) == 0) {
            return receiver;
        }
        return IndyscopeNative.enter(
                site, site.nativeHandle, receiver, IndyscopeJdk.threadId(), IndyscopeJdk.carrierId(), (flags & OPTIMIZED) != 0);
    }

    @ForceInline
    @IndyscopeHidden
    private static int observe(int receiver, IndyscopeSite site, int position, Object value, boolean isKey) {
        if (position == NO_POSITION || position < site.firstArgument || site.probe == IndyscopeSite.PROBE_OFF) {
            return receiver;
        }
        int index = IndyscopeTypes.record(site, position, isKey ? value : key(value, site, position));
        return position == site.receiver ? index : receiver;
    }

    @ForceInline
    @IndyscopeHidden
    static void exit(Object result, IndyscopeSite site, long token) {
        boolean isKey = findsKeyInline(result, site, site.resultPosition);
        exitOutOfLine(isKey ? key(result, site, site.resultPosition) : result, isKey, site, token);
    }

    @DontInline
    @IndyscopeHidden
    private static void exitOutOfLine(Object result, boolean isKey, IndyscopeSite site, long token) {
        try {
            IndyscopeNative.exit(site.nativeHandle, token, IndyscopeJdk.threadId(), 0);
            IndyscopeTypes.record(site, site.resultPosition, isKey ? result : key(result, site, site.resultPosition));
        } catch (StackOverflowError unrecorded) {
            // The call has had its effects, so its result must arrive.
        }
    }

    /** For a primitive result, which matters only as a pattern switch's label. */
    @DontInline
    @IndyscopeHidden
    static void exitWithPrimitive(int result, IndyscopeSite site, long token) {
        try {
            IndyscopeNative.exit(site.nativeHandle, token, IndyscopeJdk.threadId(), result);
        } catch (StackOverflowError unrecorded) {
            // As above.
        }
    }

    @DontInline
    @IndyscopeHidden
    static Throwable unwind(Throwable thrown, IndyscopeSite site, long token) {
        try {
            if (token > COUNTED_TOKEN || site.probe != IndyscopeSite.PROBE_OFF) {
                IndyscopeNative.unwind(site.nativeHandle, token, IndyscopeJdk.threadId(), site.adapter.isNonLocalReturn(thrown));
            }
        } catch (StackOverflowError uncounted) {
            // The program's exception goes on. The next exit further out closes this call too.
        }
        return thrown;
    }
}
