import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/** Runs the static methods of a class as steps. Takes its name, and {@code indy} or {@code plain}. */
public final class Scenarios {
    private Scenarios() {}

    public static void main(String[] args) throws Throwable {
        Class<?> scenarios = args[1].equals("indy") ? Indy.load(args[0], "run") : Class.forName(args[0]);
        Steps.serve((name, argument) -> {
            Method scenario = argument.isEmpty() ? scenarios.getDeclaredMethod(name) : scenarios.getDeclaredMethod(name, int.class);
            try {
                return argument.isEmpty() ? scenario.invoke(null) : scenario.invoke(null, Integer.parseInt(argument));
            } catch (InvocationTargetException failure) {
                throw failure.getCause();
            }
        });
    }
}
