package java.lang.invoke;

import static java.lang.invoke.IndyscopeGroovyRuntime.erase;
import static java.lang.invoke.IndyscopeGroovyRuntime.readField;
import static java.lang.invoke.MethodHandles.Lookup.IMPL_LOOKUP;

import java.lang.annotation.Annotation;
import java.lang.invoke.IndyscopeGroovyAssumptions.MetaClassGuard;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The resolution of one call, on the thread that makes it: it collects what the resolvers' lookups depend on.
 *
 * <p>A resolver calls a {@code watch} method before the lookup that it covers, so that a change which races with the lookup
 * invalidates the entry. Resolvers ask only stock metaclasses, which are Groovy's own three and run no code of the program.
 */
final class IndyscopeGroovyResolution {
    /** A subclass of {@code DelegatingMetaClass} that overrides none of these dispatches like its adaptee. */
    private static final List<String> DISPATCH_METHODS =
            List.of("invokeMethod", "invokeStaticMethod", "getProperty", "setProperty", "pickMethod", "initialize", "getTheClass");

    final IndyscopeGroovyRuntime groovy;
    final Object receiver;
    final String name;
    final Object operand;
    /** A copy of the operand's values, which another thread cannot change. */
    Object[] arguments;

    /** The metaclass that the call starts at, once {@link #watchMetaClass} has run. */
    Object metaClass;
    /** That metaclass or its adaptee, if it is a stock metaclass of the receiver's own class; otherwise null. */
    Object stockMetaClass;

    boolean holdsOnlyLiveClasses = true;
    /** What Groovy's lookups returned. Null unless entries are verified. */
    final List<String> selections;

    private final Class<?>[] holders;
    private final List<IndyscopeGroovyCondition> conditions = new ArrayList<>();
    private final List<Object> watchedMetaClasses = new ArrayList<>();
    private MetaClassGuard metaClassGuard;
    private IndyscopeGroovyCategories categories;
    private boolean hasUnindexedMethods;

    IndyscopeGroovyResolution(IndyscopeGroovyRuntime groovy, Class<?>[] holders, Object receiver, String name, Object operand) {
        this.groovy = groovy;
        this.holders = holders;
        this.receiver = receiver;
        this.name = name;
        this.operand = operand;
        arguments = operand instanceof Object[] ? copyArguments(operand) : new Object[] {operand};
        selections = groovy.verifiesEntries ? new ArrayList<>() : null;
    }

    static Object[] copyArguments(Object arguments) {
        return Arrays.copyOf((Object[]) arguments, ((Object[]) arguments).length, Object[].class);
    }

    /** Returns the entry for this call in {@code dispatcher}. It has no target if Groovy must run the call. */
    IndyscopeGroovyEntry resolve(IndyscopeGroovyDispatcher dispatcher) {
        IndyscopeGroovyOperation operation = dispatcher.operation;
        boolean isProperty = operation.isRead() || operation.isWrite();
        if (isProperty) {
            arguments = operation.isRead() ? new Object[0] : new Object[] {operand};
        }
        holdClass(getReceiverClass());
        for (Object argument : arguments) {
            holdClass(argument == null ? null : argument.getClass());
        }
        IndyscopeGroovyTarget target = null;
        try {
            if (dispatcher.site != null) {
                target = operand instanceof Object[] ? dispatcher.site.resolveTarget(this) : null;
            } else if (receiver != null && !hasCastArgument() && isProperty) {
                target = new IndyscopeGroovyPropertyResolver(this, operation.isWrite()).resolve(operation, dispatcher.sender);
            } else if (receiver != null && !hasCastArgument() && operand instanceof Object[]) {
                target = new IndyscopeGroovyMethodResolver(this).resolve(operation, dispatcher.sender);
            }
        } catch (StackOverflowError | OutOfMemoryError transientFailure) {
            throw transientFailure;
        } catch (Throwable failedLookup) {
            // Such as an ambiguous overload, which Groovy reports when it runs the call.
            target = null;
        }
        if (selections != null && target != null) {
            selections.add(target.getClass().getSimpleName());
        }
        return new IndyscopeGroovyEntry(this, operation, target);
    }

    IndyscopeGroovyAssumptions buildAssumptions() {
        return new IndyscopeGroovyAssumptions(metaClassGuard, categories, conditions);
    }

    /** The class whose members the call looks for, which is the receiver itself if that is a class; null for a null receiver. */
    Class<?> getReceiverClass() {
        return receiver == null || receiver instanceof Class ? (Class<?>) receiver : receiver.getClass();
    }

    boolean hasCastArgument() {
        for (Object argument : arguments) {
            if (groovy.wrapperClass.isInstance(argument)) {
                return true;
            }
        }
        return false;
    }

    Class<?>[] getArgumentClasses() {
        Class<?>[] classes = new Class<?>[arguments.length];
        for (int i = 0; i < classes.length; i++) {
            classes[i] = arguments[i] == null ? null : arguments[i].getClass();
        }
        return classes;
    }

    /** Returns the class or interface that declares the public method {@code methodName} which the receiver has. */
    Class<?> findDeclarer(String methodName, Class<?>... parameters) throws NoSuchMethodException {
        return receiver.getClass().getMethod(methodName, parameters).getDeclaringClass();
    }

    static boolean hasAnnotation(Method method, String annotationName) {
        for (Annotation annotation : method.getAnnotations()) {
            if (annotation.annotationType().getName().equals(annotationName)) {
                return true;
            }
        }
        return false;
    }

    /** Returns a cache for a further step of this call. */
    IndyscopeGroovyDispatcher newDispatcher(IndyscopeGroovyOperation operation) throws ReflectiveOperationException {
        Class<?>[] nestedHolders = Arrays.copyOf(holders, holders.length + 1);
        nestedHolders[holders.length] = getReceiverClass();
        return new IndyscopeGroovyDispatcher(groovy.getProtocol(), operation, null, null, nestedHolders);
    }

    /** Records that the entry refers to {@code type}, which may be null. */
    void holdClass(Class<?> type) {
        if (type == null) {
            return;
        }
        for (Class<?> holder : holders) {
            if (IndyscopeOrigins.outlives(type, holder) || type.getName().indexOf('/') < 0 && isAncestor(IndyscopeJdk.loaderOf(type), holder)) {
                return;
            }
        }
        holdsOnlyLiveClasses = false;
    }

    private static boolean isAncestor(ClassLoader ancestor, Class<?> type) {
        ClassLoader loader = IndyscopeJdk.loaderOf(type);
        while (loader != null && loader != ancestor) {
            loader = loader.getParent();
        }
        return loader != null;
    }

    /** Records, for verification, that a lookup returned {@code metaMethod}, which may be null. Returns it. */
    Object recordSelection(Object metaMethod) throws Throwable {
        if (selections != null) {
            Object identity = groovy.closureMethodClass.isInstance(metaMethod) ? System.identityHashCode(metaMethod) : "";
            selections.add(metaMethod == null ? "none" : identity + " " + metaMethod.getClass().getSimpleName() + " "
                    + groovy.callOn(metaMethod, groovy.metaMethodClass, "getDeclaringClass") + " "
                    + groovy.callOn(metaMethod, groovy.metaMethodClass, "getSignature"));
        }
        return metaMethod;
    }

    boolean isStock(Object candidate) {
        Class<?> type = candidate.getClass();
        return type == groovy.metaClassImplClass || type == groovy.closureMetaClassClass || type == groovy.expandoClass;
    }

    /** Calls the method {@code methodName} that {@code MetaClassImpl} declares on {@code stock}. */
    Object askMetaClass(Object stock, String methodName, Object... methodArguments) throws Throwable {
        return groovy.callOn(stock, groovy.metaClassImplClass, methodName, methodArguments);
    }

    Object readMetaClassField(Object stock, String fieldName) {
        return readField(stock, groovy.metaClassImplClass, fieldName);
    }

    /** Watches the receiver's metaclass and returns {@link #stockMetaClass}. Returns null if guarding it would run the program's code. */
    Object watchStockMetaClass() throws Throwable {
        if (groovy.objectClass.isInstance(receiver)) {
            Method getter = receiver.getClass().getMethod("getMetaClass");
            if (getter.getDeclaringClass() != groovy.objectSupportClass && !getter.isSynthetic() && !hasAnnotation(getter, "groovy.transform.Generated")) {
                return null;
            }
        }
        watchMetaClass(receiver);
        return stockMetaClass;
    }

    /** Guards the metaclass of {@code subject}, which is the receiver or a constant that stands for it, and watches its methods. */
    void watchMetaClass(Object subject) throws Throwable {
        Class<?> type = subject instanceof Class ? (Class<?>) subject : subject.getClass();
        Object classInfo = groovy.getClassInfo(type);
        MethodHandle getter = null;
        Method method = groovy.objectClass.isInstance(subject) ? type.getMethod("getMetaClass") : null;
        if (method != null && method.getDeclaringClass() == groovy.objectSupportClass && subject == receiver) {
            metaClass = IndyscopeJdk.getReference(subject, groovy.supportMetaClassOffset);
        } else if (method != null) {
            getter = method.isDefault() ? groovy.getMetaClass : erase(IMPL_LOOKUP.unreflectSpecial(method, method.getDeclaringClass()));
            metaClass = getter.invokeBasic(subject);
        } else {
            metaClass = subject instanceof Class
                    ? groovy.callOn(classInfo, groovy.classInfoClass, "getMetaClass")
                    : groovy.callOn(classInfo, groovy.classInfoClass, "getMetaClass", subject);
        }
        Object holder = method == null ? classInfo : subject == receiver ? null : subject;
        Object adaptee = delegatesAllDispatch(metaClass.getClass()) ? IndyscopeJdk.getReference(metaClass, groovy.adapteeOffset) : metaClass;
        metaClassGuard = new MetaClassGuard(
                groovy, getter, holder, !(subject instanceof Class), adaptee == metaClass ? null : metaClass.getClass(), adaptee);
        holdClass(metaClass.getClass());
        holdMetaClass(adaptee, classInfo);
        if (groovy.metaClassImplClass.isInstance(adaptee)) {
            watchMethods(adaptee);
        }
        boolean isUsable = isStock(adaptee) && askMetaClass(adaptee, "getTheClass") == type && (Boolean) askMetaClass(adaptee, "isInitialized");
        stockMetaClass = isUsable ? adaptee : null;
    }

    /** An object's own metaclass may refer to any object, so only the registry's and plain ones are held strongly. */
    private void holdMetaClass(Object held, Object classInfo) throws Throwable {
        holdClass(held.getClass());
        if (held.getClass() == groovy.metaClassImplClass || held.getClass() == groovy.closureMetaClassClass) {
            holdClass((Class<?>) askMetaClass(held, "getTheClass"));
        } else if (held != groovy.getRegisteredMetaClass.invokeBasic(classInfo)) {
            holdsOnlyLiveClasses = false;
        }
    }

    private boolean delegatesAllDispatch(Class<?> type) {
        if (type == groovy.delegatingClass || !groovy.delegatingClass.isAssignableFrom(type)) {
            return type == groovy.delegatingClass;
        }
        for (Method method : type.getDeclaredMethods()) {
            if (DISPATCH_METHODS.contains(method.getName())) {
                return false;
            }
        }
        return delegatesAllDispatch(type.getSuperclass());
    }

    /** For a target that is bound to {@link #metaClass}, even if that only delegates. */
    void requireSameMetaClass() {
        holdsOnlyLiveClasses &= metaClass == stockMetaClass;
        metaClassGuard = metaClassGuard.withExpected(null, metaClass);
    }

    /** For a target that calls whichever metaclass of the same class the receiver has. */
    void acceptAnyMetaClassOfSameClass() {
        metaClassGuard = metaClassGuard.withExpected(metaClass.getClass(), null);
    }

    private void watchMethods(Object watched) throws Throwable {
        for (Object known : watchedMetaClasses) {
            if (known == watched) {
                return;
            }
        }
        watchedMetaClasses.add(watched);
        if (watched.getClass() != groovy.closureMetaClassClass) {
            conditions.add(new IndyscopeGroovyCondition.Methods(groovy, watched));
        }
        if (groovy.expandoClass.isInstance(watched)) {
            IndyscopeGroovyCondition.Expando condition = new IndyscopeGroovyCondition.Expando(groovy, watched);
            hasUnindexedMethods |= !condition.hasOnlyIndexedMethods();
            conditions.add(condition);
        }
    }

    /** Whether a watched metaclass has mixins or methods for subclasses, so that no lookup is proven to fail. */
    boolean hasUnindexedMethods() {
        return hasUnindexedMethods;
    }

    /** Watches the instance or static property {@code propertyName} of the {@code MetaClassImpl} {@code watched}. Returns false for early Groovy 4. */
    boolean watchProperty(Object watched, String propertyName, boolean isStatic) {
        Object index = readMetaClassField(watched, isStatic ? "staticPropertyIndex" : "classPropertyIndex");
        Object properties = isStatic || !(index instanceof Map) ? index : ((Map<?, ?>) index).get(readMetaClassField(watched, "theCachedClass"));
        if (properties instanceof HashMap && !isWatched(properties, propertyName)) {
            conditions.add(new IndyscopeGroovyCondition.Property((HashMap<?, ?>) properties, propertyName));
        }
        return properties == null || properties instanceof HashMap;
    }

    private boolean isWatched(Object properties, String propertyName) {
        for (IndyscopeGroovyCondition condition : conditions) {
            if (condition instanceof IndyscopeGroovyCondition.Property && ((IndyscopeGroovyCondition.Property) condition).watches(properties, propertyName)) {
                return true;
            }
        }
        return false;
    }

    /** Watches which metaclass the registry has for {@code type}, and its methods if {@code isSearched}. Returns it. */
    Object watchRegisteredMetaClass(Class<?> type, boolean isSearched) throws Throwable {
        Object classInfo = groovy.getClassInfo(type);
        groovy.callOn(classInfo, groovy.classInfoClass, "getMetaClass");
        Object registered = watchValue(groovy.getRegisteredMetaClass, classInfo);
        if (isSearched && groovy.metaClassImplClass.isInstance(registered)) {
            watchMethods(registered);
        }
        return registered;
    }

    /** Returns the metaclass of {@code Closure} that all closures share. Loading an extension module replaces it. */
    Object watchClosureMetaClass() throws Throwable {
        return watchValue(IMPL_LOOKUP.findStaticGetter(groovy.closureMetaClassClass, "CLOSURE_METACLASS", groovy.metaClassImplClass), null);
    }

    private Object watchValue(MethodHandle getter, Object holder) throws Throwable {
        IndyscopeGroovyCondition.Value condition = new IndyscopeGroovyCondition.Value(getter, holder);
        conditions.add(condition);
        return condition.expected;
    }

    /** Watches the metaclasses that Groovy searches once a lookup in {@link #stockMetaClass} has failed. Returns false if it cannot. */
    boolean watchHierarchy() throws Throwable {
        Object cachedClass = readMetaClassField(stockMetaClass, "theCachedClass");
        Collection<?> classInfos = (Collection<?>) groovy.callOn(cachedClass, groovy.loadClass("org.codehaus.groovy.reflection.CachedClass"), "getHierarchy");
        IndyscopeGroovyCondition.Hierarchy hierarchy = new IndyscopeGroovyCondition.Hierarchy(groovy, classInfos.toArray());
        conditions.add(hierarchy);
        boolean isCustomized = false;
        for (Object strong : hierarchy.metaClasses) {
            isCustomized |= strong != null;
        }
        for (int i = 0; isCustomized && i < hierarchy.classInfos.length; i++) {
            Object searched = groovy.callOn(hierarchy.classInfos[i], groovy.classInfoClass, "getMetaClass");
            if (!isStock(searched)) {
                return false;
            }
            watchMethods(searched);
            if (searched.getClass() == groovy.expandoClass) {
                watchProperty(searched, name, false);
            }
        }
        // In that search Groovy 4 takes an argument that is a class for an instance of that class.
        return !hasUnindexedMethods && !(isCustomized && Arrays.asList(getArgumentClasses()).contains(Class.class));
    }

    /** Returns what Groovy finds for {@code methodName} in the modified metaclasses of the supertypes of {@code searched}. */
    Object findInHierarchy(Object searched, String methodName, Class<?>... classes) throws Throwable {
        return groovy.call(groovy.metaClassImplClass, "findMethodInClassHierarchy", receiver.getClass(), methodName, classes, searched);
    }

    /** Watches the current thread's category methods of these {@code names}, and no others. Returns whether there are none. */
    boolean watchCategories(String accessorKind, boolean dependsOnActivity, String... names) throws Throwable {
        categories = new IndyscopeGroovyCategories(groovy, names, accessorKind, dependsOnActivity);
        for (Object[] methods : categories.methods) {
            for (Object method : methods) {
                holdClass(((Method) readField(method, groovy.cachedMethodClass, "cachedMethod")).getDeclaringClass());
            }
        }
        return categories.isEmpty;
    }
}
