import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Another agent, which retransforms a class with a rewritten call and compares what it is shown. */
public class Retransformed implements ClassFileTransformer {
    private static final List<byte[]> SHOWN = new ArrayList<>();
    private static Instrumentation instrumentation;

    static final class Caller {
        static int run(int value) {
            return Integer.bitCount(value); // site: call
        }
    }

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
        given.addTransformer(new Retransformed(), true);
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] bytes) {
        if ("Retransformed$Caller".equals(name)) {
            SHOWN.add(bytes);
        }
        return null;
    }

    public static void main(String[] args) throws Exception {
        for (int round = 0; round < 3; round++) {
            System.out.println(Caller.run(round));
            instrumentation.retransformClasses(Caller.class, NullPointerException.class);
            System.out.println("same bytes " + Arrays.equals(SHOWN.get(0), SHOWN.get(round + 1)));
        }
        try {
            System.out.println(System.getProperty("absent").length());
        } catch (NullPointerException expected) {
            System.out.println(expected.getMessage());
        }
    }
}
