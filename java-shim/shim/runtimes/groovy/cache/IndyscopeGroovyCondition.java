package java.lang.invoke;

import static java.lang.invoke.IndyscopeGroovyRuntime.readField;
import static java.lang.invoke.MethodHandleStatics.UNSAFE;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import jdk.internal.vm.annotation.ForceInline;

/**
 * A part of Groovy's state that a lookup read, with the value that it had before the lookup.
 *
 * <p>Groovy raises a class's version for most changes, but not for all. Each subclass names the ones that it detects.
 */
abstract class IndyscopeGroovyCondition {
    private static final long MODIFICATION_COUNT = UNSAFE.objectFieldOffset(HashMap.class, "modCount");

    abstract boolean holds() throws Throwable;

    /** Counts the insertions and removals of {@code map}. */
    @ForceInline
    static int getModificationCount(HashMap<?, ?> map) {
        return UNSAFE.getInt(map, MODIFICATION_COUNT);
    }

    static HashMap<?, ?> readSet(Object holder, Class<?> declarer, String name) {
        return (HashMap<?, ?>) readField(readField(holder, declarer, name), HashSet.class, "map");
    }

    /** {@code addNewInstanceMethod} and {@code addNewStaticMethod}, the only ways to add a method to an initialized {@code MetaClassImpl}. */
    static final class Methods extends IndyscopeGroovyCondition {
        private final HashMap<?, ?> addedMethods;
        private final int modificationCount;

        Methods(IndyscopeGroovyRuntime groovy, Object metaClass) {
            addedMethods = readSet(metaClass, groovy.metaClassImplClass, "newGroovyMethodsSet");
            modificationCount = getModificationCount(addedMethods);
        }

        @Override
        @ForceInline
        boolean holds() {
            return getModificationCount(addedMethods) == modificationCount;
        }
    }

    /** {@code addMetaBeanProperty}, which adds or replaces a property. */
    static final class Property extends IndyscopeGroovyCondition {
        private final HashMap<?, ?> properties;
        private final String name;
        private final int modificationCount;
        /** Null if there is no property of the name. */
        private final Map.Entry<?, ?> entry;

        private final Object property;

        Property(HashMap<?, ?> properties, String name) {
            this.properties = properties;
            this.name = name;
            modificationCount = getModificationCount(properties);
            entry = findEntry(properties, name);
            property = entry == null ? null : entry.getValue();
        }

        boolean watches(Object otherProperties, String otherName) {
            return properties == otherProperties && name.equals(otherName);
        }

        private static Map.Entry<?, ?> findEntry(HashMap<?, ?> properties, String name) {
            if (properties.containsKey(name)) {
                for (Map.Entry<?, ?> entry : properties.entrySet()) {
                    if (name.equals(entry.getKey())) {
                        return entry;
                    }
                }
            }
            return null;
        }

        @Override
        @ForceInline
        boolean holds() {
            return entry != null ? entry.getValue() == property : getModificationCount(properties) == modificationCount;
        }
    }

    /**
     * The changes of an {@code ExpandoMetaClass}. Registering a method or property raises the version afterwards. Inheriting a method
     * or a hook from a supertype, adding a mixin, and registering a static {@code invokeMethod} or a method for a subclass do not.
     */
    static final class Expando extends IndyscopeGroovyCondition {
        private final Object metaClass;
        private final AtomicInteger version;
        private final int expectedVersion;
        private final HashMap<?, ?> inheritedMethods;
        private final int modificationCount;
        private final Collection<?> mixins;
        private final int mixinCount;
        private final Map<?, ?> subclassMethods;
        private final boolean hadSubclassMethods;
        private final long invokeHookOffset;
        private final long staticHookOffset;
        private final long getHookOffset;
        private final long setHookOffset;
        private final Object invokeHook;
        private final Object staticHook;
        private final Object getHook;
        private final Object setHook;

        Expando(IndyscopeGroovyRuntime groovy, Object metaClass) throws Throwable {
            this.metaClass = metaClass;
            version = (AtomicInteger) readField(groovy.callOn(metaClass, groovy.metaClassImplClass, "getClassInfo"), groovy.classInfoClass, "version");
            expectedVersion = version.get();
            inheritedMethods = readSet(metaClass, groovy.expandoClass, "inheritedMetaMethods");
            modificationCount = getModificationCount(inheritedMethods);
            mixins = (Collection<?>) readField(metaClass, groovy.expandoClass, "mixinClasses");
            mixinCount = mixins.size();
            subclassMethods = (Map<?, ?>) readField(metaClass, groovy.expandoClass, "expandoSubclassMethods");
            hadSubclassMethods = !subclassMethods.isEmpty();
            invokeHookOffset = UNSAFE.objectFieldOffset(groovy.metaClassImplClass, "invokeMethodMethod");
            staticHookOffset = UNSAFE.objectFieldOffset(groovy.expandoClass, "invokeStaticMethodMethod");
            getHookOffset = UNSAFE.objectFieldOffset(groovy.metaClassImplClass, "getPropertyMethod");
            setHookOffset = UNSAFE.objectFieldOffset(groovy.metaClassImplClass, "setPropertyMethod");
            invokeHook = IndyscopeJdk.getReference(metaClass, invokeHookOffset);
            staticHook = IndyscopeJdk.getReference(metaClass, staticHookOffset);
            getHook = IndyscopeJdk.getReference(metaClass, getHookOffset);
            setHook = IndyscopeJdk.getReference(metaClass, setHookOffset);
        }

        /** Whether a lookup that fails in the index fails altogether. A mixin's own metaclass is not watched. */
        boolean hasOnlyIndexedMethods() {
            return mixinCount == 0 && !hadSubclassMethods;
        }

        @Override
        @ForceInline
        boolean holds() {
            return version.get() == expectedVersion
                    && getModificationCount(inheritedMethods) == modificationCount
                    && IndyscopeJdk.getReference(metaClass, invokeHookOffset) == invokeHook
                    && IndyscopeJdk.getReference(metaClass, staticHookOffset) == staticHook
                    && IndyscopeJdk.getReference(metaClass, getHookOffset) == getHook
                    && IndyscopeJdk.getReference(metaClass, setHookOffset) == setHook
                    && mixins.size() == mixinCount
                    && (hadSubclassMethods || subclassMethods.isEmpty());
        }
    }

    /** A new metaclass for any supertype. Groovy searches the supertypes' metaclasses only if one of those is modified. */
    static final class Hierarchy extends IndyscopeGroovyCondition {
        private final long strongMetaClassOffset;
        final Object[] classInfos;
        final Object[] metaClasses;

        Hierarchy(IndyscopeGroovyRuntime groovy, Object[] classInfos) {
            strongMetaClassOffset = groovy.strongMetaClassOffset;
            this.classInfos = classInfos;
            metaClasses = new Object[classInfos.length];
            for (int i = 0; i < classInfos.length; i++) {
                metaClasses[i] = IndyscopeJdk.getReference(groovy.classInfoClass.cast(classInfos[i]), strongMetaClassOffset);
            }
        }

        @Override
        @ForceInline
        boolean holds() {
            for (int i = 0; i < classInfos.length; i++) {
                if (IndyscopeJdk.getReference(classInfos[i], strongMetaClassOffset) != metaClasses[i]) {
                    return false;
                }
            }
            return true;
        }
    }

    /** A new value of {@code getter}, such as the registered metaclass of another class than the receiver's. */
    static final class Value extends IndyscopeGroovyCondition {
        private final MethodHandle getter;
        /** The getter's argument, or null if it takes none. */
        private final Object holder;

        final Object expected;

        Value(MethodHandle getter, Object holder) throws Throwable {
            this.getter = getter;
            this.holder = holder;
            expected = read();
        }

        @ForceInline
        @IndyscopeHidden
        private Object read() throws Throwable {
            return holder == null ? getter.invokeBasic() : getter.invokeBasic(holder);
        }

        @Override
        @ForceInline
        @IndyscopeHidden
        boolean holds() throws Throwable {
            return read() == expected;
        }
    }
}
