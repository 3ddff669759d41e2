package java.lang.invoke;

import static java.lang.invoke.IndyscopeHandles.ofStatic;
import static java.lang.invoke.IndyscopeHandles.ofVirtual;
import static java.lang.invoke.MethodHandleStatics.UNSAFE;
import static java.lang.invoke.MethodHandles.Lookup.IMPL_LOOKUP;

import java.lang.reflect.Method;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * Access to the classes of one loaded Groovy, which the shim cannot refer to by name.
 *
 * <p>What a cached call uses is a final field, and so a constant in compiled code. Each such handle has only
 * {@code Object} for its reference types and is called with {@code invokeBasic}. What only resolution uses is found
 * by name, through {@link #call} and {@link #readField}.
 */
final class IndyscopeGroovyRuntime {
    static final String INDY_PACKAGE = "org.codehaus.groovy.vmplugin.v8.";

    /**
     * Each supported release series, with the first and last patch release whose meta-object protocol the resolvers
     * were compared with. In its other patch releases only Groovy's own selections are cached.
     */
    private static final int[][] SUPPORTED_SERIES = {{4, 0, 21, 33}, {5, 0, 0, 8}, {5, 1, 0, 3}, {6, 0, 0, 0}};

    private static final MethodHandle DISPATCH =
            ofVirtual(IndyscopeGroovyDispatcher.class, "invoke", Object.class, Object.class, String.class, Object.class);

    /** Keyed by {@code GroovySystem}. Holds the runtime, or the exception that says why it is unsupported. */
    private static final ClassValue<Object> RUNTIMES = new ClassValue<>() {
        @Override
        protected Object computeValue(Class<?> systemClass) {
            try {
                return new IndyscopeGroovyRuntime(systemClass);
            } catch (UnsupportedOperationException unsupported) {
                return unsupported;
            } catch (Throwable failure) {
                return IndyscopeGroovyBailout.UNEXPECTED_INTERNALS.bailout(failure.getClass().getName());
            }
        }
    };

    final String version;
    final int majorVersion;
    /** Whether the resolvers may follow this release's meta-object protocol. */
    final boolean hasKnownProtocol;
    /** For tests: every cache hit is resolved again, and throws {@code AssertionError} if Groovy now selects otherwise. */
    final boolean verifiesEntries;

    final Class<?> objectClass;
    final Class<?> objectSupportClass;
    final Class<?> interceptableClass;
    final Class<?> closureClass;
    final Class<?> generatedClosureClass;
    final Class<?> scriptClass;
    final Class<?> bindingClass;
    final Class<?> wrapperClass;
    final Class<?> javaWrapperClass;
    final Class<?> groovyWrapperClass;
    final Class<?> metaClassClass;
    final Class<?> metaClassImplClass;
    final Class<?> closureMetaClassClass;
    final Class<?> expandoClass;
    final Class<?> delegatingClass;
    final Class<?> metaMethodClass;
    final Class<?> cachedMethodClass;
    final Class<?> closureMethodClass;
    final Class<?> classInfoClass;
    final Class<?> helperClass;
    final Class<?> categorySupportClass;
    final Class<?> runtimeExceptionClass;
    final Class<?> missingMethodClass;
    final Class<?> missingPropertyClass;
    final Class<?> missingFieldClass;
    final Class<?> invocationExceptionClass;
    final Class<?> executionFailedClass;

    final long supportMetaClassOffset;
    final long adapteeOffset;
    final long castTypeOffset;
    final long javaValueOffset;
    final long groovyValueOffset;
    final long strongMetaClassOffset;
    final long ownerOffset;
    final long delegateOffset;
    final long resolveStrategyOffset;

    /** Of a {@code GroovyObject}. */
    final MethodHandle getMetaClass;
    /** Of a {@code ClassInfo}. Returns null where Groovy has created none yet. */
    final MethodHandle getRegisteredMetaClass;
    /** Of a {@code ClassInfo} and an object. Returns null unless the object has a metaclass of its own. */
    final MethodHandle getInstanceMetaClass;

    final MethodHandle getCategoryMethods;
    /** Takes the cause. */
    final MethodHandle newInvocationException;

    private final ClassLoader loader;
    private final long categoryUseCountOffset;
    private final MethodHandle getSwitchPoint;
    private final MethodHandle unwrap;
    private final MethodHandle getClassInfo;
    private final MethodHandle hasInstanceMetaClasses;
    private final ConcurrentHashMap<String, MethodHandle> methodsByName = new ConcurrentHashMap<>();
    private volatile IndyscopeGroovyProtocol protocol;

    private IndyscopeGroovyRuntime(Class<?> systemClass) throws Throwable {
        loader = IndyscopeJdk.loaderOf(systemClass);
        version = (String) ofStatic(systemClass, "getVersion", String.class).invokeExact();
        int[] series = findSeries(version);
        int patchVersion = Integer.parseInt(version.substring(version.lastIndexOf('.') + 1));
        majorVersion = series[0];
        hasKnownProtocol = series[2] <= patchVersion && patchVersion <= series[3];
        verifiesEntries = IndyscopeRuntimes.property("indyscope.groovy.verify") != null;

        objectClass = loadClass("groovy.lang.GroovyObject");
        objectSupportClass = loadClass("groovy.lang.GroovyObjectSupport");
        interceptableClass = loadClass("groovy.lang.GroovyInterceptable");
        closureClass = loadClass("groovy.lang.Closure");
        generatedClosureClass = loadClass("org.codehaus.groovy.runtime.GeneratedClosure");
        scriptClass = loadClass("groovy.lang.Script");
        bindingClass = loadClass("groovy.lang.Binding");
        wrapperClass = loadClass("org.codehaus.groovy.runtime.wrappers.Wrapper");
        javaWrapperClass = loadClass("org.codehaus.groovy.runtime.wrappers.PojoWrapper");
        groovyWrapperClass = loadClass("org.codehaus.groovy.runtime.wrappers.GroovyObjectWrapper");
        metaClassClass = loadClass("groovy.lang.MetaClass");
        metaClassImplClass = loadClass("groovy.lang.MetaClassImpl");
        closureMetaClassClass = loadClass("org.codehaus.groovy.runtime.metaclass.ClosureMetaClass");
        expandoClass = loadClass("groovy.lang.ExpandoMetaClass");
        delegatingClass = loadClass("groovy.lang.DelegatingMetaClass");
        metaMethodClass = loadClass("groovy.lang.MetaMethod");
        cachedMethodClass = loadClass("org.codehaus.groovy.reflection.CachedMethod");
        closureMethodClass = loadClass("org.codehaus.groovy.runtime.metaclass.ClosureMetaMethod");
        classInfoClass = loadClass("org.codehaus.groovy.reflection.ClassInfo");
        helperClass = loadClass("org.codehaus.groovy.runtime.InvokerHelper");
        categorySupportClass = loadClass("org.codehaus.groovy.runtime.GroovyCategorySupport");
        runtimeExceptionClass = loadClass("groovy.lang.GroovyRuntimeException");
        missingMethodClass = loadClass("groovy.lang.MissingMethodException");
        missingPropertyClass = loadClass("groovy.lang.MissingPropertyException");
        missingFieldClass = loadClass("groovy.lang.MissingFieldException");
        invocationExceptionClass = loadClass("org.codehaus.groovy.runtime.InvokerInvocationException");
        executionFailedClass = loadClass("org.codehaus.groovy.runtime.metaclass.MissingMethodExecutionFailed");

        supportMetaClassOffset = UNSAFE.objectFieldOffset(objectSupportClass, "metaClass");
        adapteeOffset = UNSAFE.objectFieldOffset(delegatingClass, "delegate");
        castTypeOffset = UNSAFE.objectFieldOffset(wrapperClass, "constrainedType");
        javaValueOffset = UNSAFE.objectFieldOffset(javaWrapperClass, "wrapped");
        groovyValueOffset = UNSAFE.objectFieldOffset(groovyWrapperClass, "wrapped");
        strongMetaClassOffset = UNSAFE.objectFieldOffset(classInfoClass, "strongMetaClass");
        ownerOffset = UNSAFE.objectFieldOffset(closureClass, "owner");
        delegateOffset = UNSAFE.objectFieldOffset(closureClass, "delegate");
        resolveStrategyOffset = UNSAFE.objectFieldOffset(closureClass, "resolveStrategy");

        getMetaClass = erase(ofVirtual(objectClass, "getMetaClass", metaClassClass));
        getRegisteredMetaClass = erase(findMethod(classInfoClass, "getMetaClassForClass", 0));
        getInstanceMetaClass = erase(findMethod(classInfoClass, "getPerInstanceMetaClass", 1));
        // HotSpot keeps a static field in the Class object.
        categoryUseCountOffset = MethodHandleNatives.staticFieldOffset(
                IMPL_LOOKUP.resolveOrFail(MethodHandleNatives.Constants.REF_getStatic, categorySupportClass, "categoriesInUse", int.class));
        getCategoryMethods = erase(findMethod(categorySupportClass, "getCategoryMethods", 1));
        newInvocationException = erase(IMPL_LOOKUP.findConstructor(invocationExceptionClass, MethodType.methodType(void.class, Throwable.class)));
        getClassInfo = erase(findMethod(classInfoClass, "getClassInfo", 1));
        hasInstanceMetaClasses = erase(findMethod(classInfoClass, "hasPerInstanceMetaClasses", 0));
        unwrap = erase(findMethod(loadClass("org.codehaus.groovy.runtime.ScriptBytecodeAdapter"), "unwrap", 1));
        getSwitchPoint = majorVersion < 6
                ? IMPL_LOOKUP.findStaticGetter(loadClass(INDY_PACKAGE + "IndyInterface"), "switchPoint", SwitchPoint.class)
                : ofStatic(loadClass("org.apache.groovy.runtime.indy.IndyInvalidation"), "classSwitchPointFor", SwitchPoint.class, Class.class);
    }

    /** Returns the runtime that {@code member}, any class of Groovy's core jar, belongs to. Bails out if it is unsupported. */
    static IndyscopeGroovyRuntime of(Class<?> member) throws ClassNotFoundException {
        Object runtime = RUNTIMES.get(Class.forName("groovy.lang.GroovySystem", false, IndyscopeJdk.loaderOf(member)));
        if (runtime instanceof UnsupportedOperationException) {
            throw (UnsupportedOperationException) runtime;
        }
        return (IndyscopeGroovyRuntime) runtime;
    }

    private static int[] findSeries(String version) {
        for (int[] series : SUPPORTED_SERIES) {
            if (version.startsWith(series[0] + "." + series[1] + ".") && !version.contains("-")) {
                return series;
            }
        }
        throw IndyscopeGroovyBailout.UNKNOWN_GROOVY_VERSION.bailout(version);
    }

    /**
     * Returns a handle {@code (Object receiver, String name, Object operand)Object} that performs {@code operation} through
     * a new cache. It keeps no class loaded that could unload before {@code caller}. {@code sender} may be null.
     */
    MethodHandle newDispatcher(IndyscopeGroovyOperation operation, Class<?> caller, Class<?> sender) throws ReflectiveOperationException {
        if (!hasKnownProtocol) {
            throw IndyscopeGroovyBailout.UNKNOWN_GROOVY_VERSION.bailout(version);
        }
        return bindDispatcher(new IndyscopeGroovyDispatcher(getProtocol(), operation, sender, null, new Class<?>[] {caller}));
    }

    static MethodHandle bindDispatcher(IndyscopeGroovyDispatcher dispatcher) {
        return DISPATCH.bindTo(dispatcher);
    }

    IndyscopeGroovyProtocol getProtocol() throws ReflectiveOperationException {
        if (protocol == null) {
            protocol = new IndyscopeGroovyProtocol(this).initializeClasses();
        }
        return protocol;
    }

    /** Returns the exception that Groovy code gets when the runtime throws {@code thrown}. */
    @DontInline
    @IndyscopeHidden
    Throwable unwrapException(Throwable thrown) throws Throwable {
        return runtimeExceptionClass.isInstance(thrown) ? (Throwable) (Object) unwrap.invokeBasic(thrown) : thrown;
    }

    /** Returns the switch point that Groovy invalidates when the metaclass of {@code type} changes or a category starts or ends. */
    SwitchPoint getSwitchPoint(Class<?> type) throws Throwable {
        return majorVersion < 6 ? (SwitchPoint) getSwitchPoint.invokeExact() : (SwitchPoint) getSwitchPoint.invokeExact(type);
    }

    @ForceInline
    boolean hasCategoryInAnyThread() {
        return UNSAFE.getInt(categorySupportClass, categoryUseCountOffset) != 0;
    }

    Object getClassInfo(Class<?> type) throws Throwable {
        return getClassInfo.invokeBasic(type);
    }

    boolean hasInstanceMetaClasses(Object classInfo) throws Throwable {
        return (Boolean) (Object) hasInstanceMetaClasses.invokeBasic(classInfo);
    }

    /** Returns the first class around {@code type}, or {@code type} itself, that is no closure. */
    Class<?> getThisType(Class<?> type) {
        return generatedClosureClass.isAssignableFrom(type) ? getThisType(type.getEnclosingClass()) : type;
    }

    Class<?> loadClass(String name) throws ClassNotFoundException {
        return Class.forName(name, false, loader);
    }

    /** Calls the only instance method of {@code declarer} with this {@code name} that takes {@code arguments.length} arguments. */
    Object callOn(Object receiver, Class<?> declarer, String name, Object... arguments) throws Throwable {
        Object[] all = new Object[arguments.length + 1];
        all[0] = receiver;
        System.arraycopy(arguments, 0, all, 1, arguments.length);
        return findMethod(declarer, name, arguments.length).invokeWithArguments(all);
    }

    /** Calls the only static method of {@code declarer} with this {@code name} that takes {@code arguments.length} arguments. */
    Object call(Class<?> declarer, String name, Object... arguments) throws Throwable {
        return findMethod(declarer, name, arguments.length).invokeWithArguments(arguments);
    }

    MethodHandle findMethod(Class<?> declarer, String name, int parameterCount) throws ReflectiveOperationException {
        String key = declarer.getName() + "." + name + "/" + parameterCount;
        MethodHandle handle = methodsByName.get(key);
        if (handle == null) {
            int matchCount = 0;
            for (Method method : declarer.getDeclaredMethods()) {
                if (method.getName().equals(name) && method.getParameterCount() == parameterCount && !method.isBridge()) {
                    handle = IMPL_LOOKUP.unreflect(method).asFixedArity();
                    matchCount++;
                }
            }
            if (matchCount != 1) {
                throw new NoSuchMethodException(key + " matches " + matchCount + " methods");
            }
            methodsByName.put(key, handle);
        }
        return handle;
    }

    /** Reads the reference field {@code name} that {@code declarer} declares. */
    static Object readField(Object holder, Class<?> declarer, String name) {
        return IndyscopeJdk.getReference(declarer.cast(Objects.requireNonNull(holder)), UNSAFE.objectFieldOffset(declarer, name));
    }

    /** Gives {@code handle} the type that {@code invokeBasic} needs here: {@code Object} for all its parameters and its result. */
    static MethodHandle erase(MethodHandle handle) {
        return handle.asFixedArity().asType(handle.type().generic());
    }
}
