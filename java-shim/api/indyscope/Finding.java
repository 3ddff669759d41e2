package indyscope;

import java.time.Duration;

/** A cause of slowness that a {@link Snapshot} shows. */
public final class Finding {
    // The agent writes these fields in the order of their declaration.
    private final String rule;
    private final int siteId;
    private final String place;
    private final String message;
    private final String advice;
    private final Duration cost;

    Finding(Reply reply) {
        rule = reply.readText();
        siteId = (int) reply.readNumber();
        place = reply.readText();
        message = reply.readText();
        advice = reply.readText();
        cost = Duration.ofNanos(reply.readNumber());
    }

    /** Such as {@code cache-overflow}. */
    public String rule() {
        return rule;
    }

    /** The {@link SiteProfile#id} of the site concerned, or -1 if there is none. */
    public int siteId() {
        return siteId;
    }

    /** Where in the program to look. */
    public String place() {
        return place;
    }

    /** The evidence. */
    public String message() {
        return message;
    }

    /** What to change. */
    public String advice() {
        return advice;
    }

    /** An estimate of the time lost. */
    public Duration cost() {
        return cost;
    }

    @Override
    public String toString() {
        return rule + " at " + place + ": " + message;
    }
}
