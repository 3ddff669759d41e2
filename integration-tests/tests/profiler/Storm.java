import java.lang.invoke.SwitchPoint;

/** Two lines that invalidate in turn, three to one, too often for each to take a stack. */
public class Storm {
    static void often() {
        SwitchPoint.invalidateAll(new SwitchPoint[] {new SwitchPoint()});
    }

    static void seldom() {
        SwitchPoint.invalidateAll(new SwitchPoint[] {new SwitchPoint()});
    }

    public static void main(String[] args) {
        for (int i = 0; i < 100_000; i++) {
            often();
            often();
            often();
            seldom();
        }
    }
}
