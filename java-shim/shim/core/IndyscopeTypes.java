package java.lang.invoke;

import static java.lang.invoke.MethodHandleStatics.UNSAFE;

import java.lang.ref.WeakReference;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * A site's type sets: per position, an array of the keys seen, which only grows. An index in it is
 * the type's number in Rust, which holds the names and the counts.
 */
final class IndyscopeTypes {
    /** A set's entry after its last named one stands for all the rest. */
    static final int NAMED_TYPES = 8;

    static final int NAMED_RECEIVERS = 32;
    private static final int OTHER_RECEIVER = NAMED_RECEIVERS;
    private static final int NEW_OTHER_RECEIVER = NAMED_RECEIVERS + 1;

    static final Object NULL_KEY = new Object();
    private static final Object OTHER_KEY = new Object();
    private static final long GROWING = UNSAFE.objectFieldOffset(IndyscopeSite.class, "growingTypes");

    /** Recent receivers that found no room, to tell many types from ever new ones. */
    private static final WeakKey[] OVERFLOW = new WeakKey[4096];

    private static final class WeakKey extends WeakReference<Object> {
        WeakKey(Object key) {
            super(key);
        }
    }

    private IndyscopeTypes() {}

    static void prepare() {
        UNSAFE.ensureClassInitialized(WeakKey.class);
    }

    /** The key of the first receiver type of {@code site}, or null if holding it could keep a class from unloading. */
    static Object getPermanentReceiverKey(IndyscopeSite site) {
        Object[][] sets = site.typeSets;
        Object[] keys = sets == null ? null : sets[site.receiver];
        return keys == null || keys[0] instanceof WeakKey ? null : keys[0];
    }

    /** Returns the key's index. A null key is the type of null. */
    @ForceInline
    @IndyscopeHidden
    static int record(IndyscopeSite site, int position, Object key) {
        Object expected = key == null ? NULL_KEY : key;
        Object[][] sets = site.typeSets;
        Object[] keys = sets == null ? null : sets[position];
        return keys != null && keys[0] == expected ? 0 : search(site, position, keys, expected);
    }

    @DontInline
    @IndyscopeHidden
    private static int search(IndyscopeSite site, int position, Object[] keys, Object key) {
        int index = indexOf(keys, key);
        if (index >= 0) {
            return index;
        }
        try {
            if (keys == null || keys[keys.length - 1] != OTHER_KEY) {
                return add(site, position, key);
            }
            return position == site.receiver ? overflow(key) : NAMED_TYPES;
        } catch (OutOfMemoryError unnamed) {
            return OTHER_RECEIVER;
        }
    }

    @IndyscopeHidden
    private static int indexOf(Object[] keys, Object key) {
        for (int i = 0; keys != null && i < keys.length; i++) {
            Object entry = keys[i];
            if (entry == key || entry instanceof WeakKey && ((WeakKey) entry).get() == key) {
                return i;
            }
        }
        return -1;
    }

    @IndyscopeHidden
    private static int add(IndyscopeSite site, int position, Object key) {
        String name = key == NULL_KEY ? "null" : nameOf(site, key);
        boolean isPermanent = key == NULL_KEY || key instanceof Class && IndyscopeOrigins.outlives((Class<?>) key, site.caller);
        Object entry = isPermanent ? key : new WeakKey(key);
        // A monitor could unmount a virtual thread. This section never blocks, so spinning is safe.
        while (!UNSAFE.compareAndSetInt(site, GROWING, 0, 1)) {
            Thread.onSpinWait();
        }
        try {
            Object[][] sets = site.typeSets;
            if (sets == null) {
                site.typeSets = sets = new Object[site.typeSetCount][];
            }
            Object[] keys = sets[position];
            int index = indexOf(keys, key);
            if (index >= 0) {
                return index;
            }
            index = keys == null ? 0 : keys.length;
            int limit = position == site.receiver ? NAMED_RECEIVERS : NAMED_TYPES;
            if (index > limit) {
                return limit;
            }
            Object[] grown = new Object[index + 1];
            for (int i = 0; i < index; i++) {
                grown[i] = keys[i];
            }
            grown[index] = index == limit ? OTHER_KEY : entry;
            if (key instanceof Class && Number.class.isAssignableFrom((Class<?>) key)) {
                site.numberPositions |= 1L << position;
            }
            IndyscopeNative.nameType(site.nativeHandle, position, index, name);
            UNSAFE.storeFence();
            sets[position] = grown;
            return index;
        } finally {
            site.growingTypes = 0;
        }
    }

    @IndyscopeHidden
    private static String nameOf(IndyscopeSite site, Object key) {
        try {
            return site.adapter.typeName(key);
        } catch (RuntimeException | LinkageError failure) {
            return key.getClass().getName();
        }
    }

    @IndyscopeHidden
    private static int overflow(Object key) {
        // Two places for each key, so that a pair of keys that collide do not look new for ever.
        int first = System.identityHashCode(key) & OVERFLOW.length - 1;
        WeakKey recent = OVERFLOW[first];
        WeakKey older = OVERFLOW[first ^ 1];
        if (recent != null && recent.get() == key || older != null && older.get() == key) {
            return OTHER_RECEIVER;
        }
        OVERFLOW[first ^ 1] = recent;
        OVERFLOW[first] = new WeakKey(key);
        return NEW_OTHER_RECEIVER;
    }
}
