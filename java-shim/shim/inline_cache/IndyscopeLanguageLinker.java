package java.lang.invoke;

import jdk.internal.vm.annotation.ForceInline;

/** A site of a language whose adapter promises that the target depends only on the receiver's type key. */
final class IndyscopeLanguageLinker extends IndyscopeCacheLinker {
    /** At the least, a hash lookup and a call that is not inlined. */
    private static final int LOOKUP_COST = 40;

    private static final MethodHandle KEY =
            IndyscopeHandles.ofVirtual(IndyscopeLanguageAdapter.class, "keyOrNull", Object.class, Object.class);
    private static final MethodHandle IS_VALID =
            IndyscopeHandles.ofStatic(IndyscopeLanguageLinker.class, "isValid", boolean.class, SwitchPoint.class);

    private final IndyscopeSite site;
    private final IndyscopeLanguageAdapter adapter;
    private final MethodHandle keyReader;

    IndyscopeLanguageLinker(IndyscopeSite site) {
        super(site.delegateTarget().type(), site.delegate);
        this.site = site;
        adapter = (IndyscopeLanguageAdapter) site.adapter;
        keyReader = KEY.bindTo(adapter);
        if (site.receiver == IndyscopeLinkRequest.NO_RECEIVER) {
            throw IndyscopeCacheBailout.NO_RECEIVER.bailout();
        }
        if (type.parameterType(site.receiver).isPrimitive()) {
            throw IndyscopeCacheBailout.PRIMITIVE_RECEIVER.bailout();
        }
    }

    @Override
    IndyscopeGuard[] getGuards(Object[] arguments) throws Throwable {
        return new IndyscopeGuard[] {IndyscopeGuard.onKey(site.receiver, keyReader, arguments[site.receiver])};
    }

    /** The agent cannot tell what a key or a target keeps alive. */
    @Override
    long getIdleTimeoutNanos(IndyscopeGuard[] guards, Class<?> caller) {
        return IndyscopeCacheEntry.IDLE_TIMEOUT_NANOS;
    }

    @Override
    void resolveTarget(IndyscopeCacheEntry entry, Object[] arguments, IndyscopeCache cache) throws Throwable {
        Object key = entry.guards[0].expected;
        Object[] found = key == null ? null : adapter.lookup(site, key);
        if (found == null) {
            throw IndyscopeCacheBailout.NO_ADAPTER_TARGET.bailout();
        }
        MethodHandle target = (MethodHandle) found[0];
        if (target.type() != type) {
            throw IndyscopeCacheBailout.ADAPTER_TARGET_TYPE.bailout(target.type(), type);
        }
        entry.dependencies = (SwitchPoint[]) found[1];
        entry.linkerData = target.asFixedArity();
        entry.cost = LOOKUP_COST;
        entry.name = adapter.typeName(key);
    }

    @Override
    MethodHandle emitEntry(IndyscopeGuardChain chain, IndyscopeCacheEntry entry) {
        for (SwitchPoint dependency : entry.dependencies) {
            chain.test(IS_VALID.bindTo(dependency));
        }
        return (MethodHandle) entry.linkerData;
    }

    @ForceInline
    @IndyscopeHidden
    private static boolean isValid(SwitchPoint dependency) {
        return !dependency.hasBeenInvalidated();
    }
}
