import java.util.Random;

/** An interpreter of bytecode with an operand stack. Its guest steps a recurrence as often as its argument says. */
final class StackMachine implements Kernel {
    static final byte PUSH = 0, LOAD = 1, STORE = 2, ADD = 3, SUB = 4, MUL = 5, XOR = 6, DUP = 7;
    static final byte JUMP = 8, JUMP_IF_ZERO = 9, RETURN = 10;

    private final byte[] code = {
        PUSH, 0, STORE, 1, PUSH, 1, STORE, 2,
        LOAD, 0, JUMP_IF_ZERO, 38,
        LOAD, 2, DUP, PUSH, 3, MUL, LOAD, 1, ADD, LOAD, 0, XOR, STORE, 2, STORE, 1,
        LOAD, 0, PUSH, 1, SUB, STORE, 0,
        JUMP, 8, RETURN,
        LOAD, 2, RETURN,
    };
    private final int[] inputs = new Random(2).ints(256, 10, 60).toArray();

    static long run(byte[] code, int argument) {
        long[] stack = new long[16];
        long[] variables = new long[4];
        variables[0] = argument;
        int sp = 0;
        int pc = 0;
        while (true) {
            switch (code[pc++]) {
                case PUSH: stack[sp++] = code[pc++]; break;
                case LOAD: stack[sp++] = variables[code[pc++]]; break;
                case STORE: variables[code[pc++]] = stack[--sp]; break;
                case ADD: sp--; stack[sp - 1] += stack[sp]; break;
                case SUB: sp--; stack[sp - 1] -= stack[sp]; break;
                case MUL: sp--; stack[sp - 1] *= stack[sp]; break;
                case XOR: sp--; stack[sp - 1] ^= stack[sp]; break;
                case DUP: stack[sp] = stack[sp - 1]; sp++; break;
                case JUMP: pc = code[pc]; break;
                case JUMP_IF_ZERO: pc = stack[--sp] == 0 ? code[pc] : pc + 1; break;
                case RETURN: return stack[--sp];
                default: throw new IllegalStateException("bad opcode at " + (pc - 1));
            }
        }
    }

    static long byHand(int argument) {
        long previous = 0;
        long current = 1;
        for (long left = argument; left != 0; left--) {
            long next = (current * 3 + previous) ^ left;
            previous = current;
            current = next;
        }
        return current;
    }

    @Override
    public long round() {
        long sum = 0;
        for (int input : inputs) {
            sum += run(code, input);
        }
        return sum;
    }

    @Override
    public long roundByHand() {
        long sum = 0;
        for (int input : inputs) {
            sum += byHand(input);
        }
        return sum;
    }
}
