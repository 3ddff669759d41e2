package other;

/** The library as it is when its caller is compiled. */
public class Library extends Unchanged {
    protected Library(int size) {}

    public static int removed() {
        return 1;
    }

    public static int nowPrivate() {
        return 2;
    }

    public static int nowVirtual() {
        return 3;
    }
}
