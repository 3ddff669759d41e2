package java.lang.invoke;

import static java.lang.invoke.IndyscopeJavaScript.MAX_NAMED_PROPERTIES;
import static java.lang.invoke.IndyscopeRuntimes.beside;
import static java.lang.invoke.IndyscopeRuntimes.startsWithAny;

import java.util.ArrayDeque;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * Nashorn, as {@code nashorn-core} or inside JDK 11. An object's type is its shape, and a function's is
 * its code. A method call is two sites: one gets the function from the object, and one calls it.
 */
final class IndyscopeNashornAdapter extends IndyscopeAdapter {
    /** The bootstrap's flags, from {@code NashornCallSiteDescriptor}. */
    private static final int OPERATION_BITS = 15;

    private static final int FAST_SCOPE = 1 << 6;
    private static final int DECLARE = 1 << 9;

    private static final int SET_PROPERTY = 4;
    private static final int REMOVE_PROPERTY = 6;
    private static final int CALL = 8;
    private static final int NEW = 9;

    /** The length of Dynalink's chain of guards. */
    private static final int CACHE_ENTRIES = 8;

    /** The package that holds {@code runtime}, {@code objects} and {@code scripts}, with its last dot. */
    private final String internal;

    private final Class<?> plainObject;
    private final Class<?> dualFieldObject;
    /** Defines the classes of objects that have fields. */
    private final Class<?> structureLoader;

    private final IndyscopeField shape;
    private final IndyscopeField properties;
    private final IndyscopeField newestProperty;
    private final IndyscopeField olderProperty;
    private final IndyscopeField propertyKey;
    private final IndyscopeField code;
    private final IndyscopeField functionName;
    private final IndyscopeField functionLine;

    /** {@code context} is the class {@code Context}. */
    IndyscopeNashornAdapter(Class<?> context) throws ReflectiveOperationException {
        String runtime = context.getPackageName() + ".";
        internal = runtime.substring(0, runtime.length() - "runtime.".length());
        String version = IndyscopeOrigins.inJdk(context)
                ? String.valueOf(IndyscopeRuntimes.property("java.version"))
                : IndyscopeRuntimes.version(context, "nashorn-core", runtime + "Version", "version");
        IndyscopeRuntimes.checkVersion("nashorn", version, "11", "15.");

        Class<?> map = beside(context, runtime + "PropertyMap");
        Class<?> table = beside(context, runtime + "PropertyHashMap");
        Class<?> entry = beside(context, runtime + "PropertyHashMap$Element");
        Class<?> data = beside(context, runtime + "ScriptFunctionData");
        plainObject = beside(context, internal + "scripts.JO");
        dualFieldObject = beside(context, internal + "scripts.JD");
        structureLoader = beside(context, runtime + "StructureLoader");
        shape = new IndyscopeField(beside(context, runtime + "ScriptObject"), "map", map);
        properties = new IndyscopeField(map, "properties", table);
        newestProperty = new IndyscopeField(table, "list", entry);
        olderProperty = new IndyscopeField(entry, "link", entry);
        propertyKey = new IndyscopeField(entry, "key", Object.class);
        code = new IndyscopeField(beside(context, runtime + "ScriptFunction"), "data", data);
        functionName = new IndyscopeField(data, "name", String.class);
        functionLine = new IndyscopeField(beside(context, runtime + "RecompilableScriptFunctionData"), "lineNumber", int.class);
    }

    @Override
    String kind() {
        return "nashorn";
    }

    @Override
    void describe(IndyscopeLinkRequest linkage) {
        if (!linkage.bootstrapClass().getName().endsWith(".linker.Bootstrap")) {
            linkage.isRuntimeInternal = true;
            linkage.firstArgument = linkage.type.parameterCount();
            return;
        }
        int flags = (Integer) linkage.arguments()[0];
        linkage.name = operation(flags & OPERATION_BITS, IndyscopeRuntimes.demangle(linkage.instructionName));
        linkage.receiver = 0;
        linkage.cacheEntries = CACHE_ENTRIES;
        // Nashorn reads and writes variables through sites too.
        linkage.isRuntimeInternal = (flags & (FAST_SCOPE | DECLARE)) != 0 && (flags & OPERATION_BITS) < CALL;
    }

    /** Property operations come in pairs, by name and by index. */
    private static String operation(int operation, String name) {
        if (operation == CALL) {
            return name + "()";
        }
        if (operation == NEW) {
            return ("new " + name).trim();
        }
        String property = name.isEmpty() ? "[]" : name;
        return operation >= REMOVE_PROPERTY ? "delete " + property : operation >= SET_PROPERTY ? property + "=" : property;
    }

    @ForceInline
    @IndyscopeHidden
    @Override
    Object typeKey(Object value) {
        return shape.isIn(value) ? objectKey(value) : value.getClass();
    }

    @DontInline
    @IndyscopeHidden
    private Object objectKey(Object value) {
        if (code.isIn(value)) {
            return code.of(value);
        }
        Class<?> type = value.getClass();
        boolean isPlain = type == plainObject || type == dualFieldObject || structureLoader.isInstance(IndyscopeJdk.loaderOf(type));
        return isPlain ? shape.of(value) : type;
    }

    @ForceInline
    @Override
    boolean hasCostlyKeys() {
        return true;
    }

    @Override
    String typeName(Object key) {
        if (properties.isIn(key)) {
            return shapeName(key);
        }
        if (functionName.isIn(key)) {
            int line = functionLine.intOf(key);
            return ("function " + sourceName((String) functionName.of(key))).trim() + (line > 0 ? " (line " + line + ")" : "");
        }
        return IndyscopeJavaScript.formatClass(super.typeName(key), internal);
    }

    /** Its first few properties, in the order of their making. */
    private String shapeName(Object map) {
        ArrayDeque<String> names = new ArrayDeque<>();
        int count = 0;
        for (Object entry = newestProperty.of(properties.of(map)); entry != null; entry = olderProperty.of(entry)) {
            Object key = propertyKey.of(entry);
            names.addFirst(key instanceof String ? (String) key : "[symbol]");
            if (++count > MAX_NAMED_PROPERTIES) {
                names.removeLast();
            }
        }
        return "{" + String.join(", ", names) + (count > MAX_NAMED_PROPERTIES ? ", and " + (count - MAX_NAMED_PROPERTIES) + " more}" : "}");
    }

    /** Optimistic code leaves by these when a type turns out wider than it guessed. */
    @Override
    boolean isNonLocalReturn(Throwable thrown) {
        String name = thrown.getClass().getName();
        return name.startsWith(internal) && (name.endsWith(".UnwarrantedOptimismException") || name.endsWith(".RewriteException"));
    }

    @Override
    Object createCacheLinker(IndyscopeSite site) {
        throw IndyscopeCacheBailout.RUNTIME_CACHE.bailout();
    }

    @Override
    int classifyFrame(String className, String method) {
        if (className.startsWith("jdk.dynalink.")) {
            return FALLBACK;
        }
        if (!className.startsWith(internal)) {
            return className.contains(".nashorn.api.") ? RUNTIME : UNCLASSIFIED;
        }
        String name = className.substring(internal.length());
        if (name.startsWith("scripts.")) {
            return !name.startsWith("scripts.Script$") ? HIDDEN : startsWithAny(method, ":scopeCall", ":create") ? HIDDEN : PROGRAM;
        }
        if (name.endsWith("Guards") || startsWithAny(method, "findProperty", "findElement") || name.equals("runtime.PropertyHashMap") && method.equals("find")) {
            return DISPATCH;
        }
        boolean links = name.startsWith("runtime.linker.") && !name.contains("JavaAdapter") && !name.endsWith("Converters")
                || method.startsWith("megamorphic")
                || method.startsWith("find") && method.endsWith("Method");
        return links ? FALLBACK : name.equals("runtime.ScriptFunctionData") ? HIDDEN : RUNTIME;
    }

    @Override
    String methodName(String className, String method) {
        if (!className.startsWith(internal + "scripts.Script$")) {
            return null;
        }
        if (startsWithAny(method, ":program", ":scopeCall")) {
            return method.startsWith(":program") ? "<program>" : "<shared call>";
        }
        String name = sourceName(method);
        return name.isEmpty() ? "<anonymous>" : name;
    }

    /** Nashorn names a function {@code OUTER#OWN-NUMBER}, and an anonymous one by its line. */
    private static String sourceName(String compiled) {
        String own = IndyscopeRuntimes.after('#', compiled.replace("#:split", "-"));
        own = own.indexOf('-') < 0 ? own : own.substring(0, own.indexOf('-'));
        return own.contains("L:") ? "" : IndyscopeRuntimes.demangle(own);
    }
}
