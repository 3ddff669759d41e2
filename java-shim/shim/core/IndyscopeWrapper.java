package java.lang.invoke;

import java.util.concurrent.ConcurrentHashMap;

/** Puts an outer site around one that the JDK has just linked. */
final class IndyscopeWrapper {
    private static final ThreadLocal<Boolean> WRAPPING = new ThreadLocal<>();
    private static final ConcurrentHashMap<MethodType, MemberName[]> LINKERS = new ConcurrentHashMap<>();
    /** On JDK 25, C2 takes a third use of one linker in a chain of calls for recursion, and stops inlining. */
    private static final int LINKER_COPIES = 8;

    private static int nestingSites;

    private IndyscopeWrapper() {}

    /** Returns null for a site that is to run unwrapped. */
    static IndyscopeSite wrap(IndyscopeLinkRequest linkage, long linkNanos) {
        boolean inJdk = IndyscopeOrigins.inJdk(linkage.caller);
        boolean isAgentsOwn = linkage.instructionName.startsWith("indyscope$");
        if (isAgentsOwn || !IndyscopeLambdaAdapter.isBody(linkage) && !IndyscopeNative.isInScope(linkage.caller, inJdk)) {
            return null;
        }
        Boolean nested = WRAPPING.get();
        if (nested != null && inJdk) {
            // The code below calls the JDK, which may need this very site.
            IndyscopeNative.register(linkage, null, "the agent itself needed it while wrapping another site", linkNanos);
            return null;
        }
        WRAPPING.set(Boolean.TRUE);
        try {
            describeInstruction(linkage);
            IndyscopeSite site = new IndyscopeSite(linkage, IndyscopeAdapters.describe(linkage));
            linkage.site = site;
            linkage.linker = linker(linkage.type.basicType(), linkage.needsDistinctLinker ? nestingSites++ & LINKER_COPIES - 1 : 0);
            IndyscopeFilter.prepare();
            IndyscopeNative.register(linkage, site, null, linkNanos);
            if (site.nativeHandle == 0) {
                return null;
            }
            IndyscopeRelinks.watch(site);
            return site;
        } catch (Throwable failure) {
            IndyscopeNative.register(linkage, null, failure.toString(), linkNanos);
            return null;
        } finally {
            WRAPPING.set(nested);
        }
    }

    private static void describeInstruction(IndyscopeLinkRequest linkage) {
        linkage.bootstrap = linkage.bootstrapClass().getName().concat("::").concat(linkage.bootstrapName());
        linkage.descriptor = linkage.type.toMethodDescriptorString();
        linkage.origin = IndyscopeOrigins.of(linkage.caller);
        if (IndyscopeNative.recordsBootstrapArguments()) {
            linkage.bootstrapArguments = IndyscopeConstants.describe(linkage.arguments());
        }
    }

    private static MemberName linker(MethodType basicType, int copy) throws ReflectiveOperationException {
        MemberName[] copies = LINKERS.get(basicType);
        MemberName linker = copies == null ? null : copies[copy];
        if (linker == null) {
            Class<?> generated = IndyscopeNative.generateLinker(basicType.toMethodDescriptorString());
            // The JVM calls a linker without initializing its class.
            MethodHandleStatics.UNSAFE.ensureClassInitialized(generated);
            linker = IndyscopeJdk.staticMethod(generated, "call", basicType.appendParameterTypes(Object.class));
            copies = copies == null ? new MemberName[LINKER_COPIES] : copies.clone();
            copies[copy] = linker;
            LINKERS.put(basicType, copies);
        }
        return linker;
    }
}
