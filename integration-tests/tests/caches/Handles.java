import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toList;

import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;

/** Sites whose targets are handles of interface and virtual methods. */
public final class Handles {
    public interface Shape {
        default String name(int divisor) {
            return "shape " + 10 / divisor;
        }

        default String version(int version) {
            return String.valueOf(version);
        }
    }

    public static class Square implements Shape {
        @Override
        public String name(int divisor) {
            return "four corners " + 20 / divisor;
        }

        @Override
        public String toString() {
            return "a square";
        }
    }

    public static class Cube extends Square {
        @Override
        public String name(int divisor) {
            return "cube of " + super.name(divisor);
        }
    }

    public static class Tile extends Square {}

    public static class Blob implements Shape {}

    public interface Call {
        String on(Object receiver, int number);
    }

    private static final MethodType TYPE = MethodType.methodType(String.class, Object.class, int.class);
    private static final List<Object> USUAL = List.of(new Square(), new Cube(), new Tile(), new Blob());
    private static final AtomicLong PUBLISHED = new AtomicLong();
    private static Instrumentation instrumentation;

    private final MutableCallSite changing = new MutableCallSite(MethodHandles.empty(TYPE));
    private final Call viaInterface = IndySites.calling(Call.class, "viaInterface", new ConstantCallSite(handle(Shape.class, "name")));
    private final Call viaClass = IndySites.calling(Call.class, "viaClass", new ConstantCallSite(handle(Square.class, "name")));
    private final Call viaChanging = IndySites.calling(Call.class, "viaChanging", changing);
    private final List<Object> crowd = new ArrayList<>();
    private Object plugin = IndySites.ofCopy(Blob.class);

    private Handles() throws Exception {
        for (int i = 0; i < 100; i++) {
            crowd.add(IndySites.ofCopy(Blob.class));
        }
    }

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    public static void main(String[] args) throws Throwable {
        Steps.serve(new Handles()::step);
    }

    private static MethodHandle handle(Class<?> holder, String name) throws ReflectiveOperationException {
        return MethodHandles.lookup().findVirtual(holder, name, MethodType.methodType(String.class, int.class)).asType(TYPE);
    }

    private Object step(String name, String argument) throws Throwable {
        switch (name) {
            case "usual":
                return Steps.outcomes(500, () -> List.of(call(viaInterface, USUAL, 2), call(viaClass, USUAL.subList(0, 3), 2), call(viaChanging, USUAL, 2)));
            case "odd":
                List<Object> odd = Arrays.asList(null, "text", new Blob(), new Cube());
                return List.of(call(viaInterface, odd, 0), call(viaClass, odd, 0), call(viaChanging, odd, 0));
            case "ordinary":
                return Steps.outcomes(2000, () -> USUAL.stream().map(shape -> ((Shape) shape).version(1)).collect(toList()));
            case "target":
                changing.setTarget(handle(Shape.class, argument));
                return argument;
            case "redefine":
                String bytes = new String(IndySites.bytesOf(Square.class), ISO_8859_1).replace("four corners", "FOUR CORNERS");
                instrumentation.redefineClasses(new ClassDefinition(Square.class, bytes.getBytes(ISO_8859_1)));
                return "redefined";
            case "crowd":
                return Steps.outcomes(20, () -> call(viaInterface, crowd, 1));
            case "skewed":
                return Steps.outcomes(3000, new Skew()::call);
            case "plugin":
                return Steps.outcomes(1000, () -> call(viaInterface, List.of(plugin, USUAL.get(0)), 1));
            case "unload":
                WeakReference<ClassLoader> loader = new WeakReference<>(plugin.getClass().getClassLoader());
                plugin = null;
                return Steps.awaitCollection(loader);
            case "race":
                return Steps.race(() -> Steps.checkFresh(PUBLISHED::get, this::version), this::newVersions);
            default:
                return random(new Random(Long.parseLong(argument)));
        }
    }

    /** Nine calls in ten go to one class. */
    private final class Skew {
        private int calls;

        Object call() {
            return viaInterface.on(++calls % 10 == 0 ? crowd.get(calls / 10 % crowd.size()) : USUAL.get(1), 1);
        }
    }

    private static List<String> call(Call site, List<Object> receivers, int number) {
        List<String> results = new ArrayList<>();
        for (Object receiver : receivers) {
            results.add(Steps.outcome(() -> site.on(receiver, number)));
        }
        return results;
    }

    /** The method {@code version} gives the number that is passed, and {@code name} does not. */
    private long version() {
        return viaChanging.on(USUAL.get(0), 1).equals("1") ? 1 : 0;
    }

    private Object newVersions() throws Exception {
        Thread.sleep(50);
        changing.setTarget(handle(Shape.class, "version"));
        PUBLISHED.set(1);
        Thread.sleep(50);
        return null;
    }

    private Object random(Random random) throws Exception {
        List<Object> all = new ArrayList<>(Arrays.asList(null, "text", crowd.get(0)));
        all.addAll(USUAL);
        List<Call> sites = List.of(viaInterface, viaClass, viaChanging);
        List<String> results = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            if (random.nextInt(100) == 0) {
                changing.setTarget(handle(Shape.class, random.nextBoolean() ? "name" : "version"));
            }
            results.addAll(call(sites.get(random.nextInt(3)), all.subList(random.nextInt(all.size()), all.size()), random.nextInt(9)));
        }
        return results;
    }
}
