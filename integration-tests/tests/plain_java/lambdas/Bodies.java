import java.util.List;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/** Lambdas and method references with known counts. */
public class Bodies {
    static IntUnaryOperator countdown;

    interface Named {
        String get();
    }

    interface Both extends Supplier<String>, Named {}

    static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException unexpected) {
            throw new IllegalStateException(unexpected);
        }
    }

    public static void main(String[] args) {
        String suffix = "!".repeat(args.length + 1);
        Function<Object, String> shout = value -> value.toString().concat(suffix); // site: capturing
        Function<CharSequence, Integer> length = CharSequence::length; // site: reference
        countdown = n -> n == 0 ? 0 : countdown.applyAsInt(n - 1); // site: recursive
        Runnable slow = () -> pause(50); // site: slow
        Both both = () -> "both"; // site: bridged
        IntUnaryOperator divide = n -> 100 / n; // site: throwing

        int total = 0;
        for (int i = 0; i < 300; i++) {
            total += length.apply(shout.apply(List.<Object>of("text", 1, 2).get(i % 3)));
            total += ((Named) both).get().length() + ((Supplier<String>) both).get().length();
            try {
                total += divide.applyAsInt(i % 10);
            } catch (ArithmeticException expected) {
                total++;
            }
        }
        slow.run();
        System.out.println(total + countdown.applyAsInt(6));
    }
}
