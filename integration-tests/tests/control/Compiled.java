import indyscope.Indyscope;
import indyscope.SiteProfile;
import java.util.function.IntUnaryOperator;

/** Starts and stops profiling around a site that is compiled each time. Needs -Xbatch. */
public class Compiled {
    static int addOffset(int offset) {
        IntUnaryOperator add = value -> value + offset;
        return add.applyAsInt(1);
    }

    static void makeCalls(int count) {
        for (int i = 0; i < count; i++) {
            addOffset(i);
        }
    }

    public static void main(String[] args) {
        makeCalls(100_000);
        Indyscope.start();
        makeCalls(150_000);
        Indyscope.stop();
        makeCalls(100_000);
        for (SiteProfile site : Indyscope.snapshot().sites()) {
            if (site.method().equals("addOffset")) {
                System.out.println("calls " + site.calls());
            }
        }
    }
}
