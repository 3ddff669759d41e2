import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Arguments for generated methods: edge values, short and shared arrays, constants that change. */
public final class RandomCalls {
    /** The object that generated methods read and write. */
    public static final class Box {
        public final int fixed;
        public int count;
        public double weight;
        public byte small;

        public Box(int fixed) {
            this.fixed = fixed;
        }

        public int bump(int by) {
            recordStore(this, "count");
            return count += by;
        }
    }

    private static final long[] EDGES = {
        0, 1, -1, 2, 31, 32, 63, 64, 255, -128, 65535, Integer.MAX_VALUE, Integer.MIN_VALUE,
        Long.MAX_VALUE, Long.MIN_VALUE, 1L << 32, 0xFFF5L << 48, 0xFFF5L << 48 | 7,
    };
    private static final double[] FLOAT_EDGES = {
        0.0, -0.0, 1, -1, 0.5, 2.5, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY,
        Double.MIN_VALUE, Double.MAX_VALUE, Float.MIN_VALUE, 0x1p31, -0x1p31, 0x1p63, -0x1p63, 1e10,
    };

    /** Pairs of an object and an index or a field's name, for the stores of the current call. */
    static final List<Object[]> STORES = new ArrayList<>();

    private RandomCalls() {}

    public static void recordStore(Object array, int first, int count) {
        for (int index = first; index < first + count; index++) {
            STORES.add(new Object[] {array, index});
        }
    }

    public static void recordStore(Object holder, String field) {
        STORES.add(new Object[] {holder, field});
    }

    static Case of(Class<?> owner, String name, long seed) {
        Class<?>[] types = new Case(owner, name, null).method.getParameterTypes();
        Random setup = new Random(seed);
        Object[] constants = new Object[types.length];
        int share = 1 + setup.nextInt(3);
        for (int i = 0; i < types.length; i++) {
            constants[i] = setup.nextInt(4) < share ? value(types[i], setup) : null;
        }
        return new Case(owner, name, random -> arguments(types, constants, random));
    }

    private static Object[] arguments(Class<?>[] types, Object[] constants, Random random) {
        Object[] arguments = new Object[types.length];
        Object previous = null;
        for (int i = 0; i < types.length; i++) {
            Object value = constants[i] != null ? constants[i] : value(types[i], random);
            if (types[i].isInstance(previous) && random.nextInt(12) == 0) {
                value = previous;
            } else if (!types[i].isPrimitive() && random.nextInt(100) == 0) {
                value = null;
            } else if (types[i].isArray() && Array.getLength(value) > 0 && random.nextInt(40) == 0) {
                Array.set(value, random.nextInt(Array.getLength(value)), value(types[i].getComponentType(), random));
            }
            arguments[i] = constants[i] != null ? Case.constant(value) : value;
            previous = value;
        }
        return arguments;
    }

    private static Object value(Class<?> type, Random random) {
        if (type.isArray()) {
            int length = random.nextInt(12) == 0 ? random.nextInt(8) : 8 + random.nextInt(6);
            Object array = Array.newInstance(type.getComponentType(), length);
            for (int i = 0; i < length; i++) {
                Array.set(array, i, value(type.getComponentType(), random));
            }
            return array;
        }
        int kind = random.nextInt(4);
        long whole = kind == 0 ? EDGES[random.nextInt(EDGES.length)] : kind == 1 ? random.nextLong() : random.nextInt(12) - 2;
        double real = kind == 0 ? FLOAT_EDGES[random.nextInt(FLOAT_EDGES.length)] : kind == 1 ? whole : random.nextGaussian() * 9;
        switch (type.getSimpleName()) {
            case "boolean": return random.nextBoolean();
            case "byte": return (byte) whole;
            case "char": return (char) whole;
            case "short": return (short) whole;
            case "int": return (int) whole;
            case "long": return whole;
            case "float": return (float) real;
            case "double": return real;
            case "String": return kind == 1 ? "abababab".substring(0, random.nextInt(3) > 0 ? 8 : random.nextInt(8)) : "abababa" + Case.text(random, kind == 0 ? "ab\u20ac" : "ab\u00e9", 4);
            default: return new Box((int) whole);
        }
    }
}
