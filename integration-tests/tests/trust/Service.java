import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.function.IntSupplier;

/** Greets once for each line of stdin, while a daemon thread keeps another site busy. "exit" ends it at once. */
public class Service {
    static volatile int sink;

    public static void main(String[] args) throws IOException {
        Thread load = new Thread(Service::load);
        load.setDaemon(true);
        load.start();
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            if (line.equals("exit")) {
                System.exit(7);
            }
            System.out.println(Greeting.to(line));
        }
    }

    private static void load() {
        while (true) {
            for (int i = 0; i < 10_000; i++) {
                int number = i;
                IntSupplier supplier = () -> number;
                sink = supplier.getAsInt();
            }
            java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
        }
    }
}
