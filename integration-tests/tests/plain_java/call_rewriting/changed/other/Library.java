package other;

/** The library as it is when the program runs: three of its methods no longer link. */
public class Library extends Unchanged {
    protected Library(int size) {}

    private static int nowPrivate() {
        return 2;
    }

    public int nowVirtual() {
        return nowPrivate();
    }
}
