import java.util.List;

/** What the scenarios call. */
final class Methods {
    private Methods() {}

    static long runNumbers(int[] operations, long a, long b) {
        long digest = 0;
        double x = Double.longBitsToDouble(a);
        double y = Double.longBitsToDouble(b);
        for (int operation : operations) {
            long value;
            switch (operation) {
                case 0: value = a * b + ((int) a + (int) b); break;
                case 1: value = b == 0 ? 0 : a / b + a % b; break;
                case 2: value = (int) b == 0 ? 0 : (int) a / (int) b ^ (int) a % (int) b; break;
                case 3: value = a << b ^ a >> b ^ (int) a >>> b; break;
                case 4: value = (long) x + (int) y + (char) (float) x; break;
                case 5: value = Double.doubleToLongBits(x * y + x / y); break;
                case 6: value = x < y ? 1 : x > y ? 2 : x == y ? 3 : 4; break;
                default: value = Double.doubleToLongBits(Math.min(x, y) * 1.0 + -0.0); break;
            }
            digest = digest * 31 + value;
        }
        return digest;
    }

    static long runIdentity(long mask, long value) {
        return value & mask;
    }

    static float runNarrow(byte b, short s, char c, boolean flag, float f) {
        return flag ? b * s + c * f : -f;
    }

    /** Pairs of an operation and a cell. It may fail after some writes. */
    static int runMachine(int[] program, int[] cells, int operand) {
        for (int pc = 0; pc < program.length; pc += 2) {
            int cell = program[pc + 1];
            switch (program[pc]) {
                case 0: cells[cell] += operand; break;
                case 1: cells[cell] /= operand; break;
                case 2: cells[operand & 15]++; break;
                default:
                    if (operand == 77) {
                        throw new IllegalArgumentException("cell " + cell + " holds " + cells[cell]);
                    }
            }
        }
        return cells[0];
    }

    static void runFilter(int[] taps, int[] in, int[] out) {
        for (int i = 0; i < out.length; i++) {
            int sum = 0;
            for (int tap = 0; tap < taps.length; tap++) {
                sum += taps[tap] * in[(i + tap) % in.length];
            }
            out[i] = sum;
        }
    }

    static long runLongTable(long[] table, int x) {
        long sum = 0;
        for (long entry : table) {
            sum = sum * 3 + (entry ^ x);
        }
        return sum;
    }

    static int runCount(String letters, String text) {
        int count = 0;
        for (int i = 0; i < text.length(); i++) {
            for (int k = 0; k < letters.length(); k++) {
                count += text.charAt(i) == letters.charAt(k) ? k + 1 : 0;
            }
        }
        return count;
    }

    static int[] runScaled(int factor, int[] values) {
        int[] scaled = new int[values.length];
        for (int i = 0; i < scaled.length; i++) {
            scaled[i] = values[i] * factor;
        }
        return scaled;
    }

    static void runEveryType(boolean[] z, byte[] b, char[] c, short[] s, float[] f, double[] d, int at) {
        z[at] = !z[at];
        b[at] += (byte) (c[at] * s[at]);
        d[at] += f[at] + b[at];
    }

    /** Adds in place, so a call that ran twice would show. */
    static long runLong(int step, int[] cells, int rounds, int divisor) {
        long sum = 0;
        for (int i = 0; i < rounds; i++) {
            sum += cells[i * 7 & cells.length - 1] += step;
        }
        return sum / divisor;
    }

    /** Ends only if its steps can reach the goal. */
    static long runUntil(long step, long goal) {
        long hash = 1;
        for (long at = 0; at != goal; at += step) {
            hash = hash * 31 + at;
        }
        return hash;
    }

    static class Meter {
        final int scale;
        int offset;
        long total;

        Meter(int scale) {
            this.scale = scale;
        }

        int runReading(int raw) {
            total += raw;
            return raw * scale + offset + 100 / raw;
        }
    }

    interface Base {
        default int runInherited(int x) {
            return x + 1;
        }
    }

    interface Refined extends Base {
        @Override
        default int runInherited(int x) {
            return x * 3;
        }
    }

    static final class Heir implements Base, Refined {}

    enum Size { SMALL, LARGE }

    interface Test {
        boolean accepts(Object value);
    }

    static final class Above implements Test {
        private final Integer limit;

        Above(Integer limit) {
            this.limit = limit;
        }

        @Override
        public boolean accepts(Object value) {
            return value instanceof Integer && (Integer) value > limit;
        }
    }

    static final class Named implements Test {
        private final String name;

        Named(String name) {
            this.name = name;
        }

        @Override
        public boolean accepts(Object value) {
            return name.equals(value);
        }
    }

    static Size runTests(List<Test> fixed, Test[] more, Object value) {
        for (Test test : fixed) {
            if (test.accepts(value)) {
                return Size.LARGE;
            }
        }
        for (Test test : more) {
            if (test.accepts(value)) {
                return Size.SMALL;
            }
        }
        return null;
    }
}
