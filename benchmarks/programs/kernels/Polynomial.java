import java.util.Random;

/** Horner's rule, for the series of the exponential function. */
final class Polynomial implements Kernel {
    private final double[] coefficients = {
        1, 1, 1 / 2.0, 1 / 6.0, 1 / 24.0, 1 / 120.0, 1 / 720.0, 1 / 5040.0, 1 / 40320.0, 1 / 362880.0, 1 / 3628800.0,
    };
    private final double[] inputs = new Random(6).doubles(4096, -1, 1).toArray();

    static double run(double[] coefficients, double x) {
        double value = coefficients[coefficients.length - 1];
        for (int i = coefficients.length - 2; i >= 0; i--) {
            value = value * x + coefficients[i];
        }
        return value;
    }

    static double byHand(double x) {
        double high = (((1 / 3628800.0 * x + 1 / 362880.0) * x + 1 / 40320.0) * x + 1 / 5040.0) * x + 1 / 720.0;
        return (((((high * x + 1 / 120.0) * x + 1 / 24.0) * x + 1 / 6.0) * x + 1 / 2.0) * x + 1) * x + 1;
    }

    @Override
    public long round() {
        long sum = 0;
        for (double input : inputs) {
            sum += Double.doubleToRawLongBits(run(coefficients, input));
        }
        return sum;
    }

    @Override
    public long roundByHand() {
        long sum = 0;
        for (double input : inputs) {
            sum += Double.doubleToRawLongBits(byHand(input));
        }
        return sum;
    }
}
