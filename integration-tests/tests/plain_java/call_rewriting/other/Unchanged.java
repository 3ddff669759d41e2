package other;

/** What both versions of the library share. */
public class Unchanged {
    static final class Hidden {}

    protected String forSubclasses() {
        return "protected";
    }

    public static String takesAbsent(Absent absent) {
        return "no need of the absent class";
    }

    public static Hidden returnsHidden() {
        return new Hidden();
    }

    public static int count(Object... items) {
        return items == null ? -1 : items.length;
    }

    public static Class<?> callerOfThis() {
        return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass();
    }
}
