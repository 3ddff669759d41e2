/** A switch whose frequent cases come last. Fixed by moving them to the top. */
public final class LateSwitch {
    private static final boolean FIXED = Boolean.getBoolean("fixed");

    private LateSwitch() {}

    record Kind0() {}
    record Kind1() {}
    record Kind2() {}
    record Kind3() {}
    record Kind4() {}
    record Kind5() {}
    record Kind6() {}
    record Kind7() {}
    record Kind8() {}
    record Kind9() {}
    record Kind10() {}
    record Kind11() {}
    record Kind12() {}
    record Kind13() {}
    record Kind14() {}
    record Kind15() {}

    public static void main(String[] args) throws Exception {
        Object[] values = new Object[10_000];
        for (int i = 0; i < values.length; i++) {
            values[i] = i % 3 == 0 ? new Kind14() : new Kind15();
        }
        Rounds.serve(() -> {
            int total = 0;
            for (Object value : values) {
                total += FIXED ? early(value) : late(value);
            }
            return total;
        });
    }

    private static int late(Object value) {
        return switch (value) { // finding
            case Kind0 kind -> 0;
            case Kind1 kind -> 1;
            case Kind2 kind -> 2;
            case Kind3 kind -> 3;
            case Kind4 kind -> 4;
            case Kind5 kind -> 5;
            case Kind6 kind -> 6;
            case Kind7 kind -> 7;
            case Kind8 kind -> 8;
            case Kind9 kind -> 9;
            case Kind10 kind -> 10;
            case Kind11 kind -> 11;
            case Kind12 kind -> 12;
            case Kind13 kind -> 13;
            case Kind14 kind -> 14;
            case Kind15 kind -> 15;
            default -> -1;
        };
    }

    private static int early(Object value) {
        return switch (value) {
            case Kind15 kind -> 15;
            case Kind14 kind -> 14;
            case Kind13 kind -> 13;
            case Kind12 kind -> 12;
            case Kind11 kind -> 11;
            case Kind10 kind -> 10;
            case Kind9 kind -> 9;
            case Kind8 kind -> 8;
            case Kind7 kind -> 7;
            case Kind6 kind -> 6;
            case Kind5 kind -> 5;
            case Kind4 kind -> 4;
            case Kind3 kind -> 3;
            case Kind2 kind -> 2;
            case Kind1 kind -> 1;
            case Kind0 kind -> 0;
            default -> -1;
        };
    }
}
