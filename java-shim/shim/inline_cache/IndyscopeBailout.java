package java.lang.invoke;

import java.util.Locale;

/** Thrown by a cache linker that declines a site or an entry. It never reaches the program. */
final class IndyscopeBailout extends UnsupportedOperationException {
    private static final long serialVersionUID = 1;

    private final String code;

    IndyscopeBailout(IndyscopeBailoutReason reason, Object... details) {
        super(format(reason.template(), details));
        code = reason.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Returns {@code failure} as a bailout. */
    static IndyscopeBailout from(Throwable failure) {
        if (failure instanceof IndyscopeBailout) {
            return (IndyscopeBailout) failure;
        }
        if (failure.getClass() == UnsupportedOperationException.class && failure.getMessage() != null) {
            return IndyscopeCacheBailout.UNSUPPORTED.bailout(failure.getMessage());
        }
        // Only its class: the message of a runtime's exception may hold the program's values.
        return IndyscopeCacheBailout.RESOLUTION_FAILED.bailout(failure.getClass().getName());
    }

    /** Returns the reason's code and wording, or no element if {@code bailout} is null. */
    static String[] encode(IndyscopeBailout bailout) {
        return bailout == null ? new String[0] : new String[] {bailout.code, bailout.getMessage()};
    }

    /** {@code String.format} would load the locale providers on a thread of the program. */
    private static String format(String template, Object[] details) {
        StringBuilder text = new StringBuilder();
        int start = 0;
        for (Object detail : details) {
            int end = template.indexOf("%s", start);
            text.append(template, start, end).append(detail);
            start = end + 2;
        }
        return text.append(template, start, template.length()).toString();
    }

    @Override
    public Throwable fillInStackTrace() {
        return this;
    }
}
