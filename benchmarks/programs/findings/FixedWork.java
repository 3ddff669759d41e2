/** Makes a fixed number of calls at one record site. The argument is the work for each call. */
public final class FixedWork {
    private FixedWork() {}

    record Block(int length) {
        @Override
        public int hashCode() {
            int hash = length;
            for (int index = 0; index < length; index++) {
                hash = hash * 31 + (hash >>> 7) + index;
            }
            return hash;
        }
    }

    record Key(Block block) {}

    public static void main(String[] args) {
        Key key = new Key(new Block(Integer.parseInt(args[0])));
        int checksum = 0;
        for (int call = Integer.getInteger("calls", 40_000); call > 0; call--) {
            checksum += key.hashCode();
        }
        System.out.println(checksum);
    }
}
