import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Virtual threads that change carriers in the middle of a call. */
public class Wanderers {
    static void indyNest(int depth) {
        Thread.yield();
        if (depth > 1) {
            indyNest(depth - 1); // site: nest
        }
    }

    static void indyLeaf() {}

    public static void main(String[] args) {
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int thread = 0; thread < 5000; thread++) {
                executor.execute(() -> {
                    indyNest(5);
                    for (int i = 0; i < 200; i++) {
                        indyLeaf(); // site: leaf
                    }
                });
            }
        }
    }
}
