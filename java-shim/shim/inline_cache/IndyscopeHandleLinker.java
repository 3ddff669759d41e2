package java.lang.invoke;

/**
 * A site whose target is a handle of one method, with at most its types converted.
 *
 * <p>An entry calls the site's own target, with the receiver's class made known to the JIT compiler.
 * So the JVM still selects the method, also after a redefinition.
 */
final class IndyscopeHandleLinker extends IndyscopeCacheLinker {
    /** A table lookup and a call that is not inlined. */
    private static final int DISPATCH_COST = 12;

    private final MethodHandle target;
    private final DirectMethodHandle method;

    IndyscopeHandleLinker(IndyscopeSite site) {
        super(site.delegateTarget().type(), site.delegate);
        // A rewritten call that goes through a dispatcher keeps the handle of its method as its adapter data.
        target = site.adapterData instanceof MethodHandle ? (MethodHandle) site.adapterData : site.delegate == null ? site.constant : assumedTarget;
        method = IndyscopeHandles.beneath(target.asFixedArity());
        if (method == null || !method.member.isMethod() || method instanceof DirectMethodHandle.Constructor
                || !method.member.isStatic() && type.parameterType(0).isPrimitive()) {
            throw IndyscopeCacheBailout.OPAQUE_TARGET.bailout();
        }
    }

    @Override
    IndyscopeGuard[] getGuards(Object[] arguments) {
        return method.member.isStatic() ? new IndyscopeGuard[0] : new IndyscopeGuard[] {IndyscopeGuard.onClass(0, arguments[0])};
    }

    @Override
    void resolveTarget(IndyscopeCacheEntry entry, Object[] arguments, IndyscopeCache cache) {
        IndyscopeGuard receiver = method.member.isStatic() ? null : entry.guards[0];
        if (receiver != null && receiver.expected == null) {
            throw IndyscopeCacheBailout.NULL_RECEIVER.bailout();
        }
        if (receiver != null && !method.type().parameterType(0).isAssignableFrom(receiver.getHeldClass())) {
            throw IndyscopeCacheBailout.INCOMPATIBLE_RECEIVER.bailout();
        }
        entry.cost = supportsInlineCache() ? DISPATCH_COST : 0;
        if (cache.needsCallees) {
            entry.callee = IndyscopeCallee.of(method, receiver);
        }
    }

    @Override
    MethodHandle emitEntry(IndyscopeGuardChain chain, IndyscopeCacheEntry entry) {
        return entry.callee == null
                ? target
                : entry.callee.invoker().asType(method.type()).asType(type);
    }

    @Override
    boolean supportsInlineCache() {
        return IndyscopeCallee.isDispatched(method.member);
    }

    @Override
    boolean supportsDispatchTable() {
        return false;
    }

    @Override
    boolean supportsStubs() {
        return true;
    }
}
