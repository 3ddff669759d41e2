package java.lang.invoke;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The code of one cache, as steps from which the agent generates a class. An entry is some tests and then
 * a {@link #call}. A test that fails goes on to the next entry, and the last entry has none.
 *
 * <p>A value is an argument's position or {@link #READ_VALUE}. Handles are called without a check of their types.
 */
final class IndyscopeGuardChain {
    /** The result of the last {@link #read}. */
    static final int READ_VALUE = -1;

    // A step is one of these opcodes and two operands.
    static final int READ = 0;
    static final int TEST_CLASS = 1;
    static final int TEST_IDENTITY = 2;
    static final int TEST_NUMBER = 3;
    static final int TEST = 4;
    static final int TEST_ARGUMENTS = 5;
    static final int RECORD_HIT = 6;
    static final int TRANSLATE = 7;
    static final int CALL = 8;
    static final int BEGIN_HASH = 9;
    static final int HASH = 10;
    static final int CALL_BUCKET = 11;

    /** The constants of the class that is being initialized. */
    private static List<Object> initializing;

    private final MethodType type;
    private final List<Object> constants = new ArrayList<>();
    private int[] steps = {};
    private int readCount;

    IndyscopeGuardChain(MethodType type) {
        this.type = type;
    }

    /** {@code reader} takes a reference and returns one. */
    void read(MethodHandle reader, int value) {
        // The first step runs on every call, so its result stands until another read replaces it.
        if (readCount != 1 || steps[0] != READ || steps[1] != value || value == READ_VALUE || constants.get(0) != reader) {
            addStep(READ, value, 0, checkType(reader, MethodType.genericMethodType(1)));
            readCount++;
        }
    }

    /** Also shows C2 the value's class, so that a virtual call on it is bound and inlined. */
    void testClass(int value, Class<?> expected) {
        addStep(TEST_CLASS, value, 0, expected);
    }

    void testIdentity(int value, Object expected) {
        addStep(TEST_IDENTITY, value, 0, expected);
    }

    void testNumber(int value, int expected) {
        addStep(TEST_NUMBER, value, expected, null);
    }

    /** {@code condition} takes nothing and returns a boolean. */
    void test(MethodHandle condition) {
        addStep(TEST, 0, 0, checkType(condition, MethodType.methodType(int.class)));
    }

    /** {@code condition} takes the site's arguments and returns a boolean. */
    void testArguments(MethodHandle condition) {
        addStep(TEST_ARGUMENTS, 0, 0, checkType(condition, type.basicType().changeReturnType(int.class)));
    }

    /** Counts the hit if {@code countsHits} is set, and resets the idle timeout of {@code entry} if it has one. */
    void recordHit(IndyscopeCacheEntry entry, boolean countsHits) {
        if (countsHits || entry.hasIdleTimeout) {
            addStep(RECORD_HIT, countsHits ? 1 : 0, entry.hasIdleTimeout ? 1 : 0, entry);
        }
    }

    /** {@code translator} takes what this entry's call throws, and returns what to throw instead. */
    void translateExceptions(MethodHandle translator) {
        addStep(TRANSLATE, 0, 0, checkType(translator, MethodType.genericMethodType(1)));
    }

    void call(MethodHandle target) {
        if (target.type() != type) {
            throw new WrongMethodTypeException(target.type() + " is not " + type);
        }
        addStep(CALL, 0, 0, target);
    }

    /** Only {@link #read} and {@link #hash} may follow, up to {@link #callBucket}. */
    void beginHash(IndyscopeDispatchTable table) {
        addStep(BEGIN_HASH, 0, 0, table);
    }

    void hash(int value, int mode) {
        addStep(HASH, value, mode, null);
    }

    void callBucket() {
        addStep(CALL_BUCKET, 0, 0, null);
    }

    private static MethodHandle checkType(MethodHandle handle, MethodType basicType) {
        if (handle.type().basicType() != basicType) {
            throw new WrongMethodTypeException(handle.type() + " does not erase to " + basicType);
        }
        return handle;
    }

    private void addStep(int opcode, int first, int second, Object constant) {
        int index = steps.length;
        steps = Arrays.copyOf(steps, index + 3);
        steps[index] = opcode;
        steps[index + 1] = first;
        steps[index + 2] = second;
        constants.add(constant);
    }

    /** Returns a handle of the site's type. Its class, and all that it holds, can unload once no site runs it. */
    MethodHandle build() throws Throwable {
        byte[] bytes = generate(type.basicType().toMethodDescriptorString(), steps);
        Class<?> generated;
        synchronized (IndyscopeGuardChain.class) {
            initializing = constants;
            try {
                generated = defineClass(bytes);
            } finally {
                initializing = null;
            }
        }
        MethodHandle call = DirectMethodHandle.make(IndyscopeJdk.staticMethod(generated, "call", type.basicType()));
        return call.copyWith(type, call.form);
    }

    static Class<?> defineClass(byte[] bytes) throws Throwable {
        Class<?> generated = IndyscopeHiddenClasses.define(IndyscopeGuardChain.class, bytes, false);
        MethodHandleStatics.UNSAFE.ensureClassInitialized(generated);
        return generated;
    }

    static Object getConstant(int step) {
        return initializing.get(step);
    }

    private static native byte[] generate(String descriptor, int[] steps);
}
