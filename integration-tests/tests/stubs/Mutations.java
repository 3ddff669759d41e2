import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.util.AbstractMap;
import java.util.Map;

/** Final fields that are assigned after construction, read by methods whose stubs win their benchmarks. */
final class Mutations {
    private static final int[] TAPS = new int[2048];
    private static final Weights WEIGHTS = new Weights(1);
    private static final Map.Entry<String, Integer> ENTRY = new AbstractMap.SimpleImmutableEntry<>("bias", 5);

    static {
        TAPS[3] = 7;
        TAPS[200] = 5;
    }

    private Mutations() {}

    static final class Weights {
        final int a, b, c, d, e, f, g, h, i, j, k, l, m, n;

        Weights(int weight) {
            a = b = c = d = e = f = g = h = i = j = k = l = m = n = weight;
        }
    }

    static int runScore(Weights it, Map.Entry<String, Integer> entry, int x) {
        int sum = it.a + it.b + it.c + it.d + it.e + it.f + it.g + it.h + it.i + it.j + it.k + it.l + it.m + it.n;
        for (int i = 0; i < TAPS.length; i++) {
            if (TAPS[i] != 0) {
                sum += (x + i) / TAPS[i];
            }
        }
        return sum + entry.getValue();
    }

    static long scores() {
        long total = 0;
        for (int x = 0; x < 5000; x++) {
            total += runScore(WEIGHTS, ENTRY, x);
        }
        return total;
    }

    private static Field getAccessibleField(Class<?> type, String name) throws ReflectiveOperationException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    static long setByReflection() throws ReflectiveOperationException {
        getAccessibleField(Weights.class, "d").setInt(WEIGHTS, 2);
        return scores();
    }

    static long setByHandle() throws Throwable {
        MethodHandles.lookup().unreflectSetter(getAccessibleField(Weights.class, "n")).invoke(WEIGHTS, 3);
        return scores();
    }

    static long setJdkField() throws ReflectiveOperationException {
        getAccessibleField(ENTRY.getClass(), "value").set(ENTRY, 6);
        return scores();
    }
}
