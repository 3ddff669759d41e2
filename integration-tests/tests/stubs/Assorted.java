import java.lang.ref.WeakReference;
import java.util.function.IntUnaryOperator;

/** Scenarios for what the agent shows, keeps and lets go of. */
final class Assorted {
    private static final int CALLS = 500;
    private static final long KEY = Long.getLong("key", 5);
    private static final String PASSWORD = System.getProperty("password", "none");

    private static int[] program = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3};
    private static Holder holder = new Holder();

    private Assorted() {}

    static final class Holder {
        final int[] weights = {2, 3};
    }

    static long runMix(long key, String password, int x) {
        return (key ^ x) * 3 + password.charAt(x % password.length());
    }

    static int runGuest(int[] program, int x) {
        for (int round = x & 31; round < 64; round++) {
            for (int op : program) {
                switch (op) {
                    case 1: x += round; break;
                    case 2: x ^= 0x55; break;
                    case 3: x -= 3; break;
                    default: break;
                }
            }
        }
        return x;
    }

    static int runTiny(int scale, int x) {
        return Math.max(scale, x);
    }

    static int runTrivial(int x) {
        return x + 1;
    }

    static int runText(String secret, int x) {
        return (secret + x).length();
    }

    static int runWeighted(Holder holder, int x) {
        return holder.weights[0] * x + holder.weights[1];
    }

    static long mix() {
        long digest = 0;
        for (int i = 0; i < CALLS; i++) {
            digest = digest * 31 + runMix(KEY, PASSWORD, i) + runText(PASSWORD, i);
        }
        return digest;
    }

    static long benchmarks() {
        long digest = 0;
        for (int i = 0; i < 10 * CALLS; i++) {
            digest += runGuest(program, i);
        }
        for (int i = 0; i < 1000 * CALLS; i++) {
            digest += runTiny(5, i) + runTrivial(i);
        }
        return digest;
    }

    static long weighted() {
        long digest = 0;
        for (int i = 0; i < CALLS; i++) {
            digest += runWeighted(holder, i);
        }
        return digest;
    }

    static Object dropHolder() throws InterruptedException {
        WeakReference<Object> weights = new WeakReference<>(holder.weights);
        holder = new Holder();
        return Steps.awaitCollection(weights);
    }

    static Object collect() {
        System.gc();
        return "collected";
    }

    private static IntUnaryOperator polynomial(int[] coefficients, int offset) {
        return x -> { // site: polynomial
            int value = 0;
            for (int coefficient : coefficients) {
                value = value * x + coefficient;
            }
            return value + offset;
        };
    }

    static long lambda() {
        IntUnaryOperator usual = polynomial(program, 7);
        long digest = 0;
        for (int i = 0; i < CALLS; i++) {
            digest = digest * 31 + usual.applyAsInt(i);
        }
        return digest + polynomial(new int[] {1, 2}, 7).applyAsInt(3);
    }
}
