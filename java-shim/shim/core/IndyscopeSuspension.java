package java.lang.invoke;

import static java.lang.invoke.MethodHandleStatics.UNSAFE;

import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * What optimized code does at a site in place of its filters, in adaptive mode: it checks the
 * receiver's type, and the first site of a basic block counts for the whole block.
 */
final class IndyscopeSuspension {
    /** The layout of a counter, which {@code block_counters.rs} describes. */
    static final int STRIPE_COUNT = 256;

    static final int STRIPE_BYTES = 4096;

    static final MethodHandle VALID = IndyscopeJdk.newToken();

    /** Stands for null, which compiled code would not take for a constant. The epoch is never valid. */
    static final IndyscopeSuspension NONE = new IndyscopeSuspension(IndyscopeSite.EPOCH, 0, null);

    /** Shared by the sites of a block, whose compiled code depends on it. */
    final MutableCallSite validity;
    /** Whether {@link #runChecks} has anything to do. */
    final boolean hasChecks;
    /** 0 where another site of the block counts. */
    private final long counterAddress;
    /** The key of the only receiver type, or null if the site needs no guard. */
    private final Object expectedKey;
    /** Tells C2 that the guard has never failed, so that it compiles the failure as a trap. */
    private final int[] guardProfile = {0, 1};

    private IndyscopeSuspension(MutableCallSite validity, long counterAddress, Object expectedKey) {
        this.validity = validity;
        this.counterAddress = counterAddress;
        this.expectedKey = expectedKey;
        this.hasChecks = counterAddress != 0 || expectedKey != null;
    }

    /** Whether a guard or a relink would show every new receiver type of {@code site}. */
    @IndyscopeBinding
    static boolean canSuspend(IndyscopeSite site) {
        // Nothing would show a new type in a record's components.
        if (site.typeSetCount > site.resultPosition + 1) {
            return false;
        }
        if (!needsGuard(site)) {
            return true;
        }
        if (site.adapter.hasCostlyKeys()) {
            return false;
        }
        // The linker passes only the first reference argument to the guard.
        for (int position = 0; position < site.receiver; position++) {
            if (!site.delegateTarget().type().parameterType(position).isPrimitive()) {
                return false;
            }
        }
        return IndyscopeTypes.getPermanentReceiverKey(site) != null;
    }

    /** A known runtime guards its own mutable sites, and a new type there ends in a deoptimization or a relink. */
    private static boolean needsGuard(IndyscopeSite site) {
        boolean isMutable = site.delegate instanceof MutableCallSite || site.delegate instanceof VolatileCallSite;
        return site.receiver != IndyscopeLinkRequest.NO_RECEIVER
                && !site.delegateTarget().type().parameterType(site.receiver).isPrimitive()
                && !(isMutable && site.adapter != IndyscopeAdapter.GENERIC);
    }

    /** Applies to code that is compiled from now on. {@code first} is the block's site that was suspended first, and counts. */
    @IndyscopeBinding
    static void suspend(IndyscopeSite site, IndyscopeSite first, long counterAddress) {
        Object key = needsGuard(site) ? IndyscopeTypes.getPermanentReceiverKey(site) : null;
        IndyscopeSuspension suspension = site == first
                ? new IndyscopeSuspension(new MutableCallSite(VALID), counterAddress, key)
                : new IndyscopeSuspension(first.suspension.validity, 0, key);
        UNSAFE.storeFence();
        site.suspension = suspension;
    }

    /** Brings back the filters of {@code site} and of its block, in compiled code too. */
    @IndyscopeBinding
    static void resume(IndyscopeSite site) {
        site.suspension.invalidate();
    }

    @IndyscopeBinding
    static boolean isSuspended(IndyscopeSite site) {
        return site.suspension.isValid();
    }

    private boolean isValid() {
        return validity.getTarget() == VALID;
    }

    @DontInline
    @IndyscopeHidden
    private void invalidate() {
        try {
            if (isValid()) {
                MethodHandleNatives.setCallSiteTargetVolatile(validity, IndyscopeSite.NO_PLAN);
            }
        } catch (StackOverflowError retriedByTheNextCall) {
            // The program's call must go on.
        }
    }

    /** For optimized code: counts a call of {@code site}, and checks the type of {@code firstReference}. */
    @ForceInline
    @IndyscopeHidden
    static void runChecks(Object firstReference, IndyscopeSite site) throws Throwable {
        IndyscopeSuspension suspension = site.suspension;
        if (suspension.counterAddress != 0) {
            long address = suspension.counterAddress + STRIPE_BYTES * (IndyscopeJdk.carrierId() & STRIPE_COUNT - 1);
            UNSAFE.putLong(null, address, UNSAFE.getLong(null, address) + 1);
        }
        if (suspension.expectedKey != null) {
            Object key = firstReference == null ? IndyscopeTypes.NULL_KEY : site.adapter.typeKey(firstReference);
            if (!MethodHandleImpl.profileBoolean(key == suspension.expectedKey, suspension.guardProfile)) {
                suspension.invalidate();
            }
        }
    }
}
