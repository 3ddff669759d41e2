package java.lang.invoke;

/** A test of one value of a call: its class, its identity or its number. Never runs application code. */
final class IndyscopeGuard {
    static final int ON_CLASS = 0;
    static final int ON_IDENTITY = 1;
    static final int ON_NUMBER = 2;

    /** The index of the tested argument. A linker that overrides {@code emitGuard} may give it another meaning. */
    final int position;
    /** If not null, maps the argument to the tested value. */
    final MethodHandle reader;
    final int kind;
    final Object expected;

    private IndyscopeGuard(int position, MethodHandle reader, int kind, Object expected) {
        this.position = position;
        this.reader = reader;
        this.kind = kind;
        this.expected = expected;
    }

    /** Passes the values of the same class as {@code value}; or only null, if that is null. */
    static IndyscopeGuard onClass(int position, Object value) {
        return value == null ? onIdentity(position, null) : new IndyscopeGuard(position, null, ON_CLASS, value.getClass());
    }

    static IndyscopeGuard onIdentity(int position, Object value) {
        return new IndyscopeGuard(position, null, ON_IDENTITY, value);
    }

    static IndyscopeGuard onNumber(int position, Integer value) {
        return new IndyscopeGuard(position, null, ON_NUMBER, value);
    }

    /** Passes the values that {@code reader} maps to the same object as {@code value}. It must accept every argument at {@code position}. */
    static IndyscopeGuard onKey(int position, MethodHandle reader, Object value) throws Throwable {
        return new IndyscopeGuard(position, reader, ON_IDENTITY, (Object) reader.invokeBasic(value));
    }

    boolean hasSameOperand(IndyscopeGuard other) {
        return position == other.position && reader == other.reader;
    }

    boolean isSameAs(IndyscopeGuard other) {
        return (kind == ON_NUMBER ? expected.equals(other.expected) : expected == other.expected)
                && kind == other.kind
                && hasSameOperand(other);
    }

    /** Adds the steps that load the tested value, and returns that value's index in {@code chain}. */
    int emitOperand(IndyscopeGuardChain chain) {
        if (reader == null) {
            return position;
        }
        chain.read(reader, position);
        return IndyscopeGuardChain.READ_VALUE;
    }

    void emitTest(IndyscopeGuardChain chain, int value) {
        if (kind == ON_CLASS) {
            chain.testClass(value, (Class<?>) expected);
        } else if (kind == ON_IDENTITY) {
            chain.testIdentity(value, expected);
        } else {
            chain.testNumber(value, (Integer) expected);
        }
    }

    /**
     * Returns its argument cast to the guarded class, so that a virtual call on it
     * is bound and inlined. The call itself stays the program's own, with its checks and its frames.
     */
    MethodHandle narrowing(MethodType type) {
        return MethodHandles.identity(kind == ON_CLASS ? (Class<?>) expected : type.returnType()).asType(type);
    }

    /** The class that this guard keeps loaded, if any. */
    Class<?> getHeldClass() {
        return expected == null ? null : expected instanceof Class ? (Class<?>) expected : expected.getClass();
    }

    String describe() {
        if (kind == ON_CLASS) {
            return getHeldClass().getName();
        }
        if (expected instanceof Enum) {
            return ((Enum<?>) expected).getDeclaringClass().getName() + "." + ((Enum<?>) expected).name();
        }
        return expected == null ? "null" : "class " + getHeldClass().getName();
    }
}
