package java.lang.invoke;

import static java.lang.invoke.IndyscopeHandles.ofVirtual;
import static java.lang.invoke.MethodHandles.Lookup.IMPL_LOOKUP;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * The stubs of one callee. The agent's thread decides and calls these methods, which only act. The
 * program's threads come here to count and sample the calls that no stub takes.
 */
final class IndyscopeStubSite {
    @IndyscopeBinding
    private final IndyscopeHandleTable handles = new IndyscopeHandleTable();

    private final IndyscopeCallee callee;
    private final IndyscopeStripedCounter misses = new IndyscopeStripedCounter();
    private final MethodHandle fallback;
    /** Changed only by the compiler thread, which then holds this object's lock. */
    private final Map<Integer, IndyscopeSpecialization> specializations = new HashMap<>();
    private final long[] removedTotals = new long[IndyscopeSpecialization.HEADER_WORDS];

    private IndyscopeBenchmarkTimer timer;
    private volatile IndyscopeSamples samples;
    private volatile int requestedSampleCount;
    private int callsToSkip;
    private int maxGap;

    @IndyscopeBinding
    IndyscopeStubSite(IndyscopeCallee callee) {
        this.callee = callee;
        MethodType type = callee.direct.type().changeReturnType(void.class);
        MethodHandle sample = ofVirtual(IndyscopeStubSite.class, "sample", void.class, Object[].class)
                .bindTo(this).asCollector(Object[].class, type.parameterCount()).asType(type);
        MethodHandle miss = ofVirtual(IndyscopeStubSite.class, "countMissAndTestSampling", boolean.class).bindTo(this);
        fallback = MethodHandles.foldArguments(
                callee.direct, MethodHandles.guardWithTest(miss, sample, MethodHandles.empty(type)));
        callee.attachment = this;
    }

    @ForceInline
    @IndyscopeHidden
    private boolean countMissAndTestSampling() {
        misses.count();
        return requestedSampleCount > 0 && --callsToSkip < 0;
    }

    @DontInline
    @IndyscopeHidden
    private void sample(Object[] arguments) {
        try {
            requestedSampleCount--;
            // An uneven interval, so that values which alternate are all seen.
            callsToSkip = (int) ((System.nanoTime() * 0x9E3779B97F4A7C15L >>> 32) * maxGap >>> 32);
            IndyscopeSamples current = samples;
            if (current != null) {
                current.add(arguments);
            }
        } catch (VirtualMachineError outOfStackOrMemory) {
            // The call goes on, and throws its own error if it must.
        }
    }

    @IndyscopeBinding
    int getHolder() {
        return handles.getId(callee.holder);
    }

    @IndyscopeBinding
    String getMethodName() {
        return callee.name;
    }

    @IndyscopeBinding
    String getMethodDescriptor() {
        return callee.descriptor;
    }

    @IndyscopeBinding
    boolean supportsDowncalls() {
        return IndyscopeDowncalls.ARE_SUPPORTED;
    }

    @IndyscopeBinding
    long countMisses() {
        return misses.total();
    }

    /** Samples {@code count} more calls, and skips up to {@code maxGap} calls between two. */
    @IndyscopeBinding
    void requestSamples(int count, int maxGap, boolean arraysByIdentity) {
        if (samples == null) {
            samples = new IndyscopeSamples(callee.direct.type(), arraysByIdentity);
        }
        this.maxGap = maxGap;
        callsToSkip = Math.min(callsToSkip, maxGap);
        requestedSampleCount = count;
    }

    @IndyscopeBinding
    int countSamples() {
        return samples == null ? 0 : samples.count();
    }

    @IndyscopeBinding
    long[] groupSamples(int argument, int count) {
        return samples.groups(argument, count);
    }

    @IndyscopeBinding
    long[] readSample(int index) {
        return samples.describe(index, handles);
    }

    /** Releases every object of the program's. */
    @IndyscopeBinding
    void dropSamples() {
        requestedSampleCount = 0;
        samples = null;
        handles.release();
    }

    /** Defines and returns an entry class. It calls its stub by JNI if {@code downcallDescriptor} is empty. */
    @IndyscopeBinding
    Object addSpecialization(int number, byte[] classFile, int[] constantIds, int[] referenceStrengths,
            byte[] arrayContents, String downcallDescriptor) throws Throwable {
        MethodHandle downcall =
                downcallDescriptor.isEmpty() ? null : Objects.requireNonNull(IndyscopeDowncalls.ofType(downcallDescriptor));
        IndyscopeSpecialization specialization =
                new IndyscopeSpecialization(handles, constantIds, referenceStrengths, arrayContents, downcall, fallback);
        Class<?> generated;
        IndyscopeSpecialization.pending = specialization;
        try {
            generated = IndyscopeHiddenClasses.define(IndyscopeStubSite.class, classFile, false);
            MethodHandleStatics.UNSAFE.ensureClassInitialized(generated);
        } finally {
            IndyscopeSpecialization.pending = null;
        }
        MethodType type = callee.direct.type().insertParameterTypes(0, MethodHandle.class);
        MethodHandle call = IMPL_LOOKUP.findStatic(generated, "call", type.basicType());
        // It returns what the method would, so no cast is needed.
        specialization.entry = call.copyWith(type, call.form);
        synchronized (this) {
            specializations.put(number, specialization);
        }
        return generated;
    }

    @IndyscopeBinding
    long[] pollSpecialization(int number) {
        return specializations.get(number).poll();
    }

    /** Returns the header of a poll, summed over all specializations so far. Any thread may call this. */
    @IndyscopeBinding
    synchronized long[] readTotals() {
        long[] totals = removedTotals.clone();
        for (IndyscopeSpecialization specialization : specializations.values()) {
            specialization.addTotals(totals);
        }
        return totals;
    }

    @IndyscopeBinding
    void releaseConstants() {
        for (IndyscopeSpecialization specialization : specializations.values()) {
            specialization.releaseConstants();
        }
    }

    /** Makes calls try the specializations {@code numbers} in order, and discards the others. */
    @IndyscopeBinding
    void install(int[] numbers, boolean isBenchmarked) {
        MethodHandle chain = fallback;
        for (int i = numbers.length - 1; i >= 0; i--) {
            chain = MethodHandles.insertArguments(specializations.get(numbers[i]).entry, 0, chain);
        }
        timer = isBenchmarked ? new IndyscopeBenchmarkTimer() : null;
        callee.install(isBenchmarked ? timer.alternate(callee.direct, chain) : chain);
        retainSpecializations(numbers);
    }

    @IndyscopeBinding
    long[] takeTimings() {
        return timer == null ? null : timer.takeRecords();
    }

    @IndyscopeBinding
    void uninstall() {
        if (callee.attachment == this) {
            callee.uninstall();
        }
        timer = null;
        dropSamples();
        retainSpecializations(new int[0]);
    }

    private synchronized void retainSpecializations(int[] numbers) {
        releaseConstants();
        Map<Integer, IndyscopeSpecialization> retained = new HashMap<>();
        for (int number : numbers) {
            retained.put(number, specializations.remove(number));
        }
        for (IndyscopeSpecialization removed : specializations.values()) {
            removed.addTotals(removedTotals);
        }
        specializations.clear();
        specializations.putAll(retained);
    }
}
