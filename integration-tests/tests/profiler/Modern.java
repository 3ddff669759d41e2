import java.util.List;

public class Modern {
    record Pair(int id, String name, Object value) {}

    static int classify(Object value) {
        return switch (value) { // site: switch
            case String text -> 1;
            case Integer number -> 2;
            case List<?> list -> 3;
            default -> 4;
        };
    }

    public static void main(String[] args) {
        Object[] values = {"a", 1, 1, 1};
        long sum = 0;
        for (int i = 0; i < 1000; i++) {
            sum += classify(values[i % 4]) + new Pair(i, "n", values[i % 4]).hashCode();
        }
        System.out.println(sum);
    }
}
