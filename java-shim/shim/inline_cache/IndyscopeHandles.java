package java.lang.invoke;

import static java.lang.invoke.MethodHandles.Lookup.IMPL_LOOKUP;

/** Finds, combines and compares method handles for the caches. */
final class IndyscopeHandles {
    private IndyscopeHandles() {}

    static MethodHandle ofStatic(Class<?> holder, String name, Class<?> result, Class<?>... parameters) {
        try {
            return IMPL_LOOKUP.findStatic(holder, name, MethodType.methodType(result, parameters));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    static MethodHandle ofVirtual(Class<?> holder, String name, Class<?> result, Class<?>... parameters) {
        try {
            return IMPL_LOOKUP.findVirtual(holder, name, MethodType.methodType(result, parameters));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Ignores the arguments of {@code type} and returns {@code value}. */
    static MethodHandle constant(MethodType type, Object value) {
        MethodHandle constant = MethodHandles.constant(type.returnType(), value);
        return MethodHandles.dropArguments(constant, 0, type.parameterList());
    }

    /** Follows the first bound value of {@code handle} for as long as that is a handle. */
    static MethodHandle findInnermost(MethodHandle handle) {
        BoundMethodHandle bound = handle instanceof BoundMethodHandle ? (BoundMethodHandle) handle : null;
        return bound != null && bound.fieldCount() > 0 && bound.arg(0) instanceof MethodHandle ? findInnermost((MethodHandle) bound.arg(0)) : handle;
    }

    /** The handle that {@code converted} was made from by conversions of its types alone, or null. */
    static DirectMethodHandle beneath(MethodHandle converted) {
        MethodHandle inner = findInnermost(converted);
        if (!(inner instanceof DirectMethodHandle) || !inner.type().isConvertibleTo(converted.type())) {
            return null;
        }
        // A copy, since asType would leave the site's classes in a cache of the program's own handle.
        MethodHandle copy = inner.copyWith(inner.type(), inner.form);
        return areEquivalent(copy.asType(converted.type()), converted) ? (DirectMethodHandle) inner : null;
    }

    /** Whether two handles run the same code on the same bound values. */
    private static boolean areEquivalent(Object a, Object b) {
        if (a instanceof DirectMethodHandle && b instanceof DirectMethodHandle) {
            return ((DirectMethodHandle) a).member.equals(((DirectMethodHandle) b).member);
        }
        if (!(a instanceof BoundMethodHandle && b instanceof BoundMethodHandle)) {
            return a == b;
        }
        BoundMethodHandle first = (BoundMethodHandle) a;
        BoundMethodHandle second = (BoundMethodHandle) b;
        boolean isSame = first.form.uncustomize() == second.form.uncustomize();
        for (int i = 0; isSame && i < first.fieldCount(); i++) {
            isSame = areEquivalent(first.arg(i), second.arg(i));
        }
        return isSame;
    }
}
