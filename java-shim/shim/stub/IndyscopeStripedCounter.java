package java.lang.invoke;

import jdk.internal.vm.annotation.ForceInline;

/** A count of calls. Two threads on one stripe may lose a call, which costs less than an atomic add. */
final class IndyscopeStripedCounter {
    private static final int STRIPES = 16;
    /** A cache line, in words. */
    private static final int SPACING = 8;

    private final long[] stripes = new long[STRIPES * SPACING];

    @ForceInline
    @IndyscopeHidden
    void count() {
        stripes[((int) IndyscopeJdk.threadId() & (STRIPES - 1)) * SPACING]++;
    }

    long total() {
        long total = 0;
        for (int stripe = 0; stripe < stripes.length; stripe += SPACING) {
            total += stripes[stripe];
        }
        return total;
    }
}
