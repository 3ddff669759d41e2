/** Scenarios for {@code specialize=auto} and {@code report --suggest}. */
final class Automatic {
    private static final int[] TAPS = new int[2048];
    private static final Object LOCK = new Object();

    static {
        TAPS[3] = 7;
        TAPS[200] = 5;
    }

    private Automatic() {}

    /** Gains, since nearly all taps are zero. */
    static int filter(int[] taps, int x) {
        int sum = 0;
        for (int i = 0; i < taps.length; i++) {
            if (taps[i] != 0) {
                sum += (x + i) / taps[i];
            }
        }
        return sum;
    }

    /** Passes the check of its bytecode, and gets a bailout from the specializer. */
    static int[][] wrap(int x) {
        int[][] rows = new int[1][];
        for (int i = 0; i < 1000; i++) {
            x = x * 31 + (x >>> 7);
        }
        rows[0] = new int[] {x};
        return rows;
    }

    static int mixLocked(int x) {
        synchronized (LOCK) {
            for (int i = 0; i < 1000; i++) {
                x = x * 31 + (x >>> 7);
            }
            return x;
        }
    }

    static long sums() {
        long total = 0;
        for (int x = 0; x < 5000; x++) {
            total += filter(TAPS, x) + Wrapping.sum(x);
        }
        return total;
    }

    static boolean startEndlessLoop() {
        Thread thread = new Thread(new EndlessLoop());
        thread.setDaemon(true);
        thread.start();
        return true;
    }

    static final class EndlessLoop implements Runnable {
        private int total;

        @Override
        public void run() {
            for (int x = 0; ; x++) {
                total += filter(TAPS, x);
            }
        }
    }

    static final class Wrapping {
        private Wrapping() {}

        static int sum(int x) {
            return wrap(x)[0][0] + mixLocked(x);
        }
    }
}
