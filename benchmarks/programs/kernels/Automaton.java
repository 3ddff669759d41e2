import java.util.Random;

/** A table-driven automaton that accepts decimal numbers, such as {@code -12.5e+3}. */
final class Automaton implements Kernel {
    /** For each state, its edges: the lowest character, the highest, and the next state. */
    private final int[][] edges = {
        {'0', '9', 2, '-', '-', 1, '+', '+', 1},
        {'0', '9', 2},
        {'0', '9', 2, '.', '.', 3, 'e', 'e', 5},
        {'0', '9', 4},
        {'0', '9', 4, 'e', 'e', 5},
        {'0', '9', 7, '-', '-', 6, '+', '+', 6},
        {'0', '9', 7},
        {'0', '9', 7},
    };
    private final boolean[] accepting = {false, false, true, false, true, false, false, true};
    private final String[] inputs = new String[512];

    Automaton() {
        Random random = new Random(9);
        String[] endings = {"", "", "e+12", "e7", "x"};
        for (int i = 0; i < inputs.length; i++) {
            inputs[i] = random.nextInt() + "." + random.nextInt(1_000_000_000) + endings[random.nextInt(endings.length)];
        }
    }

    static boolean run(int[][] edges, boolean[] accepting, String text) {
        int state = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            int[] row = edges[state];
            int edge = 0;
            while (edge < row.length && (c < row[edge] || c > row[edge + 1])) {
                edge += 3;
            }
            if (edge == row.length) {
                return false;
            }
            state = row[edge + 2];
        }
        return accepting[state];
    }

    static boolean byHand(String text) {
        int at = digits(text, sign(text, 0));
        if (at > 0 && at < text.length() && text.charAt(at) == '.') {
            at = digits(text, at + 1);
        }
        if (at > 0 && at < text.length() && text.charAt(at) == 'e') {
            at = digits(text, sign(text, at + 1));
        }
        return at == text.length();
    }

    private static int sign(String text, int at) {
        return at < text.length() && (text.charAt(at) == '-' || text.charAt(at) == '+') ? at + 1 : at;
    }

    /** The end of a run of digits, or -1 if there is none. */
    private static int digits(String text, int start) {
        int at = start;
        while (at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
            at++;
        }
        return at > start ? at : -1;
    }

    @Override
    public long round() {
        long sum = 0;
        for (String input : inputs) {
            sum += run(edges, accepting, input) ? 1 : 0;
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
