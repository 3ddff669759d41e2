package java.lang.invoke;

/**
 * A rewritten call of a static helper of Groovy's runtime, such as {@code ScriptBytecodeAdapter.setProperty}.
 *
 * <p>An entry's target has a dispatcher, which guards and invalidates itself. So the entry only guards what selects the
 * helper's own path: the sender class, or the classes of the operands of a comparison or a truth test.
 */
final class IndyscopeGroovyHelperLinker extends IndyscopeCacheLinker {
    /** In nanoseconds: a lookup of the metaclass, one of the member, and a reflective call. */
    private static final int DISPATCH_COST = 25;

    enum Bailout implements IndyscopeBailoutReason {
        BUILT_IN_OPERATION("Groovy handles these operands without dispatch"),
        UNLOADABLE_RECEIVER("the receiver's class could unload before the caller, and a weakly held entry is no faster than Groovy"),
        NO_SENDER_CLASS("the call names no sender class, which releases of Groovy 5 treat differently");

        private final String template;

        Bailout(String template) {
            this.template = template;
        }

        @Override
        public String template() {
            return template;
        }
    }

    private final Class<?> caller;
    private final MethodHandle helper;
    private final String helperName;
    /** The position of the sender class among the arguments, or -1. */
    private final int senderPosition;

    IndyscopeGroovyHelperLinker(IndyscopeSite site) {
        super(site.original().type(), null);
        caller = site.caller;
        helper = site.original();
        helperName = helper.internalMemberName().getName();
        senderPosition = type.parameterCount() < 3 ? -1 : helperName.startsWith("set") ? 1 : 0;
    }

    @Override
    IndyscopeGuard[] getGuards(Object[] arguments) {
        if (senderPosition >= 0) {
            return new IndyscopeGuard[] {IndyscopeGuard.onIdentity(senderPosition, arguments[senderPosition])};
        }
        IndyscopeGuard[] guards = new IndyscopeGuard[isComparison() || arguments.length == 1 ? arguments.length : 0];
        for (int i = 0; i < guards.length; i++) {
            guards[i] = IndyscopeGuard.onClass(i, arguments[i]);
        }
        return guards;
    }

    private boolean isComparison() {
        return helperName.startsWith("compare");
    }

    @Override
    void resolveTarget(IndyscopeCacheEntry entry, Object[] arguments, IndyscopeCache cache) throws Throwable {
        Object receiver = senderPosition < 0 ? null : arguments[senderPosition + 1];
        if (receiver != null && !IndyscopeOrigins.outlives(receiver.getClass(), caller)) {
            throw Bailout.UNLOADABLE_RECEIVER.bailout();
        }
        entry.linkerData = createTarget(arguments).createHandle();
        entry.cost = DISPATCH_COST;
        entry.name = senderPosition >= 0 || entry.guards.length == 0 ? "any receiver" : null;
    }

    private IndyscopeGroovyHelperTarget createTarget(Object[] arguments) throws ReflectiveOperationException {
        Class<?> sender = senderPosition < 0 ? null : (Class<?>) arguments[senderPosition];
        if (isComparison()) {
            return IndyscopeGroovyComparisonTarget.create(caller, helper, arguments[0], arguments[1]);
        } else if (helperName.endsWith("SpreadSafe")) {
            return new IndyscopeGroovySpreadTarget(caller, helper, sender);
        } else if (helperName.contains("Property")) {
            return new IndyscopeGroovyPropertyTarget(caller, helper, sender);
        } else if (helperName.startsWith("invoke") || helperName.equals("asType")) {
            return new IndyscopeGroovyInvocationTarget(caller, helper, sender);
        } else if (arguments.length == 1 && (arguments[0] == null || arguments[0] instanceof Boolean)) {
            throw Bailout.BUILT_IN_OPERATION.bailout();
        }
        return new IndyscopeGroovyTestTarget(caller, helper);
    }

    @Override
    MethodHandle emitEntry(IndyscopeGuardChain chain, IndyscopeCacheEntry entry) {
        return (MethodHandle) entry.linkerData;
    }
}
