package java.lang.invoke;

import static java.lang.invoke.MethodHandleStatics.UNSAFE;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps stubs from outliving the bytecode that they were made from. A stub may have inlined any class,
 * so any redefinition ends them all. Caches need no help: the JVM updates the handles that they call.
 */
final class IndyscopeRedefinitions {
    private static final long REDEFINED_COUNT = UNSAFE.objectFieldOffset(Class.class, "classRedefinedCount");
    /** The JVM tells when a redefinition begins, but not when it fails. */
    private static final long MAX_NANOS = 10_000_000_000L;

    private static final List<WeakReference<IndyscopeCallee>> ADMITTED = new ArrayList<>();
    private static final List<Pending> PENDING = new ArrayList<>();

    private static final class Pending extends WeakReference<Class<?>> {
        private final int count;
        private final long began = System.nanoTime();

        Pending(Class<?> type) {
            super(type);
            count = UNSAFE.getIntVolatile(type, REDEFINED_COUNT);
        }

        boolean isOver() {
            Class<?> type = get();
            return type == null || UNSAFE.getIntVolatile(type, REDEFINED_COUNT) != count || System.nanoTime() - began > MAX_NANOS;
        }
    }

    private IndyscopeRedefinitions() {}

    /** Called before the class changes. */
    @IndyscopeBinding
    static synchronized void begins(Class<?> type) {
        forgetThePast();
        PENDING.add(new Pending(type));
        for (WeakReference<IndyscopeCallee> admitted : ADMITTED) {
            IndyscopeCallee callee = admitted.get();
            if (callee != null) {
                callee.revoke();
            }
        }
        ADMITTED.clear();
    }

    /** Whether work on a stub may start: not while the bytecode that it would read is about to change. */
    static synchronized boolean admit(IndyscopeCallee callee) {
        forgetThePast();
        return PENDING.isEmpty() && ADMITTED.add(new WeakReference<>(callee));
    }

    private static void forgetThePast() {
        while (!PENDING.isEmpty() && PENDING.get(PENDING.size() - 1).isOver()) {
            PENDING.remove(PENDING.size() - 1);
        }
        for (int i = ADMITTED.size() - 1; i >= 0; i--) {
            if (ADMITTED.get(i).get() == null) {
                ADMITTED.remove(i);
            }
        }
    }
}
