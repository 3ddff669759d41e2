import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;

/** An agent that has the JVM parse all of java.lang.invoke again, as those that match on every class do. */
public class Retransformer implements ClassFileTransformer {
    public static void premain(String options, Instrumentation instrumentation) throws UnmodifiableClassException {
        instrumentation.addTransformer(new Retransformer(), true);
        for (Class<?> type : instrumentation.getAllLoadedClasses()) {
            if (type.getName().startsWith("java.lang.invoke.") && instrumentation.isModifiableClass(type)) {
                instrumentation.retransformClasses(type);
            }
        }
    }
}
