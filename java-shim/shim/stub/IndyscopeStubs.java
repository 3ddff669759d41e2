package java.lang.invoke;

import static java.lang.invoke.MethodHandleStatics.UNSAFE;

import java.lang.reflect.Array;
import jdk.internal.util.ArraysSupport;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/** What the entry class of a specialization calls to check its guards, enter its stub and store its results. */
final class IndyscopeStubs {
    private IndyscopeStubs() {}

    @ForceInline
    @IndyscopeHidden
    static boolean sameText(Object value, Object text) {
        return value == text || ((String) text).equals(value);
    }

    /** Compares {@code words} times eight bytes. */
    @ForceInline
    @IndyscopeHidden
    static boolean sameWords(Object array, long offset, Object copy, long copyOffset, int words) {
        return ArraysSupport.vectorizedMismatch(array, offset, copy, copyOffset, words, 3) < 0;
    }

    @ForceInline
    @IndyscopeHidden
    static boolean same(Object left, Object right) {
        return left == right;
    }

    /** Null where the original method would throw. */
    @ForceInline
    @IndyscopeHidden
    static Object newArray(Class<?> element, int length) {
        try {
            return length < 0 ? null : Array.newInstance(element, length);
        } catch (OutOfMemoryError tooLong) {
            return null;
        }
    }

    /** Stores output {@code index} in a field of that many bytes, if the stub assigned it. */
    @ForceInline
    @IndyscopeHidden
    static void store(Object outputs, int index, Object holder, long offset, int bytes) {
        long[] words = (long[]) outputs;
        if (words[2 * index] == 0) {
            return;
        }
        long bits = words[2 * index + 1];
        if (bytes == 1) {
            UNSAFE.putByte(holder, offset, (byte) bits);
        } else if (bytes == 2) {
            UNSAFE.putShort(holder, offset, (short) bits);
        } else if (bytes == 4) {
            UNSAFE.putInt(holder, offset, (int) bits);
        } else {
            UNSAFE.putLong(holder, offset, bits);
        }
    }

    /**
     * Every method checks for a safepoint as it returns. C2 drops the check from a loop that has a call in it,
     * even a critical downcall, which has none.
     */
    @DontInline
    @IndyscopeHidden
    static void letSafepointIn() {}

    /** Passes the contents of a short array, whose first element is at offset {@code first}. */
    @ForceInline
    @IndyscopeHidden
    static long callCopying(long trampoline, long token, Object array, long first, int length, int size, Object other,
            long w0, long w1, long w2, long w3, long w4, long w5, long w6, long w7, long w8, long w9) {
        int last = (length * size - 1) & ~7;
        return callWithCopy(trampoline, token, other,
                word(array, first, 0, last), word(array, first, 8, last), word(array, first, 16, last),
                word(array, first, 24, last), word(array, first, 32, last), word(array, first, 40, last),
                word(array, first, 48, last), word(array, first, 56, last),
                w0, w1, w2, w3, w4, w5, w6, w7, w8, w9);
    }

    /** Repeats the last word past the end, where a branch on the length would often be mispredicted. */
    @ForceInline
    @IndyscopeHidden
    private static long word(Object array, long first, int offset, int last) {
        return UNSAFE.getLong(array, first + Math.min(offset, last));
    }

    /** The JNI ways in. Each copies the arrays, puts their addresses among the words, and runs the stub. */
    @IndyscopeHidden
    static native long callTiny(long trampoline, long token, long w0, long w1, long w2, long w3);

    @IndyscopeHidden
    private static native long callWithCopy(long trampoline, long token, Object other,
            long c0, long c1, long c2, long c3, long c4, long c5, long c6, long c7,
            long w0, long w1, long w2, long w3, long w4, long w5, long w6, long w7, long w8, long w9);

    @IndyscopeHidden
    static native long callSmall(long trampoline, long token, Object a0, Object a1,
            long w0, long w1, long w2, long w3, long w4, long w5);

    @IndyscopeHidden
    static native long callMedium(long trampoline, long token, Object a0, Object a1, Object a2, Object a3,
            long w0, long w1, long w2, long w3, long w4, long w5, long w6, long w7,
            long w8, long w9, long w10, long w11, long w12, long w13, long w14, long w15);

    @IndyscopeHidden
    static native long callLarge(long trampoline, long token, Object[] arrays, long[] words);
}
