import java.util.Random;

/** Scales a reading and keeps it within limits: less work than any call into native code. */
final class Clamp implements Kernel {
    private int scale = 3;
    private int limit = 1000;
    private final int[] inputs = new Random(11).ints(16384, -500, 500).toArray();

    static int run(int scale, int limit, int reading) {
        return Math.max(-limit, Math.min(limit, reading * scale));
    }

    static int byHand(int reading) {
        return Math.max(-1000, Math.min(1000, reading * 3));
    }

    @Override
    public long round() {
        long sum = 0;
        for (int input : inputs) {
            sum += run(scale, limit, input);
        }
        return sum;
    }

    @Override
    public long roundByHand() {
        long sum = 0;
        for (int input : inputs) {
            sum += byHand(input);
        }
        return sum;
    }
}
