package java.lang.invoke;

import static java.lang.invoke.MethodHandleNatives.Constants.REF_invokeVirtual;
import static java.lang.invoke.MethodHandles.Lookup.IMPL_LOOKUP;

import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import jdk.internal.vm.annotation.ForceInline;

/**
 * Stands for an adapter that a language has registered through the API jar. That is the one kind of
 * application code that the shim runs, so whatever it throws stops here.
 */
final class IndyscopeLanguageAdapter extends IndyscopeAdapter {
    private static final String REGISTRY = "indyscope.LanguageAdapters";

    /** By bootstrap method, kept by its class. */
    private static final ClassValue<Map<String, IndyscopeAdapter>> FOUND = new ClassValue<>() {
        @Override
        protected Map<String, IndyscopeAdapter> computeValue(Class<?> bootstrap) {
            return new ConcurrentHashMap<>();
        }
    };

    final boolean caches;
    private final MethodHandle describe;
    private final MethodHandle typeKey;
    private final MethodHandle typeName;
    private final MethodHandle isNonLocalReturn;
    private final MethodHandle lookup;
    /** Each as {@code CLASS::METHOD}. */
    private final Set<String> fallbackMethods;

    private IndyscopeLanguageAdapter(Object bridge) throws Throwable {
        describe = bind(bridge, "describe", Object[].class, Class.class, String.class, MethodType.class, Object[].class);
        typeKey = (MethodHandle) bind(bridge, "typeKey", MethodHandle.class).invokeExact();
        typeName = bind(bridge, "typeName", String.class, Object.class);
        isNonLocalReturn = bind(bridge, "isNonLocalReturn", boolean.class, Throwable.class);
        lookup = bind(bridge, "lookup", Object[].class, Object.class, Object.class);
        caches = (boolean) bind(bridge, "caches", boolean.class).invokeExact();
        fallbackMethods = readFallbackMethods(bridge);
    }

    /** Returns an empty set if the language's adapter throws, or if its API jar predates the method. */
    private static Set<String> readFallbackMethods(Object bridge) {
        try {
            Set<?> names = (Set<?>) bind(bridge, "fallbackMethods", Set.class).invokeExact();
            return Set.copyOf(Arrays.asList(names.toArray(new String[0])));
        } catch (Throwable failure) {
            return Set.of();
        }
    }

    private static MethodHandle bind(Object bridge, String name, Class<?> result, Class<?>... parameters)
            throws ReflectiveOperationException {
        return IMPL_LOOKUP.findVirtual(bridge.getClass(), name, MethodType.methodType(result, parameters)).bindTo(bridge);
    }

    /** The adapter registered for the site's bootstrap method, or the generic one. */
    static IndyscopeAdapter of(IndyscopeLinkRequest linkage) {
        Class<?> bootstrap = linkage.bootstrapClass();
        IndyscopeAdapter adapter = FOUND.get(bootstrap).get(linkage.bootstrapName());
        if (adapter != null) {
            return adapter;
        }
        try {
            Object bridge = registered(bootstrap, linkage.bootstrapName());
            if (bridge == null) {
                return GENERIC;
            }
            adapter = IndyscopeAdapters.remember(new IndyscopeLanguageAdapter(bridge));
            FOUND.get(bootstrap).put(linkage.bootstrapName(), adapter);
            return adapter;
        } catch (Throwable failure) {
            IndyscopeNative.addDiagnostic("The adapter for " + linkage.bootstrap + " could not be used: " + failure.getClass().getName() + ".");
            return GENERIC;
        }
    }

    /** Looks only at a registry that is loaded already, so no class loader is asked for anything. */
    private static Object registered(Class<?> bootstrap, String method) throws Throwable {
        MemberName findLoaded = IMPL_LOOKUP.resolveOrFail(
                REF_invokeVirtual, ClassLoader.class, "findLoadedClass", MethodType.methodType(Class.class, String.class));
        for (ClassLoader loader = IndyscopeJdk.loaderOf(bootstrap); loader != null; loader = loader.getParent()) {
            Class<?> registry = Class.class.cast((Object) MethodHandle.linkToSpecial((Object) loader, (Object) REGISTRY, findLoaded));
            if (registry != null) {
                MethodType type = MethodType.methodType(Object.class, Class.class, String.class);
                return (Object) IMPL_LOOKUP.findStatic(registry, "bridge", type).invokeExact(bootstrap, method);
            }
        }
        return null;
    }

    @Override
    void describe(IndyscopeLinkRequest linkage) {
        Object[] described;
        try {
            described = (Object[]) describe.invokeExact(linkage.caller, linkage.instructionName, linkage.type, linkage.arguments());
        } catch (Throwable failure) {
            throw new IllegalStateException(failure);
        }
        int receiver = (Integer) described[1];
        if (receiver < IndyscopeLinkRequest.NO_RECEIVER || receiver >= linkage.type.parameterCount()) {
            throw new IndexOutOfBoundsException(receiver);
        }
        linkage.needsDistinctLinker = caches;
        linkage.adapterData = described[0];
        linkage.receiver = receiver;
        linkage.name = described[2] == null ? linkage.name : (String) described[2];
        linkage.file = (String) described[3];
        linkage.method = (String) described[4];
        linkage.line = (Integer) described[5];
    }

    /** Null for null, and where the adapter fails: no cache entry takes such a call. */
    @ForceInline
    @IndyscopeHidden
    Object keyOrNull(Object value) {
        try {
            return value == null ? null : (Object) typeKey.invokeExact(value);
        } catch (Throwable failure) {
            return null;
        }
    }

    @ForceInline
    @IndyscopeHidden
    @Override
    Object typeKey(Object value) {
        Object key = keyOrNull(value);
        return key == null ? value.getClass() : key;
    }

    @ForceInline
    @Override
    boolean hasCostlyKeys() {
        return true;
    }

    @Override
    String typeName(Object key) {
        String name;
        try {
            name = (String) typeName.invokeExact(key);
        } catch (Throwable failure) {
            name = null;
        }
        return name != null ? name : super.typeName(key instanceof Class ? key : key.getClass());
    }

    @Override
    boolean isNonLocalReturn(Throwable thrown) {
        try {
            return (boolean) isNonLocalReturn.invokeExact(thrown);
        } catch (Throwable failure) {
            return false;
        }
    }

    @Override
    int classifyFrame(String className, String method) {
        return fallbackMethods.contains(className + "::" + method) ? FALLBACK : UNCLASSIFIED;
    }

    /** The target for a key and its switch points, or null. */
    Object[] lookup(IndyscopeSite site, Object key) throws Throwable {
        return (Object[]) lookup.invokeExact(site.adapterData, key);
    }
}
