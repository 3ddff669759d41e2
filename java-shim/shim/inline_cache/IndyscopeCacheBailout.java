package java.lang.invoke;

/** The bailouts that belong to no one language. */
enum IndyscopeCacheBailout implements IndyscopeBailoutReason {
    UNSUPPORTED("%s"),
    RESOLUTION_FAILED("preparing it failed with %s"),
    UNKNOWN_VERSION("%s %s is a version that the caches do not know"),
    RUNTIME_CACHE("its runtime keeps a polymorphic cache of its own"),
    NO_SINGLE_CALLEE("it does not call one Java method, so only optimize=pic applies"),
    STATICALLY_BOUND("it always calls the same method, so there is no lookup to save"),
    OPAQUE_TARGET("its target is not a handle of one method, and its runtime has no adapter"),
    NULL_RECEIVER("the receiver is null"),
    INCOMPATIBLE_RECEIVER("the receiver does not have the method"),
    NO_RECEIVER("its adapter says that it has no receiver"),
    PRIMITIVE_RECEIVER("its receiver is of a primitive type"),
    NO_ADAPTER_TARGET("its adapter gives no target for the receiver"),
    ADAPTER_TARGET_TYPE("its adapter gives a target of type %s, not %s"),
    VALUE_LABELS("its labels compare values, which a type does not decide"),
    TOO_FEW_LABELS("it has too few labels for a cache to gain"),
    RECORD_TO_STRING("the time of toString goes into its text"),
    NO_GENERAL_COMPONENT("it has no component of general type"),
    COMPONENTS_NOT_FIELDS("its components are not read from fields");

    private final String template;

    IndyscopeCacheBailout(String template) {
        this.template = template;
    }

    @Override
    public String template() {
        return template;
    }
}
