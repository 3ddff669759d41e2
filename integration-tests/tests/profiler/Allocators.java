import java.util.concurrent.CountDownLatch;

/** Loads libraries that have thread-local variables while other threads are inside malloc. */
public class Allocators {
    private static volatile boolean isDone;

    private static native void allocateAndFree();

    public static void main(String[] libraries) throws InterruptedException {
        System.load(libraries[0]);
        Thread[] threads = new Thread[8];
        CountDownLatch started = new CountDownLatch(threads.length);
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(() -> {
                started.countDown();
                while (!isDone) {
                    allocateAndFree();
                }
            });
            threads[i].start();
        }
        started.await();
        // A thread's table of thread-local blocks is reallocated only when its spare entries run out.
        for (int i = 1; i < libraries.length; i++) {
            System.load(libraries[i]);
            Thread.sleep(10);
        }
        isDone = true;
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
