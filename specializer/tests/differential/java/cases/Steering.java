import indyscope.Specializer;
import indyscope.Static;
import java.util.Random;

/** Marker calls, and branches that lazy specialization leaves out. */
final class Steering {
    private static final int[] NEXT = {1, 0, 2, 0, 2, 3, 3, 3};

    private static long factorial(int n) {
        return n == 0 ? 1 : n * factorial(n - 1);
    }

    /** The recursion ends only where the state is a constant, also after the two paths have met. */
    static long walk(byte[] input) {
        long sum = 0;
        int state = 0;
        for (byte next : input) {
            state = Specializer.makeStatic(NEXT[2 * state + (next & 1)]);
            if (next < 0) sum ^= next;
            sum += factorial(state + 2);
        }
        return sum;
    }

    static Case automaton() {
        return new Case(Steering.class, "walk", random -> {
            byte[] input = new byte[random.nextInt(12)];
            random.nextBytes(input);
            return Case.with(input);
        });
    }

    static long perValue(long n) {
        return factorial((int) Specializer.makeStatic(n));
    }

    static Case versionPerValue() {
        return new Case(Steering.class, "perValue", random -> Case.with(5L + random.nextInt(3)));
    }

    static long onOnePath(int n, int x) {
        if (x > 0) n = Specializer.makeStatic(n & 3);
        long sum = (long) n * x;
        return x > 0 ? sum + factorial(n) : sum;
    }

    static Case staticOnOnePath() {
        return new Case(Steering.class, "onOnePath", random -> Case.with(random.nextInt(), random.nextInt()));
    }

    static int sum(int[] weights, int x, boolean demotes) {
        int sum = 0;
        for (int i = demotes ? Specializer.makeDynamic(0) : 0; i < weights.length; i++) {
            sum = sum * x + weights[i];
        }
        return sum;
    }

    private static Case summing(boolean demotes) {
        int[] weights = {3, 1, 4, 1, 5};
        return new Case(Steering.class, "sum", random -> Case.with(Case.constant(weights), random.nextInt(), Case.constant(demotes)));
    }

    static Case unrolled() {
        return summing(false);
    }

    static Case demoted() {
        return summing(true);
    }

    @Static int degree = 6;
    int scale;

    long scaled() {
        return scale * factorial(degree);
    }

    static Case markedField() {
        return new Case(Steering.class, "scaled", random -> {
            Steering fresh = new Steering();
            fresh.scale = random.nextInt();
            return Case.with(fresh);
        });
    }

    /** The calls see only a corner of the tree. */
    static Case rarePaths() {
        Graphs.Node root = new Graphs.Node(new Random(2), 7);
        return new Case(Graphs.Node.class, "classify", random -> Case.with(Case.constant(root), new double[] {random.nextInt(2), 0, 1}));
    }
}
