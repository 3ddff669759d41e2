import indyscope.Indyscope;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;

/** Runs a plugin as a container does, with its own copy of the API and its loader as the thread's context. */
public final class PluginHost {
    private static final int MAX_COLLECTIONS = 50;

    private PluginHost() {}

    public static final class Plugin {
        private Plugin() {}

        public static void profile() {
            Indyscope.start();
            System.out.println("mode " + Indyscope.mode());
            Indyscope.snapshot();
            Indyscope.stop();
        }
    }

    private static URL getLocation(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }

    private static WeakReference<ClassLoader> runPlugin() throws Exception {
        URL[] classPath = {getLocation(PluginHost.class), getLocation(Indyscope.class)};
        try (URLClassLoader loader = new URLClassLoader(classPath, null)) {
            Thread.currentThread().setContextClassLoader(loader);
            loader.loadClass(Plugin.class.getName()).getMethod("profile").invoke(null);
            return new WeakReference<>(loader);
        } finally {
            Thread.currentThread().setContextClassLoader(null);
        }
    }

    public static void main(String[] arguments) throws Exception {
        WeakReference<ClassLoader> loader = runPlugin();
        for (int count = 0; count < MAX_COLLECTIONS && loader.get() != null; count++) {
            System.gc();
            Thread.sleep(20);
        }
        System.out.println("unloaded " + (loader.get() == null));
    }
}
