package smalltalk;

import indyscope.CachedTarget;
import indyscope.CachingAdapter;
import indyscope.LinkedSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.SwitchPoint;
import java.util.Set;

/** All that indyscope knows of the language. */
final class SendAdapter implements CachingAdapter {
    @Override
    public int receiver(LinkedSite site) {
        return site.type().parameterCount() - 1;
    }

    @Override
    public String operation(LinkedSite site) {
        return (String) site.arguments().get(0);
    }

    @Override
    public String method(LinkedSite site) {
        return (String) site.arguments().get(1);
    }

    @Override
    public Object typeKey(Object value) {
        return ((Obj) value).behavior;
    }

    @Override
    public String typeName(Object key) {
        return ((Behavior) key).name;
    }

    @Override
    public boolean isNonLocalReturn(Throwable thrown) {
        return thrown instanceof Primitives.Return;
    }

    @Override
    public Set<String> fallbackMethods() {
        return Set.of("smalltalk.Sends::find", "smalltalk.Behavior::find");
    }

    @Override
    public CachedTarget lookup(LinkedSite site, Object key) {
        SwitchPoint unchanged = Behavior.unchanged(operation(site));
        MethodHandle method = ((Behavior) key).find(operation(site));
        return method == null ? null : new CachedTarget(method, unchanged);
    }
}
