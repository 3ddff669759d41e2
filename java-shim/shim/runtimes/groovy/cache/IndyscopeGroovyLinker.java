package java.lang.invoke;

import static java.lang.invoke.MethodHandles.Lookup.IMPL_LOOKUP;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The cache linker of one of Groovy's own sites. An entry guards the classes of the receiver and the arguments, and is one of two kinds.
 *
 * <p>A direct entry calls the handle that Groovy itself selects. Groovy would guard it on its switch point; here an
 * {@link IndyscopeGroovyEpoch} does. Where those classes do not decide the target, or the handle would search the meta-object
 * protocol on each call, the entry calls an {@link IndyscopeGroovyDispatcher} instead, which checks its assumptions on each call.
 */
final class IndyscopeGroovyLinker extends IndyscopeCacheLinker {
    /** In nanoseconds: a lock, a map keyed by class name and a call through an array. */
    private static final int SITE_CACHE_COST = 100;
    /** In nanoseconds: a search of the metaclass and a reflective call. */
    private static final int PROTOCOL_COST = 60;
    /** In nanoseconds: a search of the metaclasses that creates and catches exceptions. */
    private static final int FAILING_PROTOCOL_COST = 600;
    /** In nanoseconds: a new selection, with its method handles. */
    private static final int SELECTION_COST = 2000;

    /** A few fallbacks come with every invalidation; more mean that the site's types vary. */
    private static final int MAX_TOLERATED_FALLBACKS = 4;

    private static final int MAX_CATEGORY_MISSES = 64;
    /** Of a {@code catchException}: its target, the class that it catches, and three helpers. */
    private static final int CATCH_FIELD_COUNT = 5;

    private static final MethodHandle EPOCH_HOLDS = IndyscopeHandles.ofVirtual(IndyscopeGroovyEpoch.class, "holds", boolean.class);
    private static final MethodHandle UNWRAP = IndyscopeHandles.ofVirtual(IndyscopeGroovyRuntime.class, "unwrapException", Throwable.class, Throwable.class)
            .asType(MethodType.genericMethodType(2));

    private final IndyscopeGroovySite site;
    private final IndyscopeGroovyRuntime groovy;
    private long fallbackCount;
    /** Set once the classes have proved not to decide the target here: all later entries are dispatchers. */
    private volatile boolean needsDispatchers;
    /** Whether an entry is faster than even the handle that Groovy binds. */
    private volatile boolean hasDispatcher;
    /** Whether a direct entry has been made for a metaclass that is not the registry's. A second may be for the same class. */
    private boolean hasSeenOwnMetaClass;

    private static final class DirectEntry {
        MethodHandle handle;
        /** The receiver's, if it is a {@code GroovyObject} and the selection depends on it. */
        Object ownMetaClass;
        /** Null if the selection depends on the classes alone. */
        IndyscopeGroovyEpoch epoch;

        List<String> selections;
    }

    IndyscopeGroovyLinker(CallSite callSite) throws Throwable {
        super(callSite.type(), null);
        site = new IndyscopeGroovySite(callSite);
        groovy = site.groovy;
    }

    @Override
    IndyscopeGuard[] getGuards(Object[] arguments) {
        IndyscopeGuard[] guards = new IndyscopeGuard[arguments.length];
        int count = 0;
        for (int i = 0; i < (site.isSpread ? 1 : arguments.length); i++) {
            if (!type.parameterType(i).isPrimitive()) {
                guards[count++] = i == 0 && arguments[0] instanceof Class ? IndyscopeGuard.onIdentity(0, arguments[0]) : IndyscopeGuard.onClass(i, arguments[i]);
            }
        }
        return Arrays.copyOf(guards, count);
    }

    private IndyscopeGroovyResolution startResolution(Object[] arguments) {
        return new IndyscopeGroovyResolution(groovy, new Class<?>[] {site.sender}, arguments[0], site.name, site.getOperand(arguments));
    }

    @Override
    void resolveTarget(IndyscopeCacheEntry entry, Object[] arguments, IndyscopeCache cache) throws Throwable {
        IndyscopeGroovyResolution resolution = startResolution(arguments);
        Object receiver = arguments[0];
        Class<?> receiverClass = receiver == null ? groovy.loadClass("org.codehaus.groovy.runtime.NullObject") : resolution.getReceiverClass();
        SwitchPoint switchPoint = groovy.getSwitchPoint(receiverClass);
        boolean hadCategory = groovy.hasCategoryInAnyThread();
        // A bailout lasts only until Groovy's next change.
        entry.dependencies = new SwitchPoint[] {switchPoint};
        if (site.isSpread) {
            linkDispatcher(entry, SELECTION_COST);
            return;
        }
        if (resolution.hasCastArgument()) {
            throw IndyscopeGroovyBailout.CAST_ARGUMENT.bailout();
        }
        IndyscopeGroovySite.Selection selection = site.select(resolution);
        IndyscopeGroovyAssumptions assumptions = resolution.buildAssumptions();
        boolean isGroovyObject = groovy.objectClass.isInstance(receiver);
        Object classInfo = resolution.metaClass == null ? null : groovy.getClassInfo(receiverClass);
        boolean hasOwnMetaClass = classInfo != null && isGroovyObject && resolution.metaClass != groovy.getRegisteredMetaClass.invokeBasic(classInfo);
        if (selection.resolvedTarget != null) {
            linkDispatcher(entry, hasOwnMetaClass ? SELECTION_COST : selection.resolvedTarget.mayMissMethod() ? FAILING_PROTOCOL_COST : PROTOCOL_COST);
            return;
        }
        if (classInfo != null
                && (needsDispatchers || hasOwnMetaClass && hasSeenOwnMetaClass || !isGroovyObject && groovy.hasInstanceMetaClasses(classInfo)
                        || assumptions.categories != null && !assumptions.categories.isEmpty)) {
            if (!selection.isProvable) {
                throw IndyscopeGroovyBailout.CUSTOM_META_CLASS.bailout();
            }
            linkDispatcher(entry, SELECTION_COST);
            return;
        }
        hasSeenOwnMetaClass |= hasOwnMetaClass;
        DirectEntry direct = new DirectEntry();
        direct.handle = selection.handle;
        direct.selections = resolution.selections;
        if (classInfo != null) {
            direct.ownMetaClass = isGroovyObject && !site.isInterfaceCall() ? resolution.metaClass : null;
            direct.epoch = new IndyscopeGroovyEpoch(
                    groovy, receiverClass, switchPoint, hadCategory, assumptions, selection.isProvable, isGroovyObject ? null : classInfo);
        }
        entry.hasIdleTimeout |= !resolution.holdsOnlyLiveClasses;
        entry.callee = cache.needsCallees ? findCallee(selection.plainMethod, arguments) : null;
        entry.cost = SITE_CACHE_COST;
        entry.linkerData = direct;
    }

    /** The entry's data are the classes that it holds. The optimizer's thread creates the dispatcher, if it installs the entry. */
    private void linkDispatcher(IndyscopeCacheEntry entry, int cost) {
        List<Class<?>> holders = new ArrayList<>(List.of(site.sender));
        for (IndyscopeGuard guard : entry.guards) {
            if (guard.getHeldClass() != null) {
                holders.add(guard.getHeldClass());
            }
        }
        entry.cost = cost;
        entry.linkerData = holders.toArray(new Class<?>[0]);
        hasDispatcher = true;
    }

    @Override
    MethodHandle emitEntry(IndyscopeGuardChain chain, IndyscopeCacheEntry entry) throws Throwable {
        if (entry.linkerData instanceof Class<?>[]) {
            entry.linkerData = site.newDispatcher((Class<?>[]) entry.linkerData);
        }
        if (entry.linkerData instanceof MethodHandle) {
            return (MethodHandle) entry.linkerData;
        }
        DirectEntry direct = (DirectEntry) entry.linkerData;
        if (direct.ownMetaClass != null) {
            chain.read(groovy.getMetaClass, 0);
            chain.testIdentity(IndyscopeGuardChain.READ_VALUE, direct.ownMetaClass);
        }
        if (direct.epoch != null) {
            chain.test(EPOCH_HOLDS.bindTo(direct.epoch));
        }
        MethodHandle target = removeExceptionHandler(direct.handle);
        if (target != direct.handle) {
            chain.translateExceptions(UNWRAP.bindTo(groovy));
        }
        if (entry.callee != null) {
            MethodHandle slot = entry.callee.invoker();
            target = MethodHandles.explicitCastArguments(entry.callee.isStatic ? MethodHandles.dropArguments(slot, 0, Object.class) : slot, type);
        }
        if (groovy.verifiesEntries) {
            MethodHandle verify = IndyscopeHandles.ofVirtual(IndyscopeGroovyLinker.class, "verifyEntry", void.class, DirectEntry.class, Object[].class);
            verify = MethodHandles.insertArguments(verify, 0, this, direct).asCollector(Object[].class, type.parameterCount());
            target = MethodHandles.foldArguments(target, verify.asType(type.changeReturnType(void.class)));
        }
        return target;
    }

    private void verifyEntry(DirectEntry direct, Object[] arguments) throws Throwable {
        IndyscopeGroovyResolution current = startResolution(arguments);
        site.select(current);
        // The first is the selector's own result.
        IndyscopeGroovyEntry.verifySelections(site.name, direct.selections.subList(0, 1), current.selections.subList(0, 1));
    }

    /** Returns the target inside the {@code catchException} of {@code selected}, or else {@code selected} itself. */
    private MethodHandle removeExceptionHandler(MethodHandle selected) {
        BoundMethodHandle bound = selected instanceof BoundMethodHandle ? (BoundMethodHandle) selected : null;
        boolean catches = bound != null && bound.fieldCount() == CATCH_FIELD_COUNT && bound.arg(1) == groovy.runtimeExceptionClass;
        return catches && ((MethodHandle) bound.arg(0)).type() == selected.type() ? (MethodHandle) bound.arg(0) : selected;
    }

    @Override
    boolean isStale(IndyscopeCacheEntry entry) throws Throwable {
        if (entry.linkerData == null) {
            return super.isStale(entry);
        }
        IndyscopeGroovyEpoch epoch = entry.linkerData instanceof DirectEntry ? ((DirectEntry) entry.linkerData).epoch : null;
        if (epoch != null && epoch.categoryMissCount > MAX_CATEGORY_MISSES) {
            needsDispatchers = true;
            return true;
        }
        return epoch != null && epoch.isBroken();
    }

    /** Returns {@code method} for a stub, if it takes these arguments as they are. The JDK's are left out: some look at their caller. */
    private static IndyscopeCallee findCallee(Method method, Object[] arguments) throws IllegalAccessException {
        if (method == null || arguments[0] == null || method.getDeclaringClass().getClassLoader() == null || method.getParameterCount() != arguments.length - 1) {
            return null;
        }
        Class<?>[] parameters = method.getParameterTypes();
        for (int i = 0; i < parameters.length; i++) {
            if (!IndyscopeGroovyTarget.accepts(parameters[i], arguments[i + 1])) {
                return null;
            }
        }
        MethodHandle handle = IMPL_LOOKUP.unreflect(method);
        return handle instanceof DirectMethodHandle ? IndyscopeCallee.of((DirectMethodHandle) handle, IndyscopeGuard.onClass(0, arguments[0])) : null;
    }

    @Override
    boolean isRuntimeManaged() {
        return true;
    }

    @Override
    boolean isRuntimeCacheEffective() {
        long previousCount = fallbackCount;
        fallbackCount = site.getFallbackCount();
        return Math.abs(fallbackCount - previousCount) <= MAX_TOLERATED_FALLBACKS && site.isBound() && !hasDispatcher;
    }

    @Override
    boolean supportsStubs() {
        return true;
    }
}
