package java.lang.invoke;

import java.lang.ref.Reference;
import jdk.internal.vm.annotation.Stable;

/**
 * The wrapper of a call site: the appendix that the JVM passes to the generated linker. Compiled code sees it as
 * a constant, and so too its final fields and its {@code @Stable} ones.
 */
final class IndyscopeSite {
    static final byte PROBE_OFF = 1;
    static final byte SAMPLED = 2;
    static final byte EXACT = 3;

    /** Any token, which has no form, means the same. */
    static final MethodHandle NO_PLAN = IndyscopeJdk.newToken();

    /**
     * All optimized code with sites depends on this one's target. Rust changes the sites' stable fields and then calls
     * {@link #newEpoch}, which discards the code that holds the old values.
     */
    static final MutableCallSite EPOCH = new MutableCallSite(NO_PLAN);

    final Class<?> caller;
    final MethodHandle bootstrapMethod;
    final IndyscopeAdapter adapter;
    final Object adapterData;
    /** Exactly one of these two is set. */
    final CallSite delegate;

    final MethodHandle constant;
    final int receiver;
    final int firstArgument;
    /** The position of the result's type set, after the arguments'. Those of components follow it. */
    final int resultPosition;

    final int typeSetCount;

    /** What the site runs in place of the delegate's target. */
    final MutableCallSite plan = new MutableCallSite(NO_PLAN);

    /** Rust writes these. */
    @Stable
    @IndyscopeBinding
    long nativeHandle;

    @IndyscopeBinding
    byte probe;
    /** A copy of {@link #probe} for optimized code, which takes it for a constant. */
    @Stable
    @IndyscopeBinding
    byte stableProbe;
    /** The index of its countdown in each thread. At 0 there is none, and every call is sampled. */
    @Stable
    @IndyscopeBinding
    int slot;

    @Stable
    IndyscopeSuspension suspension = IndyscopeSuspension.NONE;

    /** See {@link IndyscopeTypes}. Rust clears it on a reset. */
    Object[][] typeSets;

    volatile int growingTypes;

    /** A bit for each position that has seen a {@code Number}. Only a hint, so any value may be compiled in. It is never 0. */
    @Stable
    long numberPositions = Long.MIN_VALUE;

    /** The optimizer's state, and what it wants run when the delegate next gets a new target. */
    Object cache;

    volatile Runnable onNewTarget;

    IndyscopeSite(IndyscopeLinkRequest linkage, IndyscopeAdapter adapter) {
        this.caller = linkage.caller;
        this.bootstrapMethod = linkage.bootstrapMethod;
        this.adapter = adapter;
        this.adapterData = linkage.adapterData;
        this.delegate = linkage.delegate instanceof CallSite ? (CallSite) linkage.delegate : null;
        this.constant = delegate == null ? (MethodHandle) linkage.delegate : null;
        this.receiver = linkage.receiver;
        this.firstArgument = linkage.firstArgument;
        this.resultPosition = linkage.type.parameterCount();
        this.typeSetCount = resultPosition + 1 + (linkage.components == null ? 0 : linkage.components.length);
    }

    @IndyscopeBinding
    static void newEpoch() {
        MethodHandleNatives.setCallSiteTargetVolatile(EPOCH, IndyscopeJdk.newToken());
    }

    @IndyscopeBinding
    void clearTypeSets() {
        typeSets = null;
    }

    /** Discards the compiled code that holds this site, and any that is being compiled. */
    @IndyscopeBinding
    synchronized void deoptimize() {
        MethodHandle planned = plan.getTarget();
        MethodHandle copy;
        if (planned.form == null) {
            copy = IndyscopeJdk.newToken();
        } else {
            copy = planned instanceof DelegatingMethodHandle ? planned.rebind() : planned.copyWith(planned.type(), planned.form);
            copy.form.prepare();
        }
        MethodHandleNatives.setCallSiteTargetVolatile(plan, copy);
    }

    /** What the program would run now without the agent. */
    MethodHandle delegateTarget() {
        return delegate == null ? constant : delegate.getTarget();
    }

    /** A handle that always runs what the program would run without the agent. */
    MethodHandle original() {
        return delegate == null ? constant : delegate.dynamicInvoker();
    }

    /** Runs {@code handle} in place of the delegate's target. This is the one way in for caches and stubs. */
    synchronized void install(MethodHandle handle) {
        // The linker calls it unchecked.
        if (handle.type() != delegateTarget().type()) {
            throw new WrongMethodTypeException(handle.type() + " is not " + delegateTarget().type());
        }
        handle.form.prepare();
        MethodHandleNatives.setCallSiteTargetVolatile(plan, handle);
    }

    synchronized void uninstall() {
        MethodHandleNatives.setCallSiteTargetVolatile(plan, NO_PLAN);
    }

    /** The program has given the delegate a new target. Runs on the program's thread. */
    void targetChanged() {
        Runnable listener = onNewTarget;
        if (listener != null) {
            onNewTarget = null;
            listener.run();
        }
        // A new target may be for a new type, and discards the compiled code anyway.
        IndyscopeSuspension.resume(this);
        if (probe > PROBE_OFF) {
            IndyscopeNative.relinked(nativeHandle);
            // Rust frees its half once this object is gone.
            Reference.reachabilityFence(this);
        }
    }
}
