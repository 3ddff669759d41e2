package java.lang.invoke;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/**
 * The constants and the counts of one stub. The stub's entry class holds this in a static final
 * field, so the JIT compilers fold its final fields too.
 */
final class IndyscopeSpecialization {
    /** How the entry class refers to a constant. A {@code CACHED} one is weak, and in {@link #cachedConstants}. */
    static final int STRONG = 0;
    static final int WEAK = 1;
    static final int CACHED = 2;

    /** The layout of a poll. The status words of recent side exits follow the header. */
    static final int CALLS_INDEX = 0;
    static final int EXITS_INDEX = 1;
    static final int COLLECTED_INDEX = 2;
    static final int VIOLATED_INDEX = 3;
    static final int HEADER_WORDS = 4;

    private static final int EXIT_WORDS = 256;
    private static final MemberName VOLATILE_GETTER = IndyscopeJdk.either(MethodHandleNatives.Constants.REF_invokeVirtual,
            Unsafe.class, "getReferenceVolatile", "getObjectVolatile", Object.class, Object.class, long.class);

    /** For the initializer of the class that the agent's thread is defining. */
    static IndyscopeSpecialization pending;

    /** Objects that last anyway, and weak references to the others. */
    @Stable
    final Object[] constants;
    /** What the constant arrays held. */
    final byte[] arrayContents;
    final MethodHandle downcall;
    /** Runs the original method. */
    final MethodHandle fallback;
    final IndyscopeStripedCounter calls = new IndyscopeStripedCounter();

    /** Takes the handle to try when a guard fails, and then the method's arguments. */
    MethodHandle entry;

    private final int[] strengths;
    /** Asking a reference itself would keep its object alive through a collection that is under way. */
    private final ReferenceQueue<Object> collected = new ReferenceQueue<>();
    private final IndyscopeStripedCounter exits = new IndyscopeStripedCounter();
    private final long[] exitWords = new long[EXIT_WORDS];
    /** Cheaper to read than many weak references. The agent clears it often, so that they can be collected. */
    private Object[] cachedConstants;
    private boolean isAssumptionViolated;

    IndyscopeSpecialization(IndyscopeHandleTable handles, int[] ids, int[] strengths, byte[] arrayContents,
            MethodHandle downcall, MethodHandle fallback) {
        this.strengths = strengths;
        this.arrayContents = arrayContents;
        this.downcall = downcall;
        this.fallback = fallback;
        constants = new Object[ids.length];
        for (int i = 0; i < ids.length; i++) {
            Object object = handles.get(ids[i]);
            constants[i] = strengths[i] == STRONG ? object : new WeakReference<>(object, collected);
        }
    }

    /** The cached constants at their indices, or null once one has been collected. */
    @ForceInline
    @IndyscopeHidden
    Object[] getCachedConstants() {
        Object[] objects = cachedConstants;
        return objects != null ? objects : cacheConstants();
    }

    @DontInline
    @IndyscopeHidden
    private Object[] cacheConstants() {
        Object[] objects;
        try {
            objects = new Object[strengths.length];
        } catch (OutOfMemoryError full) {
            return null;
        }
        for (int i = 0; i < objects.length; i++) {
            if (strengths[i] == CACHED && (objects[i] = getReferent(i)) == null) {
                return null;
            }
        }
        // Another thread reads fields of these objects with no null check.
        MethodHandleStatics.UNSAFE.storeFence();
        cachedConstants = objects;
        return objects;
    }

    @ForceInline
    @IndyscopeHidden
    Object getReferent(int index) {
        return ((WeakReference<?>) constants[index]).get();
    }

    @ForceInline
    @IndyscopeHidden
    static boolean isFlagSet(long address) {
        return MethodHandleStatics.UNSAFE.getByte(address) != 0;
    }

    @ForceInline
    @IndyscopeHidden
    static Object getReferenceVolatile(Object holder, long offset) throws Throwable {
        return (Object) MethodHandle.linkToSpecial(MethodHandleStatics.UNSAFE, holder, offset, VOLATILE_GETTER);
    }

    @IndyscopeHidden
    void recordExit(long word) {
        exits.count();
        exitWords[(int) (word * 0x9E3779B97F4A7C15L >>> 56)] = word;
    }

    @IndyscopeHidden
    void recordViolation() {
        isAssumptionViolated = true;
    }

    void releaseConstants() {
        cachedConstants = null;
    }

    void addTotals(long[] header) {
        header[CALLS_INDEX] += calls.total();
        header[EXITS_INDEX] += exits.total();
        header[VIOLATED_INDEX] |= isAssumptionViolated ? 1 : 0;
    }

    long[] poll() {
        long[] poll = new long[HEADER_WORDS + EXIT_WORDS];
        addTotals(poll);
        poll[COLLECTED_INDEX] = collected.poll() != null ? 1 : 0;
        int length = HEADER_WORDS;
        for (int i = 0; poll[EXITS_INDEX] > 0 && i < EXIT_WORDS; i++) {
            if (exitWords[i] != 0) {
                poll[length++] = exitWords[i];
                exitWords[i] = 0;
            }
        }
        return Arrays.copyOf(poll, length);
    }
}
