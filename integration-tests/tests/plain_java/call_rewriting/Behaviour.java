import java.lang.annotation.ElementType;
import java.lang.annotation.Target;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import other.Library;

/** Prints all that rewriting its calls could change. */
public class Behaviour extends Library {
    @Target(ElementType.TYPE_USE)
    @interface Checked {}

    static final class Node {
        Node next;
        Node[] children = new Node[2];

        Node child(int index, StringBuilder log, Object[] rest) {
            return children[index];
        }

        Node self() {
            return this;
        }

        static Node none(String key, long salt) {
            return null;
        }

        static int one() {
            return 1;
        }

        void take(long a, Object b, double c, int d) {}
    }

    static final class Noisy {
        static {
            new Throwable("initializing Noisy").printStackTrace(System.out);
            System.out.println(twice(1));
        }

        static int twice(int value) {
            return 2 * value;
        }
    }

    static final class Broken {
        static final int VALUE = Integer.parseInt("broken");

        static void run() {}
    }

    static class Parent {
        static void inherited() {
            System.out.println("the child is not initialized for its parent's method");
        }

        private String forNestmates() {
            return "private";
        }
    }

    static final class Child extends Parent {
        static {
            System.out.println("initializing Child");
        }
    }

    static final class Slow {
        static final CountDownLatch STARTED = Slow.start();
        static boolean done;

        static CountDownLatch start() {
            askSlow();
            Thread other = new Thread(new Asker());
            Asker.thread = other;
            other.start();
            for (int i = 0; i < 1000; i++) {
                Thread.yield();
            }
            done = true;
            return null;
        }

        static boolean isDone() {
            return done;
        }
    }

    static final class Asker implements Runnable {
        static Thread thread;

        @Override
        public void run() {
            System.out.println("another thread waits for the initializer: " + askSlow());
        }
    }

    static boolean askSlow() {
        return Slow.isDone();
    }

    Behaviour(int value) {
        super(new StringBuilder(String.valueOf(value > 0 ? Math.abs(value) : Node.one())).length());
    }

    static void attempt(Callable<?> action) {
        try {
            System.out.println(action.call());
        } catch (Throwable thrown) {
            thrown.printStackTrace(System.out);
        }
    }

    static void nulls(Node node, Node absent, List<String> noList) {
        attempt(() -> absent.self());
        attempt(() -> noList.set(0, "x"));
        attempt(() -> node.next.child(0, null, null));
        attempt(() -> node.child(0, null, null).next);
        attempt(() -> Node.none("key", 1).self());
        attempt(() -> node.self().next.next);
        attempt(() -> node.self().children[Node.one()].next);
        attempt(() -> Map.<String, Integer>of().get("key") + 1);
        attempt(() -> System.getProperty("absent").length());
        attempt(() -> {
            node.next.take(1, node, 2, 3);
            return null;
        });
    }

    static Object links() {
        attempt(() -> new Parent().forNestmates());
        attempt(() -> Library.removed());
        attempt(() -> Library.nowPrivate());
        attempt(() -> Library.nowVirtual());
        attempt(() -> Library.takesAbsent(null));
        attempt(() -> Library.returnsHidden() != null);
        attempt(() -> other.Absent.run());
        attempt(() -> Library.callerOfThis());
        attempt(() -> Library.count(1, 2, 3) + Library.count((Object[]) null));
        attempt(() -> MethodHandles.lookup().lookupClass());
        attempt(() -> Class.forName("Behaviour$Node"));
        return new Behaviour(-3).forSubclasses();
    }

    static Object initializers() throws InterruptedException {
        for (int i = 0; i < 2; i++) {
            attempt(() -> Noisy.twice(Node.one()));
            attempt(() -> {
                Broken.run();
                return null;
            });
        }
        Child.inherited();
        askSlow();
        Asker.thread.join();
        return "initialized";
    }

    static Object branches() {
        @Checked StringBuilder log = new @Checked StringBuilder();
        for (int i = 0; i < 6; i++) {
            switch (Math.abs(i)) {
                case 0: log.append(0L); break;
                case 1: log.append(1.0); break;
                case 2: continue;
                default: log.append((@Checked Object) "many");
            }
            switch (Math.max(i * 1000, 1)) {
                case 1: log.append('a'); break;
                case 4000: log.insert(0, new char[] {'b'}, 0, 1); break;
                default:
            }
            synchronized (log) {
                try {
                    log.append(Math.floorDiv(6, i - 3));
                } catch (ArithmeticException expected) {
                    log.append(expected.getStackTrace()[1]);
                } finally {
                    log.append(';');
                }
            }
        }
        return log;
    }

    static Object keepsNoArgumentAlive() {
        List<Object> list = new ArrayList<>(List.of(new Object()));
        WeakReference<Object> weak = new WeakReference<>(list.get(0));
        new Node().take(1, list.remove(0), 2, 3);
        System.gc();
        return weak.get() == null;
    }

    public static void main(String[] args) {
        nulls(new Node(), null, null);
        attempt(Behaviour::links);
        attempt(Behaviour::initializers);
        attempt(Behaviour::branches);
        attempt(Behaviour::keepsNoArgumentAlive);
        System.out.println(new TreeSet<>(Arrays.asList(Arrays.stream(Behaviour.class.getDeclaredMethods())
                .map(Object::toString)
                .toArray(String[]::new))));
        System.out.println(Behaviour.class.getDeclaredFields().length);
    }
}
