package java.lang.invoke;

import jdk.internal.vm.annotation.ForceInline;

/**
 * What the agent knows of one runtime. This class itself serves runtimes that have no adapter.
 *
 * <p>Adapters run inside linkage and inside calls, so they never run the program's code. Everything
 * but {@link #describe} must not throw.
 */
class IndyscopeAdapter {
    /** The roles of frames. */
    static final int UNCLASSIFIED = 0;
    /** The runtime's own work on the program's behalf, such as a built-in method. */
    static final int RUNTIME = 1;
    /** Finds or checks a call's target. */
    static final int DISPATCH = 2;
    /** Selects a target anew after the runtime's cache has missed. */
    static final int FALLBACK = 3;
    /** Passes a call on and means nothing to a reader. Stacks fold it away. */
    static final int HIDDEN = 4;
    /** The language's own code, even though its class looks like the runtime's or the JDK's. */
    static final int PROGRAM = 5;

    static final IndyscopeAdapter GENERIC = new IndyscopeAdapter();

    /** The kind of its sites, as the profile spells it. */
    @IndyscopeBinding
    String kind() {
        return "other";
    }

    /** Fills in what the language's user would call this site. If it throws, the generic adapter takes the site. */
    void describe(IndyscopeLinkRequest linkage) {
        int receiver = IndyscopeNative.getDefaultReceiver();
        int count = linkage.type.parameterCount();
        linkage.receiver = receiver < 0 ? count - 1 : receiver < count ? receiver : IndyscopeLinkRequest.NO_RECEIVER;
    }

    /**
     * An object whose identity stands for the type of {@code value}, which is not null. It is compiled
     * into every site, so overrides are a load or two and {@code @ForceInline}.
     */
    @ForceInline
    Object typeKey(Object value) {
        return value.getClass();
    }

    /** Whether {@link #typeKey} branches or calls. */
    @ForceInline
    boolean hasCostlyKeys() {
        return false;
    }

    String typeName(Object key) {
        return ((Class<?>) key).getTypeName();
    }

    /** Sees the receiver of each sampled call, unless it is null. */
    @ForceInline
    void inspect(IndyscopeSite site, Object receiver) {}

    /**
     * Returns the {@code IndyscopeCacheLinker} for {@code site}, or null to treat it as a plain method handle. Throws an
     * {@code IndyscopeBailout} to decline. The group {@code inline_cache} is defined before it is called.
     */
    Object createCacheLinker(IndyscopeSite site) throws Throwable {
        return null;
    }

    /** Whether an exception is the language's way to return or jump. */
    boolean isNonLocalReturn(Throwable thrown) {
        return false;
    }

    /** The role of a sampled frame. Asked once per method. */
    @IndyscopeBinding
    int classifyFrame(String className, String method) {
        return UNCLASSIFIED;
    }

    /** A method's name as the language's user wrote it, or null. Asked for the methods that hold its sites or have a role. */
    @IndyscopeBinding
    String methodName(String className, String method) {
        return null;
    }
}
