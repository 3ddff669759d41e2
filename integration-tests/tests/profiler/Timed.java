import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** Calls whose time is easy to get wrong. Prints the expected time of each, by the program's own clock. */
public class Timed {
    static final long PHASE_NS = 500_000_000;
    static long sink;
    static long slowNs;
    static final LongAdder BURST_NS = new LongAdder();

    static void pause(long ns, boolean busy) {
        long start = System.nanoTime();
        while (System.nanoTime() - start < ns) {
            if (!busy) {
                LockSupport.parkNanos(ns);
            }
        }
        slowNs += System.nanoTime() - start;
    }

    static void indyRare(int i) {
        if (i % 100_000 == 99_999) {
            pause(20_000_000, i % 200_000 < 100_000);
        }
    }

    static int indyChain(int n) {
        return n == 0 ? 1 : 3 * indyChain(n - 1) + n; // site: chain
    }

    static long mix(long x) {
        x = (x ^ x >>> 31) * 0x9E3779B97F4A7C15L;
        x = (x ^ x >>> 29) * 0xBF58476D1CE4E5B9L;
        x = (x ^ x >>> 27) * 0x94D049BB133111EBL;
        return (x ^ x >>> 33) * 0xD6E8FEB86659FD93L + 1;
    }

    static long indyInlined(long x) {
        return mix(mix(mix(mix(mix(mix(x))))));
    }

    static long indyLeaf(long x) {
        return mix(x);
    }

    static void indyForever(CountDownLatch entered) {
        entered.countDown();
        while (true) {
            LockSupport.park();
        }
    }

    static void rare(int callCount) {
        slowNs = 0;
        for (int i = 0; i < callCount; i++) {
            indyRare(i); // site: rare
        }
        System.out.println("rare " + slowNs);
    }

    static void phase(String name, double share, Runnable round) {
        // Processor time, so that the warm-up is as small a part of the phase on a loaded machine.
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long endCpuNs = threads.getCurrentThreadCpuTime() + PHASE_NS;
        long start = System.nanoTime();
        while (threads.getCurrentThreadCpuTime() < endCpuNs) {
            round.run();
        }
        System.out.println(name + " " + (long) (share * (System.nanoTime() - start)));
    }

    static void chain() {
        for (int i = 0; i < 100; i++) {
            sink += indyChain(200);
        }
    }

    static void inlined() {
        long x = sink;
        for (int i = 0; i < 10_000; i++) {
            x = indyInlined(x); // site: inlined
        }
        sink = x;
    }

    /** The leaf is half of a chain in which each step waits for the one before. */
    static void leaf() {
        long x = sink;
        for (int i = 0; i < 10_000; i++) {
            x = mix(indyLeaf(x)); // site: leaf
        }
        sink = x;
    }

    static long indyWork(long x) {
        for (int i = 0; i < 200; i++) {
            x = mix(x);
        }
        return x;
    }

    /** About 0.4 ms of calls. */
    static void runBurst() {
        long x = sink, start = System.nanoTime();
        for (int i = 0; i < 400; i++) {
            x = indyWork(x); // site: burst
        }
        BURST_NS.add(System.nanoTime() - start);
        sink = x;
    }

    static void runBursts(int count, long pauseNs) {
        for (int i = 0; i < count; i++) {
            runBurst();
            LockSupport.parkNanos(pauseNs);
        }
    }

    static void runScenario(String name) throws Exception {
        if (name.equals("virtual")) {
            // Waiting virtual threads are sampled less often than platform threads.
            Runnable work = () -> rare(8_000_000);
            ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, work)).join();
        } else if (name.equals("rare")) {
            rare(4_000_000);
        } else if (name.equals("bursts")) {
            runBursts(1500, 1_000_000);
        } else {
            runBursts(200, 0);
            Thread[] threads = new Thread[500];
            for (int i = 0; i < threads.length; i++) {
                threads[i] = new Thread(() -> runBursts(5, 0));
                threads[i].start();
            }
            for (Thread thread : threads) {
                thread.join();
            }
        }
        System.out.println("burst " + BURST_NS);
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            runScenario(args[0]);
            return;
        }
        CountDownLatch entered = new CountDownLatch(1);
        Thread daemon = new Thread(() -> indyForever(entered)); // site: unfinished
        daemon.setDaemon(true);
        daemon.start();
        entered.await();
        long start = System.nanoTime();

        rare(4_000_000);
        phase("chain", 1, Timed::chain);
        phase("inlined", 1, Timed::inlined);
        phase("leaf", 0.5, Timed::leaf);
        System.out.println("unfinished " + (System.nanoTime() - start));
    }
}
