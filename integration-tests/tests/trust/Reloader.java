import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.function.IntSupplier;

/** For each number on stdin, loads, runs and drops that many copies of a class. Answers with the classes still loaded. */
public class Reloader extends ClassLoader {
    public static class Plugin implements Runnable {
        static Object sink;

        @Override
        public void run() {
            for (int i = 0; i < 3; i++) {
                int number = i;
                IntSupplier supplier = () -> number + hashCode(); // site: lambda
                sink = "call " + supplier.getAsInt(); // site: concat
            }
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] plugin;
        try (InputStream in = Reloader.class.getResourceAsStream("Reloader$Plugin.class")) {
            plugin = in.readAllBytes();
        }
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            for (int left = Integer.parseInt(line); left > 0; left--) {
                Class<?> copy = new Reloader().defineClass(null, plugin, 0, plugin.length);
                ((Runnable) copy.getConstructor().newInstance()).run();
            }
            System.gc();
            System.out.println(ManagementFactory.getClassLoadingMXBean().getLoadedClassCount());
        }
    }
}
