/** Methods that run long, grow without end, or fail late. */
final class Limits {
    static int spin(int[] code, double x) {
        for (int pc = 0; x >= 0; pc = code[pc]) {
            x = Double.MAX_VALUE % (x * Double.MIN_VALUE + 0x1p-1060);
        }
        return 0;
    }

    static Case endless() {
        return new Case(Limits.class, "spin", random -> Case.with(Case.constant(new int[] {1, 2, 0}), 3.0));
    }

    static long stir(int[] cells, int rounds, int last) {
        int[] scratch = new int[4];
        long sum = 0;
        for (int i = 0; i < rounds; i++) {
            sum += cells[i % cells.length] += scratch[i & 3]++ ^ i;
        }
        return sum + cells[last];
    }

    private static Case stirring(int last) {
        return new Case(Limits.class, "stir", random -> Case.with(random.ints(20_000).toArray(), 2_000_000, last));
    }

    static Case longCall() {
        return stirring(0);
    }

    static Case lateException() {
        return stirring(-1);
    }

    boolean isReady;
    volatile boolean isCancelled;
    volatile int version;

    int await(int[] flags, int mode) {
        int rounds = 0;
        if (mode == 0) while (!isReady) Thread.onSpinWait();
        if (mode == 1) while (!isReady) rounds++;
        if (mode == 2) while (flags[rounds & 1] == 0) rounds++;
        if (mode == 3) for (flags[rounds & 1] = 1; rounds != 1; ) rounds += 2;
        if (mode == 4) while (!isCancelled) rounds++;
        if (mode == 5) rounds = version + (isCancelled ? 1 : 0) + version;
        if (mode == 6) version = 0;
        return rounds;
    }

    private static Case awaiting(Object receiver, int mode) {
        return new Case(Limits.class, "await", random -> Case.with(receiver, new int[2], mode));
    }

    static Case spinWait() {
        return awaiting(new Limits(), 0);
    }

    static Case pollsField() {
        return awaiting(new Limits(), 1);
    }

    static Case pollsConstantField() {
        return awaiting(Case.constant(new Limits()), 1);
    }

    static Case pollsVolatile() {
        return awaiting(Case.constant(new Limits()), 4);
    }

    static Case readsVolatilesOutOfOrder() {
        return awaiting(Case.constant(new Limits()), 5);
    }

    static Case readsVolatileOfChangingObject() {
        return awaiting(new Limits(), 4);
    }

    static Case storesVolatile() {
        return awaiting(Case.constant(new Limits()), 6);
    }

    static Case pollsElement() {
        return awaiting(new Limits(), 2);
    }

    static Case storesThenSpins() {
        return awaiting(new Limits(), 3);
    }

    int readVersion() {
        return isReady ? version : -1;
    }

    static Case readsVolatileAfterPlain() {
        Limits owner = new Limits();
        owner.isReady = true;
        owner.version = 7;
        return new Case(Limits.class, "readVersion", random -> Case.with(Case.constant(owner)));
    }

    static void shade(long[] image, int width, int height) {
        for (int y = 1; y < height; y++) {
            for (int x = 0; x < width; x++) {
                image[y * width + x] = image[(y - 1) * width + x] + x;
            }
        }
    }

    /** The second image is too large to copy. */
    static Case growingImage() {
        int[] side = {2};
        return new Case(Limits.class, "shade", random -> Case.with(new long[(side[0] *= 10) * side[0]], side[0], side[0]));
    }

    static long grow(int[] table, int n) {
        long sum = 0;
        for (int i = 0, step = 1; i < n; i++, step += 2) {
            sum += table[step % table.length];
        }
        return sum;
    }

    static Case growingValue() {
        int[] table = {2, 7, 1, 8, 2};
        return new Case(Limits.class, "grow", random -> Case.with(Case.constant(table), random.nextInt(5000)));
    }

    static int fibonacci(int n, int x) {
        return n < 2 ? x : fibonacci(n - 1, x + 1) * fibonacci(n - 2, x * 3);
    }

    static Case exponentialCode() {
        return new Case(Limits.class, "fibonacci", random -> Case.with(Case.constant(60), random.nextInt()));
    }

    static int descend(int n) {
        return n == 0 ? 0 : descend(n + 1);
    }

    static Case stackOverflow() {
        return new Case(Limits.class, "descend", random -> Case.with(1));
    }

    static int rewrite(int[] code, int x) {
        for (int pc = 0; pc < code.length; pc++) {
            x += code[pc];
            code[(pc + 1) % code.length] ^= x & 3;
        }
        return x;
    }

    static Case selfModifying() {
        int[] code = {1, 2, 3};
        return new Case(Limits.class, "rewrite", random -> Case.with(Case.constant(code), random.nextInt()));
    }

    static long echo(long value) {
        return value;
    }

    static Case resultLikeAStatus() {
        return new Case(Limits.class, "echo", random -> Case.with(0xFFF5L << 48 | random.nextInt(8)));
    }

    static double decay(double x) {
        return Math.exp(x);
    }

    static Case inexactFunction() {
        return new Case(Limits.class, "decay", random -> Case.with(random.nextDouble()));
    }

    static String describe(int secret) {
        return "value " + secret;
    }

    static Case concatenation() {
        return new Case(Limits.class, "describe", random -> Case.with(Case.constant(987654)));
    }
}
