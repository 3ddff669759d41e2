import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;

/**
 * For each line "FROM TO CALLS THREADS", starts that many threads in turn, and each calls the sites
 * of the generated classes FROM until TO that often. Answers with the heap in use.
 */
public class Footprint {
    static Object sink;

    public static void main(String[] args) throws Exception {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            String[] order = line.split(" ");
            int calls = Integer.parseInt(order[2]);
            for (int index = Integer.parseInt(order[0]); index < Integer.parseInt(order[1]); index++) {
                Runnable sites = (Runnable) Class.forName("Sites" + index).getConstructor().newInstance();
                for (int started = 0; started < Integer.parseInt(order[3]); started++) {
                    Thread thread = new Thread(() -> {
                        for (int call = 0; call < calls; call++) {
                            sites.run();
                        }
                    });
                    thread.start();
                    thread.join();
                }
            }
            System.gc();
            System.out.println(Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory());
        }
    }
}
