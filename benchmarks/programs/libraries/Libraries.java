import com.google.common.base.CharMatcher;
import dk.brics.automaton.RegExp;
import dk.brics.automaton.RunAutomaton;
import java.util.Random;
import java.util.concurrent.Callable;
import net.objecthunter.exp4j.Expression;
import net.objecthunter.exp4j.ExpressionBuilder;
import org.apache.commons.codec.digest.PureJavaCrc32;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.math3.analysis.interpolation.SplineInterpolator;
import org.apache.commons.math3.analysis.polynomials.PolynomialFunction;
import org.apache.commons.math3.analysis.polynomials.PolynomialSplineFunction;
import org.apache.commons.math3.util.MathArrays;
import parsii.eval.Parser;
import parsii.eval.Scope;
import parsii.eval.Variable;

/** Calls of published libraries in which data steers the code. Each method sets one up, and gives a round. */
public final class Libraries {
    private static final String FORMULA = "sqrt(x * x + y * y) * 2.5 + abs(y - 1.5) / (x * y + 4) - x * 0.25";
    private static final Random RANDOM = new Random(1);
    private static final double[] NUMBERS = RANDOM.doubles(1024, 0, 10).toArray();

    /** Takes the name of one of the methods below. */
    public static void main(String[] args) throws Exception {
        Callable<?> round = (Callable<?>) Libraries.class.getDeclaredMethod(args[0]).invoke(null);
        Rounds.serve(round::call);
    }

    private static String pick(String... words) {
        return words[RANDOM.nextInt(words.length)];
    }

    private static String[] paths() {
        String[] paths = new String[512];
        for (int i = 0; i < paths.length; i++) {
            paths[i] = pick("src/", "src/", "docs/") + pick("billing", "core/storage", "http-client") + pick("/test/", "/main/")
                    + pick("InvoiceTest", "ConnectionPoolTest", "Token Parser") + RANDOM.nextInt(12) + pick(".java", ".java", ".md");
        }
        return paths;
    }

    static Callable<Double> exp4j() {
        Expression formula = new ExpressionBuilder(FORMULA).variables("x", "y").build();
        return () -> {
            double sum = 0;
            for (int i = 1; i < NUMBERS.length; i++) {
                sum += formula.setVariable("x", NUMBERS[i - 1]).setVariable("y", NUMBERS[i]).evaluate();
            }
            return sum;
        };
    }

    static Callable<Double> parsii() throws Exception {
        Scope scope = new Scope();
        Variable x = scope.getVariable("x"), y = scope.getVariable("y");
        parsii.eval.Expression formula = Parser.parse(FORMULA, scope);
        return () -> {
            double sum = 0;
            for (int i = 1; i < NUMBERS.length; i++) {
                x.setValue(NUMBERS[i - 1]);
                y.setValue(NUMBERS[i]);
                sum += formula.evaluate();
            }
            return sum;
        };
    }

    static Callable<Integer> wildcard() {
        String[] paths = paths();
        String pattern = String.join("/", "src", "*", "test", "*Test?.java");
        return () -> {
            int matches = 0;
            for (String path : paths) {
                matches += FilenameUtils.wildcardMatch(path, pattern) ? 1 : 0;
            }
            return matches;
        };
    }

    static Callable<Integer> charMatcher() {
        String[] paths = paths();
        CharMatcher plain = CharMatcher.inRange('a', 'z')
                .or(CharMatcher.inRange('A', 'Z'))
                .or(CharMatcher.inRange('0', '9'))
                .or(CharMatcher.anyOf("/._-"));
        return () -> {
            int matches = 0;
            for (String path : paths) {
                matches += plain.matchesAllOf(path) ? 1 : 0;
            }
            return matches;
        };
    }

    static Callable<Integer> containsNone() {
        String[] paths = paths();
        char[] reserved = "<>:\"|?* ".toCharArray();
        return () -> {
            int matches = 0;
            for (String path : paths) {
                matches += StringUtils.containsNone(path, reserved) ? 1 : 0;
            }
            return matches;
        };
    }

    static Callable<Integer> automaton() {
        String[] paths = paths();
        RunAutomaton automaton = new RunAutomaton(new RegExp("src/.*/test/[A-Za-z]*Test[0-9]\\.java").toAutomaton());
        return () -> {
            int matches = 0;
            for (String path : paths) {
                matches += automaton.run(path) ? 1 : 0;
            }
            return matches;
        };
    }

    static Callable<Double> polynomial() {
        PolynomialFunction polynomial = new PolynomialFunction(RANDOM.doubles(12, -1, 1).toArray());
        return () -> {
            double sum = 0;
            for (double x : NUMBERS) {
                sum += polynomial.value(x);
            }
            return sum;
        };
    }

    static Callable<Double> spline() {
        double[] knots = {0, 0.5, 1, 2, 3, 4.5, 6, 8, 10};
        PolynomialSplineFunction spline = new SplineInterpolator().interpolate(knots, RANDOM.doubles(knots.length).toArray());
        return () -> {
            double sum = 0;
            for (double x : NUMBERS) {
                sum += spline.value(x);
            }
            return sum;
        };
    }

    static Callable<Double> convolve() {
        double[][] signals = new double[64][];
        java.util.Arrays.setAll(signals, i -> RANDOM.doubles(256).toArray());
        double[] taps = {0.05, 0.1, 0.2, 0.3, 0.2, 0.1, 0.05};
        return () -> {
            double sum = 0;
            for (double[] signal : signals) {
                sum += MathArrays.convolve(signal, taps)[100];
            }
            return sum;
        };
    }

    static Callable<Long> checksum() {
        byte[][] packets = new byte[256][64];
        for (byte[] packet : packets) {
            RANDOM.nextBytes(packet);
        }
        PureJavaCrc32 crc = new PureJavaCrc32();
        return () -> {
            crc.reset();
            for (byte[] packet : packets) {
                crc.update(packet, 0, packet.length);
            }
            return crc.getValue();
        };
    }
}
