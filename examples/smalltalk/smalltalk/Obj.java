package smalltalk;

/** Every object of the language, whatever its class. */
public final class Obj {
    final Behavior behavior;
    final long number;
    /** A list's elements, or a block's closure. */
    final Object contents;

    Obj(Behavior behavior, long number, Object contents) {
        this.behavior = behavior;
        this.number = number;
        this.contents = contents;
    }

    @Override
    public String toString() {
        return behavior == Primitives.INTEGER ? Long.toString(number) : behavior.name;
    }
}
