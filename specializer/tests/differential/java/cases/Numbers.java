import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;

/** Filters, tables and decoders. */
final class Numbers {
    private static byte[] bytes(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    static double[] filter(double[] taps, double[] signal) {
        double[] out = new double[signal.length - taps.length + 1];
        for (int i = 0; i < out.length; i++) {
            for (int k = 0; k < taps.length; k++) {
                out[i] += taps[k] * signal[i + k];
            }
        }
        return out;
    }

    static Case convolution() {
        double[] taps = {0.25, 0, 1, -0.5, 2};
        return new Case(Numbers.class, "filter", random -> Case.with(Case.constant(taps), random.doubles(3 + random.nextInt(40)).toArray()));
    }

    static void blur(int[][] kernel, int[] image, int width, int[] out) {
        int height = image.length / width;
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                int sum = 0;
                for (int dy = -1; dy <= 1; dy++) {
                    for (int dx = -1; dx <= 1; dx++) {
                        if (y + dy >= 0 && y + dy < height && x + dx >= 0 && x + dx < width) {
                            sum += kernel[dy + 1][dx + 1] * image[(y + dy) * width + x + dx];
                        }
                    }
                }
                out[y * width + x] = Math.min(255, Math.max(0, sum));
            }
        }
    }

    static Case imageKernel() {
        int[][] kernel = {{0, -1, 0}, {-1, 5, -1}, {0, -1, 0}};
        return new Case(Numbers.class, "blur", random -> Case.with(Case.constant(kernel), random.ints(42, 0, 256).toArray(), 6 + random.nextInt(2), new int[42]));
    }

    static long power(long base, long exponent, long modulus) {
        long result = 1;
        for (; exponent > 0; exponent >>= 1, base = base * base % modulus) {
            if ((exponent & 1) == 1) result = result * base % modulus;
        }
        return result;
    }

    static Case modularPower() {
        return new Case(Numbers.class, "power", random -> Case.with((long) random.nextInt(1000), Case.constant(65537L), Case.constant(1_000_003L)));
    }

    static double interpolate(double[] knots, double[][] pieces, double x) {
        int found = Arrays.binarySearch(knots, x);
        int piece = Math.min(found < 0 ? -found - 2 : found, pieces.length - 1);
        double value = 0;
        for (int i = pieces[piece].length - 1; i >= 0; i--) {
            value = value * (x - knots[piece]) + pieces[piece][i];
        }
        return value;
    }

    static Case spline() {
        double[] knots = {0, 0.1, 0.35, 0.5, 0.9};
        double[][] pieces = {{1, 2}, {0, 1, 3}, {4}, {1, 1, 1, 1}};
        return new Case(Numbers.class, "interpolate", random -> Case.with(Case.constant(knots), Case.constant(pieces), random.nextDouble()));
    }

    static long[] decode(int[] widths, byte[] packet) {
        long[] fields = new long[widths.length];
        int position = 0;
        for (int i = 0; i < widths.length; i++) {
            for (int bit = 0; bit < widths[i]; bit++, position++) {
                fields[i] = fields[i] << 1 | packet[position / 8] >> 7 - position % 8 & 1;
            }
        }
        return fields;
    }

    static Case bitFields() {
        int[] widths = {4, 4, 6, 2, 16, 3, 13};
        return new Case(Numbers.class, "decode", random -> Case.with(Case.constant(widths), bytes(random, 8)));
    }

    static long unpack(String format, byte[] packet) {
        ByteBuffer buffer = ByteBuffer.wrap(packet);
        long sum = 0;
        for (char letter : format.toCharArray()) {
            sum = 31 * sum + (letter == 'b' ? buffer.get() : letter == 'h' ? buffer.getShort() : letter == 'i' ? buffer.getInt() : buffer.getLong());
        }
        return sum;
    }

    static Case byteBuffer() {
        return new Case(Numbers.class, "unpack", random -> Case.with(Case.constant("bhiqb"), bytes(random, 15 + random.nextInt(9))));
    }

    static int classify(int[] feature, float[] threshold, int[] children, float[] sample) {
        int node = 0;
        while (feature[node] >= 0) {
            node = children[2 * node + (sample[feature[node]] <= threshold[node] ? 0 : 1)];
        }
        return node;
    }

    static Case flatDecisionTree() {
        int[] feature = {0, 1, 1, -1, -1, -1, -1};
        int[] children = {1, 2, 3, 4, 5, 6};
        float[] threshold = {0.5f, 0.2f, 0.7f};
        return new Case(Numbers.class, "classify", random -> Case.with(
                Case.constant(feature), Case.constant(threshold), Case.constant(children), new float[] {random.nextFloat(), random.nextFloat()}));
    }

    static int count(int[] query, int[] rows, int width) {
        int count = 0;
        next:
        for (int row = 0; row + width <= rows.length; row += width) {
            for (int i = 0; i < query.length; i += 3) {
                int value = rows[row + query[i]];
                if (!(query[i + 1] == 0 ? value < query[i + 2] : value >= query[i + 2])) continue next;
            }
            count++;
        }
        return count;
    }

    static Case tableScan() {
        int[] query = {0, 0, 70, 2, 1, 20, 1, 0, 90};
        return new Case(Numbers.class, "count", random -> Case.with(Case.constant(query), random.ints(60, 0, 100).toArray(), Case.constant(3)));
    }

    static int checksum(int polynomial, int width, byte[] data) {
        int crc = 0;
        for (byte next : data) {
            crc ^= (next & 0xFF) << width - 8;
            for (int bit = 0; bit < 8; bit++) {
                crc = (crc & 1 << width - 1) != 0 ? crc << 1 ^ polynomial : crc << 1;
            }
        }
        return crc & (1 << width) - 1;
    }

    static Case bitwiseChecksum() {
        return new Case(Numbers.class, "checksum", random -> Case.with(Case.constant(0x1021), Case.constant(16), bytes(random, random.nextInt(20))));
    }

    static void shift(double[] taps, double[] history, int used, double next) {
        System.arraycopy(history, 0, history, 1, used);
        history[0] = next * taps[0] + history[1] * taps[1];
    }

    static Case copiesAChangingCount() {
        double[] taps = {0.5, 0.25};
        return new Case(Numbers.class, "shift", random -> Case.with(Case.constant(taps), random.doubles(900).toArray(), random.nextInt(900), 1.5));
    }

    static int median(int[] offsets, int[] values, int at) {
        int[] window = new int[offsets.length];
        for (int i = 0; i < window.length; i++) {
            int j = i;
            for (; j > 0 && window[j - 1] > values[at + offsets[i]]; j--) window[j] = window[j - 1];
            window[j] = values[at + offsets[i]];
        }
        return window[window.length / 2];
    }

    static Case insertionSort() {
        int[] offsets = {-2, -1, 0, 1, 2};
        return new Case(Numbers.class, "median", random -> Case.with(Case.constant(offsets), random.ints(9).toArray(), 2 + random.nextInt(5)));
    }

    static void multiply(double[][] matrix, double[] vector, double[] out) {
        for (int row = 0; row < matrix.length; row++) {
            out[row] = 0;
            for (int column = 0; column < vector.length; column++) {
                if (matrix[row][column] != 0) out[row] += matrix[row][column] * vector[column];
            }
        }
    }

    /** The loop's bound is the changing array's length, not the constant's. */
    static Case sparseMatrix() {
        double[][] matrix = {{1, 0, 0, 2}, {0, 0, 3, 0}, {0, 0.5, 0, 0}};
        return new Case(Numbers.class, "multiply", random -> Case.with(Case.constant(matrix), random.doubles(4).toArray(), new double[3]));
    }
}
