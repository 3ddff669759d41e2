import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.ObjectName;

/** Prints what the process has taken, in KiB: its address space, or what unloaded classes left behind. */
public class Footprint {
    public static class Script {
        public void a() {}
        public void b() {}
        public void c() {}
        public void d() {}
    }

    private static final class ScriptLoader extends ClassLoader {
        void prepareScript(byte[] bytes) throws ClassNotFoundException {
            Class.forName(defineClass(null, bytes, 0, bytes.length).getName(), true, this);
        }
    }

    private static long findNumber(String regex, String text) {
        Matcher matcher = Pattern.compile(regex).matcher(text);
        matcher.find();
        return Long.parseLong(matcher.group(1));
    }

    /** Method ids are in the category Internal, or Class before JDK 17. */
    private static long readMallocSize() throws Exception {
        String summary = (String) ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "vmNativeMemory", new Object[] {new String[0]}, new String[] {String[].class.getName()});
        return findNumber("(?s) Internal \\(.*?malloc=(\\d+)KB", summary) + findNumber("(?s) Class \\(.*?malloc=(\\d+)KB", summary);
    }

    private static void loadAndUnloadScripts(byte[] bytes, int count) throws ClassNotFoundException {
        for (int i = 1; i <= count; i++) {
            new ScriptLoader().prepareScript(bytes);
            if (i % 2000 == 0) {
                System.gc();
            }
        }
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("address space")) {
            int length = 0;
            for (int i = 0; i < 1_000_000; i++) {
                length += ("call " + i).length();
            }
            System.out.println("size " + findNumber("VmSize:\\s+(\\d+)", Files.readString(Path.of("/proc/self/status"))));
            return;
        }
        try (InputStream input = Footprint.class.getResourceAsStream("Footprint$Script.class")) {
            byte[] bytes = input.readAllBytes();
            readMallocSize();
            loadAndUnloadScripts(bytes, 4000);
            long before = readMallocSize();
            loadAndUnloadScripts(bytes, 20_000);
            System.out.println("size " + (readMallocSize() - before));
        }
    }
}
