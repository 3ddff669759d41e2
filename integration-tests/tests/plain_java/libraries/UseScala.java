import scala.collection.immutable.List;
import scala.collection.immutable.Range;
import scala.jdk.javaapi.CollectionConverters;
import scala.math.BigInt;

public class UseScala {
    public static void main(String[] jars) throws Exception {
        Verify.all(jars);
        List<String> words = CollectionConverters.asScala(java.util.List.of("the quick fox jumps over the dog".split(" "))).toList();
        System.out.println(words.map(String::toUpperCase).reverse().mkString("[", ", ", "]"));
        System.out.println(words.groupBy(String::length));
        System.out.println(words.toSet().subsets(2).size());
        Range numbers = new Range.Inclusive(1, 2000, 1);
        System.out.println(numbers.toVector().drop(1495).take(10));
        System.out.println(numbers.take(30).foldLeft(BigInt.apply(1), (product, n) -> product.$times(BigInt.apply((Integer) n))));
        try {
            System.out.println(words.drop(99).head());
        } catch (java.util.NoSuchElementException expected) {
            expected.printStackTrace(System.out);
        }
    }
}
