import indyscope.Indyscope;
import java.util.HashMap;
import java.util.Map;

/** Hot sites whose behavior changes after they have lost their filters. Prints the calls of each. */
public class Phases {
    static final int BATCH_SIZE = 10_000;
    static final Map<String, Long> CALLS = new HashMap<>();
    static int sink;

    static int indyStep(Object receiver, int value) {
        return value * 31 + 1;
    }

    static int indyCheck(int value, boolean fails) {
        if (fails) {
            throw new IllegalStateException();
        }
        return value + 1;
    }

    static void runBlocks(int branchCount) {
        int value = sink;
        for (int i = 0; i < BATCH_SIZE; i++) {
            value = indyStep("first", value); // site: first
            value = indyStep("second", value); // site: second
            if (i < branchCount) {
                value = indyStep("branch", value); // site: branch
            }
            if (i == 0 && CALLS.getOrDefault("cold", 0L) < 99_000) {
                CALLS.merge("cold", 1L, Long::sum);
                value = indyStep("cold", value); // site: cold
            }
        }
        sink = value;
        CALLS.merge("first", (long) BATCH_SIZE, Long::sum);
        CALLS.merge("second", (long) BATCH_SIZE, Long::sum);
        CALLS.merge("branch", (long) branchCount, Long::sum);
    }

    static void runReceiver(Object receiver) {
        int value = sink;
        for (int i = 0; i < BATCH_SIZE; i++) {
            value = indyStep(receiver, value); // site: receiver
        }
        sink = value;
        CALLS.merge("receiver", (long) BATCH_SIZE, Long::sum);
    }

    static void runChecks(int failureCount) {
        for (int i = 0; i < BATCH_SIZE; i++) {
            try {
                sink = indyCheck(sink, i < failureCount); // site: check
            } catch (IllegalStateException expected) {
                sink++;
            }
        }
        CALLS.merge("check", (long) BATCH_SIZE, Long::sum);
    }

    static long countEstimatedSites() {
        return Indyscope.snapshot().sites().stream()
                .filter(site -> site.name().startsWith("indy") && site.estimated().containsKey("calls"))
                .count();
    }

    public static void main(String[] args) {
        int batchCount = 0;
        do {
            for (int i = 0; i < 500; i++, batchCount++) {
                runBlocks(BATCH_SIZE);
                runReceiver("text");
                runChecks(0);
            }
        } while (countEstimatedSites() < 5);
        for (int i = 0; i < batchCount; i++) {
            runBlocks(0);
            runReceiver(Boolean.TRUE);
            runChecks(i < 100 ? 1 : 0);
        }
        CALLS.forEach((mark, count) -> System.out.println(mark + " " + count));
    }
}
