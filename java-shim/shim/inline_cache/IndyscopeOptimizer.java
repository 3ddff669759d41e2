package java.lang.invoke;

/** What the agent's optimizer calls, one call at a time. It decides; these methods only act. A bailout is returned encoded. */
final class IndyscopeOptimizer {
    // A site's capabilities.
    static final int SUPPORTS_INLINE_CACHE = 1;
    static final int SUPPORTS_DISPATCH_TABLE = 2;
    static final int MAY_FALL_BACK = 4;
    static final int HAS_CALLEES = 8;

    private static final class RelinkListener implements Runnable {
        private final long nativeHandle;

        RelinkListener(long nativeHandle) {
            this.nativeHandle = nativeHandle;
        }

        @Override
        public void run() {
            requestPoll(nativeHandle);
        }
    }

    private IndyscopeOptimizer() {}

    /** The one call here from the program's threads. Returns false if the agent's queue is full. */
    static native boolean requestPoll(long nativeHandle);

    /** Returns why {@code site} could have no cache, without changing it. */
    @IndyscopeBinding
    static String[] findBailout(IndyscopeSite site) {
        try {
            createLinker(site, false);
            return IndyscopeBailout.encode(null);
        } catch (Throwable e) {
            return IndyscopeBailout.encode(IndyscopeBailout.from(e));
        }
    }

    /** Gives {@code site} a cache that is not installed yet, or returns why not. */
    @IndyscopeBinding
    static String[] createCache(IndyscopeSite site, boolean cachesEnabled, boolean stubsEnabled) {
        site.onNewTarget = new RelinkListener(site.nativeHandle);
        MethodHandleStatics.UNSAFE.fullFence();
        try {
            IndyscopeCacheLinker linker = createLinker(site, stubsEnabled);
            if (linker.isRuntimeManaged()) {
                site.onNewTarget = null;
            }
            if (!cachesEnabled && !linker.supportsStubs()) {
                throw IndyscopeCacheBailout.NO_SINGLE_CALLEE.bailout();
            }
            site.cache = new IndyscopeCache(site, linker, stubsEnabled && linker.supportsStubs());
            return IndyscopeBailout.encode(null);
        } catch (Throwable e) {
            return IndyscopeBailout.encode(IndyscopeBailout.from(e));
        }
    }

    @IndyscopeBinding
    static int getCapabilities(IndyscopeSite site) {
        IndyscopeCacheLinker linker = getCache(site).linker;
        return (linker.supportsInlineCache() ? SUPPORTS_INLINE_CACHE : 0)
                | (linker.supportsDispatchTable() ? SUPPORTS_DISPATCH_TABLE : 0)
                | (linker.isRuntimeManaged() ? MAY_FALL_BACK : 0)
                | (getCache(site).needsCallees ? HAS_CALLEES : 0);
    }

    private static IndyscopeCacheLinker createLinker(IndyscopeSite site, boolean stubsEnabled) throws Throwable {
        IndyscopeCacheLinker linker = createLinker(site);
        if (!linker.supportsInlineCache() && !stubsEnabled) {
            throw IndyscopeCacheBailout.STATICALLY_BOUND.bailout();
        }
        return linker;
    }

    private static IndyscopeCacheLinker createLinker(IndyscopeSite site) throws Throwable {
        String bootstrap = site.bootstrapMethod.internalMemberName().getDeclaringClass().getName();
        if (bootstrap.equals("java.lang.runtime.SwitchBootstraps")) {
            return new IndyscopeSwitchLinker(site.original(), (Object[]) site.adapterData);
        }
        if (bootstrap.equals("java.lang.runtime.ObjectMethods")) {
            return new IndyscopeRecordLinker(site);
        }
        if (site.adapter instanceof IndyscopeLanguageAdapter && ((IndyscopeLanguageAdapter) site.adapter).caches) {
            return new IndyscopeLanguageLinker(site);
        }
        IndyscopeRuntime.checkRecognized(site);
        Object linker = site.adapter.createCacheLinker(site);
        return linker != null ? (IndyscopeCacheLinker) linker : new IndyscopeHandleLinker(site);
    }

    private static IndyscopeCache getCache(IndyscopeSite site) {
        return (IndyscopeCache) site.cache;
    }

    @IndyscopeBinding
    static int[] poll(IndyscopeSite site, boolean isDisabled) throws Throwable {
        return getCache(site).poll(isDisabled);
    }

    @IndyscopeBinding
    static void evictEntries(IndyscopeSite site, int[] ids) {
        getCache(site).evictEntries(ids);
    }

    /** Unless {@code warmUpCalls} is 0, the probe requests a poll after that many calls. */
    @IndyscopeBinding
    static void installProbe(IndyscopeSite site, int warmUpCalls) throws Throwable {
        getCache(site).callsUntilWarm = warmUpCalls;
        getCache(site).installProbe();
    }

    @IndyscopeBinding
    static String[] installEntries(IndyscopeSite site, int[] inlineIds, int[] hashedIds, boolean countsHits) throws Throwable {
        return getCache(site).installEntries(inlineIds, hashedIds, countsHits);
    }

    /** Returns the bailout of the most frequent entry that has one. */
    @IndyscopeBinding
    static String[] disableCache(IndyscopeSite site) {
        getCache(site).disable();
        return IndyscopeBailout.encode(getCache(site).bailout);
    }

    @IndyscopeBinding
    static void removeCache(IndyscopeSite site) {
        site.onNewTarget = null;
        if (site.cache != null) {
            getCache(site).disable();
            site.cache = null;
        }
    }

    /** Returns null while a class is being redefined. */
    @IndyscopeBinding
    static Object getCalleeForStub(IndyscopeSite site, int entryId) {
        IndyscopeCallee callee = getCache(site).getEntries(entryId)[0].callee;
        return IndyscopeRedefinitions.admit(callee) ? callee : null;
    }
}
