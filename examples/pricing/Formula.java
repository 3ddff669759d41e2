import java.util.List;

/** Arithmetic on the columns of a row, compiled from postfix text such as {@code $0 $1 * 100 /}. */
final class Formula {
    private static final int ADD = 0, SUBTRACT = 1, MULTIPLY = 2, DIVIDE = 3, MIN = 4, MAX = 5, NUMBER = 6, COLUMN = 7;
    private static final List<String> OPERATORS = List.of("+", "-", "*", "/", "min", "max");

    /** Pairs of an operation and its operand. */
    private final int[] code;

    Formula(String postfix) {
        String[] words = postfix.split(" ");
        code = new int[2 * words.length];
        for (int i = 0; i < words.length; i++) {
            if (OPERATORS.contains(words[i])) {
                code[2 * i] = OPERATORS.indexOf(words[i]);
            } else {
                code[2 * i] = words[i].startsWith("$") ? COLUMN : NUMBER;
                code[2 * i + 1] = Integer.parseInt(words[i].replace("$", ""));
            }
        }
    }

    long evaluate(long[] row) {
        long[] stack = new long[8];
        int top = -1;
        for (int pc = 0; pc < code.length; pc += 2) {
            switch (code[pc]) {
                case NUMBER: stack[++top] = code[pc + 1]; break;
                case COLUMN: stack[++top] = row[code[pc + 1]]; break;
                case ADD: stack[--top] += stack[top + 1]; break;
                case SUBTRACT: stack[--top] -= stack[top + 1]; break;
                case MULTIPLY: stack[--top] *= stack[top + 1]; break;
                case DIVIDE: stack[--top] /= stack[top + 1]; break;
                case MIN: stack[--top] = Math.min(stack[top], stack[top + 1]); break;
                case MAX: stack[--top] = Math.max(stack[top], stack[top + 1]); break;
                default: throw new IllegalStateException("unknown operation " + code[pc]);
            }
        }
        return stack[0];
    }
}
