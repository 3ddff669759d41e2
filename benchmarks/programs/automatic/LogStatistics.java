import java.util.Random;

/** Parses access log lines by a format that is read at start-up, and sums their sizes by status class. */
public final class LogStatistics {
    private static final String FORMAT = "%d.%d.%d.%d - %w [%d/%w/%d:%d:%d:%d] \"%w %s HTTP/%d.%d\" %D %D";

    private final char[] format;
    private final String[] lines = new String[2000];

    private LogStatistics(String format) {
        this.format = format.toCharArray();
        Random random = new Random(1);
        for (int i = 0; i < lines.length; i++) {
            lines[i] = String.format("10.%d.%d.%d - user%d [%02d/Mar/2024:%02d:%02d:%02d] \"GET /items/%d HTTP/1.1\" %d %d",
                    random.nextInt(256), random.nextInt(256), random.nextInt(256), random.nextInt(900), 1 + random.nextInt(28),
                    random.nextInt(24), random.nextInt(60), random.nextInt(60), random.nextInt(99_999),
                    200 + 100 * random.nextInt(4), random.nextInt(50_000));
        }
    }

    /** {@code %d} is a number, {@code %w} a word and {@code %s} any text without spaces. {@code %D} is a number that is kept. */
    private long parseLine(String line) {
        long kept = 0;
        int position = 0;
        for (int i = 0; i < format.length; i++) {
            if (format[i] != '%') {
                if (position == line.length() || line.charAt(position++) != format[i]) {
                    return -1;
                }
                continue;
            }
            char conversion = format[++i];
            int start = position;
            int number = 0;
            while (position < line.length() && accepts(conversion, line.charAt(position))) {
                number = number * 10 + line.charAt(position++) - '0';
            }
            if (position == start) {
                return -1;
            }
            kept = conversion == 'D' ? kept << 32 | number : kept;
        }
        return kept;
    }

    private static boolean accepts(char conversion, char c) {
        boolean isDigit = c >= '0' && c <= '9';
        switch (conversion) {
            case 'w': return isDigit || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z';
            case 's': return c != ' ';
            default: return isDigit;
        }
    }

    private String summarize() {
        long[] bytesByStatusClass = new long[6];
        for (String line : lines) {
            long fields = parseLine(line);
            bytesByStatusClass[fields < 0 ? 0 : (int) (fields >> 32) / 100] += (int) fields;
        }
        return java.util.Arrays.toString(bytesByStatusClass);
    }

    public static void main(String[] args) throws Exception {
        Rounds.serve(new LogStatistics(System.getProperty("format", FORMAT))::summarize);
    }
}
