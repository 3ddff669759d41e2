import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Methods that make lambdas and streams of their own. */
final class Lambdas {
    private static List<Graphs.Rule> rules() {
        return List.of(new Graphs.Compare("quantity", 5), new Graphs.Compare("country", "DE"), new Graphs.Compare("quantity", 9));
    }

    static long score(List<Graphs.Rule> rules, Graphs.Order order) {
        return rules.stream().allMatch(rule -> rule.test(order)) ? -1 : rules.stream().filter(rule -> rule.test(order)).count();
    }

    static Case streamOfRules() {
        List<Graphs.Rule> rules = rules();
        return new Case(Lambdas.class, "score", random -> Case.with(Case.constant(rules), new Graphs.Order(random)));
    }

    static double dot(double[] weights, double[] x) {
        return IntStream.range(0, weights.length).filter(i -> weights[i] != 0).mapToDouble(i -> weights[i] * x[i]).sum();
    }

    static Case streamOfIndices() {
        double[] weights = {0, 2, 0, 0, -1.5, 0, 3};
        return new Case(Lambdas.class, "dot", random -> Case.with(Case.constant(weights), random.doubles(7).toArray()));
    }

    static int clamp(int limit, int[] values) {
        return Arrays.stream(values).map(value -> Math.min(value, limit)).reduce(0, Integer::sum);
    }

    static Case streamOfChangingValues() {
        return new Case(Lambdas.class, "clamp", random -> Case.with(Case.constant(7), random.ints(random.nextInt(9)).toArray()));
    }

    static double convert(int x) {
        BinaryOperator<Integer> larger = Math::max;
        ToDoubleFunction<Integer> widened = Long::signum;
        IntFunction<int[]> maker = int[]::new;
        Function<String, Optional<Integer>> length = ((Function<String, Integer>) String::length).andThen(Optional::of);
        return widened.applyAsDouble(larger.apply(x, -5)) + maker.apply(3).length + length.apply("four").orElse(0);
    }

    static Case boxesAndWidens() {
        return new Case(Lambdas.class, "convert", random -> Case.with(random.nextInt()));
    }
}
