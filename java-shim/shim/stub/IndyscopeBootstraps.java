package java.lang.invoke;

import static java.lang.invoke.MethodHandleNatives.Constants.REF_newInvokeSpecial;

import java.util.ArrayList;
import java.util.List;

/** Reads the static arguments of an {@code invokedynamic} instruction, which JVMTI does not give. */
final class IndyscopeBootstraps {
    private static final int MAX_ARGUMENTS = 64;

    private IndyscopeBootstraps() {}

    /** Returns null unless all are classes, method types and direct handles that are resolved already. */
    static String[] readArguments(Class<?> caller, int poolIndex) {
        for (int count = 1; count <= MAX_ARGUMENTS; count++) {
            Object[] values = new Object[count];
            try {
                // A negative start would give the bootstrap method too, but crashes JDK 21.
                MethodHandleNatives.copyOutBootstrapArguments(caller, new int[] {count, poolIndex}, 0, count, values, 0, false, null);
            } catch (InternalError wrongCount) {
                continue;
            }
            return formatArguments(values);
        }
        return null;
    }

    private static String[] formatArguments(Object[] values) {
        List<String> words = new ArrayList<>();
        for (Object value : values) {
            MemberName target = value instanceof MethodHandle ? ((MethodHandle) value).internalMemberName() : null;
            if (target != null) {
                words.add(Integer.toString(target.isConstructor() ? REF_newInvokeSpecial : target.getReferenceKind()));
                words.add(nameOf(target.getDeclaringClass()));
                words.add(target.getName());
                words.add(target.getMethodType().toMethodDescriptorString());
            } else if (value instanceof MethodType) {
                words.add(((MethodType) value).toMethodDescriptorString());
            } else if (value instanceof Class && !((Class<?>) value).isPrimitive()) {
                words.add(nameOf((Class<?>) value));
            } else {
                return null;
            }
        }
        return words.toArray(new String[0]);
    }

    private static String nameOf(Class<?> type) {
        return type.getName().replace('.', '/');
    }
}
