import java.util.Random;
import java.util.concurrent.Callable;

/** Calls whose arguments all vary, so that specializing them gains nothing. */
public class NoGain {
    interface Digest {
        long of(int[] values);
    }

    static final class Mixed implements Digest {
        @Override
        public long of(int[] values) {
            return hash(values);
        }
    }

    static final class Sum implements Digest {
        @Override
        public long of(int[] values) {
            long sum = 0;
            for (int value : values) {
                sum = Long.rotateLeft(sum, 5) + value;
            }
            return sum;
        }
    }

    static long hash(int[] values) {
        long hash = 17;
        for (int value : values) {
            hash = (hash ^ value) * 0x100000001b3L;
        }
        return hash;
    }

    static long direct(int[][] inputs) {
        long total = 0;
        for (int[] input : inputs) {
            total += hash(input);
        }
        return total;
    }

    static long through(Digest[] digests, int[][] inputs) {
        long total = 0;
        for (int i = 0; i < inputs.length; i++) {
            total += digests[i & digests.length - 1].of(inputs[i]);
        }
        return total;
    }

    /** Takes the number of receiver classes, or 0 for a static call, and the mean length of an input. */
    public static void main(String[] args) throws Exception {
        int receivers = Integer.parseInt(args[0]);
        int length = Integer.parseInt(args[1]);
        Random random = new Random(1);
        int[][] inputs = new int[2000][];
        for (int i = 0; i < inputs.length; i++) {
            inputs[i] = random.ints(length - 1 + i % 3).toArray();
        }
        Digest[] both = {new Mixed(), new Sum()};
        Digest[] digests = {both[0], both[receivers == 2 ? 1 : 0]};
        Callable<Object> round = receivers == 0 ? () -> direct(inputs) : () -> through(digests, inputs);
        Rounds.serve(round);
    }
}
