package calls;

import java.util.function.IntUnaryOperator;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

@State(Scope.Thread)
public class SingleCalls {
    private int number = 42;
    private String name = "item";

    /** Holds the site, and is what JFR's method timing wraps. */
    static IntUnaryOperator adder(int amount) {
        return value -> value + amount;
    }

    @Benchmark
    public int lambda() {
        return adder(number).applyAsInt(1);
    }

    @Benchmark
    public String concat() {
        return name + '-' + number;
    }
}
