import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;

/** Constant graphs of objects: rules, trees and their collections. */
final class Graphs {
    enum Tier { BASIC, SILVER, GOLD }

    static final class Order {
        final int quantity;
        final Double price;
        final String country;
        final Tier tier;

        Order(Random random) {
            quantity = random.nextInt(20);
            price = random.nextInt(8) == 0 ? null : random.nextDouble() * 100;
            country = List.of("DE", "FR", "US").get(random.nextInt(3));
            tier = Tier.values()[random.nextInt(3)];
        }

        Object get(String name) {
            switch (name) {
                case "quantity": return quantity;
                case "price": return price;
                case "country": return country;
                default: return tier;
            }
        }
    }

    interface Rule {
        boolean test(Order order);

        default Rule negate() {
            return new Rule() {
                @Override
                public boolean test(Order order) {
                    return !Rule.this.test(order);
                }
            };
        }
    }

    static final class Group implements Rule {
        private final boolean any;
        private final Iterable<Rule> rules;

        Group(boolean any, Iterable<Rule> rules) {
            this.any = any;
            this.rules = rules;
        }

        @Override
        public boolean test(Order order) {
            for (Rule rule : rules) {
                if (rule.test(order) == any) return any;
            }
            return !any;
        }
    }

    static final class Compare implements Rule {
        private final String field;
        private final Object bound;

        Compare(String field, Object bound) {
            this.field = field;
            this.bound = bound;
        }

        @Override
        public boolean test(Order order) {
            Object value = order.get(field);
            if (value instanceof Number && bound instanceof Number) {
                return ((Number) value).doubleValue() > ((Number) bound).doubleValue();
            }
            return bound instanceof Set<?> ? ((Set<?>) bound).contains(value) : Objects.equals(bound, value);
        }
    }

    static Case ruleTree() {
        Rule rule = new Group(true, List.of(
                new Group(false, Collections.unmodifiableList(new ArrayList<>(List.of(new Compare("quantity", 5), new Compare("country", "DE"))))),
                new Group(false, java.util.Arrays.asList(new Compare("price", 40.0).negate(), new Compare("tier", Tier.GOLD))),
                new Group(false, new java.util.LinkedList<>(List.of(new Compare("tier", EnumSet.of(Tier.SILVER)), new Compare("country", Set.of("US", "FR", "IT")))))));
        return new Case(Group.class, "test", random -> Case.with(Case.constant(rule), new Order(random)));
    }

    enum Operator {
        PLUS { @Override double apply(double a, double b) { return a + b; } },
        TIMES { @Override double apply(double a, double b) { return a * b; } };

        abstract double apply(double a, double b);
    }

    static double evaluate(Object tree, Map<String, Double> variables) {
        if (tree instanceof Number) return ((Number) tree).doubleValue();
        if (tree instanceof String) return variables.get(tree);
        Object[] node = (Object[]) tree;
        return ((Operator) node[0]).apply(evaluate(node[1], variables), evaluate(node[2], variables));
    }

    static Case variablesInAChangingMap() {
        Object tree = Case.with(Operator.PLUS, Case.with(Operator.TIMES, "x", 3), Case.with(Operator.TIMES, "y", "x"));
        return new Case(Graphs.class, "evaluate", random -> {
            Map<String, Double> variables = new HashMap<>();
            variables.put("x", random.nextDouble());
            variables.put("y", random.nextDouble());
            return Case.with(Case.constant(tree), variables);
        });
    }

    static final class Node {
        int feature;
        double threshold;
        Node left;
        Node right;
        String label;

        Node(Random random, int depth) {
            feature = random.nextInt(3);
            threshold = random.nextDouble();
            label = "class " + random.nextInt(4);
            left = depth == 0 ? null : new Node(random, depth - 1);
            right = depth == 0 ? null : new Node(random, depth - 1);
        }

        String classify(double[] sample) {
            Node node = this;
            while (node.left != null) {
                node = sample[node.feature] < node.threshold ? node.left : node.right;
            }
            return node.label;
        }
    }

    static Case linkedDecisionTree() {
        Node root = new Node(new Random(1), 4);
        return new Case(Node.class, "classify", random -> Case.with(Case.constant(root), random.doubles(3).toArray()));
    }

    static int discount(Map<Rule, Integer> discounts, Order order) {
        int total = order.tier == Tier.BASIC ? 0 : order.tier.ordinal();
        for (Map.Entry<Rule, Integer> entry : discounts.entrySet()) {
            if (entry.getKey().test(order)) total += entry.getValue();
        }
        switch (order.tier) {
            case GOLD: return 2 * total;
            default: return total;
        }
    }

    static Case entriesOfAMap() {
        Map<Rule, Integer> discounts = new LinkedHashMap<>();
        for (int i = 0; i < 20; i++) discounts.put(new Compare("quantity", i), 100 * i);
        return new Case(Graphs.class, "discount", random -> Case.with(Case.constant(discounts), new Order(random)));
    }

    static final class Vector {
        final double x;
        final double y;

        Vector(double x, double y) {
            this.x = x;
            this.y = y;
        }
    }

    static boolean contains(List<Vector> polygon, Vector point) {
        boolean inside = false;
        Vector last = polygon.get(polygon.size() - 1);
        for (Vector corner : polygon) {
            Vector edge = new Vector(last.x - corner.x, last.y - corner.y);
            if (corner.y > point.y != last.y > point.y && point.x < edge.x * (point.y - corner.y) / edge.y + corner.x) inside = !inside;
            last = corner;
        }
        return inside;
    }

    static Case temporaryObjects() {
        List<Vector> polygon = List.of(new Vector(0, 0), new Vector(1, 0.2), new Vector(0.6, 0.9), new Vector(0.1, 0.5));
        return new Case(Graphs.class, "contains", random -> Case.with(Case.constant(polygon), new Vector(random.nextDouble(), random.nextDouble())));
    }

    static Node nearest(Node[] nodes, double x) {
        Node best = null;
        for (Node node : nodes) {
            if (best == null || Math.abs(node.threshold - x) < Math.abs(best.threshold - x)) best = node;
        }
        return best;
    }

    static Case choosesAnObject() {
        Node[] nodes = new Node[12];
        java.util.Arrays.setAll(nodes, i -> new Node(new Random(997L * i * i), 0));
        return new Case(Graphs.class, "nearest", random -> Case.with(Case.constant(nodes), random.nextDouble()));
    }
}
