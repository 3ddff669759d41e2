import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import smalltalk.Smalltalk;

public final class SmalltalkSteps {
    private static final AtomicLong PUBLISHED = new AtomicLong();

    private SmalltalkSteps() {}

    public static void main(String[] args) throws Throwable {
        Smalltalk.load(Path.of(args[0]));
        define("Shape >> version [ ^ 0 ]");
        define("Main >> version [ shapes := self shapes. 100 timesRepeat: [ shapes do: [ :shape | seen := shape version ] ]. ^ seen ]");
        Steps.serve((name, argument) -> {
            switch (name) {
                case "define":
                    return define(argument);
                case "random":
                    return random(new Random(Long.parseLong(argument)));
                case "race":
                    return Steps.race(() -> Steps.checkFresh(PUBLISHED::get, SmalltalkSteps::version), SmalltalkSteps::newVersions);
                default:
                    return Steps.outcome(Smalltalk.message(name)::call);
            }
        });
    }

    private static String define(String source) throws ReflectiveOperationException {
        Smalltalk.define(source, "changes.st", 1);
        return "defined";
    }

    private static long version() throws Exception {
        return Long.parseLong(Smalltalk.message("version").call().toString());
    }

    private static Object newVersions() throws Exception {
        for (int version = 1; version <= 10; version++) {
            define("Shape >> version [ ^ " + version + " ]");
            PUBLISHED.set(version);
            Thread.sleep(10L * version);
        }
        return null;
    }

    private static String random(Random random) throws Exception {
        String[] classes = {"Shape", "Square", "Circle", "Line", "Cube"};
        String[] selectors = {"area", "size", "factor"};
        StringBuilder results = new StringBuilder();
        for (int i = 0; i < 60; i++) {
            if (random.nextInt(6) == 0) {
                define(classes[random.nextInt(5)] + " >> " + selectors[random.nextInt(3)] + " [ ^ " + random.nextInt(50) + " ]");
            }
            results.append(Smalltalk.message(random.nextBoolean() ? "total" : "search").call()).append(' ');
        }
        return results.toString();
    }
}
