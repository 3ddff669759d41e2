import java.util.Random;

/** An interpreter of four-word instructions. Its guest sums a hash of the numbers below its argument. */
final class RegisterMachine implements Kernel {
    static final int LOAD = 0, MOVE = 1, ADD = 2, SUB = 3, MUL = 4, AND = 5, XOR = 6, SHR = 7;
    static final int JUMP = 8, JUMP_IF_ZERO = 9, JUMP_IF_LESS = 10, RETURN = 11;

    private final int[] program = {
        LOAD, 1, 0, 0,
        LOAD, 2, 0, 0,
        LOAD, 3, 1, 0,
        LOAD, 4, 31, 0,
        LOAD, 5, 3, 0,
        JUMP, 56, 0, 0,
        MUL, 6, 2, 4,
        SHR, 7, 6, 5,
        XOR, 6, 6, 7,
        AND, 7, 2, 3,
        JUMP_IF_ZERO, 48, 7, 0,
        SUB, 1, 1, 2,
        ADD, 1, 1, 6,
        ADD, 2, 2, 3,
        JUMP_IF_LESS, 24, 2, 0,
        RETURN, 1, 0, 0,
    };
    private final int[] inputs = new Random(1).ints(256, 20, 100).toArray();

    static int run(int[] program, int argument) {
        int[] r = new int[8];
        r[0] = argument;
        int pc = 0;
        while (true) {
            int op = program[pc], a = program[pc + 1], b = program[pc + 2], c = program[pc + 3];
            pc += 4;
            switch (op) {
                case LOAD: r[a] = b; break;
                case MOVE: r[a] = r[b]; break;
                case ADD: r[a] = r[b] + r[c]; break;
                case SUB: r[a] = r[b] - r[c]; break;
                case MUL: r[a] = r[b] * r[c]; break;
                case AND: r[a] = r[b] & r[c]; break;
                case XOR: r[a] = r[b] ^ r[c]; break;
                case SHR: r[a] = r[b] >> r[c]; break;
                case JUMP: pc = a; break;
                case JUMP_IF_ZERO: if (r[b] == 0) pc = a; break;
                case JUMP_IF_LESS: if (r[b] < r[c]) pc = a; break;
                case RETURN: return r[a];
                default: throw new IllegalStateException("bad opcode " + op + " at " + (pc - 4));
            }
        }
    }

    static int byHand(int argument) {
        int sum = 0;
        for (int i = 0; i < argument; i++) {
            int hash = i * 31;
            if ((i & 1) != 0) {
                sum -= i;
            }
            sum += hash ^ hash >> 3;
        }
        return sum;
    }

    @Override
    public long round() {
        long sum = 0;
        for (int input : inputs) {
            sum += run(program, input);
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
