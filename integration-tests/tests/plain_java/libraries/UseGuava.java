import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSortedMultiset;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Range;
import com.google.common.collect.TreeRangeSet;
import com.google.common.hash.Hashing;
import com.google.common.io.BaseEncoding;
import com.google.common.math.BigIntegerMath;
import java.nio.charset.StandardCharsets;
import java.util.List;

public class UseGuava {
    public static void main(String[] jars) throws Exception {
        Verify.all(jars);
        List<String> words = Splitter.on(' ').omitEmptyStrings().splitToList("the quick  fox jumps over the lazy dog");
        System.out.println(ImmutableSortedMultiset.copyOf(words));
        System.out.println(Multimaps.index(words, String::length));
        LoadingCache<String, String> hashes = CacheBuilder.newBuilder().maximumSize(4).recordStats()
                .build(CacheLoader.from(word -> Hashing.murmur3_128().hashString(word, StandardCharsets.UTF_8).toString()));
        TreeRangeSet<Integer> ranges = TreeRangeSet.create();
        for (String word : words) {
            System.out.println(hashes.get(word));
            ranges.add(Range.closedOpen(word.length() * 3, word.charAt(0) - 'a' + 16));
        }
        System.out.println(hashes.stats().hitCount() + " " + ranges.complement());
        System.out.println(BaseEncoding.base32().encode(BigIntegerMath.factorial(60).toByteArray()));
        try {
            System.out.println(Joiner.on(',').join(ImmutableList.copyOf(words).subList(3, 99)));
        } catch (IndexOutOfBoundsException expected) {
            expected.printStackTrace(System.out);
        }
    }
}
