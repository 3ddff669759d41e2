import java.util.concurrent.Callable;

/**
 * A general method named {@code run}, the data that steers it, and a copy specialized by hand for that data.
 * The data is in instance fields, as if it had been read from a file.
 */
public interface Kernel {
    /** Calls {@code run} once for each of the kernel's inputs. */
    long round();

    /** The same with the copy. */
    long roundByHand();

    /** Takes the kernel's class, and {@code plain}, {@code indy} or {@code hand}. */
    static void main(String[] args) throws Exception {
        Class<?> type = args[1].equals("indy") ? Indy.load(args[0], "run") : Class.forName(args[0]);
        Kernel kernel = (Kernel) type.getDeclaredConstructor().newInstance();
        Callable<Object> round = args[1].equals("hand") ? kernel::roundByHand : kernel::round;
        Rounds.serve(round);
    }
}
