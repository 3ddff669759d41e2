import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntUnaryOperator;

/** Has C2 compile many cheap sites and a costly one, given -Xbatch. Each line of stdin is a number of calls of the cheap ones. */
public class ManySites {
    static volatile String text = "some text".repeat(200);
    static volatile String sink;

    public static class Cheap implements IntUnaryOperator {
        @Override
        public int applyAsInt(int offset) {
            Runnable unused = () -> Integer.toString(offset);
            return offset;
        }
    }

    static class CopyLoader extends ClassLoader {
        IntUnaryOperator createCopy() throws Exception {
            try (InputStream input = getSystemResourceAsStream("ManySites$Cheap.class")) {
                byte[] bytes = input.readAllBytes();
                return (IntUnaryOperator) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
            }
        }
    }

    static void concatenate() {
        sink = text + "!";
    }

    static void callAll(List<IntUnaryOperator> copies, int count) {
        for (int i = 0; i < count; i++) {
            for (IntUnaryOperator copy : copies) {
                copy.applyAsInt(i);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        List<IntUnaryOperator> copies = new ArrayList<>();
        for (int i = 0; i < 70; i++) {
            copies.add(new CopyLoader().createCopy());
        }
        callAll(copies, 30_000);
        CountDownLatch warm = new CountDownLatch(200_000);
        Thread busy = new Thread(() -> {
            while (true) {
                concatenate();
                warm.countDown();
            }
        });
        busy.setDaemon(true);
        busy.start();
        warm.await();
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            callAll(copies, Integer.parseInt(line));
            System.out.println("done");
        }
    }
}
