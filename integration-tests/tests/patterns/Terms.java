/** A scene for the tests of stubs that needs Java 21. */
final class Terms {
    sealed interface Term {}
    record Literal(int value) implements Term {}
    record Input() implements Term {}
    record Sum(Term left, Term right) implements Term {}

    private static final Term TERM = new Sum(new Input(), new Sum(new Literal(7), new Input()));

    private Terms() {}

    private static int evaluate(Term term, int x) {
        return switch (term) {
            case Literal(int value) -> value;
            case Input input -> x;
            case Sum(Term left, Term right) -> evaluate(left, x) + evaluate(right, x);
        };
    }

    static int run(Term term, int x) {
        return evaluate(term, x);
    }

    static long calls() {
        long digest = 0;
        for (int i = 0; i < 500; i++) {
            digest = digest * 31 + run(TERM, i);
        }
        return digest;
    }
}
