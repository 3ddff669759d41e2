import java.util.ArrayList;
import java.util.List;

/** Runs out of stack and of heap inside calls, and then goes on. */
public class Exhausted {
    static long entered;
    static List<long[]> ballast = new ArrayList<>();

    static Object indyEndless(Object value) {
        entered++;
        return indyEndless(value); // site: endless
    }

    static int indyDown(int n) {
        if (n < 0) {
            overflow();
        }
        return n <= 0 ? 0 : 1 + indyDown(n - 1); // site: down
    }

    static void overflow() {
        try {
            entered--;
            indyEndless("");
        } catch (StackOverflowError expected) {
            return;
        }
    }

    static void indyTake(Object value) {}

    static void take(Object value) {
        indyTake(value); // site: take
    }

    static void withFullHeap() {
        Object[] values = {1, 1L, 1d, 1f, 'c', true};
        take("linked");
        for (int size = 1 << 18; size > 0; size /= 4) {
            try {
                while (true) {
                    ballast.add(new long[size]);
                }
            } catch (OutOfMemoryError full) {
                continue;
            }
        }
        for (Object value : values) {
            take(value);
        }
        ballast = null;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 20; i++) {
            indyDown(-1);
            indyDown(9);
        }
        withFullHeap();
        System.out.println("entered " + entered);
    }
}
