package java.lang.invoke;

/** Why a Groovy site or entry gets no cache. */
enum IndyscopeGroovyBailout implements IndyscopeBailoutReason {
    UNKNOWN_GROOVY_VERSION("Groovy %s is a version that the caches do not know"),
    UNEXPECTED_INTERNALS("this Groovy's call sites are not built as expected: %s"),
    GROOVY_CLONE("Groovy may create the exception of clone when it selects it"),
    COMPOUND_ASSIGNMENT("Groovy selects the operator of a compound assignment outside its selector"),
    META_CLASS_RACE("a metaclass changed while the method was selected"),
    CAST_ARGUMENT("an argument is cast, and Groovy's own handle for that is faster than a cache"),
    CUSTOM_META_CLASS("a metaclass of the program selects the method");

    private final String template;

    IndyscopeGroovyBailout(String template) {
        this.template = template;
    }

    @Override
    public String template() {
        return template;
    }
}
