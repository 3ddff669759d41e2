import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.summingLong;
import static java.util.stream.Collectors.toList;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** Work that is nothing but stream pipelines. The argument picks one. */
public class Streams {
    static final class Order {
        final String customer;
        final String region;
        final List<Integer> prices;

        Order(Random random) {
            customer = "customer " + random.nextInt(200);
            region = List.of("north", "east", "south", "west").get(random.nextInt(4));
            prices = random.ints(1 + random.nextInt(5), 100, 9000).boxed().collect(toList());
        }

        String region() {
            return region;
        }

        long total() {
            return prices.stream().mapToLong(Integer::longValue).sum();
        }
    }

    static Object report(List<Order> orders, long threshold) {
        Map<String, Long> byRegion = orders.stream()
                .filter(order -> order.prices.size() > 1)
                .collect(groupingBy(Order::region, TreeMap::new, summingLong(Order::total)));
        String best = orders.stream()
                .filter(order -> order.total() > threshold)
                .sorted(Comparator.comparing(Order::region).thenComparing(order -> order.customer))
                .map(order -> order.customer)
                .distinct()
                .limit(20)
                .collect(joining(", "));
        long dear = orders.stream().flatMap(order -> order.prices.stream()).filter(price -> price > 8000).count();
        return List.of(byRegion, best, dear);
    }

    static Object commonWords(List<String> lines) {
        return lines.stream()
                .flatMap(line -> Arrays.stream(line.split(" ")))
                .map(word -> word.toLowerCase(Locale.ROOT))
                .filter(word -> word.length() > 1)
                .collect(groupingBy(word -> word, counting()))
                .entrySet()
                .stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry::getKey))
                .limit(10)
                .map(Map.Entry::getKey)
                .collect(toList());
    }

    static Object arithmetic(int[] numbers, int divisor) {
        return Arrays.stream(numbers).filter(n -> n % divisor != 0).mapToLong(n -> (long) n * n).reduce(0, Long::sum);
    }

    public static void main(String[] args) throws Exception {
        Random random = new Random(1);
        List<Order> orders = IntStream.range(0, 2000).mapToObj(i -> new Order(random)).collect(toList());
        List<String> lines = IntStream.range(0, 400)
                .mapToObj(i -> random.ints(12, 0, 1500).mapToObj(n -> Integer.toString(n, 36)).collect(joining(" ")))
                .collect(toList());
        int[] numbers = random.ints(10_000, 0, 1000).toArray();
        Map<String, Callable<Object>> rounds = Map.of(
                "report", () -> report(orders, 20_000),
                "words", () -> commonWords(lines),
                "arithmetic", () -> arithmetic(numbers, 3));
        Rounds.serve(rounds.get(args[0]));
    }
}
