package java.lang.invoke;

/** The core's ways into Rust. A {@code nativeHandle} is the address of a live site's Rust half. */
final class IndyscopeNative {
    private IndyscopeNative() {}

    /** Defines the shim classes of one source directory, once. Call it before the first use of any of them. */
    static native void define(String group);

    /** Whether the {@code include} and {@code exclude} options let the class's sites in. */
    static native boolean isInScope(Class<?> caller, boolean inJdk);

    /** The {@code receiver} option: an index, or -1 for the last argument. */
    @IndyscopeBinding
    static native int getDefaultReceiver();

    static native boolean recordsBootstrapArguments();

    /** Generates the class whose {@code call} method filters sites of this basic type. */
    static native Class<?> generateLinker(String descriptor);

    /** Adds the site that this thread is linking to the registry. Without a {@code site}, lists it as unwrapped. */
    static native void register(IndyscopeLinkRequest linkage, IndyscopeSite site, String unwrapped, long linkNanos);

    /** The address of the null block of the threads' countdowns, or 0 if there is no address space. */
    static native long getCountdownAddress();

    static native boolean usesJvmciCompiler();

    /** Counts a sampled call and returns its token. */
    @IndyscopeHidden
    static native long enter(IndyscopeSite site, long nativeHandle, int receiver, long thread, long carrier, boolean isOptimized);

    @IndyscopeHidden
    static native void exit(long nativeHandle, long token, long thread, int result);

    @IndyscopeHidden
    static native void unwind(long nativeHandle, long token, long thread, boolean nonLocalReturn);

    static native void nameType(long nativeHandle, int position, int index, String name);

    static native void relinked(long nativeHandle);

    static native void invalidated(int switchPoints);

    /** Makes the sampler ask the adapters about its frames again. */
    static native void frameRulesChanged();

    /** Names a runtime's version in the profile. */
    static native void recordRuntimeVersion(String name, String version);

    /** Records the value of a runtime's flag, for advice to quote. */
    static native void recordSetting(String name, String value);

    /** Says at the top of the profile why it may lack something. Repeats are dropped. */
    static native void addDiagnostic(String text);
}
