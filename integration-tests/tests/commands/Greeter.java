/** Calls one site as often as its first argument says, waits for stdin, and exits with its second. */
public class Greeter {
    static String sink;

    public static void main(String[] arguments) throws java.io.IOException {
        for (int index = Integer.parseInt(arguments[0]); index > 0; index--) {
            sink = "hello " + index;
        }
        System.out.println(System.getProperty("greeting", "hello"));
        System.in.read();
        System.exit(Integer.parseInt(arguments[1]));
    }
}
