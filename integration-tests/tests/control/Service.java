import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Calls its sites when stdin says so, and answers each order with a line. */
public class Service {
    static volatile String sink;
    /** What the looping threads still owe, and what they have done. */
    static final AtomicLong owed = new AtomicLong();
    static final AtomicLong paid = new AtomicLong();
    static volatile boolean loaded;
    static final List<Thread> load = new ArrayList<>();
    static final AtomicLong wrong = new AtomicLong();

    static class Early {
        static String greet(int number) {
            return "early " + number;
        }
    }

    static class Orders {
        static String label(int number) {
            return "order " + number;
        }
    }

    static class Stock {
        static String count(int number) {
            return "stock " + number;
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        sink = Early.greet(0);
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] words = line.split(" ");
            System.out.println(obey(words[0], Integer.parseInt(words[1])));
        }
    }

    static String obey(String order, int count) throws InterruptedException {
        for (int index = 0; index < count; index++) {
            switch (order) {
                case "early": sink = Early.greet(index); break;
                case "orders": sink = Orders.label(index); break;
                case "stock": sink = Stock.count(index); break;
                case "loopers": start(Service::loopForever); break;
                case "load": loaded = true; load.add(start(Service::checkResults)); break;
                case "looped": return awaitLoopers(count);
                default: loaded = false;
            }
        }
        if (order.equals("unload")) {
            for (Thread thread : load) {
                thread.join();
            }
        }
        return wrong.get() == 0 ? "done" : "wrong results";
    }

    static Thread start(Runnable work) {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** Never leaves its frame, so a toggle has to reach into compiled code. */
    static void loopForever() {
        while (true) {
            long left = owed.get();
            if (left == 0) {
                LockSupport.parkNanos(1_000_000);
            } else if (owed.compareAndSet(left, left - 1)) {
                sink = "loop " + left;
                paid.incrementAndGet();
            }
        }
    }

    static String awaitLoopers(int calls) throws InterruptedException {
        paid.set(0);
        owed.set(calls);
        while (paid.get() < calls) {
            Thread.sleep(1);
        }
        return "done";
    }

    static void checkResults() {
        for (int number = 0; loaded; number++) {
            if (!Orders.label(number).equals("order ".concat(Integer.toString(number)))) {
                wrong.incrementAndGet();
            }
            if (number % 1000 == 0) {
                LockSupport.parkNanos(200_000);
            }
        }
    }
}
