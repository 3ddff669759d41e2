package java.lang.invoke;

import static java.lang.invoke.IndyscopeRuntimes.startsWithAny;

import jdk.internal.vm.annotation.ForceInline;

/** Groovy 3 to 6. A site of {@code bootstrap} takes its receiver first, and its first static argument is the name. */
final class IndyscopeGroovyAdapter extends IndyscopeAdapter {
    private static final String INDY = "org.codehaus.groovy.vmplugin.v8.";
    /** The flag {@code IndyInterface.SPREAD_CALL}. */
    private static final int SPREAD_CALL = 16;

    private static final String CACHE_SIZE = "groovy.indy.callsite.cache.size";

    private final Class<?> cachingSite;
    /** Zero until Groovy has made its first caching site, and with it read the setting. */
    private int cacheEntries;

    IndyscopeGroovyAdapter(Class<?> bootstrap) throws ReflectiveOperationException {
        String version = IndyscopeRuntimes.version(bootstrap, "groovy", "groovy.lang.GroovySystem", "getVersion");
        IndyscopeRuntimes.checkVersion("groovy", version.replace("-indy", ""), "3.", "4.", "5.", "6.");
        cachingSite = IndyscopeRuntimes.beside(bootstrap, INDY + "CacheableCallSite");
    }

    /** Why the profile may lack Groovy code. The agent itself names classes compiled without invokedynamic. */
    static String diagnose(boolean hasSites) {
        return hasSites
                ? null
                : "Groovy is loaded, but its code shows no sites. It may be @CompileStatic, compiled without"
                        + " invokedynamic, or left out by include or exclude.";
    }

    @Override
    String kind() {
        return "groovy";
    }

    @Override
    void describe(IndyscopeLinkRequest linkage) {
        linkage.receiver = 0;
        if (linkage.bootstrapName().equals("staticArrayAccess")) {
            linkage.name = linkage.type.parameterCount() == 2 ? "getAt" : "putAt";
            linkage.isRuntimeInternal = true;
            return;
        }
        if (linkage.bootstrapName().equals("packedDispatchers")) {
            // Groovy 6: a constant, the table of a class's closure bodies.
            linkage.receiver = IndyscopeLinkRequest.NO_RECEIVER;
            linkage.name = "closure table";
            linkage.isRuntimeInternal = true;
            return;
        }
        linkage.name = describeOperation(linkage);
        // The main method that Groovy writes for a script.
        linkage.isRuntimeInternal = linkage.name.equals("runScript") && linkage.type.parameterType(0) == Class.class;
        linkage.cacheEntries = cacheEntries(linkage.bootstrapClass());
        linkage.cacheSetting = CACHE_SIZE;
        linkage.spreadsArguments = ((Integer) linkage.arguments()[1] & SPREAD_CALL) != 0;
    }

    private static String describeOperation(IndyscopeLinkRequest linkage) {
        String name = (String) linkage.arguments()[0];
        switch (linkage.instructionName) {
            case "init":
                return "new";
            case "cast":
                return "cast to " + IndyscopeRuntimes.after('.', linkage.type.returnType().getTypeName());
            case "setProperty":
                return name + "=";
            case "compoundAssign":
                // The names of the in-place method and of the operator's, such as plusAssign and plus, around a NUL.
                return name.substring(name.indexOf('\0') + 1);
            default:
                return name;
        }
    }

    /** A class stands for its static members. Its cached name is a key that differs from its instances'. */
    @Override
    @ForceInline
    Object typeKey(Object value) {
        return value instanceof Class ? ((Class<?>) value).getName() : value.getClass();
    }

    @Override
    String typeName(Object key) {
        return key instanceof String ? "Class<" + key + ">" : super.typeName(key);
    }

    private int cacheEntries(Class<?> bootstrap) {
        if (cacheEntries == 0) {
            try {
                cacheEntries = (Integer) IndyscopeField.ofStatic(cachingSite, "CACHE_SIZE", int.class);
                IndyscopeNative.recordSetting(CACHE_SIZE, Integer.toString(cacheEntries));
                Class<?> indy = IndyscopeRuntimes.beside(bootstrap, INDY + "IndyInterface");
                threshold(indy, "groovy.indy.optimize.threshold", "INDY_OPTIMIZE_THRESHOLD");
                threshold(indy, "groovy.indy.fallback.threshold", "INDY_FALLBACK_THRESHOLD");
            } catch (ReflectiveOperationException absent) {
                // The sites keep their names, and advice goes without the figure.
            }
        }
        return cacheEntries;
    }

    private static void threshold(Class<?> indy, String setting, String field) throws ReflectiveOperationException {
        IndyscopeNative.recordSetting(setting, IndyscopeField.ofStatic(indy, field, long.class).toString());
    }

    @Override
    Object createCacheLinker(IndyscopeSite site) throws Throwable {
        IndyscopeNative.define("runtimes/groovy/cache");
        return cachingSite.isInstance(site.delegate) ? new IndyscopeGroovyLinker(site.delegate) : null;
    }

    @Override
    int classifyFrame(String className, String method) {
        if (!startsWithAny(className, "groovy.", "org.codehaus.groovy.", "org.apache.groovy.", "groovyjarjar")) {
            return UNCLASSIFIED;
        }
        String simple = IndyscopeRuntimes.after('.', className);
        if (className.startsWith("org.apache.groovy.runtime.indy.")) {
            return DISPATCH;
        }
        if (className.startsWith(INDY) && !startsWithAny(simple, "Java8", "PluginDefault", "IndyMath")) {
            boolean selects = simple.startsWith("Selector") || startsWithAny(method, "selectMethod", "fallback", "resolve", "tryBuild");
            return selects ? FALLBACK : DISPATCH;
        }
        boolean passesOn = startsWithAny(simple, "dgm$", "GeneratedMetaMethod") || simple.equals("Closure") && startsWithAny(method, "call", "invokeCached", "invokeHandle")
                || simple.startsWith("PackedClosure") && startsWithAny(method, "call", "doCall", "dispatch");
        if (passesOn || simple.endsWith("Method") && startsWithAny(method, "invoke", "doMethodInvoke")) {
            return HIDDEN;
        }
        boolean looksUp = simple.contains("MetaClass")
                || startsWithAny(className, "org.codehaus.groovy.reflection.", "org.codehaus.groovy.runtime.metaclass.")
                || simple.equals("InvokerHelper") && startsWithAny(method, "invoke", "getMetaClass", "getProperty", "setProperty");
        return looksUp ? DISPATCH : RUNTIME;
    }
}
