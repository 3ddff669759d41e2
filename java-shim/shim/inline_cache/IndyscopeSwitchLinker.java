package java.lang.invoke;

/**
 * A pattern switch, whose site takes the selector and the label to start from (past one whose guard
 * failed) and returns the first label that matches. An entry is that index.
 */
final class IndyscopeSwitchLinker extends IndyscopeCacheLinker {
    /** With fewer, the switch's own tests are as quick as a cache's. */
    private static final int MIN_LABELS = 4;
    /** JDK 21 loops over the labels with reflection; later releases generate a chain of type tests. */
    private static final int LABEL_COST = Runtime.version().feature() <= 21 ? 2 : 1;

    private final MethodHandle original;
    private final boolean hasEnumLabels;

    IndyscopeSwitchLinker(MethodHandle original, Object[] labels) {
        super(original.type(), null);
        this.original = original;
        int enumLabels = 0;
        for (Object label : labels) {
            if (label.getClass().getName().equals("java.lang.Enum$EnumDesc")
                    || label instanceof String && type.parameterType(0).isEnum()) {
                enumLabels++;
            } else if (!(label instanceof Class) || ((Class<?>) label).isPrimitive()) {
                throw IndyscopeCacheBailout.VALUE_LABELS.bailout();
            }
        }
        if (type.parameterType(0).isPrimitive() || labels.length < MIN_LABELS) {
            throw IndyscopeCacheBailout.TOO_FEW_LABELS.bailout();
        }
        hasEnumLabels = enumLabels > 0;
    }

    @Override
    IndyscopeGuard[] getGuards(Object[] arguments) {
        Object selector = arguments[0];
        return new IndyscopeGuard[] {
            hasEnumLabels && selector instanceof Enum ? IndyscopeGuard.onIdentity(0, selector) : IndyscopeGuard.onClass(0, selector),
            IndyscopeGuard.onNumber(1, (Integer) arguments[1])
        };
    }

    @Override
    void resolveTarget(IndyscopeCacheEntry entry, Object[] arguments, IndyscopeCache cache) throws Throwable {
        int start = (Integer) arguments[1];
        int label = (int) original.invokeBasic(arguments[0], start);
        entry.cost = (Math.max(label - start, 0) + 1) * LABEL_COST;
        entry.linkerData = label;
        entry.name = entry.guards[0].describe() + (start == 0 ? "" : " from label " + start);
    }

    @Override
    MethodHandle emitEntry(IndyscopeGuardChain chain, IndyscopeCacheEntry entry) {
        return IndyscopeHandles.constant(type, entry.linkerData);
    }
}
