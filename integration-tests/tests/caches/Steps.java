import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;

/** Runs the steps that a test names on stdin, and answers each with one line. */
public final class Steps {
    /** One step, given its name and what follows it. */
    public interface Step {
        Object run(String name, String argument) throws Throwable;
    }

    public interface Call {
        Object call() throws Throwable;
    }

    private Steps() {}

    public static void serve(Step step) throws Throwable {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            String[] words = (line + " ").split(" ", 2);
            System.out.println(String.valueOf(step.run(words[0], words[1].strip())).replace('\n', ' '));
        }
    }

    /** The result; or the exception, with its frames up to this call. */
    public static String outcome(Call call) {
        try {
            return String.valueOf(call.call());
        } catch (Throwable thrown) {
            return thrown + Arrays.stream(thrown.getStackTrace())
                    .takeWhile(frame -> !frame.getClassName().equals("Steps"))
                    // A cached call may lack the frames of Groovy's dispatch and of reflection.
                    .filter(frame -> !frame.getClassName().matches("((org.codehaus.)?groovy|(java.lang|jdk.internal).reflect)\\..*"))
                    .map(StackTraceElement::toString)
                    .collect(Collectors.joining(" < ", " at ", ""));
        }
    }

    /** The distinct outcomes of so many calls. */
    public static Set<String> outcomes(int times, Call call) {
        Set<String> outcomes = new TreeSet<>();
        for (int i = 0; i < times; i++) {
            outcomes.add(outcome(call));
        }
        return outcomes;
    }

    /** Keeps two threads at {@code work} until {@code changes} is done. */
    public static String race(Callable<?> work, Call changes) throws Throwable {
        FutureTask<Object> done = new FutureTask<>(() -> null);
        List<FutureTask<Object>> workers = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            workers.add(new FutureTask<>(() -> {
                do {
                    work.call();
                } while (!done.isDone());
                return null;
            }));
            new Thread(workers.get(i)).start();
        }
        try {
            changes.call();
        } finally {
            done.run();
        }
        for (FutureTask<Object> worker : workers) {
            worker.get();
        }
        return "raced";
    }

    public static String awaitCollection(WeakReference<?> reference) throws InterruptedException {
        for (int tries = 0; tries < 150 && reference.get() != null; tries++) {
            Thread.sleep(200);
            System.gc();
        }
        return reference.get() == null ? "collected" : "still held";
    }

    /** Fails if a call that began after a change was published gives a version from before it. */
    public static Object checkFresh(LongSupplier published, Callable<Long> version) throws Exception {
        long oldest = published.getAsLong();
        long seen = version.call();
        if (seen < oldest) {
            throw new AssertionError("version " + seen + " ran after version " + oldest + " was in place");
        }
        return seen;
    }
}
