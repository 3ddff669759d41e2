package java.lang.invoke;

import static java.lang.invoke.IndyscopeHandles.ofStatic;
import static java.lang.invoke.IndyscopeHandles.ofVirtual;
import static java.lang.invoke.MethodHandleNatives.Constants.REF_getField;
import static java.lang.invoke.MethodHandles.Lookup.IMPL_LOOKUP;

/** The classes and members of one loaded JRuby that its caches use, for the versions whose source was checked. */
final class IndyscopeJRubyInternals {
    /** Each release line, with its first and last checked release. */
    private static final String[] RELEASE_LINES = {"9.4.", "10.0.", "10.1."};
    private static final int[][] CHECKED_RELEASES = {{12, 15}, {0, 8}, {0, 3}};

    final IndyscopeJRubyAdapter adapter;
    final Class<?> contextClass;
    final Class<?> objectClass;
    final Class<?> arrayClass;
    final Class<?> blockClass;
    final Class<?> moduleClass;
    final Class<?> symbolClass;
    final Class<?> booleanClass;
    final Class<?> hashClass;
    final Class<?> methodClass;
    final Class<?> helpersClass;
    final Class<?> invokeSiteClass;
    final Class<?> rubyClass;
    final Class<?> accessorClass;
    final Object nullBlock;
    final Object nullCacheEntry;
    final Object dummyAccessor;
    /** The flags of a call that has a splat and no keywords. */
    final int splatFlags;
    final long generationOffset;

    /** Take an object, and return its class with and without singleton classes. */
    final MethodHandle getMetaClass;
    final MethodHandle getRealClass;
    /** Take a {@code ThreadContext}. */
    final MethodHandle pollEvents;
    final MethodHandle clearCallInfo;
    final MethodHandle setCallInfo;
    final MethodHandle getFrameClass;
    final MethodHandle getFrameName;
    /** Null before JRuby 10.1 had this state, in which a {@code super} call only hands over its arguments. */
    final MethodHandle getSplitSuperCapture;
    /** Of an {@code InvokeSite}. */
    final MethodHandle getSiteCache;
    final MethodHandle setSiteCache;
    final IndyscopeField siteName;
    final IndyscopeField siteFlags;
    final IndyscopeField siteArity;
    final IndyscopeField siteIsFunctional;
    final IndyscopeField siteHasLiteralBlock;
    /** Of a {@code VariableSite}. */
    final IndyscopeField variableSiteAccessor;

    private final Class<?> ruby;
    private final MethodHandle searchMethod;
    private final MethodHandle isRefined;
    private final MethodHandle isUndefined;
    private final MethodHandle getVisibility;
    /** Null before JRuby 10.1 measured the coverage of methods. */
    private final MethodHandle getMethodCoverage;
    private final IndyscopeField method;
    private final IndyscopeField sourceModule;

    /** What a method lookup found. */
    static final class Method {
        final Object method;
        final Object sourceModule;
        /** The name of its {@code Visibility}, or null if the method is undefined. */
        final String visibility;

        Method(Object method, Object sourceModule, String visibility) {
            this.method = method;
            this.sourceModule = sourceModule;
            this.visibility = visibility;
        }

        /** Whether this is the core method that the Java method {@code name} of {@code org.jruby.OWNER} implements. */
        boolean isBuiltIn(String owner, String name) {
            String invoker = method.getClass().getName();
            return invoker.startsWith("org.jruby." + owner + "$INVOKER$") && invoker.endsWith("$" + name);
        }
    }

    /** {@code ruby} is the class {@code org.jruby.Ruby}. */
    IndyscopeJRubyInternals(IndyscopeJRubyAdapter adapter, Class<?> ruby, String version) throws ReflectiveOperationException {
        if (!isChecked(version)) {
            throw IndyscopeCacheBailout.UNKNOWN_VERSION.bailout("JRuby", version);
        }
        this.adapter = adapter;
        this.ruby = ruby;
        if ((Boolean) getStatic("RubyInstanceConfig", "FULL_TRACE_ENABLED", boolean.class)) {
            throw IndyscopeJRubyBailout.TRACING.bailout();
        }
        contextClass = load("runtime.ThreadContext");
        objectClass = load("runtime.builtin.IRubyObject");
        arrayClass = java.lang.reflect.Array.newInstance(objectClass, 0).getClass();
        blockClass = load("runtime.Block");
        moduleClass = load("RubyModule");
        symbolClass = load("RubySymbol");
        booleanClass = load("RubyBoolean");
        hashClass = load("RubyHash");
        splatFlags = (Integer) getStatic("runtime.ThreadContext", "CALL_SPLATS", int.class);
        methodClass = load("internal.runtime.methods.DynamicMethod");
        helpersClass = load("ir.runtime.IRRuntimeHelpers");
        invokeSiteClass = load("ir.targets.indy.InvokeSite");
        rubyClass = load("RubyClass");
        Class<?> cacheEntry = load("runtime.callsite.CacheEntry");
        nullBlock = getStatic("runtime.Block", "NULL_BLOCK", blockClass);
        nullCacheEntry = getStatic("runtime.callsite.CacheEntry", "NULL_CACHE", cacheEntry);
        accessorClass = load("runtime.ivars.VariableAccessor");
        dummyAccessor = getStatic("runtime.ivars.VariableAccessor", "DUMMY_ACCESSOR", accessorClass);
        generationOffset = MethodHandleNatives.objectFieldOffset(IMPL_LOOKUP.resolveOrFail(REF_getField, moduleClass, "generation", int.class));

        MethodHandle metaClass = IMPL_LOOKUP.findGetter(load("RubyBasicObject"), "metaClass", rubyClass);
        getMetaClass = metaClass.asType(MethodType.genericMethodType(1));
        getRealClass = MethodHandles.filterReturnValue(metaClass, IMPL_LOOKUP.findGetter(rubyClass, "realClass", rubyClass)).asType(getMetaClass.type());
        pollEvents = ofVirtual(contextClass, "callThreadPoll", void.class);
        clearCallInfo = ofStatic(contextClass, "clearCallInfo", void.class, contextClass);
        setCallInfo = ofStatic(helpersClass, "setCallInfo", void.class, contextClass, int.class);
        getFrameClass = ofVirtual(contextClass, "getFrameKlazz", moduleClass);
        getFrameName = ofVirtual(contextClass, "getFrameName", String.class);
        getSplitSuperCapture = findOptionalGetter(contextClass, "splitSuperCapture", "runtime.ThreadContext$SplitSuperCapture");
        getMethodCoverage = findOptionalGetter(methodClass, "methodCoverage", "ext.coverage.MethodCoverage");
        getSiteCache = IMPL_LOOKUP.findGetter(invokeSiteClass, "cache", cacheEntry);
        setSiteCache = IMPL_LOOKUP.findSetter(invokeSiteClass, "cache", cacheEntry);
        siteName = new IndyscopeField(invokeSiteClass, "methodName", String.class);
        siteFlags = new IndyscopeField(invokeSiteClass, "flags", int.class);
        siteArity = new IndyscopeField(invokeSiteClass, "arity", int.class);
        siteIsFunctional = new IndyscopeField(invokeSiteClass, "functional", boolean.class);
        siteHasLiteralBlock = new IndyscopeField(invokeSiteClass, "literalClosure", boolean.class);
        variableSiteAccessor = new IndyscopeField(load("runtime.invokedynamic.VariableSite"), "accessor", accessorClass);
        searchMethod = ofVirtual(moduleClass, "searchWithCache", cacheEntry, String.class, boolean.class);
        isRefined = ofVirtual(methodClass, "isRefined", boolean.class);
        isUndefined = ofVirtual(methodClass, "isUndefined", boolean.class);
        getVisibility = ofVirtual(methodClass, "getVisibility", load("runtime.Visibility"));
        method = new IndyscopeField(cacheEntry, "method", methodClass);
        sourceModule = new IndyscopeField(cacheEntry, "sourceModule", moduleClass);
    }

    /** Returns null if this JRuby lacks the field's class, {@code org.jruby.TYPE}. */
    private MethodHandle findOptionalGetter(Class<?> owner, String name, String type) throws ReflectiveOperationException {
        try {
            return IMPL_LOOKUP.findGetter(owner, name, load(type));
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }

    /** Whether {@code Coverage} counts the calls of {@code method}, which must then go through {@code DynamicMethod.call}. */
    boolean hasCoverage(Object method) throws Throwable {
        return getMethodCoverage != null && (Object) getMethodCoverage.invokeBasic(method) != null;
    }

    private static boolean isChecked(String version) {
        for (int line = 0; line < RELEASE_LINES.length; line++) {
            for (int release = CHECKED_RELEASES[line][0]; release <= CHECKED_RELEASES[line][1]; release++) {
                if (version.startsWith(RELEASE_LINES[line] + release + ".") && !version.contains("-")) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Returns the class {@code org.jruby.NAME}. */
    Class<?> load(String name) throws ClassNotFoundException {
        return IndyscopeRuntimes.beside(ruby, "org.jruby." + name);
    }

    /** Reads a static field of the class {@code org.jruby.OWNER}, which is initialized first. */
    Object getStatic(String owner, String name, Class<?> type) throws ReflectiveOperationException {
        MethodHandleStatics.UNSAFE.ensureClassInitialized(load(owner));
        return IndyscopeField.ofStatic(load(owner), name, type);
    }

    /** Looks {@code name} up in {@code module} as JRuby does. Throws a bailout if the result depends on the scope. */
    Method findMethod(Object module, String name) throws Throwable {
        Object entry = (Object) searchMethod.invokeBasic(module, (Object) name, 1);
        Object found = method.of(entry);
        if ((int) isRefined.invokeBasic(found) != 0) {
            throw IndyscopeJRubyBailout.REFINED_METHOD.bailout();
        }
        boolean isDefined = (int) isUndefined.invokeBasic(found) == 0;
        return new Method(found, sourceModule.of(entry), isDefined ? ((Enum<?>) (Object) getVisibility.invokeBasic(found)).name() : null);
    }

    /** Calls the getter {@code name}, of type {@code result}, on {@code receiver}. */
    static Object callGetter(Object receiver, String name, Class<?> result) throws Throwable {
        return (Object) ofVirtual(receiver.getClass(), name, result).invokeBasic(receiver);
    }

    /** Returns {@code nil} in the Ruby runtime of {@code module}. */
    Object getNil(Object module) throws Throwable {
        return callGetter(callGetter(module, "getRuntime", ruby), "getNil", objectClass);
    }

    /** Returns {@code true} or {@code false} in the Ruby runtime of {@code module}. */
    Object getBoolean(Object module, boolean value) throws Throwable {
        return callGetter(callGetter(module, "getRuntime", ruby), value ? "getTrue" : "getFalse", booleanClass);
    }

    /** The name of the Java method that the target of {@code site} binds its arguments for, or "" if it tests them first. */
    static String getBoundMethodName(CallSite site) {
        MethodHandle inner = IndyscopeHandles.findInnermost(site.getTarget());
        return inner instanceof DirectMethodHandle ? ((DirectMethodHandle) inner).member.getName() : "";
    }
}
