import java.util.Random;

/** Matches paths against a pattern with {@code *} and {@code ?}, backtracking to the last star. */
final class Glob implements Kernel {
    private String pattern = "src/*/test/*Test?.java";
    private final String[] inputs = new String[512];

    Glob() {
        Random random = new Random(10);
        String[] modules = {"billing", "core/storage", "http-client", "reporting/export"};
        String[] directories = {"test", "test", "main"};
        String[] names = {"InvoiceTest1", "ConnectionPoolTest2", "TokenParser", "TestData"};
        for (int i = 0; i < inputs.length; i++) {
            inputs[i] = String.format("src/%s/%s/%s.java", modules[random.nextInt(modules.length)],
                    directories[random.nextInt(directories.length)], names[random.nextInt(names.length)]);
        }
    }

    static boolean run(String pattern, String text) {
        int p = 0, t = 0, star = -1, resume = 0;
        while (t < text.length()) {
            if (p < pattern.length() && pattern.charAt(p) == '*') {
                star = p++;
                resume = t;
            } else if (p < pattern.length() && (pattern.charAt(p) == '?' || pattern.charAt(p) == text.charAt(t))) {
                p++;
                t++;
            } else if (star >= 0) {
                p = star + 1;
                t = ++resume;
            } else {
                return false;
            }
        }
        while (p < pattern.length() && pattern.charAt(p) == '*') {
            p++;
        }
        return p == pattern.length();
    }

    static boolean byHand(String text) {
        int directory = text.startsWith("src/") ? text.indexOf("/test/", 4) : -1;
        int ending = text.length() - "Test?.java".length();
        return directory >= 0 && ending >= directory + 6 && text.startsWith("Test", ending) && text.endsWith(".java");
    }

    @Override
    public long round() {
        long sum = 0;
        for (String input : inputs) {
            sum += run(pattern, input) ? 1 : 0;
        }
        return sum;
    }

    @Override
    public long roundByHand() {
        long sum = 0;
        for (String input : inputs) {
            sum += byHand(input) ? 1 : 0;
        }
        return sum;
    }
}
