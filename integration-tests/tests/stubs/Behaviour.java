import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;

/** Each scenario makes many ordinary calls at one site and then a few odd ones. It gives the same answer every time. */
final class Behaviour {
    private static final int CALLS = 400;
    private static final long[] EDGES = {
        0, 1, -1, 31, 32, 64, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE,
        Double.doubleToLongBits(Double.NaN), Double.doubleToLongBits(1e30), Double.doubleToLongBits(-1e30),
        Double.doubleToLongBits(Double.POSITIVE_INFINITY), Double.doubleToLongBits(-0.5), Double.doubleToLongBits(70000.7),
    };

    private static final Methods.Meter METER = new Methods.Meter(3);
    private static final List<Methods.Test> TESTS = List.of(new Methods.Above(300), new Methods.Named("seven"));
    private static final Methods.Test[] MORE_TESTS = {new Methods.Above(200)};

    private Behaviour() {}

    static Object all() throws Exception {
        return List.of(numbers(), statusLookalikes(), narrowTypes(), failures(), changedConstants(), strings(), newArrays(),
                everyArrayType(), fields(), defaultMethod(), objectGraph(), longCalls());
    }

    static long numbers() {
        int[] operations = {0, 1, 2, 3, 4, 5, 6, 7};
        long digest = 0;
        for (long a : EDGES) {
            for (long b : EDGES) {
                digest = digest * 31 + Methods.runNumbers(operations, a, b);
            }
        }
        return digest;
    }

    /** Results whose top bits are those by which a stub says that it has none. */
    static long statusLookalikes() {
        long digest = 0;
        for (long top = 0xff80; top <= 0xffff; top++) {
            for (int low = 0; low < 4; low++) {
                digest = digest * 31 + Methods.runIdentity(-1, top << 48 | low);
            }
        }
        return digest;
    }

    static long narrowTypes() {
        Random random = new Random(1);
        long digest = 0;
        for (int i = 0; i < CALLS; i++) {
            int bits = random.nextInt();
            float result = Methods.runNarrow((byte) -3, (short) bits, (char) bits, bits % 3 == 0, random.nextFloat());
            digest = digest * 31 + Float.floatToIntBits(result);
        }
        return digest;
    }

    private static int machine(int[] cells, int operand) {
        return Methods.runMachine(new int[] {0, 0, 2, 0, 0, 1, 1, 1, 3, 1, 0, 7}, cells, operand);
    }

    static Object failures() {
        int[] cells = new int[16];
        int[] few = new int[4];
        List<Object> seen = new ArrayList<>();
        for (int i = 0; i < CALLS; i++) {
            machine(cells, 100 + i);
        }
        for (int operand : new int[] {0, 77}) {
            seen.add(Steps.outcome(() -> machine(cells, operand)) + Arrays.toString(cells));
        }
        for (int operand : new int[] {2, 9}) {
            seen.add(Steps.outcome(() -> machine(few, operand)) + Arrays.toString(few));
        }
        seen.add(Steps.outcome(() -> machine(null, 1)));
        return seen;
    }

    private static int filter(int[] taps, int[] in, int[] out) {
        Methods.runFilter(taps, in, out);
        return Arrays.hashCode(out);
    }

    private static long longTable(long[] table, int x) {
        return Methods.runLongTable(table, x);
    }

    static Object changedConstants() {
        Random random = new Random(2);
        int[] taps = {1, 0, -2};
        long[] table = random.longs(25).toArray();
        List<Object> seen = new ArrayList<>();
        long digest = 0;
        for (int i = 0; i < 4 * CALLS; i++) {
            digest += filter(taps, random.ints(3).toArray(), new int[3]) + longTable(table, i);
        }
        int[] both = {5, 6, 7};
        seen.add(digest + filter(taps, both, both));
        seen.add(filter(taps, both, taps));
        seen.add(filter(taps, both, new int[3]));
        seen.add(filter(new int[] {1, 0, -2, 9}, both, new int[3]));
        for (int i = 0; i < table.length; i++) {
            table[i] ^= 1L << 63;
            seen.add(longTable(table, 1));
            table[i] ^= 1L << 63;
        }
        return seen;
    }

    private static int count(String letters, String text) {
        return Methods.runCount(letters, text);
    }

    static Object strings() {
        long digest = 0;
        for (int i = 0; i < CALLS; i++) {
            digest = digest * 31 + count("a1\u00e9", "caf\u00e9 " + i);
        }
        return List.of(digest, count("a1\u00e9", "a\u0161\u20ac1"), count(new String("a1\u00e9"), "aa"), count("b", "ab"),
                Steps.outcome(() -> count("a1\u00e9", null)), Steps.outcome(() -> count(null, "a")));
    }

    static Object newArrays() {
        List<int[]> results = new ArrayList<>();
        for (int i = 0; i < CALLS; i++) {
            results.add(Methods.runScaled(7, new Random(i).ints(i % 40).toArray()));
        }
        return Arrays.deepHashCode(results.toArray());
    }

    static Object everyArrayType() {
        long digest = 0;
        for (int i = 0; i < CALLS; i++) {
            boolean[] z = new boolean[40];
            byte[] b = new byte[40];
            char[] c = new char[40];
            short[] s = new short[40];
            float[] f = new float[40];
            double[] d = new double[40];
            int at = i % 40;
            z[at] = i % 3 == 0;
            b[at] = (byte) i;
            c[at] = (char) -i;
            s[at] = (short) -i;
            f[at] = i / 3f;
            d[0] = i;
            Methods.runEveryType(z, b, c, s, f, d, at);
            digest = digest * 31 + Arrays.deepHashCode(new Object[] {z, b, d});
        }
        return digest;
    }

    private static int reading(Methods.Meter meter, int raw) {
        return meter.runReading(raw);
    }

    static Object fields() throws ReflectiveOperationException {
        Field scale = Methods.Meter.class.getDeclaredField("scale");
        scale.setAccessible(true);
        List<Object> seen = new ArrayList<>();
        long digest = 0;
        for (int i = 1; i <= CALLS; i++) {
            digest = digest * 31 + reading(METER, i);
        }
        seen.add(digest + Steps.outcome(() -> reading(METER, 0)));
        METER.offset = 5;
        seen.add(reading(METER, 1));
        METER.offset = 0;
        scale.setInt(METER, 4);
        seen.add(reading(METER, 1));
        scale.setInt(METER, 3);
        seen.add(reading(new Methods.Meter(9), 1));
        seen.add(METER.total);
        METER.total = 0;
        return seen;
    }

    static long defaultMethod() {
        long digest = 0;
        for (int i = 0; i < CALLS; i++) {
            digest += new Methods.Heir().runInherited(i);
        }
        return digest;
    }

    private static Object tests(Object value) {
        return String.valueOf(Methods.runTests(TESTS, MORE_TESTS, value));
    }

    static Object objectGraph() {
        List<Object> seen = new ArrayList<>();
        for (int i = 0; i < CALLS; i++) {
            seen.add(tests(i));
        }
        Methods.Test usual = MORE_TESTS[0];
        MORE_TESTS[0] = new Methods.Above(10);
        Object changed = tests(11);
        MORE_TESTS[0] = usual;
        return List.of(seen.hashCode(), changed, tests("seven"), tests(null), tests(301L));
    }

    private static long addInPlace(int[] cells, int rounds, int divisor) {
        return Methods.runLong(3, cells, rounds, divisor);
    }

    static Object longCalls() {
        int[] cells = new int[1 << 12];
        long digest = 0;
        for (int i = 1; i <= CALLS; i++) {
            digest += addInPlace(cells, i, i);
        }
        digest += addInPlace(cells, 100_000, 1000);
        return List.of(digest, Steps.outcome(() -> addInPlace(cells, 50_000, 0)), Arrays.hashCode(cells));
    }

    /** Long calls on young arrays, in two threads, while the collector moves them. */
    static Object collections() throws Exception {
        List<FutureTask<Object>> tasks = List.of(new FutureTask<>(Behaviour::moving), new FutureTask<>(Behaviour::moving));
        tasks.forEach(task -> new Thread(task).start());
        while (!tasks.get(0).isDone() || !tasks.get(1).isDone()) {
            System.gc();
            Thread.sleep(1);
        }
        return List.of(tasks.get(0).get(), tasks.get(1).get());
    }

    private static Object moving() {
        long digest = 0;
        for (int i = 1; i <= 4; i++) {
            int[] cells = new int[1 << 10];
            digest = digest * 31 + addInPlace(cells, 500_000 + i, i) + Arrays.hashCode(cells);
        }
        return digest;
    }

    /** Calls the stub at every depth, down to the end of the stack. */
    static Object deepStack() {
        try {
            return descend(new int[16], 100);
        } catch (StackOverflowError expected) {
            return "overflowed";
        }
    }

    private static int descend(int[] cells, int depth) {
        return machine(cells, depth) + descend(cells, depth + 1);
    }

    private static long until(long goal) {
        return Methods.runUntil(2, goal);
    }

    /** Some are long enough to be suspended, so that the JIT compilers see that path too. */
    static long finiteLoops() {
        long digest = 0;
        for (int i = 0; i < CALLS; i++) {
            digest += until(i % 100 == 0 ? 1_000_000 : 2 * i);
        }
        return digest;
    }

    /** Every collection and every stack dump needs the looping thread to stop. */
    static Object endlessLoop() throws InterruptedException {
        Thread looping = new Thread(() -> until(1));
        looping.setDaemon(true);
        looping.start();
        while (Arrays.stream(looping.getStackTrace()).noneMatch(frame -> frame.getMethodName().equals("until"))) {
            Thread.sleep(1);
        }
        for (int i = 0; i < 5; i++) {
            Thread.sleep(5);
            System.gc();
        }
        return looping.isAlive();
    }

    /** Whether the looping thread is outside the original method. The bare JVM's answer differs. */
    static Object loopsInStub() {
        return Thread.getAllStackTraces().values().stream()
                .map(Arrays::toString)
                .anyMatch(stack -> stack.contains("Behaviour.until") && !stack.contains("Methods.runUntil"));
    }
}
