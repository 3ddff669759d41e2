package java.lang.invoke;

import java.lang.ref.WeakReference;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/**
 * A polymorphic cache of one step of Groovy's meta-object protocol, which adds its own entries.
 *
 * <p>An entry's target calls further dispatchers for other objects, such as a closure's owner. A call that no entry matches
 * runs Groovy's own code for that step and those after it, so the steps before it never run twice.
 *
 * <p>C2 inlines the first entries where the dispatcher is a constant. Others are in a hash table, which holds an entry weakly
 * if that could keep a class loader alive. Threads race on the table and the counts; a lost entry is resolved again.
 */
final class IndyscopeGroovyDispatcher {
    /** Calls that run Groovy's code before the first entry is resolved. */
    private static final int WARM_UP_CALLS = 8;
    /** The misses between two resolutions double after this many resolutions, up to {@code 1 << MAX_BACK_OFF_SHIFT}. */
    private static final int RESOLUTIONS_PER_BACK_OFF = 32;

    private static final int MAX_BACK_OFF_SHIFT = 13;
    private static final int SMALL_TABLE_LENGTH = 8;
    private static final int LARGE_TABLE_LENGTH = 256;
    private static final int MAX_BUCKET_LENGTH = 4;

    final IndyscopeGroovyProtocol protocol;
    final IndyscopeGroovyOperation operation;
    /** The class whose code makes the call, or null. */
    final Class<?> sender;
    /** Null unless the operation is {@link IndyscopeGroovyOperation#CALL_SITE}. */
    final IndyscopeGroovySite site;
    /** Classes that whatever holds this dispatcher keeps loaded in any case. */
    final Class<?>[] holders;

    @Stable
    private IndyscopeGroovyEntry first;

    @Stable
    private IndyscopeGroovyEntry second;

    @Stable
    private IndyscopeGroovyEntry third;

    private Node[] table;
    private int missesUntilResolution = WARM_UP_CALLS;
    private int resolutionCount;

    /** An immutable node of a bucket, with the newest entry first. */
    private static final class Node extends WeakReference<IndyscopeGroovyEntry> {
        final IndyscopeGroovyEntry strongEntry;
        final int hash;
        final Node next;

        Node(IndyscopeGroovyEntry entry, int hash, Node next) {
            super(entry.holdsOnlyLiveClasses ? null : entry);
            strongEntry = entry.holdsOnlyLiveClasses ? entry : null;
            this.hash = hash;
            this.next = next;
        }

        IndyscopeGroovyEntry getEntry() {
            return strongEntry != null ? strongEntry : get();
        }

        /** Returns a copy of the first {@code length} nodes of {@code bucket} whose entries are not collected. */
        static Node truncate(Node bucket, int length) {
            if (bucket == null || length == 0) {
                return null;
            }
            IndyscopeGroovyEntry entry = bucket.getEntry();
            return entry == null ? truncate(bucket.next, length) : new Node(entry, bucket.hash, truncate(bucket.next, length - 1));
        }
    }

    IndyscopeGroovyDispatcher(
            IndyscopeGroovyProtocol protocol, IndyscopeGroovyOperation operation, Class<?> sender, IndyscopeGroovySite site, Class<?>[] holders) {
        this.protocol = protocol;
        this.operation = operation;
        this.sender = sender;
        this.site = site;
        this.holders = holders;
    }

    /** Performs the operation, and throws if it fails. */
    @ForceInline
    @IndyscopeHidden
    Object invoke(Object receiver, String name, Object operand) throws Throwable {
        Object result = dispatch(receiver, name, operand);
        if (result instanceof IndyscopeGroovyFailure) {
            throw ((IndyscopeGroovyFailure) result).toThrowable(operand);
        }
        return result;
    }

    /** Performs the operation, and returns any {@code GroovyRuntimeException} as an {@link IndyscopeGroovyFailure}. */
    @ForceInline
    @IndyscopeHidden
    Object attempt(Object receiver, String name, Object operand) throws Throwable {
        try {
            return dispatch(receiver, name, operand);
        } catch (RuntimeException thrown) {
            return IndyscopeGroovyFailure.of(protocol.groovy, thrown);
        }
    }

    /** Performs the operation, which may throw or return an {@link IndyscopeGroovyFailure}. */
    @ForceInline
    @IndyscopeHidden
    Object dispatch(Object receiver, String name, Object operand) throws Throwable {
        if (MethodHandleImpl.isCompileConstant(first)) {
            if (first.matchesWithProfile(receiver, name, operand)) {
                return first.target.invoke(receiver, operand);
            }
            if (MethodHandleImpl.isCompileConstant(second) && second.matchesWithProfile(receiver, name, operand)) {
                return second.target.invoke(receiver, operand);
            }
            if (MethodHandleImpl.isCompileConstant(third) && third.matchesWithProfile(receiver, name, operand)) {
                return third.target.invoke(receiver, operand);
            }
        }
        return dispatchOutOfLine(receiver, name, operand);
    }

    @DontInline
    @IndyscopeHidden
    private Object dispatchOutOfLine(Object receiver, String name, Object operand) throws Throwable {
        IndyscopeGroovyEntry entry = findEntry(receiver, name, operand);
        if (entry == null || entry.target == null) {
            return site != null ? site.callOriginal(receiver, operand) : protocol.run(operation, sender, receiver, name, operand);
        }
        if (protocol.groovy.verifiesEntries) {
            entry.verify(new IndyscopeGroovyResolution(protocol.groovy, holders, receiver, name, operand).resolve(this));
        }
        return entry.target.invoke(receiver, operand);
    }

    @IndyscopeHidden
    private IndyscopeGroovyEntry findEntry(Object receiver, String name, Object operand) throws Throwable {
        IndyscopeGroovyEntry inlined = first;
        for (int index = 1; inlined != null; inlined = index == 1 ? second : index == 2 ? third : null, index++) {
            if (inlined.matches(receiver, name, operand)) {
                return inlined;
            }
            inlined.recordMiss();
        }
        if (name == null) {
            return null;
        }
        int hash = IndyscopeGroovyEntry.hashCall(receiver, name, operand);
        Node[] buckets = table;
        for (Node node = buckets == null ? null : buckets[hash & buckets.length - 1]; node != null; node = node.next) {
            if (node.hash == hash) {
                IndyscopeGroovyEntry entry = node.getEntry();
                if (entry == null) {
                    // Garbage collections limit the rate of these resolutions, so they need no back-off.
                    return addEntry(receiver, name, operand, hash);
                }
                if (entry.matches(receiver, name, operand)) {
                    return entry;
                }
            }
        }
        if (--missesUntilResolution > 0) {
            return null;
        }
        resolutionCount = Math.min(resolutionCount + 1, RESOLUTIONS_PER_BACK_OFF * MAX_BACK_OFF_SHIFT);
        missesUntilResolution = protocol.groovy.verifiesEntries ? 0 : 1 << resolutionCount / RESOLUTIONS_PER_BACK_OFF;
        return addEntry(receiver, name, operand, hash);
    }

    @DontInline
    @IndyscopeHidden
    private IndyscopeGroovyEntry addEntry(Object receiver, String name, Object operand, int hash) {
        try {
            IndyscopeGroovyEntry entry = new IndyscopeGroovyResolution(protocol.groovy, holders, receiver, name, operand).resolve(this);
            if (entry.target == null || !entry.holdsOnlyLiveClasses || protocol.groovy.verifiesEntries || !addInlinedEntry(entry)) {
                addToTable(entry, hash);
            }
            return entry;
        } catch (VirtualMachineError outOfStackOrMemory) {
            return null;
        }
    }

    /** A stable field must be written only once, hence the lock. */
    private synchronized boolean addInlinedEntry(IndyscopeGroovyEntry entry) {
        if (first == null) {
            first = entry;
        } else if (second == null) {
            second = entry;
        } else if (third == null) {
            third = entry;
        } else {
            return false;
        }
        return true;
    }

    private void addToTable(IndyscopeGroovyEntry entry, int hash) {
        int length = resolutionCount > SMALL_TABLE_LENGTH ? LARGE_TABLE_LENGTH : SMALL_TABLE_LENGTH;
        Node[] buckets = table;
        if (buckets == null || buckets.length < length) {
            buckets = new Node[length];
            table = buckets;
        }
        int index = hash & buckets.length - 1;
        buckets[index] = new Node(entry, hash, Node.truncate(buckets[index], MAX_BUCKET_LENGTH - 1));
    }
}
