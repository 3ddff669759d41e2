import java.lang.invoke.CallSite;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.IntUnaryOperator;

/** Spins a lambda class in every round. Fixed by spinning it once. */
public final class LambdaClasses {
    private static final MethodType TYPE = MethodType.methodType(int.class, int.class);
    private static final MethodType FACTORY = MethodType.methodType(IntUnaryOperator.class);

    private LambdaClasses() {}

    private static IntUnaryOperator createOperator() {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            MethodHandle body = lookup.findStatic(Integer.class, "bitCount", TYPE);
            CallSite site = LambdaMetafactory.metafactory(lookup, "applyAsInt", FACTORY, TYPE, body, TYPE); // finding
            return (IntUnaryOperator) site.getTarget().invokeExact();
        } catch (Throwable failure) {
            throw new IllegalStateException(failure);
        }
    }

    public static void main(String[] args) throws Exception {
        boolean isFixed = Boolean.getBoolean("fixed");
        IntUnaryOperator shared = createOperator();
        Rounds.serve(() -> (isFixed ? shared : createOperator()).applyAsInt(255));
    }
}
