package java.lang.invoke;

import static java.lang.invoke.IndyscopeGroovyProtocol.findPublic;
import static java.lang.invoke.IndyscopeGroovyRuntime.erase;
import static java.lang.invoke.MethodHandles.Lookup.IMPL_LOOKUP;

import java.lang.invoke.IndyscopeGroovyTarget.ArgumentAdapter;
import java.lang.invoke.IndyscopeGroovyTarget.NamedCall;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * Follows the meta-object protocol for a property read or write on one receiver, without running it. Each method returns null
 * where it cannot prove what Groovy would do.
 */
final class IndyscopeGroovyPropertyResolver {
    /** The properties that {@code Closure} does not pass on. */
    private static final List<String> CLOSURE_PROPERTIES = List.of("owner", "delegate", "thisObject", "class", "metaClass", "directive",
            "parameterTypes", "resolveStrategy", "maximumNumberOfParameters");

    private final IndyscopeGroovyResolution resolution;
    private final IndyscopeGroovyRuntime groovy;
    private final Object receiver;
    private final String name;
    private final boolean isWrite;

    IndyscopeGroovyPropertyResolver(IndyscopeGroovyResolution resolution, boolean isWrite) {
        this.resolution = resolution;
        this.isWrite = isWrite;
        groovy = resolution.groovy;
        receiver = resolution.receiver;
        name = resolution.name;
    }

    IndyscopeGroovyTarget resolve(IndyscopeGroovyOperation operation, Class<?> sender) throws Throwable {
        switch (operation) {
            case GET_PROPERTY:
            case SET_PROPERTY:
                return groovy.objectClass.isInstance(receiver) ? resolveOnObject() : watchAndResolve(null);
            case GET_WITH_SENDER:
            case SET_WITH_SENDER:
                if (groovy.getProtocol().callsObject(sender, receiver, isWrite)) {
                    return resolveOnObject();
                }
                return sender == null ? null : watchAndResolve(sender);
            default:
                return watchAndResolve(sender);
        }
    }

    /** Resolves a virtual call of {@code GroovyObject.getProperty} or {@code setProperty}. */
    IndyscopeGroovyTarget resolveOnObject() throws Throwable {
        Class<?> declarer = isWrite ? resolution.findDeclarer("setProperty", String.class, Object.class) : resolution.findDeclarer("getProperty", String.class);
        if (declarer == groovy.objectClass) {
            return watchAndResolve(null);
        }
        if (declarer == groovy.closureClass && !CLOSURE_PROPERTIES.contains(name) && hasStockDelegation(resolution)) {
            return new IndyscopeGroovyClosureTargets.PropertyDelegation(resolution, isWrite);
        }
        if (declarer == groovy.scriptClass && !isWrite) {
            return new IndyscopeGroovyFallbackTargets.ScriptProperty(resolution);
        }
        return new NamedCall(isWrite ? groovy.getProtocol().objectSet : groovy.getProtocol().objectGet, name);
    }

    /** Whether the receiver, a closure, has its owner, delegate and strategy in the fields of {@code Closure}. */
    static boolean hasStockDelegation(IndyscopeGroovyResolution resolution) throws NoSuchMethodException {
        Class<?> closure = resolution.groovy.closureClass;
        return resolution.findDeclarer("getOwner") == closure
                && resolution.findDeclarer("getDelegate") == closure
                && resolution.findDeclarer("getResolveStrategy") == closure;
    }

    /** Whether Groovy may look in the class around {@code sender} for a member that the receiver lacks. Before Groovy 6, hooks do. */
    static boolean searchesOuterClass(IndyscopeGroovyResolution resolution, Class<?> sender) {
        return resolution.groovy.majorVersion >= 6 && sender.isInstance(resolution.receiver) && sender.getEnclosingClass() != null;
    }

    private IndyscopeGroovyTarget watchAndResolve(Class<?> sender) throws Throwable {
        return resolution.watchStockMetaClass() == null ? null : resolveOnMetaClass(sender == null ? resolution.getReceiverClass() : sender);
    }

    /** Resolves {@code getProperty} or {@code setProperty} of the watched stock metaclass. */
    IndyscopeGroovyTarget resolveOnMetaClass(Class<?> sender) throws Throwable {
        Object metaClass = resolution.stockMetaClass;
        if (metaClass.getClass() == groovy.closureMetaClassClass || receiver == Class.class || name.equals("metaClass") || name.equals("mixedIn")) {
            return null;
        }
        Object interceptor = metaClass.getClass() == groovy.expandoClass
                ? resolution.readMetaClassField(metaClass, isWrite ? "setPropertyMethod" : "getPropertyMethod")
                : null;
        if (interceptor != null) {
            return receiver instanceof Class || name.equals("class") ? null : callHook(interceptor, "invoke");
        }
        if (!watchCategories(false) || ((Map<?, ?>) resolution.readMetaClassField(metaClass, "listeners")).containsKey(name)) {
            return null;
        }
        if (receiver instanceof Map && !isWrite && groovy.majorVersion == 4) {
            return accessMap();
        }
        Object property = findProperty(sender);
        if (property != null) {
            return receiver instanceof Map || mayBeDecapitalized() ? null : resolveAccessor(property);
        }
        return receiver instanceof Class || mayBeDecapitalized() ? null : resolveUnindexed(sender);
    }

    /** Watches the category methods that could take this access. Returns whether there are none. */
    boolean watchCategories(boolean dependsOnActivity) throws Throwable {
        return resolution.watchCategories(isWrite ? "Setter" : "Getter", dependsOnActivity, name, isWrite ? "set" : "get", "propertyMissing");
    }

    /** Whether Groovy also looks for this name with a lower-case first letter. */
    boolean mayBeDecapitalized() {
        return !isWrite && !name.isEmpty() && Character.isUpperCase(name.charAt(0)) && (name.length() == 1 || !Character.isUpperCase(name.charAt(1)));
    }

    /** Watches and returns the {@code MetaProperty} that {@code sender} sees in the stock metaclass, or null. */
    Object findProperty(Class<?> sender) throws Throwable {
        resolution.watchProperty(resolution.stockMetaClass, name, receiver instanceof Class);
        return resolution.askMetaClass(resolution.stockMetaClass, "getMetaProperty", sender, name, false, receiver instanceof Class);
    }

    /** Resolves the access of {@code property} through its getter, setter or field. */
    IndyscopeGroovyTarget resolveAccessor(Object property) throws Throwable {
        Class<?> beanPropertyClass = groovy.loadClass("groovy.lang.MetaBeanProperty");
        Class<?> fieldClass = groovy.loadClass("org.codehaus.groovy.reflection.CachedField");
        boolean isBeanProperty = property.getClass() == beanPropertyClass;
        Object accessor = isBeanProperty ? groovy.callOn(property, beanPropertyClass, isWrite ? "getSetter" : "getGetter") : null;
        Object cachedField = isBeanProperty ? groovy.callOn(property, beanPropertyClass, "getField") : property;
        if (cachedField != null && cachedField.getClass() != fieldClass) {
            return null;
        }
        Field field = cachedField == null ? null : (Field) IndyscopeGroovyRuntime.readField(cachedField, fieldClass, "field");
        if (accessor != null) {
            // From Groovy 5 on, a field that the sender can see may hide the accessor.
            return field == null || Modifier.isPrivate(field.getModifiers()) || groovy.majorVersion == 4 ? callAccessor(accessor) : null;
        }
        return field == null || isBeanProperty ? null : accessField(cachedField, (Field) groovy.callOn(cachedField, fieldClass, "getCachedField"));
    }

    private IndyscopeGroovyTarget callAccessor(Object accessor) throws Throwable {
        Class<?>[] parameters = getParameterTypes(accessor);
        if (parameters.length != (isWrite ? 1 : 0)) {
            return null;
        }
        Object method = new IndyscopeGroovyMethodResolver(resolution).transform(accessor);
        if (!isWrite || IndyscopeGroovyTarget.accepts(parameters[0], resolution.arguments[0])) {
            return new ArgumentAdapter(resolution, method, "doMethodInvoke", null, isWrite, !isWrite);
        }
        // Groovy casts the value first, and the class of the result may depend on the value.
        Class<?> casts = groovy.loadClass("org.codehaus.groovy.runtime.typehandling.DefaultTypeTransformation");
        MethodHandle cast = MethodHandles.insertArguments(groovy.findMethod(casts, "castToType", 2), 1, parameters[0]);
        MethodHandle setter = groovy.findMethod(groovy.metaMethodClass, "doMethodInvoke", 2).bindTo(resolution.recordSelection(method));
        setter = MethodHandles.filterArguments(setter.asCollector(Object[].class, 1), 1, cast);
        return new NamedCall(eraseWithoutResult(setter), null);
    }

    private Class<?>[] getParameterTypes(Object metaMethod) throws Throwable {
        return (Class<?>[]) groovy.callOn(metaMethod, groovy.metaMethodClass.getSuperclass(), "getNativeParameterTypes");
    }

    private static MethodHandle eraseWithoutResult(MethodHandle handle) {
        return erase(handle.asType(handle.type().changeReturnType(void.class)));
    }

    private IndyscopeGroovyTarget accessField(Object cachedField, Field field) throws Throwable {
        if (!IndyscopeGroovyTarget.isAccessible(field) || isWrite && Modifier.isFinal(field.getModifiers())) {
            return null;
        }
        if (isWrite && !IndyscopeGroovyTarget.accepts(field.getType(), resolution.arguments[0])) {
            return new NamedCall(erase(groovy.findMethod(cachedField.getClass(), "setProperty", 2).bindTo(cachedField)), null);
        }
        MethodHandle handle = isWrite ? IMPL_LOOKUP.unreflectSetter(field) : IMPL_LOOKUP.unreflectGetter(field);
        return new NamedCall(erase(Modifier.isStatic(field.getModifiers()) ? MethodHandles.dropArguments(handle, 0, Object.class) : handle), null);
    }

    private IndyscopeGroovyTarget accessMap() throws ReflectiveOperationException {
        return new NamedCall(isWrite ? eraseWithoutResult(findPublic(Map.class, "put", Object.class, Object.class)) : findPublic(Map.class, "get", Object.class), name);
    }

    private IndyscopeGroovyTarget callHook(Object hook, String entryPoint) throws Throwable {
        return new ArgumentAdapter(resolution, hook, entryPoint, name, isWrite, !isWrite);
    }

    /** Resolves the access of a property that is not in the index of the metaclass. */
    IndyscopeGroovyTarget resolveUnindexed(Class<?> sender) throws Throwable {
        Object metaClass = resolution.stockMetaClass;
        Object generic = resolution.readMetaClassField(metaClass, isWrite ? "genericSetMethod" : "genericGetMethod");
        if (receiver instanceof Map) {
            return isWrite && generic != null ? null : accessMap();
        }
        if (generic != null) {
            return isWrite && !IndyscopeGroovyTarget.accepts(getParameterTypes(generic)[1], resolution.arguments[0])
                    ? null
                    : callHook(new IndyscopeGroovyMethodResolver(resolution).transform(generic), "doMethodInvoke");
        }
        if (!isWrite && (receiver instanceof Collection || receiver instanceof Object[])
                || searchesOuterClass(resolution, sender) || !resolution.watchHierarchy() || isInHierarchy(metaClass)) {
            return null;
        }
        Object hook = resolution.readMetaClassField(metaClass, isWrite ? "propertyMissingSet" : "propertyMissingGet");
        return hook == null
                ? new IndyscopeGroovyTarget.Constant(IndyscopeGroovyFailure.ofLookup(groovy, groovy.missingPropertyClass, name, receiver.getClass()))
                : new IndyscopeGroovyFallbackTargets.PropertyMissingHook(resolution, callHook(hook, "invoke"));
    }

    private boolean isInHierarchy(Object metaClass) throws Throwable {
        Object hook = isWrite
                ? resolution.findInHierarchy(metaClass, "setProperty", String.class, Object.class)
                : resolution.findInHierarchy(metaClass, "getProperty", String.class);
        return groovy.closureMethodClass.isInstance(hook)
                || resolution.askMetaClass(metaClass, "findPropertyInClassHierarchy", name, resolution.readMetaClassField(metaClass, "theCachedClass")) != null;
    }

    /** Whether reading this property from {@code sharedMetaClass}, that of {@code Closure}, fails. The hierarchy is watched already. */
    boolean isMissingInClosure(Object sharedMetaClass) throws Throwable {
        return !mayBeDecapitalized()
                && resolution.askMetaClass(sharedMetaClass, "getMetaProperty", groovy.closureClass, name, false, false) == null
                && resolution.readMetaClassField(sharedMetaClass, "genericGetMethod") == null
                && resolution.readMetaClassField(sharedMetaClass, "propertyMissingGet") == null
                && !isInHierarchy(sharedMetaClass);
    }
}
