package java.lang.invoke;

import static java.lang.invoke.IndyscopeGroovyRuntime.readField;

import java.lang.invoke.IndyscopeGroovyFallbackTargets.CallableValue;
import java.lang.invoke.IndyscopeGroovyFallbackTargets.InvokeMethodFallback;
import java.lang.invoke.IndyscopeGroovyTarget.ArgumentAdapter;
import java.lang.invoke.IndyscopeGroovyTarget.Constant;
import java.lang.invoke.IndyscopeGroovyTarget.NamedCall;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;

/**
 * Follows the meta-object protocol for a method call on one receiver, without running the call. Groovy's own metaclasses choose
 * among overloads. Each method returns null where it cannot prove what Groovy would do.
 */
final class IndyscopeGroovyMethodResolver {
    /** Methods of a closure that {@code DELEGATE_ONLY} passes to the delegate. */
    private static final List<String> DEFERRED_CLOSURE_METHODS = List.of("curry", "ncurry", "rcurry", "leftShift", "rightShift");

    private final IndyscopeGroovyResolution resolution;
    private final IndyscopeGroovyRuntime groovy;
    private final Object receiver;
    private final String name;

    IndyscopeGroovyMethodResolver(IndyscopeGroovyResolution resolution) {
        this.resolution = resolution;
        groovy = resolution.groovy;
        receiver = resolution.receiver;
        name = resolution.name;
    }

    IndyscopeGroovyTarget resolve(IndyscopeGroovyOperation operation, Class<?> sender) throws Throwable {
        if (name.equals("clone")) {
            // Each version has special cases for it.
            return null;
        }
        switch (operation) {
            case INVOKE_METHOD:
            case INVOKE_ON_CURRENT:
                return resolveCall(operation == IndyscopeGroovyOperation.INVOKE_ON_CURRENT, sender);
            case INVOKE_ON_OBJECT:
                return resolveOnObject();
            case INVOKE_DELEGATE_METHOD:
                return resolveDelegateMethod();
            default:
                return resolution.watchStockMetaClass() == null ? null : resolveOnMetaClass(receiver.getClass(), false);
        }
    }

    private IndyscopeGroovyTarget resolveCall(boolean isOnCurrent, Class<?> sender) throws Throwable {
        if (groovy.interceptableClass.isInstance(receiver)) {
            return new InvokeMethodFallback(resolution, new NamedCall(groovy.getProtocol().objectInvoke, name), false);
        }
        if (isOnCurrent && (sender == null || !groovy.objectClass.isInstance(receiver)) || resolution.watchStockMetaClass() == null) {
            return null;
        }
        return receiver instanceof Class
                ? resolveStaticMethod()
                : addInvokeMethodFallback(resolveOnMetaClass(isOnCurrent ? sender : receiver.getClass(), isOnCurrent));
    }

    /** Adds the call of a {@code GroovyObject}'s own {@code invokeMethod} to {@code step}, which may be null. */
    IndyscopeGroovyTarget addInvokeMethodFallback(IndyscopeGroovyTarget step) throws Throwable {
        return step != null && step.mayMissMethod() && groovy.objectClass.isInstance(receiver) ? new InvokeMethodFallback(resolution, step, true) : step;
    }

    private IndyscopeGroovyTarget resolveOnObject() throws Throwable {
        Class<?> declarer = resolution.findDeclarer("invokeMethod", String.class, Object.class);
        if (declarer == groovy.objectClass) {
            return resolve(IndyscopeGroovyOperation.INVOKE_ON_META_CLASS, null);
        }
        return declarer == groovy.scriptClass
                ? new IndyscopeGroovyFallbackTargets.ScriptMethod(resolution)
                : new NamedCall(groovy.getProtocol().objectInvoke, name);
    }

    /** Resolves {@code invokeMethod} of the watched stock metaclass, for a receiver that is no class. */
    IndyscopeGroovyTarget resolveOnMetaClass(Class<?> sender, boolean isFromInside) throws Throwable {
        Object metaClass = resolution.stockMetaClass;
        if (metaClass.getClass() == groovy.closureMetaClassClass) {
            return resolveOnClosure(sender);
        }
        if (groovy.closureClass.isInstance(receiver)) {
            // MetaClassImpl has rules of its own for closures that Groovy did not compile.
            return null;
        }
        Object interceptor = metaClass.getClass() == groovy.expandoClass ? resolution.readMetaClassField(metaClass, "invokeMethodMethod") : null;
        if (interceptor != null) {
            return new ArgumentAdapter(resolution, interceptor, "invoke", name, true, true);
        }
        resolution.watchCategories(null, false, name);
        Object method = resolution.recordSelection(resolution.askMetaClass(metaClass, "getMethodWithCaching", sender, name, resolution.arguments, false));
        if (!agreesWithIndex(method, sender)) {
            return null;
        }
        IndyscopeGroovyTarget target = method != null ? callMethod(transform(method), false) : resolveUnindexed(sender, isFromInside);
        // After a MissingMethodException Groovy 4 calls any Java method of the name.
        return target != null && groovy.majorVersion == 4 && target.mayMissMethod() && declaresMethod(receiver.getClass()) ? null : target;
    }

    /**
     * Whether a search of the index also yields {@code method}. A metaclass remembers its last choice for each name, and does not
     * always forget it when it gets a method; what Groovy calls then depends on the order of the calls.
     */
    boolean agreesWithIndex(Object method, Class<?> sender) throws Throwable {
        Object metaClass = resolution.stockMetaClass;
        Class<?>[] classes = resolution.getArgumentClasses();
        return method == (receiver instanceof Class
                ? resolution.askMetaClass(metaClass, "pickStaticMethod", name, classes)
                : resolution.askMetaClass(metaClass, "getMethodWithoutCaching", sender, name, classes, false));
    }

    private boolean declaresMethod(Class<?> type) {
        for (Method method : type.getDeclaredMethods()) {
            if (method.getName().equals(name)) {
                return true;
            }
        }
        return type.getSuperclass() != null && declaresMethod(type.getSuperclass());
    }

    /** Returns the method that Groovy calls in place of {@code method}, which differs if a module hides it. */
    Object transform(Object method) throws Throwable {
        Object plugin = groovy.call(groovy.loadClass("org.codehaus.groovy.vmplugin.VMPluginFactory"), "getPlugin");
        return groovy.callOn(plugin, groovy.loadClass("org.codehaus.groovy.vmplugin.VMPlugin"), "transformMetaMethod", resolution.stockMetaClass, method);
    }

    private IndyscopeGroovyTarget callMethod(Object method, boolean isCalledByClosure) throws Throwable {
        // From Groovy 5 on, a closure converts a copy of the arguments.
        return IndyscopeGroovyTarget.ofMetaMethod(resolution, method, "doMethodInvoke", resolution.arguments, isCalledByClosure && groovy.majorVersion > 4);
    }

    /** Resolves a call of a method that is not in the index of the metaclass. */
    private IndyscopeGroovyTarget resolveUnindexed(Class<?> sender, boolean isFromInside) throws Throwable {
        Object metaClass = resolution.stockMetaClass;
        if (!resolution.watchCategories(groovy.majorVersion < 6 ? null : "Getter", groovy.majorVersion >= 6, name, "methodMissing")
                || IndyscopeGroovyPropertyResolver.searchesOuterClass(resolution, sender)) {
            return null;
        }
        if (resolution.arguments.length == 1 && resolution.arguments[0] instanceof List) {
            // Groovy tries the list's elements as the arguments.
            Object index = resolution.readMetaClassField(metaClass, "metaMethodIndex");
            if (groovy.callOn(index, index.getClass(), "getMethods", sender, name) != null) {
                return null;
            }
        }
        IndyscopeGroovyPropertyResolver properties = new IndyscopeGroovyPropertyResolver(resolution, false);
        Object property = properties.findProperty(groovy.majorVersion < 6 ? receiver.getClass() : sender);
        if (groovy.majorVersion >= 6 && (properties.mayBeDecapitalized() || resolution.readMetaClassField(metaClass, "genericGetMethod") != null)) {
            return null;
        }
        if (property != null) {
            IndyscopeGroovyTarget getter = isFromInside || receiver instanceof Map ? null : properties.resolveAccessor(property);
            return getter == null ? null : new CallableValue(resolution, getter, null);
        }
        IndyscopeGroovyTarget missing = resolveMissingMethod();
        if (receiver instanceof Map || groovy.scriptClass.isInstance(receiver)) {
            return isFromInside ? null : new CallableValue(resolution, null, missing);
        }
        return missing;
    }

    private IndyscopeGroovyTarget resolveMissingMethod() throws Throwable {
        Object metaClass = resolution.stockMetaClass;
        if (!resolution.watchHierarchy()
                || resolution.findInHierarchy(metaClass, name, resolution.getArgumentClasses()) != null
                || groovy.closureMethodClass.isInstance(resolution.findInHierarchy(metaClass, "invokeMethod", String.class, Object[].class))) {
            return null;
        }
        Object hook = resolution.readMetaClassField(metaClass, "methodMissing");
        if (hook == null) {
            return new Constant(IndyscopeGroovyFailure.ofLookup(groovy, groovy.missingMethodClass, name, receiver.getClass()));
        }
        IndyscopeGroovyTarget call = new ArgumentAdapter(resolution, hook, "invoke", name, true, true);
        return groovy.closureMethodClass.isInstance(hook) ? new IndyscopeGroovyFallbackTargets.MethodMissingClosure(resolution, call) : call;
    }

    private IndyscopeGroovyTarget resolveOnClosure(Class<?> sender) throws Throwable {
        Object metaClass = resolution.stockMetaClass;
        Class<?>[] classes = resolution.getArgumentClasses();
        if (name.equals("call") || name.equals("doCall")) {
            Object doCall = resolution.recordSelection(resolution.askMetaClass(metaClass, "pickMethod", name, classes));
            return doCall == null ? null : callMethod(doCall, true);
        }
        if (!IndyscopeGroovyPropertyResolver.hasStockDelegation(resolution)) {
            return null;
        }
        resolution.watchCategories(null, false, name);
        Object sharedMetaClass = resolution.watchClosureMetaClass();
        Object method = resolution.recordSelection(resolution.askMetaClass(sharedMetaClass, "pickMethod", name, classes));
        if (method != null) {
            // Groovy 6 prefers the owner's methods for a call from inside the closure.
            boolean dependsOnStrategy = DEFERRED_CLOSURE_METHODS.contains(name) || groovy.majorVersion >= 6 && sender != receiver.getClass();
            return dependsOnStrategy ? null : callMethod(method, true);
        }
        // If all else fails, Groovy 4 reads a property of the name from the closure.
        if (groovy.majorVersion == 4 && !resolution.watchCategories(null, true, name)
                || !resolution.watchHierarchy()
                || resolution.findInHierarchy(metaClass, name, classes) != null
                || groovy.majorVersion == 4 && !new IndyscopeGroovyPropertyResolver(resolution, false).isMissingInClosure(sharedMetaClass)) {
            return null;
        }
        return new IndyscopeGroovyClosureTargets.MethodDelegation(resolution, sender);
    }

    private IndyscopeGroovyTarget resolveDelegateMethod() throws Throwable {
        Object metaClass = groovy.interceptableClass.isInstance(receiver) ? null : resolution.watchStockMetaClass();
        if (metaClass == null || receiver == Object.class) {
            return null;
        }
        resolution.watchCategories(null, false, name);
        Object method;
        if (receiver instanceof Class) {
            method = findStaticMethod(metaClass);
            if (method == null) {
                return hasNoStaticMethod(((Class<?>) receiver).getSuperclass()) ? new Constant(IndyscopeGroovyClosureTargets.NOT_FOUND) : null;
            }
        } else {
            if (metaClass.getClass() == groovy.closureMetaClassClass) {
                resolution.watchClosureMetaClass();
            }
            method = resolution.recordSelection(resolution.askMetaClass(metaClass, "pickMethod", name, resolution.getArgumentClasses()));
            if (method == null) {
                return resolution.hasUnindexedMethods() ? null : new Constant(IndyscopeGroovyClosureTargets.NOT_FOUND);
            }
        }
        // A ProxyMetaClass in the registry takes the call, whichever metaclass the object has.
        return resolution.isStock(resolution.watchRegisteredMetaClass(receiver.getClass(), false)) ? callMethod(method, true) : null;
    }

    /** Whether {@code type} and its superclasses below {@code Object} are proven to have no such static method. */
    private boolean hasNoStaticMethod(Class<?> type) throws Throwable {
        return type == null || type == Object.class
                || findStaticMethod(resolution.watchRegisteredMetaClass(type, true)) == null && hasNoStaticMethod(type.getSuperclass());
    }

    /** A class also has the instance methods of {@code Class}. Throws if either metaclass could run the program's code. */
    private Object findStaticMethod(Object metaClass) throws Throwable {
        Object metaClassOfClass = resolution.watchRegisteredMetaClass(Class.class, true);
        if (!resolution.isStock(metaClassOfClass) || !resolution.isStock(metaClass) || metaClass.getClass() == groovy.closureMetaClassClass) {
            throw IndyscopeGroovyBailout.CUSTOM_META_CLASS.bailout();
        }
        return resolution.recordSelection(resolution.askMetaClass(metaClass, "pickStaticMethod", name, resolution.getArgumentClasses()));
    }

    private IndyscopeGroovyTarget resolveStaticMethod() throws Throwable {
        Object metaClass = resolution.stockMetaClass;
        if (receiver == Class.class || metaClass.getClass() == groovy.expandoClass && readField(metaClass, groovy.expandoClass, "invokeStaticMethodMethod") != null) {
            return null;
        }
        resolution.watchCategories(null, false, name);
        Object method = findStaticMethod(metaClass);
        // Groovy 6 converts a copy of the arguments.
        return method == null || method != resolution.askMetaClass(metaClass, "retrieveStaticMethod", name, resolution.arguments)
                ? null
                : IndyscopeGroovyTarget.ofMetaMethod(resolution, method, "doMethodInvoke", resolution.arguments, groovy.majorVersion >= 6);
    }
}
