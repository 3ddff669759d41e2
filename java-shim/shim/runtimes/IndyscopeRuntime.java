package java.lang.invoke;

import static java.lang.invoke.IndyscopeRuntimes.startsWithAny;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * The registry of language runtimes. A runtime is one constant here and the directory of the same name in lower case,
 * which is also the kind of its sites. That directory is defined only once the runtime is seen.
 */
enum IndyscopeRuntime {
    GROOVY("Groovy", "org.codehaus.groovy.vmplugin.", "v8.IndyInterface",
            "groovy. groovyjarjar org.codehaus.groovy. org.apache.groovy.",
            "groovy.lang.GroovySystem") {
        @Override
        IndyscopeAdapter createAdapter(Class<?> anchor) throws ReflectiveOperationException {
            return new IndyscopeGroovyAdapter(anchor);
        }

        @Override
        String explainMissingSites(Class<?> marker, boolean hasSites) throws ReflectiveOperationException {
            return IndyscopeGroovyAdapter.diagnose(hasSites);
        }
    },
    JRUBY("JRuby", "org.jruby.", "Ruby", "org.jruby.", "org.jruby.Ruby") {
        @Override
        IndyscopeAdapter createAdapter(Class<?> anchor) throws ReflectiveOperationException {
            return new IndyscopeJRubyAdapter(anchor);
        }

        @Override
        String explainMissingSites(Class<?> marker, boolean hasSites) throws ReflectiveOperationException {
            return IndyscopeJRubyAdapter.diagnose(marker, hasSites);
        }
    },
    NASHORN("Nashorn", "org.openjdk.nashorn.internal. jdk.nashorn.internal.", "runtime.Context",
            "org.openjdk.nashorn. jdk.nashorn.",
            "org.openjdk.nashorn.internal.runtime.Context jdk.nashorn.internal.runtime.Context") {
        @Override
        IndyscopeAdapter createAdapter(Class<?> anchor) throws ReflectiveOperationException {
            return new IndyscopeNashornAdapter(anchor);
        }
    },
    RHINO("Rhino", "org.mozilla.javascript.", "ScriptableObject", "org.mozilla.javascript. org.mozilla.classfile.",
            "org.mozilla.javascript.Context") {
        @Override
        IndyscopeAdapter createAdapter(Class<?> anchor) throws ReflectiveOperationException {
            return new IndyscopeRhinoAdapter(anchor);
        }

        @Override
        String explainMissingSites(Class<?> marker, boolean hasSites) {
            return hasSites ? null : IndyscopeRhinoAdapter.NO_SITES;
        }
    },
    PAINLESS("Painless", "org.opensearch.painless. org.elasticsearch.painless.", "DefBootstrap",
            "org.opensearch.painless. org.elasticsearch.painless.",
            "org.opensearch.painless.PainlessScriptEngine org.elasticsearch.painless.PainlessScriptEngine") {
        @Override
        IndyscopeAdapter createAdapter(Class<?> anchor) throws ReflectiveOperationException {
            return new IndyscopePainlessAdapter(anchor);
        }

        @Override
        int[] findLineStarts(Class<?> type) {
            IndyscopeNative.define("runtimes/painless");
            return IndyscopePainlessAdapter.findLineStarts(type);
        }
    };

    /** Holds the adapter, or the name of a version that has none. The anchor keeps it, so that the runtime can still unload. */
    private static final ClassValue<Object> BY_ANCHOR = new ClassValue<>() {
        @Override
        protected Object computeValue(Class<?> anchor) {
            IndyscopeRuntime runtime = findRuntime(anchor.getName());
            try {
                IndyscopeNative.define("runtimes/" + runtime.getKind());
                return runtime.createAdapter(anchor);
            } catch (ReflectiveOperationException | RuntimeException | LinkageError unknown) {
                IndyscopeNative.addDiagnostic("indyscope does not recognise this version of " + runtime.displayName + " ("
                        + unknown.getMessage() + "), so its sites have JVM names and Java types.");
                return unknown instanceof UnsupportedOperationException ? unknown.getMessage() : "(unknown)";
            }
        }
    };

    private final String displayName;
    private final String[] bootstrapPackages;
    private final String anchorSuffix;
    private final String[] packages;
    private final String[] markers;

    /**
     * Lists are separated by spaces.
     *
     * @param bootstrapPackages the prefixes of its bootstrap classes
     * @param anchorSuffix after such a prefix, names the class from which its one adapter is made
     * @param packages the prefixes of all its classes
     * @param markers the classes that show it to be loaded; the first that is there explains missing sites
     */
    IndyscopeRuntime(String displayName, String bootstrapPackages, String anchorSuffix, String packages, String markers) {
        this.displayName = displayName;
        this.bootstrapPackages = bootstrapPackages.split(" ");
        this.anchorSuffix = anchorSuffix;
        this.packages = packages.split(" ");
        this.markers = markers.split(" ");
    }

    /** Throws if the runtime's version is not one that the adapter knows. */
    abstract IndyscopeAdapter createAdapter(Class<?> anchor) throws ReflectiveOperationException;

    /** Returns why the profile may lack code of this runtime, or null. */
    String explainMissingSites(Class<?> marker, boolean hasSites) throws ReflectiveOperationException {
        return hasSites
                ? null
                : displayName + " is loaded, but its code shows no sites. No script may have run yet, or include or exclude"
                        + " left them out.";
    }

    /** Returns the offset at which each line starts if the line numbers of {@code type} are character offsets, or else null. */
    int[] findLineStarts(Class<?> type) {
        return null;
    }

    private String getKind() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Returns the runtime that the class named {@code className} is part of, or null. */
    static IndyscopeRuntime findRuntime(String className) {
        for (IndyscopeRuntime runtime : values()) {
            if (startsWithAny(className, runtime.packages)) {
                return runtime;
            }
        }
        return null;
    }

    /** Returns a value of {@link #BY_ANCHOR}, or null if {@code bootstrap} is no runtime's. */
    private static Object findAdapterOrVersion(Class<?> bootstrap) throws ClassNotFoundException {
        IndyscopeRuntime runtime = findRuntime(bootstrap.getName());
        for (String prefix : runtime == null ? new String[0] : runtime.bootstrapPackages) {
            if (bootstrap.getName().startsWith(prefix)) {
                return BY_ANCHOR.get(IndyscopeRuntimes.beside(bootstrap, prefix + runtime.anchorSuffix));
            }
        }
        return null;
    }

    /** Returns the adapter for the sites of {@code bootstrap}: its runtime's, or else the generic one. */
    static IndyscopeAdapter findAdapter(Class<?> bootstrap) throws ClassNotFoundException {
        Object found = findAdapterOrVersion(bootstrap);
        return found instanceof IndyscopeAdapter ? (IndyscopeAdapter) found : IndyscopeAdapter.GENERIC;
    }

    /** Throws a bailout if {@code site} belongs to a version of a runtime that has no adapter. */
    static void checkRecognized(IndyscopeSite site) throws ClassNotFoundException {
        Class<?> bootstrap = site.bootstrapMethod.internalMemberName().getDeclaringClass();
        Object found = site.adapter == IndyscopeAdapter.GENERIC ? findAdapterOrVersion(bootstrap) : null;
        if (found instanceof String) {
            throw IndyscopeCacheBailout.UNKNOWN_VERSION.bailout(findRuntime(bootstrap.getName()).displayName, found);
        }
    }

    /** Returns the kind of the runtime that the class named {@code className} is part of, or null. */
    @IndyscopeBinding
    static String findKind(String className) {
        IndyscopeRuntime runtime = findRuntime(className);
        return runtime == null ? null : runtime.getKind();
    }

    @IndyscopeBinding
    static String[] listMarkers() {
        List<String> names = new ArrayList<>();
        for (IndyscopeRuntime runtime : values()) {
            names.addAll(List.of(runtime.markers));
        }
        return names.toArray(new String[0]);
    }

    /** Returns why the profile may lack code of the runtime of {@code marker}, or null. */
    @IndyscopeBinding
    static String diagnose(Class<?> marker, boolean hasSites) throws ReflectiveOperationException {
        if (MethodHandleStatics.UNSAFE.shouldBeInitialized(marker)) {
            return null;
        }
        IndyscopeRuntime runtime = findRuntime(marker.getName());
        IndyscopeNative.define("runtimes/" + runtime.getKind());
        return runtime.explainMissingSites(marker, hasSites);
    }
}
