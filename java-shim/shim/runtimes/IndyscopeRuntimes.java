package java.lang.invoke;

import java.util.Properties;

/** What the adapters of the runtimes share. */
final class IndyscopeRuntimes {
    static final String UNKNOWN_VERSION = "unknown";

    /** The characters that a JVM name cannot hold, and what stands for each after a backslash. */
    private static final String FORBIDDEN = "\\/.;:$[]<>";

    private static final String ESCAPED = "-|,?!%{}^_";

    private IndyscopeRuntimes() {}

    /** Another class of the same runtime. It is not initialized. */
    static Class<?> beside(Class<?> member, String name) throws ClassNotFoundException {
        return Class.forName(name, false, IndyscopeJdk.loaderOf(member));
    }

    /** The version in the name of the class's jar, if that is {@code ARTIFACT-VERSION.jar}. */
    static String versionOfJar(Class<?> member, String artifact) {
        String origin = IndyscopeOrigins.of(member);
        int end = origin == null ? -1 : origin.lastIndexOf(".jar");
        if (end < 0) {
            return null;
        }
        String jar = origin.substring(origin.lastIndexOf('/', end) + 1, end);
        String version = jar.startsWith(artifact + "-") ? jar.substring(artifact.length() + 1) : "";
        return !version.isEmpty() && Character.isDigit(version.charAt(0)) ? version : null;
    }

    /** The same, or for a repackaged runtime what its own static method says, which reads a resource. */
    static String version(Class<?> member, String artifact, String teller, String method) {
        String version = versionOfJar(member, artifact);
        if (version != null || IndyscopeOrigins.of(member) == null) {
            return version == null ? UNKNOWN_VERSION : version;
        }
        try {
            MethodType type = MethodType.methodType(String.class);
            version = (String) MethodHandles.Lookup.IMPL_LOOKUP.findStatic(beside(member, teller), method, type).invokeExact();
        } catch (Throwable untold) {
            return UNKNOWN_VERSION;
        }
        return version.isEmpty() || !Character.isDigit(version.charAt(0)) ? UNKNOWN_VERSION : version;
    }

    /** Names the runtime in the profile, and throws if its version is not one of those known. */
    static void checkVersion(String runtime, String version, String... known) {
        IndyscopeNative.recordRuntimeVersion(runtime, version);
        if (!version.equals(UNKNOWN_VERSION) && !startsWithAny(version, known)) {
            throw new UnsupportedOperationException(version);
        }
    }

    /** A system property, without asking a security manager or a subclass of {@code Properties}. */
    static String property(String name) throws ReflectiveOperationException {
        Object all = IndyscopeField.ofStatic(System.class, "props", Properties.class);
        return all.getClass() == Properties.class ? ((Properties) all).getProperty(name) : null;
    }

    /** Undoes the escaping with which language compilers fit any name into a class file. */
    static String demangle(String name) {
        StringBuilder plain = new StringBuilder();
        for (int i = name.startsWith("\\=") ? 2 : 0; i < name.length(); i++) {
            int escape = name.charAt(i) == '\\' && i + 1 < name.length() ? ESCAPED.indexOf(name.charAt(i + 1)) : -1;
            plain.append(escape < 0 ? name.charAt(i) : FORBIDDEN.charAt(escape));
            i += escape < 0 ? 0 : 1;
        }
        return plain.toString();
    }

    static boolean startsWithAny(String text, String... prefixes) {
        for (String prefix : prefixes) {
            if (text.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }

    /** What follows the last {@code separator}, or all of it. */
    static String after(char separator, String text) {
        return text.substring(text.lastIndexOf(separator) + 1);
    }
}
