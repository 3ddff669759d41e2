package java.lang.invoke;

import static java.lang.invoke.IndyscopeHandles.ofStatic;
import static java.lang.invoke.IndyscopeHandles.ofVirtual;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * Sends batches of live calls to the original or to the stubs, at random. It times the last call of each
 * batch, and the time between the calls before it. Threads race on its fields, which only blurs a timing.
 */
final class IndyscopeBenchmarkTimer {
    /** The low bits of a batch token. Above them is the time at which a timed call began. */
    static final int ORIGINAL = 1;
    private static final int TIMED = 2;
    static final int OPTIMIZED = 4;
    private static final int FLAG_BITS = 3;

    /** Long enough for the processor's branch predictor to settle on one variant. */
    private static final int MAX_BATCH_CALLS = 1024;
    private static final int MIN_CALLS_FOR_INTER_CALL_TIME = 16;
    /** Batches are kept between these lengths in time, where their calls allow. */
    private static final long MIN_BATCH_NANOS = 100_000;
    private static final long MAX_BATCH_NANOS = 500_000;

    /** The layout of a record. The time between calls is -1 for a short batch. */
    static final int FLAGS_INDEX = 0;
    static final int CALL_NANOS_INDEX = 1;
    static final int INTER_CALL_PICOS_INDEX = 2;
    static final int RECORD_WORDS = 3;
    private static final int RECORDS = 512;

    private final long[] records = new long[RECORDS * RECORD_WORDS];
    private final AtomicInteger recorded = new AtomicInteger();

    private int variant;
    private int callsLeft = 1;
    private int batchCalls = 1;
    private int usualCalls = 1;
    private long batchStart = System.nanoTime();
    private long interCallPicos;
    private long random = batchStart | 1;

    /** Both handles have one type. */
    MethodHandle alternate(MethodHandle original, MethodHandle stubs) {
        MethodType type = original.type();
        MethodHandle either = MethodHandles.guardWithTest(
                ofStatic(IndyscopeBenchmarkTimer.class, "runsOriginal", boolean.class, long.class),
                MethodHandles.dropArguments(original, 0, long.class),
                MethodHandles.dropArguments(stubs, 0, long.class));
        MethodHandle end = ofVirtual(IndyscopeBenchmarkTimer.class, "end", void.class, long.class).bindTo(this);
        if (type.returnType() != void.class) {
            MethodHandle result = MethodHandles.dropArguments(MethodHandles.identity(type.returnType()), 1, long.class);
            end = MethodHandles.foldArguments(result, 1, end);
        }
        end = MethodHandles.dropArguments(end, end.type().parameterCount(), type.parameterList());
        MethodHandle begin = ofVirtual(IndyscopeBenchmarkTimer.class, "begin", long.class).bindTo(this);
        return MethodHandles.foldArguments(MethodHandles.foldArguments(end, either), begin);
    }

    /** Returns a record for each batch since the last call of this method. */
    long[] takeRecords() {
        long[] taken = Arrays.copyOf(records, Math.min(recorded.get(), RECORDS) * RECORD_WORDS);
        recorded.set(0);
        return taken;
    }

    @ForceInline
    @IndyscopeHidden
    private long begin() {
        // Only the optimizing compiler knows a constant, so this tells a warmed-up call.
        return --callsLeft > 0 ? variant : endBatch(MethodHandleImpl.isCompileConstant(IndyscopeBenchmarkTimer.class));
    }

    @DontInline
    @IndyscopeHidden
    private long endBatch(boolean isOptimized) {
        long elapsed = System.nanoTime() - batchStart;
        int batchToken = variant | TIMED | (isOptimized ? OPTIMIZED : 0);
        int earlierCalls = batchCalls - 1;
        interCallPicos = earlierCalls < MIN_CALLS_FOR_INTER_CALL_TIME ? -1 : elapsed * 1000 / earlierCalls;
        if (elapsed < MIN_BATCH_NANOS) {
            usualCalls = Math.min(usualCalls * 2, MAX_BATCH_CALLS);
        } else if (elapsed > MAX_BATCH_NANOS) {
            usualCalls = Math.max(usualCalls / 2, 1);
        }
        // Chance keeps a program whose calls repeat in a cycle from giving one variant the cheap ones.
        random = random * 6364136223846793005L + 1442695040888963407L;
        variant = (int) (random >>> 63);
        callsLeft = batchCalls = usualCalls + ((int) (random >>> 40) & (usualCalls - 1));
        return System.nanoTime() << FLAG_BITS | batchToken;
    }

    @ForceInline
    @IndyscopeHidden
    private static boolean runsOriginal(long batchToken) {
        return (batchToken & ORIGINAL) != 0;
    }

    @ForceInline
    @IndyscopeHidden
    private void end(long batchToken) {
        if ((batchToken & TIMED) != 0) {
            record(batchToken);
        }
    }

    @DontInline
    @IndyscopeHidden
    private void record(long batchToken) {
        long now = System.nanoTime();
        long clockCost = System.nanoTime() - now;
        long elapsed = ((now << FLAG_BITS) - (batchToken >> FLAG_BITS << FLAG_BITS)) >> FLAG_BITS;
        if (recorded.get() < RECORDS) {
            int index = recorded.getAndIncrement() % RECORDS * RECORD_WORDS;
            records[index + FLAGS_INDEX] = batchToken & (ORIGINAL | OPTIMIZED);
            records[index + CALL_NANOS_INDEX] = elapsed - clockCost;
            records[index + INTER_CALL_PICOS_INDEX] = interCallPicos;
        }
        batchStart = System.nanoTime();
    }
}
