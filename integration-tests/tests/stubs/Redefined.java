import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;

/** Redefines a class that a stub has inlined. */
public final class Redefined {
    private Redefined() {}

    /** Apart, since the scenarios' own class must not load before {@link Indy} loads it. */
    public static final class Agent {
        static Instrumentation instrumentation;

        private Agent() {}

        public static void premain(String options, Instrumentation given) {
            instrumentation = given;
        }
    }

    static final class Tariff {
        private Tariff() {}

        static int of(int units) {
            return units * "cheap".charAt(0);
        }
    }

    static int runBill(int fee, int units) {
        return fee + Tariff.of(units);
    }

    static long bills() {
        long total = 0;
        for (int i = 0; i < 500; i++) {
            total += runBill(7, i);
        }
        return total;
    }

    private static ClassDefinition[] createDefinitions() throws Exception {
        try (InputStream in = Tariff.class.getResourceAsStream("Redefined$Tariff.class")) {
            String bytes = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1).replace("cheap", "steep");
            return new ClassDefinition[] {new ClassDefinition(Tariff.class, bytes.getBytes(StandardCharsets.ISO_8859_1))};
        }
    }

    static long redefine() throws Exception {
        Agent.instrumentation.redefineClasses(createDefinitions());
        return bills();
    }

    /** Redefines with the least stack at which that succeeds, which leaves none for a call back into Java. */
    static long redefineAtStackLimit() throws Exception {
        recurseAndRedefine(createDefinitions());
        return bills();
    }

    private static void recurseAndRedefine(ClassDefinition[] definitions) throws Exception {
        try {
            recurseAndRedefine(definitions);
        } catch (StackOverflowError overflow) {
            Agent.instrumentation.redefineClasses(definitions);
        }
    }
}
