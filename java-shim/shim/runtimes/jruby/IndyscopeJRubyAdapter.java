package java.lang.invoke;

import static java.lang.invoke.IndyscopeRuntimes.beside;
import static java.lang.invoke.IndyscopeRuntimes.startsWithAny;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Objects;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * JRuby 9.3, 9.4 and 10. An instruction is named {@code OPERATION:NAME}. An object's type is its Ruby
 * class, singleton or not, and a block's is its body, since those are what JRuby's own guards compare.
 */
final class IndyscopeJRubyAdapter extends IndyscopeAdapter {
    private static final String INDY = "org.jruby.ir.targets.indy.";
    private static final String MAX_POLY = "jruby.invokedynamic.maxpoly";
    /** A yield binds this many blocks, whatever the settings say. */
    private static final int YIELD_ENTRIES = 2;
    /** Namespaces can form a cycle. */
    private static final int MAX_NESTING = 16;

    /** How the name of a compiled Ruby method starts. Its last character parts the rest. */
    private static final String MARK_9 = "RUBY$";

    private static final String MARK_10 = "\ufe0f\u2764\u00a0";

    private final IndyscopeField metaClass;
    private final IndyscopeField baseName;
    private final IndyscopeField parent;
    private final IndyscopeField attached;
    private final IndyscopeField realClass;
    private final IndyscopeField blockBody;
    private final IndyscopeField blockFile;
    private final IndyscopeField blockLine;
    private final IndyscopeField firstExplicitArgument;
    /** The module that an entry in a chain of ancestors stands for. */
    private final IndyscopeField origin;
    private final int maxPoly;
    private final Class<?> ruby;
    /** The {@code IndyscopeJRubyInternals} once a site has asked for a cache, or the reason why there are none. */
    private volatile Object cacheInternals;

    /** {@code ruby} is the class {@code org.jruby.Ruby}. */
    IndyscopeJRubyAdapter(Class<?> ruby) throws ReflectiveOperationException {
        IndyscopeRuntimes.checkVersion("jruby", version(ruby), "9.3.", "9.4.", "10.");
        Class<?> object = beside(ruby, "org.jruby.RubyBasicObject");
        Class<?> module = beside(ruby, "org.jruby.RubyModule");
        Class<?> body = beside(ruby, "org.jruby.runtime.IRBlockBody");
        Class<?> rubyClass = beside(ruby, "org.jruby.RubyClass");
        metaClass = new IndyscopeField(object, "metaClass", rubyClass);
        realClass = new IndyscopeField(rubyClass, "realClass", rubyClass);
        baseName = new IndyscopeField(module, "baseName", String.class);
        parent = new IndyscopeField(module, "parent", module);
        attached = new IndyscopeField(beside(ruby, "org.jruby.MetaClass"), "attached", object);
        blockBody = new IndyscopeField(beside(ruby, "org.jruby.runtime.Block"), "body", beside(ruby, "org.jruby.runtime.BlockBody"));
        blockFile = new IndyscopeField(body, "fileName", String.class);
        blockLine = new IndyscopeField(body, "lineNumber", int.class);
        firstExplicitArgument = new IndyscopeField(beside(ruby, INDY + "InvokeSite"), "argOffset", int.class);
        origin = new IndyscopeField(beside(ruby, "org.jruby.IncludedModule"), "origin", module);
        this.ruby = ruby;
        maxPoly = Integer.parseInt(setting(ruby, "INVOKEDYNAMIC_MAXPOLY", MAX_POLY));
        setting(ruby, "INVOKEDYNAMIC_MAXFAIL", "jruby.invokedynamic.maxfail");
    }

    private static String version(Class<?> ruby) throws ReflectiveOperationException {
        return (String) IndyscopeField.ofStatic(beside(ruby, "org.jruby.runtime.Constants"), "VERSION", String.class);
    }

    /** Records and returns an option's value. Having JRuby load it would fix it too early. */
    private static String setting(Class<?> ruby, String field, String property) throws ReflectiveOperationException {
        Class<?> type = beside(ruby, "com.headius.options.Option");
        Object option = IndyscopeField.ofStatic(beside(ruby, "org.jruby.util.cli.Options"), field, type);
        Object value = new IndyscopeField(type, "value", Object.class).of(option);
        value = value != null ? value : IndyscopeRuntimes.property(property);
        value = value != null ? value : new IndyscopeField(type, "defval", Object.class).of(option);
        IndyscopeNative.recordSetting(property, String.valueOf(value));
        return String.valueOf(value);
    }

    /** Why the profile may lack Ruby code. */
    static String diagnose(Class<?> ruby, boolean hasSites) throws ReflectiveOperationException {
        IndyscopeNative.recordRuntimeVersion("jruby", version(ruby));
        if (!Boolean.parseBoolean(setting(ruby, "COMPILE_INVOKEDYNAMIC", "jruby.compile.invokedynamic"))) {
            return "JRuby is making its calls without invokedynamic, so they have no sites."
                    + " Start it with -Xcompile.invokedynamic=true (java -Djruby.compile.invokedynamic=true).";
        }
        if (!hasSites) {
            return "JRuby is loaded, but its code shows no sites. It may all be interpreted (--dev, -X-C, or nothing"
                    + " is hot yet), or left out by include or exclude.";
        }
        String threshold = setting(ruby, "JIT_THRESHOLD", "jruby.jit.threshold");
        return threshold.equals("0")
                ? null
                : "JRuby interprets a method's first " + threshold + " calls or more, which have no sites."
                        + " -Xjit.threshold=0 shows them.";
    }

    @Override
    String kind() {
        return "jruby";
    }

    @Override
    void describe(IndyscopeLinkRequest linkage) {
        String instruction = linkage.instructionName;
        int colon = instruction.indexOf(':');
        String operation = colon < 0 ? instruction : instruction.substring(0, colon);
        int end = instruction.indexOf(':', colon + 1);
        String name = identifier(instruction.substring(colon + 1, end < 0 ? instruction.length() : end));
        linkage.firstArgument = linkage.type.parameterCount();

        if (operation.endsWith("Super") || operation.endsWith("SuperIter")) {
            dispatchesOn(2, linkage, "super");
            linkage.cacheEntries = 1;
        } else if (firstExplicitArgument.isIn(linkage.delegate)) {
            name = operation.equals("aref") ? "[]" : operation.equals("asString") ? "to_s" : name;
            cachesByClass(firstExplicitArgument.intOf(linkage.delegate) - 1, linkage, name);
        } else {
            describeOther(linkage, operation, name);
        }
    }

    private void describeOther(IndyscopeLinkRequest linkage, String operation, String name) {
        switch (operation) {
            case "fixnumOperator":
            case "floatOperator":
                dispatchesOn(2, linkage, name);
                break;
            case "ivarGet":
            case "ivarSet":
                cachesByClass(0, linkage, operation.equals("ivarSet") ? name + "=" : name);
                break;
            case "yield":
            case "yieldSpecific":
            case "yieldValues":
                dispatchesOn(1, linkage, "yield");
                linkage.cacheEntries = YIELD_ENTRIES;
                break;
            case "get":
            case "set":
                linkage.name = operation.equals("set") ? name + "=" : name;
                break;
            case "searchConst":
            case "searchModuleForConst":
            case "inheritanceSearchConst":
            case "lexicalSearchConst":
                linkage.name = identifier((String) linkage.arguments()[0]);
                break;
            case "buildDynamicString":
                linkage.name = "string interpolation";
                linkage.firstArgument = 1;
                break;
            case "dregexp":
                linkage.name = "regexp interpolation";
                break;
            default:
                linkage.name = linkage.bootstrapName().equals("prepareBlock") ? "block" : name;
                linkage.isRuntimeInternal = true;
        }
    }

    private static void dispatchesOn(int receiver, IndyscopeLinkRequest linkage, String name) {
        Objects.checkIndex(receiver, linkage.type.parameterCount());
        linkage.receiver = receiver;
        linkage.firstArgument = receiver;
        linkage.name = name;
    }

    private void cachesByClass(int receiver, IndyscopeLinkRequest linkage, String name) {
        dispatchesOn(receiver, linkage, name);
        linkage.cacheEntries = maxPoly;
        linkage.cacheSetting = MAX_POLY;
    }

    /** JRuby keeps an identifier's bytes as characters. */
    private static String identifier(String mangled) {
        String bytes = IndyscopeRuntimes.demangle(mangled);
        String text = new String(bytes.getBytes(ISO_8859_1), UTF_8);
        return new String(text.getBytes(UTF_8), ISO_8859_1).equals(bytes) ? text : bytes;
    }

    @ForceInline
    @IndyscopeHidden
    @Override
    Object typeKey(Object value) {
        if (!metaClass.isIn(value)) {
            return blockKey(value);
        }
        Object rubyClass = metaClass.of(value);
        return rubyClass != null ? rubyClass : value.getClass();
    }

    @DontInline
    @IndyscopeHidden
    private Object blockKey(Object value) {
        Object body = blockBody.of(value);
        // A block that is written in Java may have a new body each time.
        return blockFile.isIn(body) ? body : (body == null ? value : body).getClass();
    }

    @ForceInline
    @Override
    boolean hasCostlyKeys() {
        return true;
    }

    @Override
    String typeName(Object key) {
        if (blockFile.isIn(key)) {
            return "block at " + IndyscopeRuntimes.after('/', (String) blockFile.of(key)) + ":" + (blockLine.intOf(key) + 1);
        }
        if (!(key instanceof Class)) {
            return className(key, MAX_NESTING);
        }
        String javaName = super.typeName(key);
        if (javaName.equals("[Lorg.jruby.runtime.builtin.IRubyObject;")) {
            return "*arguments";
        }
        return javaName.endsWith(".NullBlockBody") ? "no block" : javaName.contains("Block") ? "built-in block" : javaName;
    }

    /** As {@code Module#inspect} gives it, without addresses. */
    private String className(Object module, int nesting) {
        if (module == null || nesting == 0) {
            return "...";
        }
        if (origin.of(module) != null) {
            return className(origin.of(module), nesting - 1);
        }
        Object owner = attached.of(module);
        if (owner != null && baseName.isIn(owner)) {
            return "#<Class:" + className(owner, nesting - 1) + ">";
        }
        if (owner != null) {
            return "#<Class:#<" + className(realClass.of(module), nesting - 1) + ">>";
        }
        String name = (String) baseName.of(module);
        if (name == null) {
            return "#<Class>";
        }
        Object outer = parent.of(module);
        boolean topLevel = outer == null || "Object".equals(baseName.of(outer)) && parent.of(outer) == null;
        return topLevel ? identifier(name) : className(outer, nesting - 1) + "::" + identifier(name);
    }

    /** A block's {@code return} and {@code break}, and {@code throw}. */
    @Override
    boolean isNonLocalReturn(Throwable thrown) {
        return startsWithAny(thrown.getClass().getName(), "org.jruby.ir.runtime.IR", "org.jruby.exceptions.CatchThrow");
    }

    @Override
    Object createCacheLinker(IndyscopeSite site) throws Throwable {
        if (cacheInternals == null) {
            IndyscopeNative.define("runtimes/jruby/cache");
            try {
                cacheInternals = new IndyscopeJRubyInternals(this, ruby, version(ruby));
            } catch (ReflectiveOperationException | RuntimeException unusable) {
                cacheInternals = unusable;
            }
        }
        if (cacheInternals instanceof Throwable) {
            throw (Throwable) cacheInternals;
        }
        return IndyscopeJRubyLinker.create((IndyscopeJRubyInternals) cacheInternals, site.delegate);
    }

    /** Whether {@code module} has a name, or is the singleton class of a module that has one. Others are often short-lived. */
    boolean isNamed(Object module) {
        Object owner = attached.of(module);
        return baseName.of(owner != null ? owner : module) != null || origin.of(module) != null && baseName.of(origin.of(module)) != null;
    }

    @Override
    int classifyFrame(String className, String method) {
        if (startsWithAny(method, MARK_9, MARK_10)) {
            return method.endsWith("$__VARARGS__") || method.endsWith("\u00a0**") ? HIDDEN : PROGRAM;
        }
        if (className.startsWith("com.headius.invokebinder.")) {
            return FALLBACK;
        }
        if (!startsWithAny(className, "org.jruby.", "org.joni.", "org.jcodings.", "jnr.", "com.headius.")) {
            return UNCLASSIFIED;
        }
        String simple = IndyscopeRuntimes.after('.', className);
        if (startsWithAny(className, INDY, "org.jruby.runtime.invokedynamic.")) {
            return siteRole(simple, method);
        }
        if (simple.equals("RubyModule") && startsWithAny(method, "searchWithCache", "searchMethod", "cacheHit")) {
            return DISPATCH;
        }
        boolean passesOn = className.contains("$INVOKER$")
                || startsWithAny(className, "org.jruby.internal.runtime.methods.", "org.jruby.runtime.callsite.", "org.jruby.ir.instructions.")
                || simple.equals("Block")
                || simple.endsWith("BlockBody")
                || simple.endsWith("InterpreterEngine")
                || simple.equals("IRRuntimeHelpers") && method.startsWith("yield");
        return passesOn ? HIDDEN : RUNTIME;
    }

    private static int siteRole(String site, String method) {
        if (startsWithAny(method, "test", "fixnumTest", "floatTest", "pollAndGetClass")) {
            return DISPATCH;
        }
        // These two are meant to run their calls themselves.
        if (site.contains("Super") || site.equals("YieldSite")) {
            return DISPATCH;
        }
        if (site.equals("MathLinker")) {
            return startsWithAny(method, "fixnumOperator", "floatOperator") ? FALLBACK : HIDDEN;
        }
        boolean looksUp = site.endsWith("InvokeSite") || startsWithAny(site, "VariableSite", "ConstantLookupSite", "GlobalSite");
        return looksUp ? FALLBACK : RUNTIME;
    }

    /** As in a Ruby backtrace. The JVM's name holds the kind of scope, its name, and a number. */
    @Override
    String methodName(String className, String method) {
        if (method.startsWith("INTERPRET_") && className.equals("org.jruby.ir.interpreter.Interpreter")) {
            return "(interpreted Ruby)";
        }
        String mark = method.startsWith(MARK_9) ? MARK_9 : MARK_10;
        if (!method.startsWith(mark)) {
            return null;
        }
        String[] parts = method.substring(mark.length()).replace(mark.charAt(mark.length() - 1), ';').split(";");
        String name = parts.length > 1 ? identifier(parts[1]) : "";
        switch (parts[0]) {
            case "script":
                return "<main>";
            case "metaclass":
                return "singleton class";
            case "class":
            case "module":
                return "<" + parts[0] + ":" + name + ">";
            case "block":
            case "{}":
                return "block in " + name;
            default:
                return name;
        }
    }
}
