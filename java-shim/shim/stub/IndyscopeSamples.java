package java.lang.invoke;

import static java.lang.invoke.MethodHandleStatics.UNSAFE;

import java.lang.reflect.Array;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * The arguments of a few calls. Runs none of the program's code, and asks for no identity hash,
 * since that would change the hashes that the program gets later.
 */
final class IndyscopeSamples {
    static final int CAPACITY = 128;
    /** A long array or string is hashed in part: a guard catches what this misses. */
    private static final int HASHED_WORDS = 512;
    private static final int COPIED_BYTES = 4096;
    private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

    private static final class Call {
        final Object[] arguments;
        /** A primitive's bits, or a hash of a string or of a primitive array as the call found it. */
        final long[] bits;

        Call(Object[] arguments, long[] bits) {
            this.arguments = arguments;
            this.bits = bits;
        }
    }

    private final MethodType type;
    private final boolean arraysByIdentity;
    private final AtomicReferenceArray<Call> calls = new AtomicReferenceArray<>(CAPACITY);
    private final AtomicInteger taken = new AtomicInteger();

    IndyscopeSamples(MethodType type, boolean arraysByIdentity) {
        this.type = type;
        this.arraysByIdentity = arraysByIdentity;
    }

    /** Runs on the program's threads. */
    void add(Object[] arguments) {
        long[] bits = new long[arguments.length];
        for (int i = 0; i < bits.length; i++) {
            if (isComparedByBits(i, arguments[i])) {
                arguments[i] = copyIfSmallArray(arguments[i]);
                bits[i] = bitsOf(arguments[i]);
            }
        }
        int index = taken.getAndIncrement();
        if (index >= 0 && index < CAPACITY) {
            calls.set(index, new Call(arguments, bits));
        }
    }

    int count() {
        int count = 0;
        while (count < CAPACITY && calls.get(count) != null) {
            count++;
        }
        return count;
    }

    /** For each call, the first call with the same value of this argument. */
    long[] groups(int argument, int count) {
        long[] groups = new long[count];
        for (int call = 0; call < count; call++) {
            while (!same(calls.get((int) groups[call]), calls.get(call), argument)) {
                groups[call]++;
            }
        }
        return groups;
    }

    /** For each argument its bits or its id, and then a key that is the same whenever the value comes again. */
    long[] describe(int index, IndyscopeHandleTable handles) {
        Call call = calls.get(index);
        long[] words = new long[2 * call.bits.length];
        for (int i = 0; i < call.bits.length; i++) {
            words[2 * i] = type.parameterType(i).isPrimitive() ? call.bits[i] : handles.getId(call.arguments[i]);
            words[2 * i + 1] = isComparedByBits(i, call.arguments[i]) ? call.bits[i] : words[2 * i];
        }
        return words;
    }

    private boolean same(Call one, Call other, int argument) {
        Object left = one.arguments[argument];
        Object right = other.arguments[argument];
        return isComparedByBits(argument, left) && right != null
                ? left.getClass() == right.getClass() && one.bits[argument] == other.bits[argument]
                : left == right;
    }

    private boolean isComparedByBits(int argument, Object value) {
        return type.parameterType(argument).isPrimitive()
                || value instanceof String
                || !arraysByIdentity && value != null && value.getClass().isArray() && !(value instanceof Object[]);
    }

    /** The program may change an array before the agent specializes for it. */
    private static Object copyIfSmallArray(Object value) {
        if (!value.getClass().isArray() || IndyscopeHandleTable.byteSize(value) > COPIED_BYTES) {
            return value;
        }
        int length = Array.getLength(value);
        Object copy = Array.newInstance(value.getClass().getComponentType(), length);
        System.arraycopy(value, 0, copy, 0, length);
        return copy;
    }

    private static long bitsOf(Object value) {
        if (value instanceof Float) {
            return Float.floatToRawIntBits((Float) value);
        } else if (value instanceof Double) {
            return Double.doubleToRawLongBits((Double) value);
        } else if (value instanceof Number) {
            return ((Number) value).longValue();
        } else if (value instanceof Character) {
            return (Character) value;
        } else if (value instanceof Boolean) {
            return (Boolean) value ? 1 : 0;
        }
        return value instanceof String ? hashText((String) value) : hashArray(value);
    }

    private static long hashText(String text) {
        long hash = mix(1, text.length());
        for (long at = 0, step = text.length() / HASHED_WORDS + 1; at < text.length(); at += step) {
            hash = mix(hash, text.charAt((int) at));
        }
        return hash;
    }

    private static long hashArray(Object array) {
        long size = IndyscopeHandleTable.byteSize(array);
        long base = IndyscopeHandleTable.firstElementOf(array);
        long hash = mix(1, Array.getLength(array));
        for (long at = 0, step = (size / 8 / HASHED_WORDS + 1) * 8; at + 8 <= size; at += step) {
            hash = mix(hash, UNSAFE.getLongUnaligned(array, base + at));
        }
        for (long at = size & ~7; at < size; at++) {
            hash = mix(hash, UNSAFE.getByte(array, base + at));
        }
        return hash;
    }

    private static long mix(long hash, long word) {
        return Long.rotateLeft((hash ^ word) * MULTIPLIER, 29);
    }
}
