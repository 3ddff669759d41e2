import java.lang.invoke.MethodHandles;
import java.lang.invoke.SwitchPoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.function.IntSupplier;

/** Sites whose every figure follows from the source. */
public class Known {
    static final Object[] TWELVE = {
        "", 1, 1L, 1f, 1d, 'c', true, (byte) 1, (short) 1, new int[0], new ArrayList<Object>(), new HashMap<Object, Object>()
    };

    static Object indyEcho(Object receiver, Object argument) {
        return argument;
    }

    static void indyNothing() {}

    static double indyMix(int i, long l, float f, double d, boolean b, char c) {
        return b ? i + l + f + d + c : 0;
    }

    static int indyDown(int n) {
        return n == 0 ? 0 : 1 + indyDown(n - 1); // site: down
    }

    static void indyFail(int i) {
        if (i % 10 == 0) {
            throw new IllegalArgumentException();
        }
    }

    static int indyMutable() {
        return -1;
    }

    static int indyVolatile() {
        return -1;
    }

    static void indySlowToLink() {}

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 200_000; i++) {
            int captured = i;
            IntSupplier supplier = () -> captured; // site: lambda
            sum += ("n" + supplier.getAsInt()).length(); // site: concat
            indyEcho("one", i % 2 == 0 ? null : (Object) i); // site: one
            indyEcho(TWELVE[i % 4 / 3], "periodic"); // site: two
            indyEcho(TWELVE[i % 12], TWELVE[i % 12]); // site: twelve
            indyEcho(i < 150_000 ? "early" : (Object) 1L, null); // site: phases
            indyNothing(); // site: nothing
            sum += (long) indyMix(i, 1L << 40, 0.5f, 0.25, true, 'x'); // site: mix
            try {
                indyFail(i); // site: fail
            } catch (IllegalArgumentException expected) {
                sum++;
            }
        }
        sum += indyDown(41);
        indySlowToLink(); // site: slow link
        System.out.println(sum + relink());
        invalidate();
    }

    static int relink() {
        int sum = 0;
        for (int i = 0; i < 7; i++) {
            sum = sum * 3 + indyMutable(); // site: mutable
            sum = sum * 3 + indyVolatile(); // site: volatile
            Indify.SITES.get("indyMutable").setTarget(MethodHandles.constant(int.class, i));
            if (i % 2 == 1) {
                Indify.SITES.get("indyVolatile").setTarget(MethodHandles.constant(int.class, i));
            }
        }
        return sum;
    }

    static void invalidate() {
        for (int i = 0; i < 500; i++) {
            SwitchPoint.invalidateAll(new SwitchPoint[] {new SwitchPoint()});
        }
        SwitchPoint.invalidateAll(new SwitchPoint[] {new SwitchPoint(), new SwitchPoint(), new SwitchPoint()});
    }
}
