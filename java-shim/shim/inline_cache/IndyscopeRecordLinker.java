package java.lang.invoke;

import static java.lang.invoke.MethodHandles.Lookup.IMPL_LOOKUP;

import java.util.Arrays;
import java.util.Objects;

/**
 * A record's {@code equals} or {@code hashCode}. All records share the calls in {@code java.util.Objects},
 * where the JIT compiler so sees every type and inlines none.
 *
 * <p>An entry is the JDK's own method, bootstrapped again with getters that make their classes known. So
 * the order of the components, the results and the frames are the JDK's.
 */
final class IndyscopeRecordLinker extends IndyscopeCacheLinker {
    /** What each component's call costs beyond its guard. */
    private static final int COMPONENT_COST = 8;

    private final MethodHandle bootstrap;
    private final IndyscopeRecordAdapter.Components components;
    private final MethodHandle[] getters;

    IndyscopeRecordLinker(IndyscopeSite site) {
        super(site.delegateTarget().type(), null);
        bootstrap = site.bootstrapMethod;
        components = (IndyscopeRecordAdapter.Components) site.adapterData;
        if (type.returnType() == String.class) {
            throw IndyscopeCacheBailout.RECORD_TO_STRING.bailout();
        }
        if (components.offsets.length == 0) {
            throw IndyscopeCacheBailout.NO_GENERAL_COMPONENT.bailout();
        }
        Object[] arguments = components.arguments;
        getters = Arrays.copyOfRange(arguments, IndyscopeRecordAdapter.FIRST_GETTER, arguments.length, MethodHandle[].class);
        for (MethodHandle getter : getters) {
            MemberName field = getter.internalMemberName();
            if (field == null || !field.isField() || field.isStatic()) {
                throw IndyscopeCacheBailout.COMPONENTS_NOT_FIELDS.bailout();
            }
        }
    }

    /** A guard's position is an index into the offsets of the general components. */
    @Override
    IndyscopeGuard[] getGuards(Object[] arguments) {
        Object record = Objects.requireNonNull(arguments[0]);
        IndyscopeGuard[] guards = new IndyscopeGuard[components.offsets.length];
        for (int i = 0; i < guards.length; i++) {
            guards[i] = IndyscopeGuard.onClass(i, IndyscopeJdk.getReference(record, components.offsets[i]));
        }
        return guards;
    }

    private int findGetterIndex(IndyscopeGuard guard) {
        int index = 0;
        while (MethodHandleNatives.objectFieldOffset(getters[index].internalMemberName()) != components.offsets[guard.position]) {
            index++;
        }
        return index;
    }

    @Override
    boolean supportsDispatchTable() {
        return false;
    }

    @Override
    void emitGuard(IndyscopeGuardChain chain, IndyscopeGuard guard) {
        emitComponentGuard(chain, guard, 0);
    }

    private void emitComponentGuard(IndyscopeGuardChain chain, IndyscopeGuard guard, int record) {
        chain.read(getters[findGetterIndex(guard)], record);
        guard.emitTest(chain, IndyscopeGuardChain.READ_VALUE);
    }

    @Override
    void resolveTarget(IndyscopeCacheEntry entry, Object[] arguments, IndyscopeCache cache) {
        entry.cost = COMPONENT_COST * entry.guards.length;
    }

    @Override
    MethodHandle emitEntry(IndyscopeGuardChain chain, IndyscopeCacheEntry entry) throws Throwable {
        boolean isEquals = type.returnType() == boolean.class;
        if (isEquals) {
            // The same getters read the other record, so its components must be of the same classes.
            chain.testClass(1, type.parameterType(0));
            for (IndyscopeGuard guard : entry.guards) {
                emitComponentGuard(chain, guard, 1);
            }
        }
        MethodHandle[] narrowed = getters.clone();
        for (IndyscopeGuard guard : entry.guards) {
            int index = findGetterIndex(guard);
            Class<?> component = getters[index].type().returnType();
            narrowed[index] = MethodHandles.filterReturnValue(getters[index], guard.narrowing(MethodType.methodType(component, component)));
        }
        String operation = isEquals ? "equals" : "hashCode";
        Object[] arguments = components.arguments;
        Object site = bootstrap.asFixedArity().invoke(IMPL_LOOKUP, operation, type, arguments[0], arguments[1], narrowed);
        return ((CallSite) site).getTarget();
    }
}
