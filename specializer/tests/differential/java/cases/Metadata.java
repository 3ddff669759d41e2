import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** Classes as constants, volatile fields that keep their value, and shallow recursion. */
final class Metadata {
    private enum Unit { METER, SECOND, GRAM }

    private static final Class<?>[] TYPES = {int.class, int[].class, String[].class, Object.class, List.class, Integer.class, Number.class};
    private static final Map<Unit, Integer> SCALES = new HashMap<>(Map.of(Unit.METER, 100, Unit.GRAM, 7));
    private static final AtomicInteger OFFSET = new AtomicInteger(11);

    private volatile int[] squares;

    static int hashName(Object value, int index) {
        String name = value.getClass().getName();
        return name.charAt(index % name.length()) + (name.startsWith("java.") ? 1000 : 0);
    }

    static Case className() {
        return new Case(Metadata.class, "hashName", random -> Case.with(random.nextLong(), random.nextInt(100)));
    }

    static String nameOf(int index) {
        return TYPES[index].getName();
    }

    static Case classNameResult() {
        return new Case(Metadata.class, "nameOf", random -> Case.with(random.nextInt(TYPES.length)));
    }

    static long classify(int index) {
        Class<?> type = TYPES[index];
        long bits = (type.isArray() ? 1 : 0) + (type.isInterface() ? 2 : 0) + (type.isPrimitive() ? 4 : 0);
        for (Class<?> other : TYPES) {
            bits = 4 * bits + (type.isAssignableFrom(other) ? 1 : 0) + (other.isAssignableFrom(type) ? 2 : 0);
        }
        return bits;
    }

    static Case classQueries() {
        return new Case(Metadata.class, "classify", random -> Case.with(random.nextInt(TYPES.length)));
    }

    static int scale(int x) {
        return x * SCALES.get(Unit.METER) + SCALES.getOrDefault(Unit.SECOND, 3) + System.identityHashCode(SCALES);
    }

    static Case identityHashes() {
        return new Case(Metadata.class, "scale", random -> Case.with(random.nextInt()));
    }

    private int[] getSquares() {
        if (squares == null) {
            synchronized (this) {
                if (squares == null) squares = new int[] {0, 1, 4, 9};
            }
        }
        return squares;
    }

    int square(int x) {
        return getSquares()[x & 3] + OFFSET.get();
    }

    static Case lazyField() {
        Metadata owner = new Metadata();
        return new Case(Metadata.class, "square", random -> Case.with(Case.constant(owner), random.nextInt()));
    }

    static int sumDigits(int x) {
        return x == 0 ? 0 : x % 10 + sumDigits(x / 10);
    }

    static Case dynamicRecursion() {
        return new Case(Metadata.class, "sumDigits", random -> Case.with(random.nextInt()));
    }
}
