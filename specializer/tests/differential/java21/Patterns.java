import java.util.List;

/** Trees of records, taken apart by patterns. */
final class Patterns {
    sealed interface Term {}
    record Literal(long value) implements Term {}
    record Variable(int index) implements Term {}
    record Sum(List<Term> terms) implements Term {}
    record Product(Term left, Term right) implements Term {}
    record Choice(Term test, Term then, Term otherwise) implements Term {}

    static long evaluate(Term term, long[] variables) {
        return switch (term) {
            case Literal literal -> literal.value();
            case Variable(int index) -> variables[index];
            case Product(Literal(long factor), Term right) -> factor * evaluate(right, variables);
            case Product(Term left, Term right) -> evaluate(left, variables) * evaluate(right, variables);
            case Sum sum -> sum.terms().stream().mapToLong(each -> evaluate(each, variables)).sum();
            case Choice choice when evaluate(choice.test(), variables) > 0 -> evaluate(choice.then(), variables);
            case Choice choice -> evaluate(choice.otherwise(), variables);
        };
    }

    static Case typeSwitch() {
        Term x = new Variable(0), y = new Variable(1);
        Term term = new Choice(x, new Sum(List.of(new Product(new Literal(3), y), new Product(x, y), x)), new Literal(-1));
        return new Case(Patterns.class, "evaluate", random -> Case.with(Case.constant(term), random.longs(2).toArray()));
    }
}
