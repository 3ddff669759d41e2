package java.lang.invoke;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import jdk.internal.loader.BuiltinClassLoader;

/** Chooses each site's adapter by its bootstrap's class. */
final class IndyscopeAdapters {
    private static final IndyscopeAdapter LAMBDA = new IndyscopeLambdaAdapter();
    private static final IndyscopeAdapter CONCAT = new IndyscopeConcatAdapter();

    /** One adapter per bootstrap class, kept by that class, so that a runtime can still unload. */
    private static final ClassValue<IndyscopeAdapter> BY_BOOTSTRAP = new ClassValue<>() {
        @Override
        protected IndyscopeAdapter computeValue(Class<?> bootstrap) {
            try {
                return remember(create(bootstrap));
            } catch (ReflectiveOperationException | RuntimeException | LinkageError unknownVersion) {
                IndyscopeNative.addDiagnostic("The runtime behind " + bootstrap.getName() + " is of a version that indyscope"
                        + " does not recognise, so its sites have JVM names and Java types (" + unknownVersion + ").");
                return IndyscopeAdapter.GENERIC;
            }
        }
    };

    private static final List<WeakReference<IndyscopeAdapter>> IN_USE = new ArrayList<>();

    private static volatile boolean isRegistryDefined;

    private IndyscopeAdapters() {}

    /** An adapter's constructor throws if it does not recognise its runtime. */
    private static IndyscopeAdapter create(Class<?> bootstrap) throws ReflectiveOperationException {
        switch (bootstrap.getName()) {
            case "java.lang.runtime.SwitchBootstraps":
                IndyscopeNative.define("runtimes/switch");
                return new IndyscopeSwitchAdapter();
            case "java.lang.runtime.ObjectMethods":
                IndyscopeNative.define("runtimes/record");
                return new IndyscopeRecordAdapter();
            case "java.lang.invoke.IndyscopeCallRewriting":
                return new IndyscopeRewrittenCallAdapter();
            case "java.lang.invoke.IndyscopeGroovyCalls":
                return new IndyscopeGroovyHelperAdapter();
            case IndyscopeLambdaAdapter.BODIES:
                return new IndyscopeLambdaBodyAdapter();
            default:
                IndyscopeNative.define("runtimes");
                return IndyscopeRuntime.findAdapter(bootstrap);
        }
    }

    /** Describes a site, and returns the adapter that did. */
    static IndyscopeAdapter describe(IndyscopeLinkRequest linkage) {
        Class<?> bootstrap = linkage.bootstrapClass();
        String name = bootstrap.getName();
        IndyscopeAdapter adapter = name.equals("java.lang.invoke.LambdaMetafactory")
                ? LAMBDA
                : name.equals("java.lang.invoke.StringConcatFactory") ? CONCAT : BY_BOOTSTRAP.get(bootstrap);
        if (adapter == IndyscopeAdapter.GENERIC) {
            IndyscopeNative.define("runtimes/language");
            adapter = IndyscopeLanguageAdapter.of(linkage);
        }
        try {
            linkage.kind = adapter.kind();
            adapter.describe(linkage);
        } catch (RuntimeException unexpected) {
            IndyscopeNative.addDiagnostic("Some sites of " + linkage.bootstrap + " have a shape that indyscope does not"
                    + " recognise, so they have JVM names and Java types.");
            adapter = IndyscopeAdapter.GENERIC;
            linkage.name = linkage.instructionName;
            linkage.firstArgument = 0;
            adapter.describe(linkage);
        }
        linkage.hasAdapter = adapter != IndyscopeAdapter.GENERIC;
        if (linkage.method == null && adapter != LAMBDA && adapter != CONCAT) {
            linkage.adapter = adapter;
        }
        return adapter;
    }

    /** Returns the offset at which each line starts if the line numbers of {@code type} are character offsets, or else null. */
    @IndyscopeBinding
    static int[] findLineStarts(Class<?> type) {
        ClassLoader loader = IndyscopeJdk.loaderOf(type);
        // Only generated code has such numbers, so a plain program need not define the registry.
        if (loader == null || loader instanceof BuiltinClassLoader) {
            return null;
        }
        if (!isRegistryDefined) {
            IndyscopeNative.define("runtimes");
            isRegistryDefined = true;
        }
        IndyscopeRuntime runtime = IndyscopeRuntime.findRuntime(type.getName());
        return runtime == null ? null : runtime.findLineStarts(type);
    }

    /** Makes an adapter's frame rules count for as long as it lives. */
    static IndyscopeAdapter remember(IndyscopeAdapter adapter) {
        if (adapter != IndyscopeAdapter.GENERIC && !inUse().contains(adapter)) {
            synchronized (IN_USE) {
                for (int i = IN_USE.size() - 1; i >= 0; i--) {
                    if (IN_USE.get(i).get() == null) {
                        IN_USE.remove(i);
                    }
                }
                IN_USE.add(new WeakReference<>(adapter));
            }
            IndyscopeNative.frameRulesChanged();
        }
        return adapter;
    }

    private static List<IndyscopeAdapter> inUse() {
        List<IndyscopeAdapter> adapters = new ArrayList<>();
        synchronized (IN_USE) {
            for (WeakReference<IndyscopeAdapter> reference : IN_USE) {
                IndyscopeAdapter adapter = reference.get();
                if (adapter != null) {
                    adapters.add(adapter);
                }
            }
        }
        return adapters;
    }

    /** The adapter that gives a frame a role, or null. Called from Rust. */
    @IndyscopeBinding
    static IndyscopeAdapter ofFrame(String className, String method) {
        for (IndyscopeAdapter adapter : inUse()) {
            if (adapter.classifyFrame(className, method) != IndyscopeAdapter.UNCLASSIFIED) {
                return adapter;
            }
        }
        return null;
    }
}
