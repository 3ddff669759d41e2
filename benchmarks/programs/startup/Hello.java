import java.util.function.Supplier;

/** Has two sites: a lambda and a concatenation. */
public class Hello {
    public static void main(String[] args) {
        Supplier<String> greeting = () -> "Hello, " + args.length;
        System.out.println(greeting.get());
    }
}
