import indyscope.Specialize;

/** The loop is already running when the annotated classes load. */
public class Annotated {
    interface Rule {
        boolean holds(int value);
    }

    static final class Even implements Rule {
        @Specialize
        @Override
        public boolean holds(int value) {
            return value % 2 == 0;
        }
    }

    static final class Kernel {
        @Specialize
        static int square(int value) {
            return value * value;
        }

        static long square(long value) {
            return value * value;
        }
    }

    public static void main(String[] args) {
        long total = 0;
        for (int i = 0; i < 500; i++) {
            Rule rule = new Even();
            total += Kernel.square(i); // site: static
            total += Kernel.square((long) i);
            total += rule.holds(i) ? 1 : 0; // site: interface
        }
        System.out.println(total);
    }
}
