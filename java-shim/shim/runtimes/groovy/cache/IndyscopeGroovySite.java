package java.lang.invoke;

import static java.lang.invoke.IndyscopeGroovyRuntime.INDY_PACKAGE;
import static java.lang.invoke.IndyscopeGroovyRuntime.erase;
import static java.lang.invoke.IndyscopeGroovyRuntime.readField;
import static java.lang.invoke.MethodHandleStatics.UNSAFE;

import java.lang.invoke.IndyscopeGroovyFallbackTargets.ExceptionUnwrapping;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** One of Groovy's own {@code invokedynamic} sites: its parameters, and Groovy's selection for a call of it. */
final class IndyscopeGroovySite {
    // The ordinals of IndyInterface.CallType.
    private static final int METHOD = 0;
    private static final int CONSTRUCTOR = 1;
    private static final int GET = 2;
    private static final int SET = 3;
    private static final int CAST = 4;
    private static final int INTERFACE = 5;

    /** Groovy binds the site into its fallback, followed by the sender, name, call type and three flags. */
    private static final int BOUND_VALUE_COUNT = 6;

    final IndyscopeGroovyRuntime groovy;
    final Class<?> sender;
    final String name;
    final boolean isSpread;

    private final CallSite callSite;
    private final int callType;
    private final boolean isSafeNavigation;
    private final boolean isThisCall;
    private final Class<?> selectorClass;
    private final Class<?> methodSelectorClass;
    private IndyscopeGroovyTarget original;

    /** What Groovy selected for one call. */
    static final class Selection {
        /** Groovy's handle, with no guards. */
        MethodHandle handle;
        /** The selected method, if this is an ordinary call of one that the receiver's class has; otherwise null. */
        Method plainMethod;
        /** What to run in place of {@link #handle}, where that would search the meta-object protocol on each call; or null. */
        IndyscopeGroovyTarget resolvedTarget;
        /** Whether the resolution's assumptions cover all that the selection depends on. */
        boolean isProvable = true;
    }

    IndyscopeGroovySite(CallSite callSite) throws ReflectiveOperationException {
        this.callSite = callSite;
        groovy = IndyscopeGroovyRuntime.of(callSite.getClass());
        selectorClass = groovy.loadClass(INDY_PACKAGE + "Selector");
        methodSelectorClass = groovy.loadClass(INDY_PACKAGE + "Selector$MethodSelector");
        // The versions derive these from the instruction in different ways.
        Object[] bound = findBoundValues(readSiteField("fallbackTarget"));
        if (bound == null || !(bound[0] instanceof Class && bound[1] instanceof String && bound[5] instanceof Boolean)) {
            throw IndyscopeGroovyBailout.UNEXPECTED_INTERNALS.bailout("fallbackTarget");
        }
        sender = (Class<?>) bound[0];
        callType = (Integer) bound[2];
        name = callType == CAST ? "asBoolean" : (String) bound[1];
        isSafeNavigation = (Boolean) bound[3];
        isThisCall = (Boolean) bound[4];
        isSpread = (Boolean) bound[5];
        if (callType > INTERFACE) {
            throw IndyscopeGroovyBailout.COMPOUND_ASSIGNMENT.bailout();
        }
        if (name.equals("clone")) {
            throw IndyscopeGroovyBailout.GROOVY_CLONE.bailout();
        }
        if (isSpread && callSite.type().parameterCount() != 2) {
            throw IndyscopeGroovyBailout.UNEXPECTED_INTERNALS.bailout("spread call");
        }
    }

    private Object[] findBoundValues(Object handle) {
        BoundMethodHandle bound = handle instanceof BoundMethodHandle ? (BoundMethodHandle) handle : null;
        for (int i = 0; bound != null && i < bound.fieldCount(); i++) {
            if (bound.arg(i) == callSite && i + BOUND_VALUE_COUNT < bound.fieldCount()) {
                Object[] values = new Object[BOUND_VALUE_COUNT];
                for (int j = 0; j < values.length; j++) {
                    values[j] = bound.arg(i + 1 + j);
                }
                return values;
            }
            Object[] nested = findBoundValues(bound.arg(i));
            if (nested != null) {
                return nested;
            }
        }
        return null;
    }

    private Object readSiteField(String fieldName) {
        return readField(callSite, callSite.getClass(), fieldName);
    }

    /** How often a guard of Groovy's has failed here. */
    long getFallbackCount() {
        return ((AtomicLong) readSiteField("fallbackCount")).get();
    }

    /** Whether the site's target is a selected handle, and not Groovy's map from class names to handles. */
    boolean isBound() {
        return callSite.getTarget() != readSiteField("defaultTarget");
    }

    /** Whether this calls an interface's default method, which Groovy selects from the metaclass of the interface. */
    boolean isInterfaceCall() {
        return callType == INTERFACE;
    }

    /** Returns a dispatcher's operand for a call of this site with {@code siteArguments}. */
    Object getOperand(Object[] siteArguments) {
        return isSpread ? siteArguments[1] : Arrays.copyOfRange(siteArguments, 1, siteArguments.length);
    }

    /** Returns a handle of the site's type that calls a new dispatcher. See {@link IndyscopeGroovyDispatcher#holders}. */
    MethodHandle newDispatcher(Class<?>[] holders) throws ReflectiveOperationException {
        if (original == null) {
            original = wrapHandle(callSite.dynamicInvoker());
        }
        IndyscopeGroovyDispatcher dispatcher = new IndyscopeGroovyDispatcher(groovy.getProtocol(), IndyscopeGroovyOperation.CALL_SITE, sender, this, holders);
        MethodHandle handle = MethodHandles.insertArguments(IndyscopeGroovyRuntime.bindDispatcher(dispatcher), 1, name);
        MethodType type = callSite.type();
        return MethodHandles.explicitCastArguments(isSpread ? handle : handle.asCollector(Object[].class, type.parameterCount() - 1), type);
    }

    private IndyscopeGroovyTarget wrapHandle(MethodHandle handle) {
        return isSpread ? new IndyscopeGroovyTarget.NamedCall(erase(handle), null) : new IndyscopeGroovyTarget.HandleCall(handle);
    }

    @IndyscopeHidden
    Object callOriginal(Object receiver, Object operand) throws Throwable {
        return original.invoke(receiver, operand);
    }

    /** Returns the target of a dispatcher's entry, or null if it can have none. */
    IndyscopeGroovyTarget resolveTarget(IndyscopeGroovyResolution resolution) throws Throwable {
        Selection selection = select(resolution);
        return !selection.isProvable ? null : selection.resolvedTarget != null ? selection.resolvedTarget : wrapHandle(selection.handle);
    }

    /** Runs Groovy's selection for the call of {@code resolution}, and records there what it depends on. */
    Selection select(IndyscopeGroovyResolution resolution) throws Throwable {
        Selection selection = new Selection();
        boolean dependsOnMetaClass = dependsOnMetaClass(resolution.receiver);
        if (dependsOnMetaClass) {
            selection.isProvable = watchDependencies(resolution);
        }
        Object selector = runSelector(resolution);
        if (dependsOnMetaClass && readField(selector, methodSelectorClass, "mc") != resolution.metaClass) {
            throw IndyscopeGroovyBailout.META_CLASS_RACE.bailout();
        }
        selection.handle = (MethodHandle) readField(selector, selectorClass, "handle");
        Object method = readField(selector, selectorClass, "method");
        resolution.recordSelection(callType == CONSTRUCTOR ? null : method);
        if (callType == METHOD && method != null && method.getClass() == groovy.cachedMethodClass && !readFlag(selector, "isVargs")) {
            selection.plainMethod = (Method) groovy.callOn(method, groovy.cachedMethodClass, "getCachedMethod");
        }
        if (callType == METHOD && method != null && selection.isProvable && resolution.stockMetaClass != null && !resolution.hasCastArgument()
                && resolution.receiver != null && !groovy.closureClass.isInstance(resolution.receiver)) {
            selection.isProvable = new IndyscopeGroovyMethodResolver(resolution).agreesWithIndex(method, (Class<?>) readField(selector, selectorClass, "selectionBase"));
        }
        if (groovy.closureMethodClass.isInstance(method)) {
            resolution.holdClass(readField(method, groovy.closureMethodClass, "callable").getClass());
        }
        if (groovy.hasKnownProtocol && resolution.receiver != null && !resolution.hasCastArgument()) {
            IndyscopeGroovyTarget step = resolveProtocol(resolution, method, readFlag(selector, "useMetaClass"));
            selection.resolvedTarget = step == null ? null : new ExceptionUnwrapping(resolution, step, callType == SET);
        }
        if (dependsOnMetaClass && selection.resolvedTarget == null) {
            resolution.requireSameMetaClass();
        }
        return selection;
    }

    private boolean dependsOnMetaClass(Object receiver) throws NoSuchMethodException {
        Class<?> result = callSite.type().returnType();
        if (isSafeNavigation && receiver == null || callType == CAST && result != boolean.class && result != Boolean.class) {
            return false;
        }
        if (callType == GET) {
            return !overridesGetProperty(receiver);
        }
        return callType == CONSTRUCTOR || callType == SET || !groovy.interceptableClass.isInstance(receiver);
    }

    private boolean overridesGetProperty(Object receiver) throws NoSuchMethodException {
        Method getter = groovy.objectClass.isInstance(receiver) ? receiver.getClass().getMethod("getProperty", String.class) : null;
        return getter != null && !getter.isSynthetic() && !IndyscopeGroovyResolution.hasAnnotation(getter, "groovy.transform.Internal");
    }

    /** Returns whether the watched state is all that Groovy's selector reads. */
    private boolean watchDependencies(IndyscopeGroovyResolution resolution) throws Throwable {
        Object receiver = resolution.receiver;
        resolution.watchMetaClass(callType == INTERFACE
                ? callSite.type().parameterType(0)
                : receiver != null ? receiver : groovy.call(groovy.loadClass("org.codehaus.groovy.runtime.NullObject"), "getNullObject"));
        Object metaClass = resolution.metaClass;
        // Groovy 6 also selects from the program's subclasses of MetaClassImpl, which may override any lookup.
        boolean isProvable = resolution.isStock(metaClass) || groovy.majorVersion < 6 || !groovy.metaClassImplClass.isInstance(metaClass);
        if (callType == GET || callType == SET) {
            IndyscopeGroovyPropertyResolver properties = new IndyscopeGroovyPropertyResolver(resolution, callType == SET);
            // Under any category Groovy ignores the sender, which matters if the receiver is of a subclass of it.
            Class<?> thisType = groovy.getThisType(sender);
            properties.watchCategories(callType == SET || thisType.isInstance(receiver) && thisType != receiver.getClass());
            if (resolution.isStock(metaClass) && !(receiver instanceof Class)) {
                isProvable &= resolution.watchProperty(metaClass, name, false);
                if (properties.mayBeDecapitalized()) {
                    resolution.watchProperty(metaClass, Character.toLowerCase(name.charAt(0)) + name.substring(1), false);
                }
            }
        } else if (callType != CONSTRUCTOR) {
            resolution.watchCategories(null, false, name.equals("call") && groovy.generatedClosureClass.isInstance(receiver) ? "doCall" : name);
            if (receiver instanceof Class) {
                isProvable &= resolution.isStock(resolution.watchRegisteredMetaClass(Class.class, true));
            }
        }
        return isProvable;
    }

    /** Told not to cache, Groovy's selector adds no guard and leaves the site alone. */
    private Object runSelector(IndyscopeGroovyResolution resolution) throws Throwable {
        Object[] siteArguments = new Object[callSite.type().parameterCount()];
        siteArguments[0] = resolution.receiver;
        if (isSpread) {
            siteArguments[1] = resolution.arguments.clone();
        } else {
            System.arraycopy(resolution.arguments, 0, siteArguments, 1, resolution.arguments.length);
        }
        Object selector = groovy.call(selectorClass, "getSelector", callSite, sender, name, callType, isSafeNavigation, isThisCall, isSpread, siteArguments);
        UNSAFE.putBoolean(selector, UNSAFE.objectFieldOffset(selectorClass, "cache"), false);
        groovy.callOn(selector, selectorClass, "setCallSiteTarget");
        return selector;
    }

    private boolean readFlag(Object selector, String fieldName) {
        return UNSAFE.getBoolean(selector, UNSAFE.objectFieldOffset(selectorClass, fieldName));
    }

    /** Returns what Groovy's handle would do inside its exception handler, or null if that handle is to be used. */
    private IndyscopeGroovyTarget resolveProtocol(IndyscopeGroovyResolution resolution, Object method, boolean usesMetaClass) throws Throwable {
        if (callType == METHOD && groovy.closureMethodClass.isInstance(method)) {
            return IndyscopeGroovyTarget.findDirectCall(resolution, method, resolution.arguments);
        }
        if (callType == METHOD) {
            return usesMetaClass && !(resolution.receiver instanceof Class) ? resolveMethodCall(resolution) : null;
        }
        if (callType == SET) {
            return usesMetaClass ? resolveWrite(resolution) : null;
        }
        return callType == GET && method == null ? resolveRead(resolution, usesMetaClass) : null;
    }

    private IndyscopeGroovyTarget resolveMethodCall(IndyscopeGroovyResolution resolution) throws Throwable {
        IndyscopeGroovyMethodResolver resolver = new IndyscopeGroovyMethodResolver(resolution);
        boolean passesSender = groovy.majorVersion > 4;
        IndyscopeGroovyTarget step = resolution.stockMetaClass == null
                ? null
                : resolver.resolveOnMetaClass(passesSender ? sender : resolution.receiver.getClass(), false);
        Class<?> type = resolution.metaClass.getClass();
        if (step == null && !groovy.metaClassImplClass.isAssignableFrom(type)) {
            // Objects such as mocks each have a metaclass of their own.
            Class<?> declarer = type.getMethod("invokeMethod", Object.class, String.class, Object[].class).getDeclaringClass();
            passesSender &= declarer.isAssignableFrom(
                    type.getMethod("invokeMethod", Class.class, Object.class, String.class, Object[].class, boolean.class, boolean.class).getDeclaringClass());
            resolution.acceptAnyMetaClassOfSameClass();
            step = new IndyscopeGroovyFallbackTargets.CustomMetaClassCall(resolution, passesSender ? sender : null);
        }
        return resolver.addInvokeMethodFallback(step);
    }

    private IndyscopeGroovyTarget resolveRead(IndyscopeGroovyResolution resolution, boolean usesMetaClass) throws Throwable {
        Object receiver = resolution.receiver;
        IndyscopeGroovyPropertyResolver resolver = new IndyscopeGroovyPropertyResolver(resolution, false);
        if (overridesGetProperty(receiver)) {
            IndyscopeGroovyTarget step = resolver.resolveOnObject();
            return step instanceof IndyscopeGroovyTarget.NamedCall ? null : step;
        }
        if (resolution.stockMetaClass == null) {
            return null;
        }
        // Groovy's handle for a property in the index, or for a map's key, is already direct.
        boolean searches = usesMetaClass || receiver instanceof Class
                || !(receiver instanceof Map) && groovy.majorVersion < 6 && resolver.findProperty(receiver.getClass()) == null
                        && resolver.findProperty(groovy.getThisType(sender)) == null;
        return searches ? resolver.resolveOnMetaClass(resolution.getReceiverClass()) : null;
    }

    private IndyscopeGroovyTarget resolveWrite(IndyscopeGroovyResolution resolution) throws Throwable {
        Class<?> thisType = groovy.getThisType(sender);
        if (resolution.stockMetaClass == null || thisType.isInstance(resolution.receiver) && thisType != resolution.receiver.getClass()) {
            // ScriptBytecodeAdapter makes a second attempt for such a receiver.
            return null;
        }
        IndyscopeGroovyPropertyResolver resolver = new IndyscopeGroovyPropertyResolver(resolution, true);
        return groovy.getProtocol().callsObject(sender, resolution.receiver, true) ? resolver.resolveOnObject() : resolver.resolveOnMetaClass(sender);
    }
}
