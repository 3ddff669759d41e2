package indyscope;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Locale;
import java.util.UUID;

/**
 * Controls the indyscope agent from inside the program.
 *
 * <p>The state is the whole JVM's, shared with the {@code indyscope} command. Any thread may call
 * these methods. Without the agent they do nothing.
 */
public final class Indyscope {
    /** How calls are profiled. Call counts are exact in both modes that profile. */
    public enum Mode {
        /** Sites carry no probe. */
        OFF,
        /** Types, times and depth come from samples. */
        SAMPLE,
        /** Every call goes through the entry and exit filters. */
        EXACT
    }

    private Indyscope() {}

    /** Whether the agent is in this JVM. It may still be attached later. */
    public static boolean isAvailable() {
        return AgentLink.sendCommand("mode") != null;
    }

    /** The mode in force: {@link Mode#OFF} without the agent, and {@link Mode#SAMPLE} for {@code profile=adaptive} too. */
    public static Mode mode() {
        Reply reply = AgentLink.sendCommand("mode");
        return reply == null ? Mode.OFF : Mode.valueOf(reply.readText().toUpperCase(Locale.ROOT));
    }

    /** Starts profiling every site in {@link Mode#SAMPLE}. */
    public static void start() {
        start(Mode.SAMPLE);
    }

    /**
     * Puts a mode in force in every thread. Counts add up until {@link #reset}.
     *
     * @param include globs on the class or source file that holds a site; none means all sites
     * @throws IllegalArgumentException if a glob is malformed
     */
    public static void start(Mode mode, String... include) {
        AgentLink.sendCommand(mode.name().toLowerCase(Locale.ROOT), include);
    }

    /** Stops profiling in every thread, and keeps the counts. */
    public static void stop() {
        start(Mode.OFF);
    }

    /** Clears the counts, and keeps the mode. */
    public static void reset() {
        AgentLink.sendCommand("reset");
    }

    /** The profile as it is now, which is empty without the agent. */
    public static Snapshot snapshot() {
        Reply reply = AgentLink.sendCommand("snapshot");
        return reply == null ? Snapshot.EMPTY : new Snapshot(reply);
    }

    /**
     * Replaces a file with the profile as it is now, atomically.
     *
     * @param file ends in {@code .json}, {@code .txt}, {@code .html}, {@code .pb.gz} or {@code
     *     .collapsed}, which picks the format
     * @throws IllegalArgumentException if the name ends in none of these
     */
    public static void dump(Path file) throws IOException {
        Reply reply = AgentLink.sendCommand("dump", file.toString());
        if (reply == null) {
            return;
        }
        Path partial = file.resolveSibling(".indyscope-" + UUID.randomUUID());
        try {
            Files.write(partial, reply.readBytes());
            Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }
}
