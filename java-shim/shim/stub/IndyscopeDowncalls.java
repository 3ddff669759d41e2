package java.lang.invoke;

import static java.lang.invoke.MethodHandleStatics.UNSAFE;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Critical downcalls, which take arrays on the heap from JDK 22. The API is reached by reflection so
 * that the shim compiles on JDK 11; called from {@code java.base}, it needs no flag.
 */
final class IndyscopeDowncalls {
    /** Where they do not work, stubs are called by JNI. */
    static final boolean ARE_SUPPORTED = Runtime.version().feature() >= 22 && probe();

    private IndyscopeDowncalls() {}

    private static boolean probe() {
        try {
            return ofType("(JJLjava/lang/Object;JIFD)J") != null;
        } catch (ReflectiveOperationException | RuntimeException | InternalError unknownJdk) {
            return false;
        }
    }

    /**
     * The handle takes a C function's address and then its arguments, a pointer as an object and an offset.
     * It is the one inside the linker's, which would allocate a segment for each array in each call.
     */
    static MethodHandle ofType(String descriptor) throws ReflectiveOperationException {
        MethodType type = MethodType.fromDescriptor(descriptor, null);
        List<Object> layouts = new ArrayList<>();
        for (int i = 1; i < type.parameterCount(); i += type.parameterType(i).isPrimitive() ? 1 : 2) {
            layouts.add(layoutOf(type.parameterType(i)));
        }
        Class<?> layout = foreign("MemoryLayout");
        Class<?> function = foreign("FunctionDescriptor");
        Class<?> option = foreign("Linker$Option");
        Object[] parameters = layouts.toArray((Object[]) Array.newInstance(layout, 0));
        Object signature = function.getMethod("of", layout, parameters.getClass())
                .invoke(null, layoutOf(type.returnType()), parameters);
        Object[] options = (Object[]) Array.newInstance(option, 1);
        options[0] = option.getMethod("critical", boolean.class).invoke(null, true);
        Object linker = foreign("Linker").getMethod("nativeLinker").invoke(null);
        Object downcall =
                foreign("Linker").getMethod("downcallHandle", function, options.getClass()).invoke(linker, signature, options);
        return nativeHandleIn(downcall, type);
    }

    /** The linker keeps it as the data of a class that it generates. */
    private static MethodHandle nativeHandleIn(Object part, MethodType type) {
        if (part instanceof DirectMethodHandle) {
            Class<?> generated = ((DirectMethodHandle) part).member.getDeclaringClass();
            Object data = IndyscopeJdk.getReference(generated, UNSAFE.objectFieldOffset(Class.class, "classData"));
            return data instanceof MethodHandle && ((MethodHandle) data).type() == type ? (MethodHandle) data : null;
        }
        MethodHandle found = null;
        for (int i = 0; found == null && part instanceof BoundMethodHandle && i < ((BoundMethodHandle) part).fieldCount(); i++) {
            found = nativeHandleIn(((BoundMethodHandle) part).arg(i), type);
        }
        return found;
    }

    private static Object layoutOf(Class<?> type) throws ReflectiveOperationException {
        String name = type.isPrimitive() ? "JAVA_" + type.getName().toUpperCase(Locale.ROOT) : "ADDRESS";
        return foreign("ValueLayout").getField(name).get(null);
    }

    private static Class<?> foreign(String name) throws ClassNotFoundException {
        return Class.forName("java.lang.foreign." + name, true, null);
    }
}
