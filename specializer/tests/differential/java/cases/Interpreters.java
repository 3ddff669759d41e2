import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Stack;

/** Interpreters in several styles, each with a constant program. */
final class Interpreters {
    static int registers(int[] code, int input) {
        int[] r = new int[8];
        r[0] = input;
        int pc = 0;
        while (true) {
            int op = code[pc], a = code[pc + 1], b = code[pc + 2], c = code[pc + 3];
            pc += 4;
            switch (op) {
                case 0: r[a] = b; break;
                case 1: r[a] = r[b] + r[c]; break;
                case 2: r[a] = r[b] * r[c]; break;
                case 3: r[a] = r[b] % r[c]; break;
                case 4: if (r[a] < r[b]) pc = 4 * c; break;
                case 5: return r[a];
                default: throw new IllegalStateException("opcode " + op);
            }
        }
    }

    static Case registerMachine() {
        int[] code = {0, 3, 1, 0, 0, 5, 7, 0, 2, 4, 2, 2, 3, 4, 4, 5, 1, 1, 1, 4, 1, 2, 2, 3, 4, 2, 0, 2, 5, 1, 0, 0};
        return new Case(Interpreters.class, "registers", random -> Case.with(Case.constant(code), random.nextInt(50)));
    }

    /** Keeps its state in fields, and its stack in an array that outlives the call. */
    static final class Machine {
        private final byte[] code;
        private final long[] stack = new long[16];
        private final long[] variables = new long[4];
        private int top;
        private int pc;

        Machine(byte... code) {
            this.code = code;
        }

        private void push(long value) {
            stack[top++] = value;
        }

        private long pop() {
            return stack[--top];
        }

        long run(long input) {
            pc = 0;
            top = 0;
            java.util.Arrays.fill(variables, 0);
            variables[0] = input;
            while (pc < code.length) {
                switch (code[pc++]) {
                    case 0: push(code[pc++]); break;
                    case 1: push(variables[code[pc++]]); break;
                    case 2: variables[code[pc++]] = pop(); break;
                    case 3: push(pop() + pop()); break;
                    case 4:
                        int target = code[pc++];
                        if (pop() > 0) pc = target;
                        break;
                    default: throw new IllegalStateException();
                }
            }
            return pop();
        }
    }

    static Case stackMachineInFields() {
        Machine machine = new Machine(new byte[] {1, 0, 1, 1, 3, 2, 1, 1, 0, 0, -1, 3, 2, 0, 1, 0, 4, 0, 1, 1});
        return new Case(Machine.class, "run", random -> Case.with(Case.constant(machine), (long) random.nextInt(40)));
    }

    enum Op { PUSH, LOAD, ADD, MUL, NEG }

    static final class Instruction {
        final Op op;
        final double operand;

        Instruction(Op op, double operand) {
            this.op = op;
            this.operand = operand;
        }
    }

    private static List<Instruction> formula() {
        return new ArrayList<>(List.of(
                new Instruction(Op.LOAD, 0), new Instruction(Op.PUSH, 2.5), new Instruction(Op.MUL, 0),
                new Instruction(Op.LOAD, 1), new Instruction(Op.NEG, 0), new Instruction(Op.ADD, 0)));
    }

    static double onDeque(List<Instruction> program, double[] variables) {
        Deque<Double> stack = new ArrayDeque<>();
        for (Instruction instruction : program) {
            switch (instruction.op) {
                case PUSH: stack.push(instruction.operand); break;
                case LOAD: stack.push(variables[(int) instruction.operand]); break;
                case ADD: stack.push(stack.pop() + stack.pop()); break;
                case MUL: stack.push(stack.pop() * stack.pop()); break;
                default: stack.push(-stack.pop());
            }
        }
        return stack.pop();
    }

    static Case boxesOnADeque() {
        List<Instruction> program = formula();
        return new Case(Interpreters.class, "onDeque", random -> Case.with(Case.constant(program), random.doubles(2).toArray()));
    }

    static double onStack(List<Instruction> program, double x) {
        Stack<Double> stack = new Stack<>();
        for (int i = 0; i < program.size(); i++) {
            Op op = program.get(i).op;
            if (op == Op.PUSH || op == Op.LOAD) {
                stack.push(op == Op.PUSH ? program.get(i).operand : x);
            } else if (op == Op.NEG) {
                stack.push(-stack.pop());
            } else {
                double right = stack.pop(), left = stack.pop();
                stack.push(op == Op.ADD ? left + right : left * right);
            }
        }
        return stack.peek();
    }

    static Case boxesOnASynchronizedStack() {
        List<Instruction> program = formula();
        return new Case(Interpreters.class, "onStack", random -> Case.with(Case.constant(program), random.nextDouble()));
    }

    static int tape(String program, int input) {
        byte[] cells = new byte[300];
        cells[0] = (byte) input;
        int at = 0, output = 0;
        for (int pc = 0; pc < program.length(); pc++) {
            char command = program.charAt(pc);
            if (command == '>') at++;
            else if (command == '<') at--;
            else if (command == '+') cells[at]++;
            else if (command == '-') cells[at]--;
            else if (command == '.') output = 31 * output + cells[at];
            else if ((command == '[') == (cells[at] == 0)) {
                int step = command == '[' ? 1 : -1;
                for (int depth = step; depth != 0; ) {
                    pc += step;
                    depth += program.charAt(pc) == '[' ? 1 : program.charAt(pc) == ']' ? -1 : 0;
                }
            }
        }
        return output;
    }

    static Case tapeMachine() {
        return new Case(Interpreters.class, "tape", random -> Case.with(Case.constant("[>+++[>++<-]<-]>>.>+>+>+[<]>."), random.nextInt(9)));
    }

    static int withCalls(int[] code, int n) {
        int[] stack = new int[256];
        int top = 0, pc = 0;
        stack[top++] = n;
        for (;;) {
            switch (code[pc++]) {
                case 0: stack[top++] = code[pc++]; break;
                case 1: stack[top] = stack[top - 1 - code[pc++]]; top++; break;
                case 2: top--; stack[top - 1] += stack[top]; break;
                case 3: pc = stack[--top] < 2 ? code[pc] : pc + 1; break;
                case 4: stack[top++] = pc + 1; pc = code[pc]; break;
                case 5: pc = stack[top - 2]; stack[top - 3] = stack[top - 1]; top -= 2; break;
                default: return stack[top - 1];
            }
        }
    }

    /** The guest recurses, so its return addresses are data. */
    static Case guestSubroutines() {
        int[] fibonacci = {4, 3, 6, 1, 1, 3, 23, 1, 1, 0, -1, 2, 4, 3, 1, 2, 0, -2, 2, 4, 3, 2, 5, 1, 1, 5};
        return new Case(Interpreters.class, "withCalls", random -> Case.with(Case.constant(fibonacci), random.nextInt(12)));
    }

    /** Parses its constant text anew in each call. */
    static final class Parser {
        private final String text;
        private final int x;
        private int at;

        Parser(String text, int x) {
            this.text = text;
            this.x = x;
        }

        private boolean take(char expected) {
            boolean found = at < text.length() && text.charAt(at) == expected;
            at += found ? 1 : 0;
            return found;
        }

        int sum() {
            int value = product();
            while (take('+')) value += product();
            return value;
        }

        private int product() {
            int value = atom();
            while (take('*')) value *= atom();
            return value;
        }

        private int atom() {
            if (take('x')) return x;
            if (take('(')) {
                int value = sum();
                take(')');
                return value;
            }
            int start = at;
            while (at < text.length() && Character.isDigit(text.charAt(at))) at++;
            return Integer.parseInt(text.substring(start, at));
        }
    }

    static int parse(String text, int x) {
        return new Parser(text, x).sum();
    }

    static Case recursiveDescent() {
        return new Case(Interpreters.class, "parse", random -> Case.with(Case.constant("12*(x+(3*x+1)*x)+7"), random.nextInt()));
    }

    static long words(List<String> program, long x) {
        List<Long> stack = new ArrayList<>();
        for (String word : program.toArray(new String[0])) {
            switch (word) {
                case "x": stack.add(x); break;
                case "dup": stack.add(stack.get(stack.size() - 1)); break;
                case "+": stack.add(stack.remove(stack.size() - 1) + stack.remove(stack.size() - 1)); break;
                case "*": stack.add(stack.remove(stack.size() - 1) * stack.remove(stack.size() - 1)); break;
                default: stack.add(Long.parseLong(word));
            }
        }
        return stack.get(0);
    }

    static Case wordsOnAList() {
        List<String> program = new ArrayList<>(List.of("x dup * 17 + x 3 * +".split(" ")));
        return new Case(Interpreters.class, "words", random -> Case.with(Case.constant(program), random.nextLong()));
    }

    static double splitting(String program, double x) {
        double[] stack = new double[8];
        int top = 0;
        for (String word : program.split(" ")) {
            if (word.equals("x")) stack[top++] = x;
            else if ("*".equals(word)) stack[--top - 1] *= stack[top];
            else stack[top++] = Integer.parseInt(word.trim());
        }
        return stack[0];
    }

    static Case splitsItsProgram() {
        return new Case(Interpreters.class, "splitting", random -> Case.with(Case.constant("x x * 17 *"), random.nextDouble()));
    }
}
