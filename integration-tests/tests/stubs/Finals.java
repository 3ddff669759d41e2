import java.io.PrintStream;
import java.lang.reflect.Field;
import java.util.concurrent.SynchronousQueue;

/** Final fields that change all the same. */
final class Finals {
    private static final PrintStream FIRST_ERR = System.err;
    private static final SynchronousQueue<Model> UNFINISHED = new SynchronousQueue<>();
    private static final SynchronousQueue<Integer> BIAS = new SynchronousQueue<>();
    private static Thread builder;
    private static Model model;
    private static final Link CHAIN = createChain(400);

    private Finals() {}

    static final class Link {
        final int factor;
        final Link next;

        Link(int factor, Link next) {
            this.factor = factor;
            this.next = next;
        }
    }

    private static Link createChain(int length) {
        return length == 0 ? null : new Link(2 * length + 1, createChain(length - 1));
    }

    /** Reads more final fields than one method could test. */
    static int runChain(Link first, int x) {
        for (Link link = first; link != null; link = link.next) {
            x = x * link.factor + 1;
        }
        return x;
    }

    static long chains() {
        long total = 0;
        for (int x = 0; x < 500; x++) {
            total += runChain(CHAIN, x);
        }
        return total;
    }

    private static native void increaseFactor(Link link);

    @SuppressWarnings("restricted")
    static long changeChainByJni() {
        System.load(System.getProperty("library"));
        increaseFactor(CHAIN.next);
        return chains();
    }

    static long changeChain() throws ReflectiveOperationException {
        Field factor = Link.class.getDeclaredField("factor");
        factor.setAccessible(true);
        factor.setInt(CHAIN.next.next, CHAIN.next.next.factor + 2);
        return chains();
    }

    /** Its constructor publishes it before it assigns {@code bias}. */
    static final class Model {
        final int a, b, c, d, e, f, g, h, i, j, k, l, m, bias;

        Model(int weight) {
            a = b = c = d = e = f = g = h = i = j = k = l = m = weight;
            int given = 0;
            try {
                UNFINISHED.put(this);
                given = BIAS.take();
            } catch (InterruptedException unexpected) {
                unexpected.printStackTrace();
            }
            bias = given;
        }
    }

    static int runModel(Model it, int x) {
        return x * (it.a + it.b + it.c + it.d + it.e + it.f + it.g + it.h + it.i + it.j + it.k + it.l + it.m) + it.bias;
    }

    static int runStream(int factor, int x) {
        return System.err == FIRST_ERR ? x * factor : x;
    }

    static long sums() throws InterruptedException {
        if (builder == null) {
            builder = new Thread(() -> new Model(3));
            builder.start();
            model = UNFINISHED.take();
        }
        long total = 0;
        for (int x = 0; x < 500; x++) {
            total += runModel(model, x) + runStream(7, x);
        }
        return total;
    }

    static long finishModel() throws InterruptedException {
        BIAS.put(1000);
        builder.join();
        return sums();
    }

    static long replaceStream() throws InterruptedException {
        System.setErr(new PrintStream(FIRST_ERR));
        return sums();
    }
}
