import java.util.Random;

/** Prices batches of orders by a formula. Takes the number of batches. */
public final class Pricing {
    /** Price times quantity, less a discount that grows with the quantity, plus shipping by weight, plus tax. */
    private static final String FORMULA = "$0 $1 * 100 $1 2 * 30 min - * 100 / $2 $1 * 45 * 1000 / 499 max + 119 * 100 /";

    private Pricing() {}

    public static void main(String[] args) {
        Formula formula = new Formula(System.getProperty("formula", FORMULA));
        Random random = new Random(1);
        long[][] orders = new long[1000][];
        for (int i = 0; i < orders.length; i++) {
            orders[i] = new long[] {100 + random.nextInt(9900), 1 + random.nextInt(40), random.nextInt(5000)};
        }
        int batches = args.length > 0 ? Integer.parseInt(args[0]) : 10;
        for (int batch = 0; batch < batches; batch++) {
            long start = System.nanoTime();
            long cents = total(formula, orders);
            System.out.printf("%d cents in %d ms%n", cents, (System.nanoTime() - start) / 1_000_000);
        }
    }

    private static long total(Formula formula, long[][] orders) {
        long cents = 0;
        for (int day = 0; day < 5000; day++) {
            cents += daily(formula, orders);
        }
        return cents;
    }

    private static long daily(Formula formula, long[][] orders) {
        long cents = 0;
        for (long[] order : orders) {
            cents += formula.evaluate(order);
        }
        return cents;
    }
}
