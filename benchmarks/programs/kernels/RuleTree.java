import java.util.List;
import java.util.Random;

/** Checks orders against a tree of 50 rule objects. */
final class RuleTree implements Kernel {
    enum Measure { AMOUNT, ITEMS, AGE, RISK }

    static final class Order {
        final int amount, items, age, risk;
        final String country;

        Order(Random random) {
            amount = random.nextInt(1000);
            items = random.nextInt(20);
            age = random.nextInt(100);
            risk = random.nextInt(100);
            country = List.of("DE", "FR", "US", "JP", "BR").get(random.nextInt(5));
        }

        int get(Measure measure) {
            switch (measure) {
                case AMOUNT: return amount;
                case ITEMS: return items;
                case AGE: return age;
                default: return risk;
            }
        }
    }

    interface Rule {
        boolean test(Order order);
    }

    static final class Between implements Rule {
        private final Measure measure;
        private final int low, high;

        Between(Measure measure, int low, int high) {
            this.measure = measure;
            this.low = low;
            this.high = high;
        }

        @Override
        public boolean test(Order order) {
            int value = order.get(measure);
            return value >= low && value <= high;
        }
    }

    static final class From implements Rule {
        private final String country;

        From(String country) {
            this.country = country;
        }

        @Override
        public boolean test(Order order) {
            return country.equals(order.country);
        }
    }

    static final class Not implements Rule {
        private final Rule rule;

        Not(Rule rule) {
            this.rule = rule;
        }

        @Override
        public boolean test(Order order) {
            return !rule.test(order);
        }
    }

    static final class All implements Rule {
        private final List<Rule> rules;

        All(Rule... rules) {
            this.rules = List.of(rules);
        }

        @Override
        public boolean test(Order order) {
            for (Rule rule : rules) {
                if (!rule.test(order)) {
                    return false;
                }
            }
            return true;
        }
    }

    static final class Any implements Rule {
        private final Rule[] rules;

        Any(Rule... rules) {
            this.rules = rules;
        }

        @Override
        public boolean test(Order order) {
            for (Rule rule : rules) {
                if (rule.test(order)) {
                    return true;
                }
            }
            return false;
        }
    }

    private final Rule rules = new Any(
            clause(900, 15, 20, "DE"), clause(800, 12, 30, "FR"), clause(700, 10, 40, "US"), clause(600, 8, 50, "JP"),
            clause(500, 6, 60, "BR"), clause(400, 4, 70, "DE"), clause(300, 2, 80, "US"));
    private final Order[] inputs = new Order[512];

    RuleTree() {
        Random random = new Random(12);
        for (int i = 0; i < inputs.length; i++) {
            inputs[i] = new Order(random);
        }
    }

    /** Seven objects. */
    private static Rule clause(int amount, int items, int risk, String country) {
        return new All(new Between(Measure.AGE, 5, 95), new Not(new From(country)), new Between(Measure.ITEMS, items, 20),
                new Between(Measure.AMOUNT, amount, amount + 150), new Between(Measure.RISK, 0, risk));
    }

    static boolean run(Rule rules, Order order) {
        return rules.test(order);
    }

    static boolean byHand(Order o) {
        return meets(o, 900, 15, 20, "DE") || meets(o, 800, 12, 30, "FR") || meets(o, 700, 10, 40, "US")
                || meets(o, 600, 8, 50, "JP") || meets(o, 500, 6, 60, "BR") || meets(o, 400, 4, 70, "DE")
                || meets(o, 300, 2, 80, "US");
    }

    private static boolean meets(Order o, int amount, int items, int risk, String country) {
        return o.age >= 5 && o.age <= 95 && !country.equals(o.country) && o.items >= items && o.items <= 20
                && o.amount >= amount && o.amount <= amount + 150 && o.risk >= 0 && o.risk <= risk;
    }

    @Override
    public long round() {
        long sum = 0;
        for (Order input : inputs) {
            sum += run(rules, input) ? 1 : 0;
        }
        return sum;
    }

    @Override
    public long roundByHand() {
        long sum = 0;
        for (Order input : inputs) {
            sum += byHand(input) ? 1 : 0;
        }
        return sum;
    }
}
