import indyscope.CachePolicy;
import indyscope.Specialize;
import indyscope.Specializer;
import indyscope.Static;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** One method for each thing that an annotation can ask for, and a scenario that calls it. */
final class Annotated {
    private static final int CALLS = 600;
    private static final int[][] TABLES = {{1, 2, 3}, {4, 0, 6}, {7, 8, 0}, {0, 1, 1}, {5, 5, 5}};
    private static final int[] LIMITS = IntStream.rangeClosed(1, 12).map(i -> CALLS * i).toArray();
    private static final int[] SORTED = IntStream.range(0, 2048).map(i -> 3 * i).toArray();

    private Annotated() {}

    static int horner(int[] table, int x) {
        int value = 0;
        for (int entry : table) {
            value = value * x + entry;
        }
        return value;
    }

    @Specialize
    static int cachingAll(int[] table, int x) {
        return horner(table, x);
    }

    @Specialize(policy = CachePolicy.CACHE_ONE)
    static int cachingOne(@Static int[] table, int x) {
        return horner(table, x);
    }

    @Specialize(versions = 2)
    static int limited(@Static int[] table, int x) {
        return horner(table, x);
    }

    @Specialize(policy = CachePolicy.CACHE_ONE_UNCHECKED)
    static int search(@Static int[] sorted, int key) {
        int low = 0;
        int high = sorted.length - 1;
        while (low <= high) {
            int middle = low + high >>> 1;
            if (sorted[middle] < key) {
                low = middle + 1;
            } else if (sorted[middle] > key) {
                high = middle - 1;
            } else {
                return middle;
            }
        }
        return -1;
    }

    @Specialize(lazy = true)
    static int lazily(int[] limits, int x) {
        for (int i = 0; i < limits.length; i++) {
            if (x < limits[i]) {
                return x * i;
            }
        }
        return -1;
    }

    @Specialize
    static int automaton(@Static int[] next, int bits) {
        int state = 0;
        for (int left = Specializer.makeDynamic(32); left > 0; left--) {
            state = Specializer.makeStatic(next[2 * state + (bits >> left & 1)]);
        }
        return state;
    }

    static final class Curve {
        @Static
        final int[] table;

        Curve(int[] table) {
            this.table = table;
        }

        @Specialize
        int at(int x) {
            return horner(table, x);
        }
    }

    private static long digest(IntUnaryOperator call) {
        long digest = 0;
        for (int i = 0; i < CALLS; i++) {
            digest = digest * 31 + call.applyAsInt(i);
        }
        return digest;
    }

    static long threeTables() {
        return digest(i -> cachingAll(TABLES[i % 3], i));
    }

    static long oneTable(int index) {
        return digest(i -> cachingOne(TABLES[index], i));
    }

    static long fiveTables() {
        return digest(i -> limited(TABLES[i % 5], i));
    }

    static long branches(int scale) {
        return digest(i -> lazily(LIMITS, scale * i));
    }

    static long states() {
        return digest(i -> automaton(new int[] {0, 1, 2, 0, 1, 2}, i * 0x9E3779B9));
    }

    static long newReceivers() {
        return digest(i -> new Curve(TABLES[1]).at(i));
    }

    static long searches() {
        return digest(i -> search(SORTED, i * 7));
    }

    static Object breakPromise() {
        Arrays.setAll(SORTED, i -> 2 * i);
        return "broken";
    }

    static Object all() {
        return Arrays.asList(threeTables(), oneTable(0), fiveTables(), branches(1), states(), newReceivers(), searches());
    }
}
