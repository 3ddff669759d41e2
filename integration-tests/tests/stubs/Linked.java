import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Scenarios whose methods make lambdas, or call functions that the JVM replaces. */
final class Linked {
    enum Function { SIN, COS, TAN, EXP, LOG, LOG10, POW }

    private static final Set<Function> FUNCTIONS = EnumSet.allOf(Function.class);
    private static final List<IntPredicate> RULES =
            IntStream.range(2, 7).<IntPredicate>mapToObj(divisor -> x -> x % divisor == 0).collect(Collectors.toList());

    private Linked() {}

    static long runRules(List<IntPredicate> rules, int x) {
        return rules.stream().filter(rule -> rule.test(x)).count() + Optional.of(x).map(Math::abs).orElse(0);
    }

    private static double apply(Function function, double x) {
        switch (function) {
            case SIN: return Math.sin(x);
            case COS: return Math.cos(x);
            case TAN: return Math.tan(x);
            case EXP: return Math.exp(x);
            case LOG: return Math.log(x);
            case LOG10: return Math.log10(x);
            default: return Math.pow(x, 1.7);
        }
    }

    static long runFunctions(Set<Function> functions, double x) {
        long digest = 0;
        for (Function function : Function.values()) {
            if (functions.contains(function)) {
                digest = digest * 31 + Double.doubleToLongBits(apply(function, x)) ^ Double.doubleToLongBits(apply(function, 0.3));
            }
        }
        return digest;
    }

    static long streams() {
        long digest = 0;
        for (int i = -250; i < 250; i++) {
            digest = digest * 31 + runRules(RULES, i);
        }
        return digest;
    }

    static long functions() {
        long digest = 0;
        for (int i = -20; i < 2000; i++) {
            digest = digest * 31 + runFunctions(FUNCTIONS, i * 0.0137);
        }
        return digest;
    }
}
