import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.RandomAccess;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.LongToDoubleFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;

/** Prints all that a program can tell about its lambdas. */
public class Faithful {
    static final class Noisy {
        static {
            new Throwable("initializing Noisy").printStackTrace(System.out);
        }
    }

    static final class Broken {
        static final int VALUE = Integer.parseInt("broken");

        static int run() {
            return VALUE;
        }
    }

    private long secret(int a, double b) {
        return a + (long) b;
    }

    static double half(double value) {
        return value / 2;
    }

    static long same(long value) {
        return value;
    }

    static <T> T identity(T value) {
        return value;
    }

    static Class<?> caller() {
        return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass();
    }

    /** A lambda's class has a name that changes from run to run. */
    static String withoutAddress(Object value) {
        return String.valueOf(value).replaceAll("(\\$\\d+)?/0x.*", "");
    }

    static void attempt(Callable<?> action) {
        try {
            System.out.println(withoutAddress(action.call()));
        } catch (Throwable thrown) {
            thrown.printStackTrace(System.out);
        }
    }

    static Runnable constant() {
        return () -> {};
    }

    static void describe(Object lambda) {
        Class<?> type = lambda.getClass();
        System.out.println(withoutAddress(type.getName()) + " " + type.isSynthetic() + " "
                + type.getModifiers() + " " + withoutAddress(type.getNestHost()) + Arrays.toString(type.getInterfaces()));
        for (Field field : type.getDeclaredFields()) {
            System.out.println(field.getModifiers() + " " + field.getType() + " " + field.getName());
        }
    }

    static Object roundTrip(Object lambda) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(lambda);
        }
        System.out.println(Base64.getEncoder().encodeToString(bytes.toByteArray()));
        Method writeReplace = lambda.getClass().getDeclaredMethod("writeReplace");
        writeReplace.setAccessible(true);
        System.out.println(writeReplace.invoke(lambda));
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    @SuppressWarnings("unchecked")
    static <T, R> R polluted(Function<T, R> function, Object argument) {
        return function.apply((T) argument);
    }

    static void conversions() {
        attempt(() -> ((IntToDoubleFunction) Faithful::half).applyAsDouble(3));
        attempt(() -> ((LongToDoubleFunction) Faithful::half).applyAsDouble(5));
        attempt(() -> ((IntFunction<Object>) Faithful::identity).apply(7));
        attempt(() -> ((IntFunction<Long>) Faithful::same).apply(7));
        attempt(() -> ((ToLongFunction<Character>) Faithful::same).applyAsLong('a'));
        attempt(() -> ((ToLongFunction<Integer>) Faithful::same).applyAsLong(null));
        attempt(() -> ((ToIntFunction<Integer>) Faithful::identity).applyAsInt(8));
        attempt(() -> ((Predicate<Boolean>) Faithful::identity).test(true));
        attempt(() -> ((DoubleSupplier) Float.valueOf(1.5f)::floatValue).getAsDouble());
        attempt(() -> ((BiFunction<Integer, Float, Long>) new Faithful()::secret).apply(1, 2f));
        attempt(() -> ((Function<Object[], List<Object>>) Arrays::asList).apply(new Object[] {1, 2}));
        attempt(() -> {
            List<String> list = new ArrayList<>();
            ((Consumer<String>) list::add).accept("dropped result");
            ((Consumer<Long>) Faithful::same).accept(1L);
            return list;
        });
    }

    static void failures() {
        attempt(() -> polluted(String::length, 1));
        attempt(() -> polluted((String text) -> text.trim(), null));
        attempt(() -> polluted(String::length, null));
        attempt(() -> polluted(CharSequence::length, null));
        for (int i = 0; i < 2; i++) {
            Supplier<Noisy> noisy = Noisy::new;
            System.out.println("not yet initialized");
            attempt(() -> noisy.get() != null);
            attempt(Broken::run);
        }
    }

    public static void main(String[] args) throws Exception {
        conversions();
        failures();
        long wide = args.length;
        String text = "captured" + wide;
        Comparator<String> marked = (Comparator<String> & RandomAccess & Serializable) (a, b) -> (int) wide + text.length();
        describe(marked);
        describe(constant());
        System.out.println(constant() == constant());
        System.out.println(marked.reversed().compare("a", "b"));
        attempt(() -> roundTrip(marked) instanceof RandomAccess);
        attempt((Callable<?>) roundTrip((Callable<String> & Serializable) text::toUpperCase));
        attempt((Callable<?>) roundTrip((Callable<String> & Serializable) () -> "no captures"));
        attempt(Faithful::caller);
        attempt(() -> ((Supplier<MethodHandles.Lookup>) MethodHandles::lookup).get().lookupClass().getNestHost());
    }
}
