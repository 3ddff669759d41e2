package java.lang.invoke;

import static java.lang.invoke.IndyscopeRuntimes.startsWithAny;

import java.util.Arrays;
import java.util.Map;

/** Painless, in OpenSearch and Elasticsearch. Each operation on a {@code def} value is a site. */
final class IndyscopePainlessAdapter extends IndyscopeAdapter {
    private static final String SCRIPT_CLASS = "PainlessScript$Script";

    /** By the bootstrap's second argument, the name of an operation on a receiver. {@code %} is the instruction's name. */
    private static final String[] OPERATIONS = {"%()", "%", "%=", "[]", "[]=", "for", "::%", null, null, null, "[] index"};

    private static final Map<String, String> OPERATORS = Map.ofEntries(
            Map.entry("add", "+"),
            Map.entry("sub", "-"),
            Map.entry("mul", "*"),
            Map.entry("div", "/"),
            Map.entry("rem", "%"),
            Map.entry("and", "&"),
            Map.entry("or", "|"),
            Map.entry("xor", "^"),
            Map.entry("lsh", "<<"),
            Map.entry("rsh", ">>"),
            Map.entry("ush", ">>>"),
            Map.entry("eq", "=="),
            Map.entry("lt", "<"),
            Map.entry("lte", "<="),
            Map.entry("gt", ">"),
            Map.entry("gte", ">="),
            Map.entry("neg", "unary -"),
            Map.entry("plus", "unary +"),
            Map.entry("not", "~"));

    /** Painless's package, with its last dot. */
    private final String prefix;

    private final Class<?> receiverSite;
    private final int maxCacheEntries;

    /** {@code bootstrap} is the class {@code DefBootstrap}. */
    IndyscopePainlessAdapter(Class<?> bootstrap) throws ReflectiveOperationException {
        prefix = bootstrap.getPackageName() + ".";
        String version = IndyscopeRuntimes.versionOfJar(bootstrap, "lang-painless");
        String[] known = prefix.contains("opensearch") ? new String[] {"2.", "3."} : new String[] {"7.10."};
        IndyscopeRuntimes.checkVersion("painless", version == null ? IndyscopeRuntimes.UNKNOWN_VERSION : version, known);
        receiverSite = IndyscopeRuntimes.beside(bootstrap, bootstrap.getName() + "$PIC");
        maxCacheEntries = (Integer) IndyscopeField.ofStatic(receiverSite, "MAX_DEPTH", int.class);
    }

    /** A script's class file gives character offsets as line numbers. Returns the offset at which each line starts, or null. */
    static int[] findLineStarts(Class<?> type) {
        String source = type.getName().endsWith("." + SCRIPT_CLASS) ? findSource(type) : null;
        if (source == null) {
            return null;
        }
        int[] starts = new int[source.length() + 1];
        int lineCount = 0;
        int offset = 0;
        do {
            // Offsets count from 1.
            starts[lineCount++] = offset + 1;
            offset = source.indexOf('\n', offset) + 1;
        } while (offset > 0);
        return Arrays.copyOf(starts, lineCount);
    }

    private static String findSource(Class<?> script) {
        try {
            return (String) IndyscopeField.ofStatic(script, "$SOURCE", String.class);
        } catch (ReflectiveOperationException unknownVersion) {
            return null;
        }
    }

    @Override
    String kind() {
        return "painless";
    }

    @Override
    void describe(IndyscopeLinkRequest request) {
        if (!request.bootstrapName().equals("$bootstrapDef")) {
            // A lambda's creation, or the call from its generated class to its body.
            request.isRuntimeInternal = !request.bootstrapName().equals("lambdaBootstrap");
            request.name = "lambda " + request.instructionName;
            return;
        }
        request.receiver = 0;
        if (receiverSite.isInstance(request.delegate)) {
            request.name = OPERATIONS[(Integer) request.arguments()[1]].replace("%", request.instructionName);
            request.cacheEntries = maxCacheEntries;
        } else {
            request.name = OPERATORS.getOrDefault(request.instructionName, request.instructionName);
        }
    }

    @Override
    Object createCacheLinker(IndyscopeSite site) {
        IndyscopeNative.define("runtimes/painless/cache");
        return new IndyscopePainlessLinker(site, receiverSite);
    }

    @Override
    int classifyFrame(String className, String method) {
        if (!className.startsWith(prefix)) {
            return UNCLASSIFIED;
        }
        String name = className.substring(prefix.length());
        if (name.startsWith(SCRIPT_CLASS)) {
            return name.equals(SCRIPT_CLASS) ? PROGRAM : HIDDEN;
        }
        if (name.startsWith("DefBootstrap")) {
            return method.startsWith("check") ? DISPATCH : FALLBACK;
        }
        return startsWithAny(name, "Def", "lookup.") && method.startsWith("lookup") ? FALLBACK : RUNTIME;
    }

    @Override
    String methodName(String className, String method) {
        if (!className.equals(prefix + SCRIPT_CLASS)) {
            return null;
        }
        return method.equals("execute") ? "<script>" : method.startsWith("lambda$") ? "<lambda>" : method.replace("&", "");
    }
}
