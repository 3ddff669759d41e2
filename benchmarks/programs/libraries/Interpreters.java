import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.jexl3.JexlBuilder;
import org.apache.commons.jexl3.JexlContext;
import org.apache.commons.jexl3.JexlExpression;
import org.apache.commons.jexl3.MapContext;
import org.springframework.expression.Expression;
import org.springframework.expression.spel.standard.SpelExpressionParser;

/** Interpreters that applications run. Each is called by a method named {@code run...}, which is the one to specialize. */
public final class Interpreters {
    private static final Random RANDOM = new Random(1);
    private static final int INPUT_COUNT = 512;

    /** Takes an operation, and for a regular expression the name of a pattern. */
    public static void main(String[] args) throws Exception {
        Rounds.serve((args.length > 1 ? createRegexRound(args[0], args[1]) : createRound(args[0]))::call);
    }

    private static Callable<Long> createRound(String operation) {
        return operation.startsWith("date") ? createDateRound(operation.equals("date-parse")) : createExpressionRound(operation.equals("spel"));
    }

    static boolean runMatches(Pattern pattern, String text) {
        return pattern.matcher(text).matches();
    }

    /** The bounds of the last group of the first match. */
    static long runFind(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(text);
        return matcher.find() ? (long) matcher.start(matcher.groupCount()) << 32 | matcher.end(matcher.groupCount()) : -1;
    }

    static long runParse(DateTimeFormatter formatter, String text) {
        return LocalDate.parse(text, formatter).toEpochDay();
    }

    static String runFormat(DateTimeFormatter formatter, LocalDate date) {
        return formatter.format(date);
    }

    static boolean runSpel(Expression expression, Order order) {
        return (Boolean) expression.getValue(order);
    }

    static boolean runJexl(JexlExpression expression, JexlContext context) {
        return (Boolean) expression.evaluate(context);
    }

    /** The root object of the expressions. */
    public static final class Order {
        public final int price = RANDOM.nextInt(100), quantity = RANDOM.nextInt(20);
    }

    private static Callable<Long> createExpressionRound(boolean usesSpel) {
        String source = "price * quantity + 5 > 400 and quantity < 15";
        Expression spel = new SpelExpressionParser().parseExpression(source);
        JexlExpression jexl = new JexlBuilder().create().createExpression(source);
        Order[] orders = new Order[INPUT_COUNT];
        JexlContext[] contexts = new JexlContext[INPUT_COUNT];
        for (int i = 0; i < orders.length; i++) {
            orders[i] = new Order();
            contexts[i] = new MapContext(new HashMap<>(Map.of("price", orders[i].price, "quantity", orders[i].quantity)));
        }
        return () -> {
            long sum = 0;
            for (int i = 0; i < orders.length; i++) {
                sum += (usesSpel ? runSpel(spel, orders[i]) : runJexl(jexl, contexts[i])) ? 1 : 0;
            }
            return sum;
        };
    }

    private static String pick(String... words) {
        return words[RANDOM.nextInt(words.length)];
    }

    private static String generateWord() {
        return pick("alice", "billing", "order_id", "x", "inventory", "session2", "warehouse");
    }

    private static LocalDate generateDate() {
        return LocalDate.ofEpochDay(RANDOM.nextInt(20_000));
    }

    private static Map.Entry<String, Supplier<String>> describe(String regex, Supplier<String> input) {
        return Map.entry(regex, input);
    }

    private static final Map<String, Map.Entry<String, Supplier<String>>> PATTERNS = Map.of(
            "email", describe("([\\w.+-]+)@([\\w-]+)\\.([a-z]{2,})", () -> generateWord() + "@" + generateWord() + pick(".com", ".org")),
            "date", describe("(\\d{4})-(\\d{2})-(\\d{2})", () -> generateDate().toString()),
            "address", describe("(\\d{1,3})\\.(\\d{1,3})\\.(\\d{1,3})\\.(\\d{1,3})",
                    () -> "10." + RANDOM.nextInt(256) + "." + RANDOM.nextInt(256) + "." + RANDOM.nextInt(256)),
            "uuid", describe("[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-([0-9a-f]{12})",
                    () -> new java.util.UUID(RANDOM.nextLong(), RANDOM.nextLong()).toString()),
            "identifier", describe("([A-Za-z_][A-Za-z0-9_]*)", () -> generateWord() + generateWord()),
            "number", describe("[-+]?(\\d+)(?:\\.(\\d+))?", () -> pick("", "-") + RANDOM.nextInt(100_000) + pick("", ".25", ".0625")),
            "route", describe("/api/v(\\d+)/(\\w+)/(\\d+)", () -> "/api/v2/" + generateWord() + "/" + RANDOM.nextInt(100_000)),
            "property", describe("\\s*([\\w.]+)\\s*=\\s*(.*)", () -> generateWord() + "." + generateWord() + " = " + generateWord()),
            "log", describe("(INFO|WARN|ERROR) \\[([^\\]]+)\\] (.*)",
                    () -> pick("INFO", "WARN", "ERROR") + " [" + generateWord() + "] request took " + RANDOM.nextInt(900) + " ms"),
            "host", describe("[a-z0-9_]+(\\.[a-z0-9_]+)+", () -> pick("", "www.", "eu.api.") + generateWord() + pick(".com", ".org")));

    /** One input in five has a character that breaks the match. For {@code find}, other text surrounds it. */
    private static Callable<Long> createRegexRound(String operation, String name) {
        boolean finds = operation.equals("find");
        Pattern pattern = Pattern.compile(PATTERNS.get(name).getKey());
        String[] inputs = new String[INPUT_COUNT];
        for (int i = 0; i < inputs.length; i++) {
            StringBuilder text = new StringBuilder(PATTERNS.get(name).getValue().get());
            if (RANDOM.nextInt(5) == 0) text.setCharAt(RANDOM.nextInt(text.length()), '#');
            inputs[i] = finds ? pick(">> ", "got: ", "(see) ") + text + ";" : text.toString();
        }
        if (operation.equals("re2j")) {
            com.google.re2j.Pattern other = com.google.re2j.Pattern.compile(pattern.pattern());
            return () -> Arrays.stream(inputs).filter(other::matches).count();
        }
        return () -> {
            long sum = 0;
            if (finds) {
                for (String input : inputs) sum += runFind(pattern, input);
            } else {
                for (String input : inputs) sum += runMatches(pattern, input) ? 1 : 0;
            }
            return sum;
        };
    }

    private static Callable<Long> createDateRound(boolean parses) {
        DateTimeFormatter formatter = DateTimeFormatter.ofPattern("dd/MM/uuuu");
        LocalDate[] dates = new LocalDate[INPUT_COUNT];
        String[] texts = new String[INPUT_COUNT];
        for (int i = 0; i < dates.length; i++) {
            dates[i] = generateDate();
            texts[i] = formatter.format(dates[i]);
        }
        return () -> {
            long sum = 0;
            for (int i = 0; i < dates.length; i++) {
                sum += parses ? runParse(formatter, texts[i]) : runFormat(formatter, dates[i]).charAt(1);
            }
            return sum;
        };
    }
}
