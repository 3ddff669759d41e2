package indyscope;

import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** Where a language registers its adapters. Without the agent, they are never called. */
public final class LanguageAdapters {
    /** Kept by the bootstrap's class, so that a language can still unload. */
    private static final ClassValue<Map<String, LanguageAdapter>> BY_BOOTSTRAP = new ClassValue<>() {
        @Override
        protected Map<String, LanguageAdapter> computeValue(Class<?> bootstrapClass) {
            return new ConcurrentHashMap<>();
        }
    };

    private LanguageAdapters() {}

    /**
     * Gives the adapter the sites that a bootstrap method links from now on. Call it from the static initializer
     * of that method's class.
     *
     * @param bootstrapClass {@code MethodHandles.lookup()} of that class, since an adapter sees the calls' values
     * @param bootstrapMethod the method's name
     * @throws IllegalArgumentException if the lookup lacks private access
     * @throws IllegalStateException if the method has an adapter already
     */
    public static void register(MethodHandles.Lookup bootstrapClass, String bootstrapMethod, LanguageAdapter adapter) {
        Objects.requireNonNull(adapter, "adapter");
        Class<?> owner = bootstrapClass.lookupClass();
        if ((bootstrapClass.lookupModes() & MethodHandles.Lookup.PRIVATE) == 0) {
            throw new IllegalArgumentException("the lookup has no private access to " + owner.getName());
        }
        if (BY_BOOTSTRAP.get(owner).putIfAbsent(bootstrapMethod, adapter) != null) {
            throw new IllegalStateException(owner.getName() + "::" + bootstrapMethod + " has an adapter already");
        }
    }

    /** The agent calls this. */
    static Object bridge(Class<?> bootstrapClass, String bootstrapMethod) {
        LanguageAdapter adapter = BY_BOOTSTRAP.get(bootstrapClass).get(bootstrapMethod);
        return adapter == null ? null : new AdapterBridge(adapter);
    }
}
