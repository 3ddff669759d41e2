package java.lang.invoke;

import static java.lang.invoke.MethodHandleNatives.Constants.REF_invokeVirtual;
import static java.lang.invoke.MethodHandleStatics.UNSAFE;

import java.util.Arrays;
import jdk.internal.misc.Unsafe;

/** Defines a class as the JDK does a lambda's: hidden from JDK 15 on, and anonymous before. */
final class IndyscopeHiddenClasses {
    private IndyscopeHiddenClasses() {}

    /** A class that is not {@code strong} can unload before its host. */
    static Class<?> define(Class<?> host, byte[] bytes, boolean strong) throws Throwable {
        Class<?> option;
        try {
            option = Class.forName("java.lang.invoke.MethodHandles$Lookup$ClassOption");
        } catch (ClassNotFoundException beforeJdk15) {
            MemberName define =
                    method(Unsafe.class, "defineAnonymousClass", Class.class, Class.class, byte[].class, Object[].class);
            return (Class<?>) MethodHandle.linkToSpecial(UNSAFE, host, bytes, (Object[]) null, define);
        }
        // NESTMATE, and then STRONG.
        Object[] options = Arrays.copyOf(option.getEnumConstants(), strong ? 2 : 1);
        Class<MethodHandles.Lookup> lookup = MethodHandles.Lookup.class;
        MemberName define = method(lookup, "defineHiddenClass", lookup, byte[].class, boolean.class, options.getClass());
        Object defined = (Object) MethodHandle.linkToSpecial(new MethodHandles.Lookup(host), bytes, 1, options, define);
        return ((MethodHandles.Lookup) defined).lookupClass();
    }

    private static MemberName method(Class<?> owner, String name, Class<?> result, Class<?>... parameters)
            throws ReflectiveOperationException {
        MethodType type = MethodType.methodType(result, parameters);
        return MethodHandles.Lookup.IMPL_LOOKUP.resolveOrFail(REF_invokeVirtual, owner, name, type);
    }
}
