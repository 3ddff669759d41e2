import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntUnaryOperator;

/** Each round starts THREADS virtual threads, which call one site CALLS times each. */
public class VirtualThreads {
    public static void main(String[] args) throws Exception {
        int threads = Integer.parseInt(args[0]);
        int calls = Integer.parseInt(args[1]);
        Rounds.serve(() -> {
            LongAdder sum = new LongAdder();
            try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
                for (int i = 0; i < threads; i++) {
                    executor.execute(() -> sum.add(work(calls)));
                }
            }
            return sum.sum();
        });
    }

    private static int work(int calls) {
        int hash = 0;
        for (int i = 0; i < calls; i++) {
            hash = mixer(i).applyAsInt(hash);
        }
        return hash;
    }

    private static IntUnaryOperator mixer(int salt) {
        return value -> value * 31 + salt;
    }
}
