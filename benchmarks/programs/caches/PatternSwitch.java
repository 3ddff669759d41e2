/** A switch that meets as many classes as the argument says, spread evenly over its labels. The suite repeats the first label. */
public final class PatternSwitch {
    sealed interface Node {}

    record N0(int value) implements Node {}

    private PatternSwitch() {}

    static int weigh(Node node) {
        return switch (node) {
            case N0 n -> n.value() + 0;
        };
    }

    static int total(Node[] nodes) {
        int sum = 0;
        for (Node node : nodes) {
            sum += weigh(node);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        int labels = Node.class.getPermittedSubclasses().length;
        int count = Integer.parseInt(args[0]);
        Node[] nodes = new Node[10_000];
        for (int i = 0; i < nodes.length; i++) {
            int label = (2 * (i % count) + 1) * labels / (2 * count);
            nodes[i] = (Node) Class.forName("PatternSwitch$N" + label).getDeclaredConstructor(int.class).newInstance(i);
        }
        Rounds.serve(() -> total(nodes));
    }
}
