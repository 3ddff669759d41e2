import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Callable;

/** Runs a benchmark's work when the runner asks. Scripts pass a closure, a block or a function. */
public final class Rounds {
    private Rounds() {}

    /**
     * For each line of stdin, repeats the round for that many nanoseconds, and prints the count,
     * the time and a digest of the result. A round should take at least 10 microseconds, and must
     * give the same result each time.
     */
    public static void serve(Callable<Object> round) throws Exception {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            long length = Long.parseLong(line);
            long start = System.nanoTime();
            long rounds = 0;
            long elapsed;
            Object result;
            do {
                result = round.call();
                rounds++;
                elapsed = System.nanoTime() - start;
            } while (elapsed < length);
            String text = String.valueOf(result);
            System.out.printf("rounds %d %d %d:%x%n", rounds, elapsed, text.length(), text.hashCode());
        }
    }
}
