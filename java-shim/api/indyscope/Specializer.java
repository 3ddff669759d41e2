package indyscope;

/**
 * Markers for the body of a specialized method. Each returns its argument, so assign the result:
 * {@code state = Specializer.makeStatic(state)}. They cost nothing without the agent.
 */
public final class Specializer {
    private Specializer() {}

    /** From here on the value is a constant: the rest of the method gets one version for each value seen. */
    public static int makeStatic(int value) {
        return value;
    }

    /** As {@link #makeStatic(int)}. */
    public static long makeStatic(long value) {
        return value;
    }

    /** From here on the value counts as unknown, so that no loop is unrolled for it. */
    public static int makeDynamic(int value) {
        return value;
    }

    /** As {@link #makeDynamic(int)}. */
    public static long makeDynamic(long value) {
        return value;
    }

    /** As {@link #makeDynamic(int)}. */
    public static float makeDynamic(float value) {
        return value;
    }

    /** As {@link #makeDynamic(int)}. */
    public static double makeDynamic(double value) {
        return value;
    }
}
