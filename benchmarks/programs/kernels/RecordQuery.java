import java.util.Random;

/** Counts the records of a page that meet every condition of a query. */
final class RecordQuery implements Kernel {
    enum Operator { EQUAL, NOT_EQUAL, LESS, AT_MOST, GREATER, AT_LEAST }

    static final class Condition {
        final int column;
        final Operator operator;
        final int value;

        Condition(int column, Operator operator, int value) {
            this.column = column;
            this.operator = operator;
            this.value = value;
        }

        boolean holds(int field) {
            switch (operator) {
                case EQUAL: return field == value;
                case NOT_EQUAL: return field != value;
                case LESS: return field < value;
                case AT_MOST: return field <= value;
                case GREATER: return field > value;
                default: return field >= value;
            }
        }
    }

    private final Condition[] query = {
        new Condition(0, Operator.AT_LEAST, 5),
        new Condition(2, Operator.NOT_EQUAL, 50),
        new Condition(3, Operator.LESS, 95),
        new Condition(5, Operator.GREATER, 2),
        new Condition(7, Operator.AT_MOST, 89),
    };
    private int columns = 8;
    private final int[][] inputs = new int[64][];

    RecordQuery() {
        Random random = new Random(7);
        for (int i = 0; i < inputs.length; i++) {
            inputs[i] = random.ints(64 * columns, 0, 100).toArray();
        }
    }

    static int run(Condition[] query, int columns, int[] page) {
        int matches = 0;
        for (int record = 0; record < page.length; record += columns) {
            boolean matching = true;
            for (Condition condition : query) {
                if (!condition.holds(page[record + condition.column])) {
                    matching = false;
                    break;
                }
            }
            if (matching) {
                matches++;
            }
        }
        return matches;
    }

    static int byHand(int[] page) {
        int matches = 0;
        for (int at = 0; at < page.length; at += 8) {
            if (page[at] >= 5 && page[at + 2] != 50 && page[at + 3] < 95 && page[at + 5] > 2 && page[at + 7] <= 89) {
                matches++;
            }
        }
        return matches;
    }

    @Override
    public long round() {
        long sum = 0;
        for (int[] input : inputs) {
            sum += run(query, columns, input);
        }
        return sum;
    }

    @Override
    public long roundByHand() {
        long sum = 0;
        for (int[] input : inputs) {
            sum += byHand(input);
        }
        return sum;
    }
}
