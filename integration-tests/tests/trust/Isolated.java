import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs shop.Orders in a loader that, like OSGi's, shares only java.* and notes what it is asked for. */
public class Isolated extends ClassLoader {
    private final Path classes;

    Isolated(Path classes) {
        super(null);
        this.classes = classes;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (name.contains("Indyscope") || !name.startsWith("java.")) {
            System.out.println("asked for ".concat(name));
        }
        if (name.startsWith("java.")) {
            return super.loadClass(name, resolve);
        }
        try {
            byte[] bytes = Files.readAllBytes(classes.resolve(name.replace('.', '/').concat(".class")));
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException absent) {
            throw new ClassNotFoundException(name, absent);
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Class<?> orders = new Isolated(Path.of(args[0])).loadClass("shop.Orders");
        orders.getMethod("main", String[].class).invoke(null, (Object) args);
    }
}
