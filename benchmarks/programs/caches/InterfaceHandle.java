import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;

/** One site whose target is an interface method, with as many receiver classes in turn as the argument says. */
public final class InterfaceHandle {
    public interface Shape {
        int area();
    }

    public interface Measure {
        int of(Shape shape);
    }

    public static final class Square implements Shape {
        int side = 3;

        @Override
        public int area() {
            return side * side;
        }
    }

    private InterfaceHandle() {}

    static int total(Measure measure, Shape[] shapes) {
        int sum = 0;
        for (Shape shape : shapes) {
            sum += measure.of(shape);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        List<Shape> kinds = new ArrayList<>();
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            kinds.add((Shape) IndySites.ofNamesake(Square.class, "Square" + i));
        }
        Shape[] shapes = new Shape[20_000];
        for (int i = 0; i < shapes.length; i++) {
            shapes[i] = kinds.get(i % kinds.size());
        }
        MethodHandle area = MethodHandles.lookup().findVirtual(Shape.class, "area", MethodType.methodType(int.class));
        Measure measure = IndySites.calling(Measure.class, "area", new ConstantCallSite(area));
        Rounds.serve(() -> total(measure, shapes));
    }
}
