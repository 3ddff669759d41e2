import java.util.List;
import kotlin.collections.CollectionsKt;
import kotlin.sequences.Sequence;
import kotlin.sequences.SequencesKt;
import kotlin.text.Regex;
import kotlin.text.StringsKt;

public class UseKotlin {
    public static void main(String[] jars) throws Exception {
        Verify.all(jars);
        List<String> words = new Regex("\\s+").split(StringsKt.trimIndent("\n  the quick fox\n  jumps over the dog\n"), 0);
        System.out.println(CollectionsKt.sorted(CollectionsKt.distinct(words)));
        System.out.println(CollectionsKt.groupBy(words, String::length));
        Sequence<Integer> collatz = SequencesKt.generateSequence(27, n -> n == 1 ? null : n % 2 == 0 ? n / 2 : 3 * n + 1);
        // Windows are built by a coroutine.
        System.out.println(SequencesKt.toList(SequencesKt.windowed(collatz, 3, 20, true)));
        System.out.println(kotlin.random.RandomKt.Random(42).nextLong(5, 1_000_000));
        try {
            System.out.println(CollectionsKt.single(words));
        } catch (IllegalArgumentException expected) {
            expected.printStackTrace(System.out);
        }
    }
}
