import java.util.function.Supplier;
import org.mockito.Mockito;

/** Mockito's inline mocks retransform a class whose site has already linked. */
public class Mocking {
    static final class Greeter {
        String greet(int number) {
            return "hello " + number; // site: mocked
        }
    }

    public static void main(String[] args) {
        System.out.println(new Greeter().greet(1));
        Greeter spy = Mockito.spy(new Greeter());
        Mockito.doAnswer(call -> "mocked").when(spy).greet(2);
        Supplier<String> both = () -> spy.greet(2).concat(spy.greet(3));
        System.out.println(both.get());
        System.out.println(new Greeter().greet(4));
        shop.Orders.main(args);
    }
}
