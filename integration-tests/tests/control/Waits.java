import java.util.Scanner;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** On a line of stdin, has a platform thread and a virtual one wait for ever, each in a site. */
public class Waits {
    static final CountDownLatch INSIDE = new CountDownLatch(2);

    record Platform(Object content) {}

    record Virtual(Object content) {}

    /** Never lets go of its own monitor. */
    static class Holder extends Thread {
        @Override
        public synchronized void run() {
            System.out.println("ready");
            waitForEver();
        }
    }

    static class Waiter {
        @Override
        public String toString() {
            INSIDE.countDown();
            waitForEver();
            return "";
        }
    }

    static void waitForEver() {
        while (true) {
            LockSupport.park();
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        new Holder().start();
        Scanner input = new Scanner(System.in);
        input.nextLine();
        Thread.ofPlatform().start(() -> new Platform(new Waiter()).toString());
        Thread.ofVirtual().start(() -> new Virtual(new Waiter()).toString());
        INSIDE.await();
        System.out.println("inside");
    }
}
