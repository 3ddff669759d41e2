import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;

/** Runs lambdas and calls in a loader of their own, and waits for that to be collected. */
public class Unloading {
    public static final class Plugin implements IntSupplier {
        int twice(int value) {
            return 2 * value;
        }

        @Override
        public int getAsInt() {
            IntUnaryOperator capturing = value -> twice(value);
            IntUnaryOperator constant = Math::abs;
            return capturing.andThen(constant).applyAsInt(-21);
        }
    }

    static WeakReference<ClassLoader> runPlugin() throws Exception {
        URL[] classes = {Unloading.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(classes, null)) {
            System.out.println(((IntSupplier) loader.loadClass("Unloading$Plugin").getConstructor().newInstance()).getAsInt());
            return new WeakReference<>(loader);
        }
    }

    public static void main(String[] args) throws Exception {
        WeakReference<ClassLoader> loader = runPlugin();
        for (int tries = 0; tries < 200 && loader.get() != null; tries++) {
            System.gc();
            Thread.sleep(50);
        }
        System.out.println("collected " + (loader.get() == null));
    }
}
