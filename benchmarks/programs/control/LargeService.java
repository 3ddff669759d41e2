import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntUnaryOperator;

/** Links the sites of as many generated classes as its argument says, and obeys orders on stdin. */
public class LargeService {
    private static final List<IntUnaryOperator> PARTS = new ArrayList<>();
    private static final List<Thread> THREADS = new ArrayList<>();
    private static final AtomicLong MAX_PAUSE = new AtomicLong();
    private static final AtomicLong WRONG_RESULTS = new AtomicLong();
    private static int expected;
    private static volatile boolean running;

    public static void main(String[] args) throws Exception {
        for (int index = 0; index < Integer.parseInt(args[0]); index++) {
            PARTS.add((IntUnaryOperator) Class.forName("Part" + index).getConstructor().newInstance());
            expected = PARTS.get(index).applyAsInt(7);
        }
        System.out.println("ready");
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            System.out.println(obey(line));
        }
    }

    private static long obey(String order) throws InterruptedException {
        switch (order) {
            case "call":
                PARTS.forEach(LargeService::call);
                return 0;
            case "busy thread":
                return start(0);
            case "paced thread":
                return start(100_000);
            case "pause":
                return MAX_PAUSE.getAndSet(0);
            case "heap":
                System.gc();
                return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
            default:
                running = false;
                for (Thread thread : THREADS) {
                    thread.join();
                }
                return WRONG_RESULTS.get();
        }
    }

    private static void call(IntUnaryOperator part) {
        if (part.applyAsInt(7) != expected) {
            WRONG_RESULTS.incrementAndGet();
        }
    }

    /** Starts a thread that goes round all parts, and notes the longest that one of them took. */
    private static int start(long restNanos) {
        running = true;
        Thread thread = new Thread(() -> {
            long before = System.nanoTime();
            for (int index = 0; running; index = (index + 1) % PARTS.size()) {
                call(PARTS.get(index));
                LockSupport.parkNanos(restNanos);
                long now = System.nanoTime();
                MAX_PAUSE.accumulateAndGet(now - before, Math::max);
                before = now;
            }
        });
        thread.setDaemon(true);
        thread.start();
        THREADS.add(thread);
        return THREADS.size();
    }
}
