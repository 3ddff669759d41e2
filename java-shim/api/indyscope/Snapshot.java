package indyscope;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A profile at one moment. It never changes. */
public final class Snapshot {
    static final Snapshot EMPTY = new Snapshot();

    private final Duration profiledTime;
    private final List<String> notes;
    private final List<SiteProfile> sites = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();

    private Snapshot() {
        profiledTime = Duration.ZERO;
        notes = List.of();
    }

    Snapshot(Reply reply) {
        profiledTime = Duration.ofNanos(reply.readNumber());
        notes = reply.readTexts();
        for (long remaining = reply.readNumber(); remaining > 0; remaining--) {
            sites.add(new SiteProfile(reply));
        }
        for (long remaining = reply.readNumber(); remaining > 0; remaining--) {
            findings.add(new Finding(reply));
        }
    }

    /** How long profiling has been on. */
    public Duration profiledTime() {
        return profiledTime;
    }

    /** Why the profile may lack sites or figures. */
    public List<String> notes() {
        return notes;
    }

    /** Every known site, called or not, with the most self time first. */
    public List<SiteProfile> sites() {
        return List.copyOf(sites);
    }

    /** What the profile shows to be wrong, the costliest first. */
    public List<Finding> findings() {
        return List.copyOf(findings);
    }
}
