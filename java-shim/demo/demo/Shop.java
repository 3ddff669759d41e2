package demo;

import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Random;

/**
 * Prices orders by a script, in rounds, for the milliseconds given as the argument. Prints the script's total for one
 * round, and the fastest round's nanoseconds for each item: warm-up and other processes can only make a round slower.
 */
public final class Shop {
    private static final int ITEM_COUNT = 2000;
    /** Makes the sites hot even on a machine that is too busy to run that many rounds in time. */
    private static final int MIN_ROUNDS = 20;

    private static final MethodHandle PRICE_ITEM = ScriptCompiler.compile("order.rules", "price * quantity", "shipping");

    private Shop() {}

    public static void main(String[] arguments) throws Throwable {
        Random random = new Random(1);
        Item[] items = new Item[ITEM_COUNT];
        Arrays.setAll(items, index -> Item.create(index, 1 + random.nextInt(200)));
        long deadline = System.nanoTime() + Long.parseLong(arguments[0]) * 1_000_000;
        long totalCents = 0;
        long fastestNs = Long.MAX_VALUE;
        for (int round = 0; round < MIN_ROUNDS || System.nanoTime() - deadline < 0; round++) {
            long start = System.nanoTime();
            totalCents = priceItems(items);
            fastestNs = Math.min(fastestNs, System.nanoTime() - start);
        }
        System.out.println(totalCents + " " + (double) fastestNs / ITEM_COUNT);
    }

    private static long priceItems(Item[] items) throws Throwable {
        long totalCents = 0;
        for (Object item : items) {
            totalCents += (long) PRICE_ITEM.invokeExact(item);
        }
        return totalCents;
    }
}
