import java.util.Collections;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** Links, and so verifies, every class of some jars. */
final class Verify {
    private Verify() {}

    static void all(String[] jars) throws Exception {
        int verified = 0;
        for (String path : jars) {
            try (JarFile jar = new JarFile(path)) {
                for (JarEntry entry : Collections.list(jar.entries())) {
                    String name = entry.getName();
                    if (name.endsWith(".class") && !name.startsWith("META-INF") && !name.equals("module-info.class")) {
                        verified += link(name.substring(0, name.length() - ".class".length()).replace('/', '.'));
                    }
                }
            }
        }
        System.out.println("verified " + verified);
    }

    private static int link(String name) throws ClassNotFoundException {
        try {
            // Reflection links a class, and does not initialize it.
            Class.forName(name, false, Verify.class.getClassLoader()).getDeclaredConstructors();
            return 1;
        } catch (LinkageError failure) {
            System.out.println(name + ": " + failure);
            return 0;
        }
    }
}
