import java.util.Random;

/** Filters tiles of an image with a square matrix: a Laplacian of Gaussian. */
final class Convolution implements Kernel {
    private final int[] matrix = {
        0, 0, -1, 0, 0,
        0, -1, -2, -1, 0,
        -1, -2, 16, -2, -1,
        0, -1, -2, -1, 0,
        0, 0, -1, 0, 0,
    };
    private int size = 5;
    private int side = 32;
    private final int[][] inputs = new int[64][];
    private final int[] filtered = new int[side * side];

    Convolution() {
        Random random = new Random(4);
        for (int i = 0; i < inputs.length; i++) {
            inputs[i] = random.ints(side * side, 0, 256).toArray();
        }
    }

    static void run(int[] matrix, int size, int[] image, int width, int height, int[] out) {
        int half = size / 2;
        for (int y = half; y < height - half; y++) {
            for (int x = half; x < width - half; x++) {
                int sum = 0;
                for (int row = 0; row < size; row++) {
                    for (int column = 0; column < size; column++) {
                        sum += matrix[row * size + column] * image[(y + row - half) * width + x + column - half];
                    }
                }
                out[y * width + x] = Math.max(0, Math.min(255, sum));
            }
        }
    }

    static void byHand(int[] image, int[] out) {
        for (int y = 2; y < 30; y++) {
            for (int at = y * 32 + 2; at < y * 32 + 30; at++) {
                int near = image[at - 32] + image[at - 1] + image[at + 1] + image[at + 32];
                int far = image[at - 64] + image[at - 33] + image[at - 31] + image[at - 2]
                        + image[at + 2] + image[at + 31] + image[at + 33] + image[at + 64];
                out[at] = Math.max(0, Math.min(255, 16 * image[at] - 2 * near - far));
            }
        }
    }

    @Override
    public long round() {
        long sum = 0;
        for (int[] image : inputs) {
            run(matrix, size, image, side, side, filtered);
            sum = sum * 31 + filtered[100] + filtered[900];
        }
        return sum;
    }

    @Override
    public long roundByHand() {
        long sum = 0;
        for (int[] image : inputs) {
            byHand(image, filtered);
            sum = sum * 31 + filtered[100] + filtered[900];
        }
        return sum;
    }
}
