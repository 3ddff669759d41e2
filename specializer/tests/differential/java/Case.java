import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Function;

/** A method, and how to make the arguments of each call. */
final class Case {
    /** Marks an argument that is expected to stay the same. */
    static final class Constant {
        final Object value;

        Constant(Object value) {
            this.value = value;
        }
    }

    final Method method;
    final Function<Random, Object[]> arguments;

    Case(Class<?> owner, String name, Function<Random, Object[]> arguments) {
        this.method = Arrays.stream(owner.getDeclaredMethods())
                .filter(method -> method.getName().equals(name) && !method.isBridge())
                .findFirst()
                .orElseThrow();
        this.arguments = arguments;
    }

    static Constant constant(Object value) {
        return new Constant(value);
    }

    static Object[] with(Object... arguments) {
        return arguments;
    }

    static String text(Random random, String alphabet, int maxLength) {
        StringBuilder text = new StringBuilder();
        random.ints(random.nextInt(maxLength + 1), 0, alphabet.length()).forEach(i -> text.append(alphabet.charAt(i)));
        return text.toString();
    }
}
