import java.util.Random;

/** Scores vectors against 100 weights, nine in ten of them zero. */
final class SparseDot implements Kernel {
    private final int[] weights = new int[100];
    private final int[][] inputs = new int[256][];

    SparseDot() {
        int[][] entries = {{3, 7}, {11, -2}, {19, 1}, {30, 12}, {42, 5}, {57, -9}, {64, 1}, {71, 4}, {88, 3}, {96, -1}};
        for (int[] entry : entries) {
            weights[entry[0]] = entry[1];
        }
        Random random = new Random(5);
        for (int i = 0; i < inputs.length; i++) {
            inputs[i] = random.ints(weights.length, -1000, 1000).toArray();
        }
    }

    static long run(int[] weights, int[] vector) {
        long sum = 0;
        for (int i = 0; i < weights.length; i++) {
            sum += (long) weights[i] * vector[i];
        }
        return sum;
    }

    static long byHand(int[] v) {
        return 7L * v[3] - 2L * v[11] + v[19] + 12L * v[30] + 5L * v[42] - 9L * v[57] + v[64] + 4L * v[71] + 3L * v[88] - v[96];
    }

    @Override
    public long round() {
        long sum = 0;
        for (int[] input : inputs) {
            sum += run(weights, input);
        }
        return sum;
    }

    @Override
    public long roundByHand() {
        long sum = 0;
        for (int[] input : inputs) {
            sum += byHand(input);
        }
        return sum;
    }
}
