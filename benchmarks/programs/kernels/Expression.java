import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Evaluates a formula that was parsed into postfix tokens. */
final class Expression implements Kernel {
    enum Kind { NUMBER, VARIABLE, ADD, SUBTRACT, MULTIPLY, DIVIDE, SQRT, ABS }

    static final class Token {
        final Kind kind;
        final double number;
        final int variable;

        Token(Kind kind, double number, int variable) {
            this.kind = kind;
            this.number = number;
            this.variable = variable;
        }
    }

    private final Token[] formula = parse("x x * y y * + sqrt 2.5 * z 1.5 - abs x y * 4 + / + z 0.25 * -");
    private final double[][] inputs = new double[512][];

    Expression() {
        Random random = new Random(3);
        for (int i = 0; i < inputs.length; i++) {
            inputs[i] = random.doubles(3, 0, 10).toArray();
        }
    }

    private static Token[] parse(String postfix) {
        List<String> operators = List.of("+", "-", "*", "/", "sqrt", "abs");
        List<Token> tokens = new ArrayList<>();
        for (String word : postfix.split(" ")) {
            if (operators.contains(word)) {
                tokens.add(new Token(Kind.values()[Kind.ADD.ordinal() + operators.indexOf(word)], 0, 0));
            } else if ("xyz".contains(word)) {
                tokens.add(new Token(Kind.VARIABLE, 0, "xyz".indexOf(word)));
            } else {
                tokens.add(new Token(Kind.NUMBER, Double.parseDouble(word), 0));
            }
        }
        return tokens.toArray(new Token[0]);
    }

    static double run(Token[] formula, double[] variables) {
        double[] stack = new double[8];
        int top = -1;
        for (Token token : formula) {
            switch (token.kind) {
                case NUMBER: stack[++top] = token.number; break;
                case VARIABLE: stack[++top] = variables[token.variable]; break;
                case ADD: top--; stack[top] += stack[top + 1]; break;
                case SUBTRACT: top--; stack[top] -= stack[top + 1]; break;
                case MULTIPLY: top--; stack[top] *= stack[top + 1]; break;
                case DIVIDE: top--; stack[top] /= stack[top + 1]; break;
                case SQRT: stack[top] = Math.sqrt(stack[top]); break;
                case ABS: stack[top] = Math.abs(stack[top]); break;
                default: throw new IllegalStateException("unknown token " + token.kind);
            }
        }
        return stack[0];
    }

    static double byHand(double[] variables) {
        double x = variables[0], y = variables[1], z = variables[2];
        return Math.sqrt(x * x + y * y) * 2.5 + Math.abs(z - 1.5) / (x * y + 4) - z * 0.25;
    }

    @Override
    public long round() {
        long sum = 0;
        for (double[] input : inputs) {
            sum += Double.doubleToRawLongBits(run(formula, input));
        }
        return sum;
    }

    @Override
    public long roundByHand() {
        long sum = 0;
        for (double[] input : inputs) {
            sum += Double.doubleToRawLongBits(byHand(input));
        }
        return sum;
    }
}
