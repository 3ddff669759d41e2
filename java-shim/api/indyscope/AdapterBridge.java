package indyscope;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.SwitchPoint;
import java.util.Set;

/** An adapter in the JDK's types alone, which are all that the agent can name. It finds these methods by name. */
final class AdapterBridge {
    private final LanguageAdapter adapter;

    AdapterBridge(LanguageAdapter adapter) {
        this.adapter = adapter;
    }

    Object[] describe(Class<?> caller, String name, MethodType type, Object[] arguments) {
        LinkedSite site = new LinkedSite(caller, name, type, arguments);
        return new Object[] {
            site, adapter.receiver(site), adapter.operation(site), adapter.file(site), adapter.method(site), adapter.line(site)
        };
    }

    /** A handle that is bound to the adapter, which the JIT compiler can so inline. */
    MethodHandle typeKey() throws ReflectiveOperationException {
        return MethodHandles.lookup().findVirtual(LanguageAdapter.class, "typeKey", MethodType.genericMethodType(1)).bindTo(adapter);
    }

    String typeName(Object key) {
        return adapter.typeName(key);
    }

    boolean isNonLocalReturn(Throwable thrown) {
        return adapter.isNonLocalReturn(thrown);
    }

    Set<String> fallbackMethods() {
        return adapter.fallbackMethods();
    }

    boolean caches() {
        return adapter instanceof CachingAdapter;
    }

    Object[] lookup(Object site, Object key) {
        CachedTarget target = ((CachingAdapter) adapter).lookup((LinkedSite) site, key);
        return target == null ? null : new Object[] {target.handle, target.validWhile.toArray(new SwitchPoint[0])};
    }
}
