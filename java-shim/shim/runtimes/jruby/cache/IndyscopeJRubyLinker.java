package java.lang.invoke;

import static java.lang.invoke.MethodHandleStatics.UNSAFE;

import java.util.StringJoiner;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * What the linkers of JRuby's sites share: an entry is a {@link Resolution} of its guards, which holds while the
 * generations of two modules do. JRuby gives a module a new generation on any change to it or to an ancestor, and
 * its own uncached paths rely on the same test. An entry is then resolved again, and stays if the result is the same.
 */
abstract class IndyscopeJRubyLinker extends IndyscopeCacheLinker {
    /** JRuby's own sites hold their classes for good. This outlasts the pauses between a server's requests. */
    private static final long NAMED_CLASS_IDLE_TIMEOUT_NANOS = 60_000_000_000L;

    private static final MethodHandle HOLDS = IndyscopeHandles.ofVirtual(Assumption.class, "holds", boolean.class);

    final IndyscopeJRubyInternals jruby;

    /** The result of a lookup. */
    abstract static class Resolution {
        /** What the lookup costs JRuby, in guards. */
        final int cost;
        /** Everything that the target is made from, compared by identity. */
        private final Object[] inputs;

        Resolution(int cost, Object... inputs) {
            this.cost = cost;
            this.inputs = inputs;
        }

        /** Returns a handle of the site's type. Runs on the optimizer's thread. */
        abstract MethodHandle buildTarget() throws Throwable;

        private boolean isSameAs(Resolution other) {
            boolean isSame = getClass() == other.getClass() && inputs.length == other.inputs.length;
            for (int i = 0; isSame && i < inputs.length; i++) {
                isSame = inputs[i] == other.inputs[i];
            }
            return isSame;
        }
    }

    private static final class Assumption {
        private final IndyscopeJRubyLinker linker;
        private final IndyscopeGuard[] guards;
        private final Object firstModule;
        private final Object secondModule;
        private final long generationOffset;
        /** Null if the lookup bailed out. */
        Resolution resolution;
        /** Both generations, as read before the latest lookup. */
        private volatile long generations;
        volatile boolean isBroken;

        Assumption(IndyscopeJRubyLinker linker, IndyscopeGuard[] guards, Object[] modules) {
            this.linker = linker;
            this.guards = guards;
            firstModule = modules[0];
            secondModule = modules[modules.length - 1];
            generationOffset = linker.jruby.generationOffset;
            generations = readGenerations();
        }

        /** The reads are volatile, as those of JRuby's method cache are, so that a loop sees another thread's change. */
        @ForceInline
        @IndyscopeHidden
        private long readGenerations() {
            int first = UNSAFE.getIntVolatile(firstModule, generationOffset);
            return firstModule == secondModule ? first : (long) UNSAFE.getIntVolatile(secondModule, generationOffset) << 32 ^ first;
        }

        @ForceInline
        @IndyscopeHidden
        boolean isCurrent() {
            return readGenerations() == generations;
        }

        @ForceInline
        @IndyscopeHidden
        boolean holds() {
            return isCurrent() || renew();
        }

        @DontInline
        @IndyscopeHidden
        private boolean renew() {
            try {
                long current = readGenerations();
                if (!isBroken && resolution.isSameAs(linker.resolve(guards))) {
                    generations = current;
                    return true;
                }
            } catch (Throwable bailoutOrOutOfStack) {
                // The original takes this call.
            }
            isBroken = true;
            return false;
        }
    }

    IndyscopeJRubyLinker(IndyscopeJRubyInternals jruby, CallSite site) {
        super(site.type(), null);
        this.jruby = jruby;
    }

    /** Returns the linker for {@code site}, or throws a bailout if JRuby's own cache serves it. */
    static IndyscopeCacheLinker create(IndyscopeJRubyInternals jruby, CallSite site) throws Throwable {
        String kind = site == null ? "" : IndyscopeRuntimes.after('.', site.getClass().getName());
        if (kind.equals("NormalInvokeSite") || kind.equals("SelfInvokeSite")) {
            return new IndyscopeJRubyCallLinker(jruby, site);
        }
        if (kind.contains("Super")) {
            return new IndyscopeJRubySuperLinker(jruby, site, kind);
        }
        if (kind.equals("VariableSite") && IndyscopeJRubyVariableLinker.hasFailed(jruby, site)) {
            return new IndyscopeJRubyVariableLinker(jruby, site);
        }
        throw IndyscopeCacheBailout.RUNTIME_CACHE.bailout();
    }

    /** Looks up what a call that passes {@code guards} does now. Runs on a Ruby thread, and runs no Ruby code. */
    abstract Resolution resolve(IndyscopeGuard[] guards) throws Throwable;

    /** Returns the one or two modules whose generations cover {@link #resolve}, or none if its result is permanent. */
    abstract Object[] findDependencies(IndyscopeGuard[] guards) throws Throwable;

    @Override
    final void resolveTarget(IndyscopeCacheEntry entry, Object[] arguments, IndyscopeCache cache) throws Throwable {
        Object[] modules = findDependencies(entry.guards);
        Assumption assumption = modules.length == 0 ? null : new Assumption(this, entry.guards, modules);
        // Set before a bailout, which so lasts only until the modules change.
        entry.linkerData = assumption;
        Resolution resolution = resolve(entry.guards);
        entry.cost = resolution.cost;
        if (assumption == null) {
            entry.linkerData = resolution;
        } else {
            assumption.resolution = resolution;
        }
    }

    @Override
    MethodHandle emitEntry(IndyscopeGuardChain chain, IndyscopeCacheEntry entry) throws Throwable {
        if (entry.linkerData instanceof Resolution) {
            return ((Resolution) entry.linkerData).buildTarget();
        }
        chain.test(HOLDS.bindTo(entry.linkerData));
        return ((Assumption) entry.linkerData).resolution.buildTarget();
    }

    @Override
    final boolean isStale(IndyscopeCacheEntry entry) {
        Assumption assumption = entry.linkerData instanceof Assumption ? (Assumption) entry.linkerData : null;
        return assumption != null && (assumption.resolution == null ? !assumption.isCurrent() : assumption.isBroken);
    }

    @Override
    final long getIdleTimeoutNanos(IndyscopeGuard[] guards, Class<?> caller) {
        for (IndyscopeGuard guard : guards) {
            if (jruby.moduleClass.isInstance(guard.expected) && !jruby.adapter.isNamed(guard.expected)) {
                return IndyscopeCacheEntry.IDLE_TIMEOUT_NANOS;
            }
        }
        return NAMED_CLASS_IDLE_TIMEOUT_NANOS;
    }

    /** Names the classes. A symbol may be the program's data, so it is left out. */
    @Override
    final String describe(IndyscopeCacheEntry entry) {
        StringJoiner names = new StringJoiner(", ");
        for (IndyscopeGuard guard : entry.guards) {
            if (jruby.moduleClass.isInstance(guard.expected)) {
                names.add(jruby.adapter.typeName(guard.expected));
            }
        }
        return names.toString();
    }

    /** Returns {@code handle} with the site's type. Its parameter {@code i} takes the site's argument {@code positions[i]}. */
    final MethodHandle adaptToSite(MethodHandle handle, int... positions) {
        Class<?>[] parameters = new Class<?>[positions.length];
        for (int i = 0; i < parameters.length; i++) {
            parameters[i] = type.parameterType(positions[i]);
        }
        // Unlike asType, this adds no test for the interface IRubyObject, which every Ruby value implements.
        MethodHandle typed = MethodHandles.explicitCastArguments(handle, MethodType.methodType(type.returnType(), parameters));
        return MethodHandles.permuteArguments(typed, type, positions);
    }

    /**
     * Returns {@code invoker}, of the type that {@link IndyscopeJRubyInvokers} gives, with the site's type. The Ruby
     * arguments are the site's from {@code firstArgument} on, up to the block if there is one.
     */
    final MethodHandle adaptInvoker(MethodHandle invoker, int self, int firstArgument) {
        MethodHandle adapted = hasBlock() ? invoker : MethodHandles.insertArguments(invoker, invoker.type().parameterCount() - 1, jruby.nullBlock);
        int[] positions = new int[adapted.type().parameterCount()];
        positions[1] = self;
        for (int i = 2; i < positions.length; i++) {
            positions[i] = firstArgument + i - 2;
        }
        return adaptToSite(adapted, positions);
    }

    final boolean hasBlock() {
        return type.lastParameterType() == jruby.blockClass;
    }
}
