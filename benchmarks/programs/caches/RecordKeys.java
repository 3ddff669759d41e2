import java.time.LocalDate;
import java.util.List;

/** Hashes and compares records with components of general type, in a program whose other records hold other types. */
public final class RecordKeys {
    record Pair<A, B>(A first, B second) {}

    record Entry(Object key, Object value) {}

    private RecordKeys() {}

    static int compare(Object[] keys) {
        int sum = 0;
        for (int i = 1; i < keys.length; i++) {
            sum += keys[i].hashCode() + (keys[i].equals(keys[i - 1]) ? 1 : 0);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Object[] pairs = new Object[4000];
        for (int i = 0; i < pairs.length; i++) {
            pairs[i] = new Pair<>(i / 4, (long) i / 2);
        }
        List<Entry> others = List.of(new Entry("a", 1.5), new Entry(LocalDate.EPOCH, 'c'), new Entry(true, List.of()));
        Rounds.serve(() -> compare(pairs) + others.hashCode() + others.indexOf(new Entry(true, List.of(1))));
    }
}
