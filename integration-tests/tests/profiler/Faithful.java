import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.function.Supplier;

/** Prints what a program could notice of an agent. */
public class Faithful {
    public static class Plugin implements Supplier<Object> {
        @Override
        public Object get() {
            Supplier<Object> self = () -> this;
            return self.get();
        }
    }

    static void indyThrow(int i) {
        if (i % 50_000 == 0) {
            throw new IllegalStateException("thrown");
        }
    }

    static String indyCallers() {
        StackWalker walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
        return walker.getCallerClass() + " " + MethodHandles.lookup().lookupClass()
                + Arrays.toString(Thread.currentThread().getStackTrace());
    }

    static void indyUnlinkable() {}

    static void indyMistyped() {}

    static void indyTake(Object receiver) {}

    public static void main(String[] args) throws Exception {
        for (int i = 0; i <= 100_000; i++) {
            try {
                indyThrow(i); // site: throw
            } catch (IllegalStateException thrown) {
                thrown.printStackTrace(System.out);
            }
        }
        System.out.println(indyCallers());
        linkErrors();
        lambdas();
        unloading();
        System.out.println(Thread.activeCount());
        for (String name : args) {
            System.out.println(isOutOfReach(name));
        }
    }

    static void linkErrors() {
        for (int i = 0; i < 4; i++) {
            try {
                if (i < 2) {
                    indyUnlinkable();
                } else {
                    indyMistyped();
                }
            } catch (LinkageError error) {
                error.printStackTrace(System.out);
            }
        }
    }

    static Supplier<String> constant() {
        return () -> "constant";
    }

    static void lambdas() throws Exception {
        System.out.println(constant() == constant());
        String captured = String.valueOf(constant().get().length());
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject((Supplier<String> & Serializable) () -> captured);
        }
        System.out.println(Arrays.toString(bytes.toByteArray()));
        Object copy = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        System.out.println(((Supplier<?>) copy).get());
    }

    static WeakReference<ClassLoader> usePlugin() throws Exception {
        ClassLoader loader = new Indify();
        Object plugin = loader.loadClass("Faithful$Plugin").getConstructor().newInstance();
        for (int i = 0; i < 100_000; i++) {
            indyTake(((Supplier<?>) plugin).get()); // site: take
        }
        return new WeakReference<>(loader);
    }

    static void unloading() throws Exception {
        WeakReference<ClassLoader> loader = usePlugin();
        for (int i = 0; i < 200 && loader.get() != null; i++) {
            System.gc();
            Thread.sleep(10);
        }
        System.out.println(loader.get() == null ? "unloaded" : "still loaded");
    }

    static boolean isOutOfReach(String name) {
        try {
            return !Modifier.isPublic(Class.forName(name).getModifiers());
        } catch (ClassNotFoundException absent) {
            return true;
        }
    }
}
