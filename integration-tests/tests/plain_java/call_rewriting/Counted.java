import java.util.List;

/** Calls with known counts, through every way in which a call can mean a named method. */
public class Counted {
    interface Shape {
        double area();
    }

    static final class Square implements Shape {
        @Override
        public double area() {
            return 4;
        }
    }

    static final class Circle implements Shape {
        @Override
        public double area() {
            return 3;
        }
    }

    static class Base {
        long mix(int a, long b, String c, double d) {
            return a + b + c.length() + (long) d;
        }
    }

    static final class Derived extends Base {}

    static final class Maths {
        static int factorial(int n) {
            return n < 2 ? 1 : n * factorial(n - 1); // site: recursion
        }

        static int unnamed(int n) {
            return n;
        }
    }

    public static void main(String[] args) {
        List<Shape> shapes = List.of(new Square(), new Square(), new Square(), new Circle());
        Derived derived = new Derived();
        double total = 0;
        for (int i = 0; i < 1000; i++) {
            total += shapes.get(i % 4).area(); // site: interface
            total += derived.mix(i, 2, "three", 4); // site: inherited
            total += Maths.factorial(5); // site: static
            total += Maths.unnamed(i);
        }
        System.out.println(total);
    }
}
