package smalltalk;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;

/**
 * A small language in the manner of Smalltalk. Each line of a program is a comment in double quotes, {@code Super
 * subclass: Name}, or a method: {@code Name >> pattern [ statements ]}. A class's name stands for one of its objects.
 */
public final class Smalltalk {
    static {
        try {
            Primitives.install();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private Smalltalk() {}

    /** Loads the file, sends {@code Main} the message, and prints the answer. */
    public static void main(String[] args) throws Exception {
        load(Path.of(args[0]));
        System.out.println(message(args[1]).call());
    }

    public static void load(Path file) throws IOException, ReflectiveOperationException {
        int line = 0;
        for (String source : Files.readAllLines(file)) {
            define(source, file.getFileName().toString(), ++line);
        }
    }

    /** Takes one line of a program. A method replaces any of the same name. */
    public static void define(String source, String file, int line) throws ReflectiveOperationException {
        String[] names = source.strip().split(" subclass: ");
        if (names.length == 2) {
            new Behavior(names[1], Behavior.named(names[0]));
        } else if (!source.isBlank() && !source.startsWith("\"")) {
            new Compiler(source, file, line).define();
        }
    }

    /** Sends {@code Main} a message without arguments, each time that it is called. */
    public static Callable<Object> message(String selector) {
        Behavior main = Behavior.named("Main");
        return () -> {
            try {
                return (Obj) main.find(selector).invokeExact(main.example);
            } catch (Exception | Error e) {
                throw e;
            } catch (Throwable e) {
                throw new IllegalStateException(e);
            }
        };
    }
}
