import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Stack;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.Vector;
import org.opensearch.common.settings.Settings;
import org.opensearch.painless.PainlessScriptEngine;
import org.opensearch.painless.spi.Whitelist;
import org.opensearch.script.ScriptContext;
import org.opensearch.script.ScriptException;

/** Compiles a Painless script with OpenSearch's engine, and runs it over collections of many classes. */
public final class Scripts {
    private Scripts() {}

    public abstract static class Script {
        public static final String[] PARAMETERS = {"values"};

        protected Script() {}

        public abstract Object execute(List<Object> values);

        public interface Factory {
            Script newInstance();
        }
    }

    public static Script compile(Path file) throws Exception {
        // Log4j would otherwise print a time-stamped complaint that it has no provider.
        System.setProperty("log4j2.StatusLogger.level", "OFF");
        ScriptContext<Script.Factory> context = new ScriptContext<>("values", Script.Factory.class);
        PainlessScriptEngine engine = new PainlessScriptEngine(Settings.EMPTY, Map.of(context, Whitelist.BASE_WHITELISTS));
        return engine.compile(file.getFileName().toString(), Files.readString(file), context, Map.of()).newInstance();
    }

    /** Returns {@code count} collections and maps, drawn by {@code random} from {@code classCount} classes, at most 12. */
    public static List<Object> createValues(Random random, int classCount, int count) {
        List<Object> values = new ArrayList<>();
        while (values.size() < count) {
            List<Integer> items = List.of(1, 2, 3, 4).subList(0, random.nextInt(5));
            Map<String, Integer> fields = Map.of("price", random.nextInt(100));
            Stack<Integer> stack = new Stack<>();
            stack.addAll(items);
            Object[] choices = {
                new ArrayList<>(items), new HashMap<>(fields), new HashSet<>(items), new TreeMap<>(fields),
                new LinkedList<>(items), new LinkedHashMap<>(fields), new ArrayDeque<>(items), new TreeSet<>(items),
                new Vector<>(items), new LinkedHashSet<>(items), stack, Arrays.asList(items.toArray())
            };
            values.add(choices[random.nextInt(classCount)]);
        }
        return values;
    }

    /** Each line of stdin is a seed and a number of classes, and optionally {@code null} or a string to add to the values. */
    public static void main(String[] arguments) throws Exception {
        Script script = compile(Path.of(arguments[0]));
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] words = line.split(" ");
            List<Object> values = createValues(new Random(Long.parseLong(words[0])), Integer.parseInt(words[1]), 5000);
            if (words.length > 2) {
                values.add(words[2].equals("null") ? null : words[2]);
            }
            try {
                System.out.println(script.execute(values));
            } catch (ScriptException error) {
                System.out.println((error.getCause() + " " + error.getScriptStack()).replace('\n', ' '));
            }
        }
    }
}
