package java.lang.invoke;

import static java.lang.invoke.MethodHandleNatives.Constants.REF_getField;
import static java.lang.invoke.MethodHandleNatives.Constants.REF_getStatic;
import static java.lang.invoke.MethodHandleStatics.UNSAFE;
import static java.lang.invoke.MethodHandles.Lookup.IMPL_LOOKUP;

import jdk.internal.vm.annotation.ForceInline;

/**
 * A field of a language's runtime. Reading one runs none of the runtime's code, which might call the
 * program's, take a lock, or initialize a class early.
 */
final class IndyscopeField {
    private final Class<?> owner;
    private final long offset;

    /** Throws unless the field exists and has that type. */
    IndyscopeField(Class<?> owner, String name, Class<?> type) throws ReflectiveOperationException {
        this.owner = owner;
        this.offset = MethodHandleNatives.objectFieldOffset(IMPL_LOOKUP.resolveOrFail(REF_getField, owner, name, type));
    }

    /** The value of a static field of type {@code boolean}, {@code int}, {@code long} or any class. */
    static Object ofStatic(Class<?> owner, String name, Class<?> type) throws ReflectiveOperationException {
        MemberName field = IMPL_LOOKUP.resolveOrFail(REF_getStatic, owner, name, type);
        Object base = MethodHandleNatives.staticFieldBase(field);
        long offset = MethodHandleNatives.staticFieldOffset(field);
        if (type == boolean.class) {
            return UNSAFE.getBoolean(base, offset);
        }
        if (type == int.class) {
            return UNSAFE.getInt(base, offset);
        }
        return type == long.class ? (Object) UNSAFE.getLong(base, offset) : IndyscopeJdk.getReference(base, offset);
    }

    @ForceInline
    boolean isIn(Object holder) {
        return owner.isInstance(holder);
    }

    /** A reference field's value, or null if {@code holder} has no such field. */
    @ForceInline
    @IndyscopeHidden
    Object of(Object holder) {
        return isIn(holder) ? IndyscopeJdk.getReference(holder, offset) : null;
    }

    /** A {@code boolean} field's value, or false if {@code holder} has no such field. */
    boolean booleanOf(Object holder) {
        return isIn(holder) && UNSAFE.getBoolean(holder, offset);
    }

    /** An {@code int} field's value, or 0 if {@code holder} has no such field. */
    int intOf(Object holder) {
        return isIn(holder) ? UNSAFE.getInt(holder, offset) : 0;
    }
}
