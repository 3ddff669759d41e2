package java.lang.invoke;

/** One site as it is being linked: what the JVM gave, and what its adapter makes of it. Rust reads the second part. */
final class IndyscopeLinkRequest {
    static final int NO_RECEIVER = -1;

    private static final Object[] NO_ARGUMENTS = {};

    @IndyscopeBinding
    final Class<?> caller;
    final MethodHandle bootstrapMethod;
    final MethodType type;
    /** The instruction's own name. */
    final String instructionName;
    /** The real {@code CallSite}, or a constant site's target. {@code lambdas=on} replaces a lambda's. */
    Object delegate;

    private final Object staticArguments;

    /** Starts as the adapter's. */
    @IndyscopeBinding
    String kind;
    /** The operation, as the language's user knows it. */
    @IndyscopeBinding
    String name;
    /** Where set, these replace what the class file says. */
    @IndyscopeBinding
    String file;

    @IndyscopeBinding
    String method;

    @IndyscopeBinding
    int line;

    @IndyscopeBinding
    int receiver = NO_RECEIVER;
    /** Arguments before this one are the runtime's own, and have no type set. */
    @IndyscopeBinding
    int firstArgument;

    @IndyscopeBinding
    boolean isRuntimeInternal;
    /** Whether C2 should be able to inline long chains of such sites, as it does ordinary calls. */
    boolean needsDistinctLinker;
    /** How many targets the runtime caches at this site, or 0 if that is unknown. */
    @IndyscopeBinding
    int cacheEntries;
    /** The setting that raises {@link #cacheEntries}. */
    @IndyscopeBinding
    String cacheSetting;

    @IndyscopeBinding
    boolean cacheByArguments;
    /** Whether the call spreads a list into its arguments. */
    @IndyscopeBinding
    boolean spreadsArguments;
    /** A pattern switch's labels. */
    @IndyscopeBinding
    String[] labels;
    /** The names of further type sets, which {@link IndyscopeAdapter#inspect} fills. */
    @IndyscopeBinding
    String[] components;
    /** The adapter's own, kept as {@link IndyscopeSite#detail}. */
    Object adapterData;

    /** Set where Rust should ask it for the name of the method that holds the site. */
    @IndyscopeBinding
    IndyscopeAdapter adapter;

    @IndyscopeBinding
    String bootstrap;

    @IndyscopeBinding
    String[] bootstrapArguments;

    @IndyscopeBinding
    String descriptor;

    @IndyscopeBinding
    String origin;
    MemberName linker;
    IndyscopeSite site;
    /** False if the generic adapter took the site. */
    @IndyscopeBinding
    boolean hasAdapter;

    /** For a lambda's body, the record of the site that creates the lambda. It is listed there. */
    @IndyscopeBinding
    long creator;

    IndyscopeLinkRequest(
            Class<?> caller, MethodHandle bootstrap, String name, MethodType type, Object staticArguments, Object delegate) {
        this.caller = caller;
        this.bootstrapMethod = bootstrap;
        this.instructionName = name;
        this.name = name;
        this.type = type;
        this.staticArguments = staticArguments;
        this.delegate = delegate;
    }

    Class<?> bootstrapClass() {
        return bootstrapMethod.internalMemberName().getDeclaringClass();
    }

    String bootstrapName() {
        return bootstrapMethod.internalMemberName().getName();
    }

    /** The bootstrap's static arguments. Empty where the JVM left them for the bootstrap to pull. */
    Object[] arguments() {
        if (staticArguments == null || staticArguments instanceof int[]) {
            return NO_ARGUMENTS;
        }
        return staticArguments.getClass() == Object[].class ? (Object[]) staticArguments : new Object[] {staticArguments};
    }
}
