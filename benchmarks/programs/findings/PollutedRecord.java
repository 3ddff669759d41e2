import java.time.Duration;
import java.util.Arrays;
import java.util.UUID;

/** A record whose component holds many types. Fixed by keeping the hash in the record. */
public final class PollutedRecord {
    private static final Object[] PARTS = {"text", 7, 8L, 2.5, new UUID(1, 2), Duration.ofSeconds(3)};

    private PollutedRecord() {}

    record Key(Object part) {} // finding

    record HashedKey(Object part, int hash) {
        @Override
        public int hashCode() {
            return hash;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof HashedKey key && hash == key.hash && part.equals(key.part);
        }
    }

    public static void main(String[] args) throws Exception {
        boolean isFixed = Boolean.getBoolean("fixed");
        Object[] keys = new Object[10_000];
        Arrays.setAll(keys, i -> {
            Object part = PARTS[i % PARTS.length];
            return isFixed ? new HashedKey(part, part.hashCode()) : new Key(part);
        });
        Rounds.serve(() -> {
            int total = 0;
            for (Object key : keys) {
                total += key.hashCode();
            }
            return total;
        });
    }
}
