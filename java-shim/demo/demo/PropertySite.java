package demo;

import static java.lang.invoke.MethodType.methodType;

import indyscope.CachedTarget;
import indyscope.CachingAdapter;
import indyscope.LanguageAdapters;
import indyscope.LinkedSite;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.Set;

/**
 * The script's read of a property. It has the flaw that the demo shows: it caches the first receiver's class only,
 * and looks up the getter of any other class by reflection, on every call.
 */
final class PropertySite extends MutableCallSite {
    static final MethodType TYPE = methodType(long.class, Object.class);

    private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

    static {
        LanguageAdapters.register(LOOKUP, "bootstrap", new Adapter());
    }

    private final String property;
    private boolean isCacheFull;

    private PropertySite(String property) {
        super(TYPE);
        this.property = property;
    }

    static CallSite bootstrap(MethodHandles.Lookup caller, String property, MethodType type) throws ReflectiveOperationException {
        PropertySite site = new PropertySite(property);
        MethodHandle handleMiss = LOOKUP.bind(site, "handleMiss", methodType(MethodHandle.class, Object.class));
        site.setTarget(MethodHandles.foldArguments(MethodHandles.exactInvoker(type), handleMiss));
        return site;
    }

    /** Returns the getter for {@code receiver}, and caches it if it is the first. */
    private MethodHandle handleMiss(Object receiver) throws ReflectiveOperationException {
        MethodHandle getter = findGetter(receiver.getClass(), property);
        if (!isCacheFull) {
            isCacheFull = true;
            MethodHandle guard = LOOKUP.bind(receiver.getClass(), "isInstance", methodType(boolean.class, Object.class));
            setTarget(MethodHandles.guardWithTest(guard, getter, getTarget()));
        }
        return getter;
    }

    private static MethodHandle findGetter(Class<?> type, String property) throws ReflectiveOperationException {
        return LOOKUP.unreflect(type.getMethod(property)).asType(TYPE);
    }

    /** Describes the sites to indyscope, and promises that a getter depends only on the receiver's class. */
    private static final class Adapter implements CachingAdapter {
        @Override
        public Object typeKey(Object value) {
            return value.getClass();
        }

        @Override
        public String typeName(Object key) {
            return ((Class<?>) key).getName();
        }

        @Override
        public Set<String> fallbackMethods() {
            return Set.of("demo.PropertySite::handleMiss", "demo.PropertySite::findGetter");
        }

        @Override
        public CachedTarget lookup(LinkedSite site, Object key) {
            try {
                return new CachedTarget(findGetter((Class<?>) key, site.name()));
            } catch (ReflectiveOperationException noGetter) {
                return null;
            }
        }
    }
}
