package java.lang.invoke;

/** Why a site or an entry gets no cache. Enums implement it; a constant's name in kebab case is the {@code reason_code}. */
interface IndyscopeBailoutReason {
    String name();

    /** The wording for the user, with one {@code %s} for each detail. */
    String template();

    /** Returns the exception to throw. {@code details} name code or limits, and never a value of the program. */
    default IndyscopeBailout bailout(Object... details) {
        return new IndyscopeBailout(this, details);
    }
}
