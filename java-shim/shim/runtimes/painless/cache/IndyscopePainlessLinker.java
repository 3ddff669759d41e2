package java.lang.invoke;

/**
 * A site at which Painless has given up its own cache. It then takes each call's target from a {@link ClassValue}
 * by the receiver's class, and never relinks. An entry calls the very handle that this table holds.
 */
final class IndyscopePainlessLinker extends IndyscopeCacheLinker {
    /** A table lookup, and a call through lambda forms that are not inlined. */
    private static final int LOOKUP_COST = 20;
    /** How many handles deep the table is bound, at most. */
    private static final int MAX_BINDING_DEPTH = 4;

    private final ClassValue<?> targets;

    /** {@code receiverSite} is the class of Painless's sites that dispatch on a receiver. */
    IndyscopePainlessLinker(IndyscopeSite site, Class<?> receiverSite) {
        super(site.delegateTarget().type(), site.delegate);
        targets = receiverSite.isInstance(site.delegate) ? findTable(assumedTarget, receiverSite, MAX_BINDING_DEPTH) : null;
        if (targets == null) {
            throw IndyscopeCacheBailout.RUNTIME_CACHE.bailout();
        }
    }

    private static ClassValue<?> findTable(Object bound, Class<?> receiverSite, int depth) {
        if (bound instanceof ClassValue && bound.getClass().getName().startsWith(receiverSite.getName() + "$")) {
            return (ClassValue<?>) bound;
        }
        if (depth == 0 || !(bound instanceof BoundMethodHandle)) {
            return null;
        }
        BoundMethodHandle handle = (BoundMethodHandle) bound;
        ClassValue<?> table = null;
        for (int index = 0; table == null && index < handle.fieldCount(); index++) {
            table = findTable(handle.arg(index), receiverSite, depth - 1);
        }
        return table;
    }

    @Override
    IndyscopeGuard[] getGuards(Object[] arguments) {
        return new IndyscopeGuard[] {IndyscopeGuard.onClass(0, arguments[0])};
    }

    @Override
    void resolveTarget(IndyscopeCacheEntry entry, Object[] arguments, IndyscopeCache cache) {
        try {
            entry.linkerData = targets.get(arguments[0].getClass());
        } catch (RuntimeException missingMember) {
            throw Bailout.CALL_FAILS.bailout();
        }
        entry.cost = LOOKUP_COST;
    }

    @Override
    MethodHandle emitEntry(IndyscopeGuardChain chain, IndyscopeCacheEntry entry) {
        return (MethodHandle) entry.linkerData;
    }

    private enum Bailout implements IndyscopeBailoutReason {
        CALL_FAILS;

        @Override
        public String template() {
            return "the receiver is null or has no such member";
        }
    }
}
