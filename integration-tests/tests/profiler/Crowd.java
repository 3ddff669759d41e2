import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;

/** Threads that race to link, share a site, and come and go. */
public class Crowd {
    static void indySlowToLink() {}

    static int indyShared(Object receiver, int value) {
        return value + 1;
    }

    static int share(int calls) {
        int sum = 0;
        for (int i = 0; i < calls; i++) {
            sum = indyShared(i % 5 == 0 ? "fifth" : Boolean.TRUE, sum); // site: shared
        }
        return sum;
    }

    static void together(int threads, Runnable work) throws InterruptedException {
        List<Thread> all = new ArrayList<>();
        for (int i = 0; i < threads; i++) {
            all.add(new Thread(work));
            all.get(i).start();
        }
        for (Thread thread : all) {
            thread.join();
        }
    }

    public static void main(String[] args) throws Exception {
        CyclicBarrier start = new CyclicBarrier(8);
        together(8, () -> {
            try {
                start.await();
            } catch (Exception unexpected) {
                throw new AssertionError(unexpected);
            }
            indySlowToLink(); // site: raced
            share(250_000);
        });
        System.gc();
        for (int round = 0; round < 100; round++) {
            together(10, () -> share(1000));
        }
    }
}
