package smalltalk;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;

/** The built-in classes and methods, and what compiled code calls. */
final class Primitives {
    static final Behavior OBJECT = new Behavior("Object", null);
    static final Behavior INTEGER = new Behavior("Integer", OBJECT);
    private static final Behavior LIST = new Behavior("List", OBJECT);
    private static final Behavior BLOCK = new Behavior("Block", OBJECT);
    private static final Obj TRUE = new Behavior("True", OBJECT).example;
    private static final Obj FALSE = new Behavior("False", OBJECT).example;

    /** Unwinds from a block to the method that made it. */
    @SuppressWarnings("serial")
    static final class Return extends RuntimeException {
        private final Obj[] home;
        private final Obj value;

        Return(Obj[] home, Obj value) {
            super(null, null, false, false);
            this.home = home;
            this.value = value;
        }
    }

    /** A block shares the variables of its method's activation, its own parameter among them. */
    private static final class Closure {
        final MethodHandle body;
        final Obj[] home;

        Closure(MethodHandle body, Obj[] home) {
            this.body = body;
            this.home = home;
        }
    }

    private Primitives() {}

    static void install() throws ReflectiveOperationException {
        define(OBJECT, "with:", "with", 1);
        define(OBJECT, "number", "number", 0);
        define(OBJECT, ",", "append", 1);
        define(INTEGER, "+", "plus", 1);
        define(INTEGER, "*", "times", 1);
        define(INTEGER, "<", "less", 1);
        define(INTEGER, "timesRepeat:", "repeat", 1);
        define(LIST, "do:", "each", 1);
        define(BLOCK, "value", "value", 0);
    }

    private static void define(Behavior behavior, String selector, String name, int arguments) throws ReflectiveOperationException {
        behavior.define(selector, MethodHandles.lookup().findStatic(Primitives.class, name, Compiler.methodType(arguments)));
    }

    static Obj integer(long value) {
        return new Obj(INTEGER, value, null);
    }

    static Obj example(String className) {
        return Behavior.named(className).example;
    }

    static Obj block(MethodHandle body, Obj[] home) {
        return new Obj(BLOCK, 0, new Closure(body, home));
    }

    static Obj returnFrom(Obj value, Obj[] home) {
        throw new Return(home, value);
    }

    static Obj returned(Return thrown, Obj[] activation) {
        if (thrown.home != activation) {
            throw thrown;
        }
        return thrown.value;
    }

    private static Obj call(Obj block, Obj argument) throws Throwable {
        Closure closure = (Closure) block.contents;
        return (Obj) closure.body.invokeExact(closure.home, argument);
    }

    private static Obj with(Obj number, Obj self) {
        return new Obj(self.behavior, number.number, null);
    }

    private static Obj number(Obj self) {
        return integer(self.number);
    }

    private static Obj append(Obj element, Obj self) {
        Obj[] before = self.behavior == LIST ? (Obj[]) self.contents : new Obj[] {self};
        Obj[] elements = Arrays.copyOf(before, before.length + 1);
        elements[before.length] = element;
        return new Obj(LIST, 0, elements);
    }

    private static Obj plus(Obj other, Obj self) {
        return integer(self.number + other.number);
    }

    private static Obj times(Obj other, Obj self) {
        return integer(self.number * other.number);
    }

    private static Obj less(Obj other, Obj self) {
        return self.number < other.number ? TRUE : FALSE;
    }

    private static Obj repeat(Obj block, Obj self) throws Throwable {
        for (long i = 0; i < self.number; i++) {
            call(block, self);
        }
        return self;
    }

    private static Obj each(Obj block, Obj self) throws Throwable {
        for (Obj element : (Obj[]) self.contents) {
            call(block, element);
        }
        return self;
    }

    private static Obj value(Obj self) throws Throwable {
        return call(self, self);
    }
}
