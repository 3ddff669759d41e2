package java.lang.invoke;

import java.security.CodeSource;
import java.security.ProtectionDomain;

/** Where classes come from, and how long they live. */
final class IndyscopeOrigins {
    private static volatile MethodHandle domainGetter;

    private IndyscopeOrigins() {}

    @IndyscopeBinding
    static boolean inJdk(Class<?> type) {
        Module module = type.getModule();
        return module.isNamed()
                && module.getLayer() == ModuleLayer.boot()
                && (module.getName().startsWith("java.") || module.getName().startsWith("jdk."));
    }

    /** The path of the class's jar or directory, {@code jrt:} and a JDK module's name, or null. */
    @IndyscopeBinding
    static String of(Class<?> type) {
        if (inJdk(type)) {
            return "jrt:".concat(type.getModule().getName());
        }
        ProtectionDomain domain = findProtectionDomain(type);
        CodeSource source = domain == null ? null : domain.getCodeSource();
        return source == null || source.getLocation() == null ? null : source.getLocation().getPath();
    }

    @SuppressWarnings("removal")
    private static ProtectionDomain findProtectionDomain(Class<?> type) {
        if (System.getSecurityManager() == null) {
            return type.getProtectionDomain();
        }
        // The public method would call the security manager, which is the program's code.
        try {
            if (domainGetter == null) {
                MethodType getterType = MethodType.methodType(ProtectionDomain.class);
                domainGetter = MethodHandles.Lookup.IMPL_LOOKUP.findVirtual(Class.class, "getProtectionDomain0", getterType);
            }
            Object domain = domainGetter.invokeBasic((Object) type);
            return (ProtectionDomain) domain;
        } catch (Throwable unavailable) {
            return null;
        }
    }

    /** Whether {@code type} lives at least as long as {@code holder}, which may then refer to it strongly. */
    static boolean outlives(Class<?> type, Class<?> holder) {
        if (type.getName().indexOf('/') >= 0) {
            return type == holder;
        }
        ClassLoader loader = IndyscopeJdk.loaderOf(type);
        return loader == null
                || loader instanceof jdk.internal.loader.BuiltinClassLoader
                || loader == IndyscopeJdk.loaderOf(holder);
    }
}
