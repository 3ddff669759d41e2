package java.lang.invoke;

/** Why a JRuby site or entry gets no cache. */
enum IndyscopeJRubyBailout implements IndyscopeBailoutReason {
    TRACING("JRuby runs with --debug, where each call of a built-in method is an event"),
    LITERAL_BLOCK_SUPER("it is a super call with a literal block, or inside a block"),
    METHOD_MISSING("the call goes to method_missing or respond_to_missing?"),
    PROTECTED_METHOD("the method is protected, so the caller's class decides whether it may be called"),
    REFINED_METHOD("the method is refined somewhere, so the caller's scope decides which one runs"),
    JAVA_SUPER("the super method is a Java method"),
    UNSET_VARIABLE("no object of the class has had this instance variable"),
    OUTSIDE_METHOD("super is called outside a method");

    private final String template;

    IndyscopeJRubyBailout(String template) {
        this.template = template;
    }

    @Override
    public String template() {
        return template;
    }
}
