import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Pattern switches and record methods. */
public final class Patterns {
    sealed interface Token permits Color, A, B, C, D, E, F, Sized {}

    enum Color implements Token { RED, GREEN, BLUE { } }

    record A() implements Token {}

    record B() implements Token {}

    record C() implements Token {}

    record D() implements Token {}

    record E() implements Token {}

    record F() implements Token {}

    record Sized(int size) implements Token {}

    record Pair(Object first, int middle, CharSequence last) {} // site: pair

    /** Notes the order in which components are asked, and can fail. */
    record Loud(String name, List<String> log) implements CharSequence {
        @Override
        public boolean equals(Object other) {
            return hashCode() == other.hashCode();
        }

        @Override
        public int hashCode() {
            log.add(name);
            return 1000 / name.length();
        }

        @Override
        public int length() {
            return 0;
        }

        @Override
        public char charAt(int index) {
            return ' ';
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return this;
        }
    }

    private Patterns() {}

    static String name(Token token) {
        return switch (token) { // site: tokens
            case null -> "null";
            case A a -> "a";
            case B b -> "b";
            case C c -> "c";
            case D d -> "d";
            case E e -> "e";
            case F f -> "f";
            case Color.RED -> "red";
            case Color.BLUE -> "blue";
            case Color color -> "another color";
            case Sized sized when 10 / sized.size() > 2 -> "small";
            case Sized sized -> "large";
        };
    }

    static String byValue(Integer number) {
        return switch (number) { // site: values
            case 1 -> "one";
            case 2 -> "two";
            case 3 -> "three";
            case 4 -> "four";
            case Integer other -> "many";
        };
    }

    static int classifyArray(Object value) {
        return switch (value) { // site: wide
            case null -> -1;
            case int[] array when array.length > 0 -> 0;
            case boolean[] array -> 1; case boolean[][] array -> 2; case boolean[][][] array -> 3; case boolean[][][][] array -> 4; case boolean[][][][][] array -> 5;
            case byte[] array -> 6; case byte[][] array -> 7; case byte[][][] array -> 8; case byte[][][][] array -> 9; case byte[][][][][] array -> 10;
            case char[] array -> 11; case char[][] array -> 12; case char[][][] array -> 13; case char[][][][] array -> 14; case char[][][][][] array -> 15;
            case short[] array -> 16; case short[][] array -> 17; case short[][][] array -> 18; case short[][][][] array -> 19; case short[][][][][] array -> 20;
            case int[] array -> 21; case int[][] array -> 22; case int[][][] array -> 23; case int[][][][] array -> 24; case int[][][][][] array -> 25;
            case long[] array -> 26; case long[][] array -> 27; case long[][][] array -> 28; case long[][][][] array -> 29; case long[][][][][] array -> 30;
            case float[] array -> 31; case float[][] array -> 32; case float[][][] array -> 33; case float[][][][] array -> 34; case float[][][][][] array -> 35;
            case double[] array -> 36; case double[][] array -> 37; case double[][][] array -> 38; case double[][][][] array -> 39; case double[][][][][] array -> 40;
            default -> 99;
        };
    }

    /** Arrays of every primitive type, with up to {@code maxDimensions} dimensions. */
    static List<Integer> classifyArrays(int maxDimensions) {
        List<Object> values = new ArrayList<>(Arrays.asList(null, new int[1], String.class, Color.BLUE));
        for (Class<?> type : List.of(boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class)) {
            for (int dimensions = 1; dimensions <= maxDimensions; dimensions++) {
                values.add(java.lang.reflect.Array.newInstance(type, new int[dimensions]));
            }
        }
        return values.stream().map(Patterns::classifyArray).toList();
    }

    static List<String> switches(List<Token> tokens) {
        List<String> results = new ArrayList<>();
        for (Token token : tokens) {
            results.add(Steps.outcome(() -> name(token)) + byValue(results.size() % 6));
        }
        return results;
    }

    static List<Object> records(String loudName) {
        List<String> log = new ArrayList<>();
        List<Object> results = new ArrayList<>();
        List<Pair> pairs = List.of(
                new Pair(7, 1, "text"), new Pair(null, 1, "text"), new Pair(new Loud("x", log), 2, new Loud(loudName, log)));
        for (Pair pair : pairs) {
            results.add(Steps.outcome(pair::hashCode));
            Pair copy = new Pair(pair.first instanceof Loud ? new Loud("y", log) : pair.first, pair.middle, new Loud("zz", log));
            for (Object other : Arrays.asList(pair, copy, pairs.get(0), new Pair(7, 1, "text"), "other", null)) {
                results.add(Steps.outcome(() -> pair.equals(other)));
            }
        }
        results.add(log);
        return results;
    }

    /** Mostly the usual tokens, so that the cache stays. */
    static Object random(Random random, List<Token> usual, List<Token> all) {
        List<Token> tokens = new ArrayList<>();
        for (int i = 0; i < 500; i++) {
            List<Token> from = random.nextInt(10) == 0 ? all : usual;
            tokens.add(from.get(random.nextInt(from.size())));
        }
        return List.of(switches(tokens).hashCode(), records("name".substring(random.nextInt(5))));
    }

    public static void main(String[] args) throws Throwable {
        List<Token> usual = List.of(Color.RED, Color.GREEN, Color.BLUE, new Sized(1), new Sized(9), new F());
        List<Token> all = new ArrayList<>(Arrays.asList(null, new A(), new B(), new C(), new D(), new E(), new Sized(0)));
        all.addAll(usual);
        Steps.serve((name, argument) -> switch (name) {
            case "usual" -> Steps.outcomes(300, () -> List.of(switches(usual), records("ab")));
            case "arrays" -> Steps.outcomes(100, () -> classifyArrays(Integer.parseInt(argument)));
            case "odd" -> List.of(switches(all), records(""));
            default -> random(new Random(Long.parseLong(argument)), usual, all);
        });
    }
}
