package indyscope;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One call site's figures in a {@link Snapshot}. */
public final class SiteProfile {
    // The agent writes these fields in the order of their declaration.
    private final int id;
    private final String className;
    private final String method;
    private final int bci;
    private final String file;
    private final int line;
    private final String kind;
    private final String name;
    private final String bootstrap;
    private final boolean isPlumbing;
    private final long calls;
    private final Duration totalTime;
    private final Duration selfTime;
    private final int maxDepth;
    private final long exceptions;
    private final Duration linkTime;
    private final long relinks;
    private final String state;
    private final Map<String, Long> receivers;
    private final List<List<String>> argumentTypes;
    private final List<String> resultTypes;
    private final Map<String, Long> estimated;
    private final String optimization;

    SiteProfile(Reply reply) {
        id = (int) reply.readNumber();
        className = reply.readText();
        method = reply.readText();
        bci = (int) reply.readNumber();
        file = reply.readText();
        line = (int) reply.readNumber();
        kind = reply.readText();
        name = reply.readText();
        bootstrap = reply.readText();
        isPlumbing = reply.readNumber() != 0;
        calls = reply.readNumber();
        totalTime = Duration.ofNanos(reply.readNumber());
        selfTime = Duration.ofNanos(reply.readNumber());
        maxDepth = (int) reply.readNumber();
        exceptions = reply.readNumber();
        linkTime = Duration.ofNanos(reply.readNumber());
        relinks = reply.readNumber();
        state = reply.readText();
        receivers = reply.readCounts();
        List<List<String>> types = new ArrayList<>();
        for (long remaining = reply.readNumber(); remaining > 0; remaining--) {
            types.add(reply.readTexts());
        }
        argumentTypes = List.copyOf(types);
        resultTypes = reply.readTexts();
        estimated = reply.readCounts();
        optimization = reply.readText();
    }

    /** Tells sites apart within one JVM. */
    public int id() {
        return id;
    }

    /** The class that holds the site. */
    public String className() {
        return className;
    }

    /** The method that holds the site. */
    public String method() {
        return method;
    }

    /** The site's bytecode index in that method. */
    public int bci() {
        return bci;
    }

    /** The source file, or empty if the class does not say. */
    public String file() {
        return file;
    }

    /** The source line, or 0 if the class does not say. */
    public int line() {
        return line;
    }

    /** As in the JSON format: {@code lambda}, {@code concat}, {@code groovy} and so on. */
    public String kind() {
        return kind;
    }

    /** The operation, as its language's user knows it. */
    public String name() {
        return name;
    }

    /** The bootstrap method, as {@code CLASS::METHOD}. */
    public String bootstrap() {
        return bootstrap;
    }

    /** Whether this is a runtime's own machinery, which reports leave out. */
    public boolean isPlumbing() {
        return isPlumbing;
    }

    /** How often the site was called. */
    public long calls() {
        return calls;
    }

    /** Wall time inside the call, with recursion counted once. */
    public Duration totalTime() {
        return totalTime;
    }

    /** The part of {@link #totalTime} spent in no other site. */
    public Duration selfTime() {
        return selfTime;
    }

    /** The most activations of this site on one thread's stack. */
    public int maxDepth() {
        return maxDepth;
    }

    /** How many calls ended in an exception. */
    public long exceptions() {
        return exceptions;
    }

    /** How long the bootstrap method ran. */
    public Duration linkTime() {
        return linkTime;
    }

    /** How often the program changed the target. */
    public long relinks() {
        return relinks;
    }

    /** As in the JSON format: {@code monomorphic}, {@code polymorphic} and so on. */
    public String state() {
        return state;
    }

    /** Calls by receiver type, the most frequent first. */
    public Map<String, Long> receivers() {
        return receivers;
    }

    /** The types seen as each argument. */
    public List<List<String>> argumentTypes() {
        return argumentTypes;
    }

    /** The types seen as the result. */
    public List<String> resultTypes() {
        return resultTypes;
    }

    /** The figures that come from samples, by their JSON names, with how many samples. */
    public Map<String, Long> estimated() {
        return estimated;
    }

    /** {@code none}, {@code pic} or {@code native}. */
    public String optimization() {
        return optimization;
    }

    @Override
    public String toString() {
        return name + " at " + className + "." + method + ":" + line + ", " + calls + " calls";
    }
}
