import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.function.IntConsumer;

/** Each scenario observes a second thread that calls a stub. */
final class Threads {
    private static final int UPDATE_COUNT = 2_000_000;
    private static volatile boolean isStopped;

    int total;
    boolean isReady;

    private Threads() {}

    /** Stores only for a negative {@code x}. */
    static int runScore(int scale, Threads counter, int[] cells, int x) {
        if (x < 0) counter.total += x & 0;
        if (x < -1) cells[0] += x & 0;
        return scale * x + cells[1];
    }

    /** Takes a side exit after its stores if {@code divisor} is 0. */
    static int runIncrement(int step, int[] cells, int divisor) {
        for (int i = 0; i < cells.length; i++) cells[i] += step;
        return step / divisor;
    }

    static int runAwait(int scale, Threads latch, int x) {
        if (x < 0) while (!latch.isReady) Thread.onSpinWait();
        return scale * x;
    }

    static long runSum(int divisor, int[] cells, int rounds) {
        long sum = 0;
        for (int round = 1; round <= rounds; round++) {
            for (int cell : cells) sum += (cell + divisor) / round;
        }
        return sum;
    }

    private static int score(Threads counter, int[] cells, int x) {
        return runScore(3, counter, cells, x);
    }

    private static int increment(int[] cells, int divisor) {
        try {
            return runIncrement(1, cells, divisor);
        } catch (ArithmeticException expected) {
            return -1;
        }
    }

    private static int await(Threads latch, int x) {
        return runAwait(3, latch, x);
    }

    private static long sum(int[] cells, int rounds) {
        return runSum(7, cells, rounds);
    }

    private static int[] newCells(int first) {
        int[] cells = new int[100];
        cells[1] = first;
        return cells;
    }

    static long warmUp() {
        long digest = 0;
        for (int x = 1; x <= 400; x++) {
            digest += score(new Threads(), newCells(x), x) + increment(newCells(x), x) + await(new Threads(), x) + sum(newCells(x), x);
        }
        return digest;
    }

    /** Returns the result of {@code observer}, while another thread repeats {@code call} with a growing count. */
    private static int observe(IntConsumer call, Callable<Integer> observer) throws Exception {
        CountDownLatch started = new CountDownLatch(1);
        isStopped = false;
        FutureTask<Void> calls = new FutureTask<>(() -> {
            for (int count = 0; !isStopped; count++) {
                call.accept(count & Integer.MAX_VALUE);
                started.countDown();
            }
        }, null);
        new Thread(calls).start();
        started.await();
        int result = observer.call();
        isStopped = true;
        calls.get();
        return result;
    }

    static int lostUpdates() throws Exception {
        Threads counter = new Threads();
        int[] cells = new int[2];
        return observe(count -> score(counter, cells, count), () -> {
            for (int update = 0; update < UPDATE_COUNT; update++) {
                counter.total++;
                cells[0]++;
                VarHandle.fullFence();
            }
            return 2 * UPDATE_COUNT - counter.total - cells[0];
        });
    }

    /** The only writer increments, so a reader never sees an element decrease. */
    static int revertedStores() throws Exception {
        int[] cells = new int[20_000];
        return observe(count -> increment(cells, 0), () -> {
            int decreaseCount = 0;
            for (int previous = 0; previous < 500; VarHandle.fullFence()) {
                int current = cells[0];
                decreaseCount += current < previous ? 1 : 0;
                previous = current;
            }
            return decreaseCount;
        });
    }

    static boolean spinWaitEnds() throws InterruptedException {
        Threads latch = new Threads();
        Thread waiter = new Thread(() -> await(latch, -1));
        waiter.start();
        while (waiter.getStackTrace().length < 4) Thread.yield();
        latch.isReady = true;
        waiter.join();
        return true;
    }

    /** The JVM skips an explicit collection while a JNI critical region holds the GC locker. */
    static int skippedCollections() throws Exception {
        int[] cells = newCells(5);
        return observe(count -> sum(cells, 100_000 + count), () -> {
            int skippedCount = 0;
            for (int collection = 0; collection < 5; collection++) {
                Object[] holder = {new Object()};
                WeakReference<Object> reference = new WeakReference<>(holder[0]);
                // Once it is in the old generation, only a full collection clears it.
                System.gc();
                holder[0] = null;
                System.gc();
                skippedCount += reference.get() == null ? 0 : 1;
            }
            return skippedCount;
        });
    }
}
