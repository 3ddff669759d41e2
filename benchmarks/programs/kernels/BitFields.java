import java.util.Random;

/** Decodes the fields of a packet's header, given their widths in bits: those of IPv4. */
final class BitFields implements Kernel {
    private final int[] widths = {4, 4, 6, 2, 16, 16, 3, 13, 8, 8, 16, 32, 32};
    private final byte[][] inputs = new byte[512][20];
    private final long[] fields = new long[widths.length];

    BitFields() {
        Random random = new Random(8);
        for (byte[] packet : inputs) {
            random.nextBytes(packet);
        }
    }

    static void run(int[] widths, byte[] packet, long[] fields) {
        int position = 0;
        for (int field = 0; field < widths.length; field++) {
            long value = 0;
            for (int left = widths[field]; left > 0; ) {
                int available = 8 - (position & 7);
                int taken = Math.min(available, left);
                value = value << taken | (packet[position >> 3] & 0xff) >> (available - taken) & (1 << taken) - 1;
                position += taken;
                left -= taken;
            }
            fields[field] = value;
        }
    }

    static void byHand(byte[] p, long[] fields) {
        fields[0] = p[0] >> 4 & 15;
        fields[1] = p[0] & 15;
        fields[2] = p[1] >> 2 & 63;
        fields[3] = p[1] & 3;
        fields[4] = pair(p, 2);
        fields[5] = pair(p, 4);
        fields[6] = p[6] >> 5 & 7;
        fields[7] = pair(p, 6) & 0x1fff;
        fields[8] = p[8] & 0xff;
        fields[9] = p[9] & 0xff;
        fields[10] = pair(p, 10);
        fields[11] = pair(p, 12) << 16 | pair(p, 14);
        fields[12] = pair(p, 16) << 16 | pair(p, 18);
    }

    private static long pair(byte[] packet, int at) {
        return (packet[at] & 0xff) << 8 | packet[at + 1] & 0xff;
    }

    @Override
    public long round() {
        long sum = 0;
        for (byte[] packet : inputs) {
            run(widths, packet, fields);
            sum += fields[2] + fields[7] + fields[12];
        }
        return sum;
    }

    @Override
    public long roundByHand() {
        long sum = 0;
        for (byte[] packet : inputs) {
            byHand(packet, fields);
            sum += fields[2] + fields[7] + fields[12];
        }
        return sum;
    }
}
