package java.lang.invoke;

/** Where the patched JDK classes call instead. Each method has the signature of the one it stands in for. */
final class IndyscopeHook {
    private IndyscopeHook() {}

    @IndyscopeHidden
    @LambdaForm.Compiled
    static MemberName linkCallSiteImpl(
            Class<?> caller, MethodHandle bootstrap, String name, MethodType type, Object arguments, Object[] appendix) {
        long start = System.nanoTime();
        MemberName linker = MethodHandleNatives.linkCallSiteImpl(caller, bootstrap, name, type, arguments, appendix);
        long linkNanos = System.nanoTime() - start;
        try {
            IndyscopeLinkRequest linkage = new IndyscopeLinkRequest(caller, bootstrap, name, type, arguments, appendix[0]);
            IndyscopeSite site = IndyscopeWrapper.wrap(linkage, linkNanos);
            if (site != null) {
                appendix[0] = site;
                return linkage.linker;
            }
        } catch (Throwable outOfStackOrMemory) {
            // The site runs as the JDK linked it.
        }
        return linker;
    }

    @IndyscopeHidden
    static void setCallSiteTargetNormal(CallSite site, MethodHandle target) {
        MethodHandleNatives.setCallSiteTargetNormal(site, target);
        targetChanged(site);
    }

    @IndyscopeHidden
    static void setCallSiteTargetVolatile(CallSite site, MethodHandle target) {
        MethodHandleNatives.setCallSiteTargetVolatile(site, target);
        targetChanged(site);
    }

    /** {@code SwitchPoint.invalidateAll} ends with this call. */
    @IndyscopeHidden
    static void syncAll(MutableCallSite[] switchPoints) {
        MutableCallSite.syncAll(switchPoints);
        try {
            IndyscopeNative.invalidated(switchPoints.length);
        } catch (StackOverflowError uncounted) {
            // The program's own work is done, and must not look failed.
        }
    }

    private static void targetChanged(CallSite site) {
        try {
            IndyscopeRelinks.targetChanged(site);
        } catch (StackOverflowError | OutOfMemoryError uncounted) {
            // As above.
        }
    }
}
