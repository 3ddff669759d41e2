package other;

/** Missing when the program runs. */
public class Absent {
    public static int run() {
        return 0;
    }
}
