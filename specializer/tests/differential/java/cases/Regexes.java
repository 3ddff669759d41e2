import java.util.Random;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Random regular expressions, with matching, nearly matching and non-Latin input. */
final class Regexes {
    private static final String NOISE = "abcxyzAB019 .-_@/\n\u00e9\u20ac\u4e2d";
    /** Each atom, and characters that it matches. */
    private static final String[][] ATOMS = {
        {"a", "a"}, {"b", "b"}, {"x", "x"}, {"-", "-"}, {"\\.", "."}, {"@", "@"}, {"\u20ac", "\u20ac"}, {".", "ax1 \u20ac"},
        {"\\d", "0123456789"}, {"\\w", "abZ_7"}, {"\\s", " \t"}, {"\\S", "a-\u4e2d"}, {"[a-f]", "abf"}, {"[A-Za-z0-9_]", "Ab9_"},
        {"[^/]", "ab.\u00e9"}, {"[xyz.]", "xyz."}, {"\\p{Upper}", "ABC"}, {"[a-z&&[^b]]", "acz"},
    };
    /** Each quantifier, and the fewest and the most repetitions that inputs get. */
    private static final Object[][] QUANTIFIERS = {
        {"?", 0, 1}, {"*", 0, 3}, {"+", 1, 4}, {"+", 1, 3}, {"{2}", 2, 2}, {"{1,3}", 1, 3}, {"*?", 0, 3}, {"++", 1, 3},
    };

    /** A regular expression, and a generator of text that it probably matches. */
    private static final class Fragment {
        final String regex;
        final Function<Random, String> sample;

        Fragment(String regex, Function<Random, String> sample) {
            this.regex = regex;
            this.sample = sample;
        }
    }

    static boolean matches(Pattern pattern, String text) {
        return pattern.matcher(text).matches();
    }

    /** A digest of the bounds of the first match's groups. */
    static long find(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(text);
        if (!matcher.find()) return -1;
        long digest = 0;
        for (int group = 0; group <= matcher.groupCount(); group++) {
            digest = (digest * 101 + matcher.start(group)) * 101 + matcher.end(group);
        }
        return digest;
    }

    static Case seeded(long seed) {
        Random setup = new Random(seed * 0x9E3779B97F4A7C15L);
        Fragment fragment = generateSequence(setup, 2);
        String[] wrappers = {"%s", "%s", "%s", "^%s$", "(?i)%s", "%s(?!a)", "(?=.)%s"};
        Pattern pattern = Pattern.compile(String.format(wrappers[setup.nextInt(wrappers.length)], fragment.regex));
        return new Case(Regexes.class, seed % 2 == 0 ? "matches" : "find", random -> {
            StringBuilder text = new StringBuilder(fragment.sample.apply(random));
            if (random.nextInt(3) == 0) text.insert(random.nextInt(text.length() + 1), Case.text(random, NOISE, 2));
            if (random.nextInt(8) == 0) text.setLength(random.nextInt(text.length() + 1));
            if (random.nextInt(16) == 0) text.append("\ud83d\ude00");
            return Case.with(Case.constant(pattern), text.toString());
        });
    }

    private static Fragment generateSequence(Random setup, int depth) {
        Fragment first = generateRepetition(setup, depth);
        if (setup.nextInt(5) < 3 - depth) return first;
        Fragment rest = generateSequence(setup, Math.max(depth - 1, 0));
        return new Fragment(first.regex + rest.regex, random -> first.sample.apply(random) + rest.sample.apply(random));
    }

    private static Fragment generateRepetition(Random setup, int depth) {
        Fragment body = generateAtom(setup, depth);
        if (setup.nextBoolean()) return body;
        Object[] quantifier = QUANTIFIERS[setup.nextInt(QUANTIFIERS.length)];
        int minCount = (Integer) quantifier[1], maxCount = (Integer) quantifier[2];
        return new Fragment(body.regex + quantifier[0], random -> {
            StringBuilder text = new StringBuilder();
            for (int count = minCount + random.nextInt(maxCount - minCount + 1); count > 0; count--) {
                text.append(body.sample.apply(random));
            }
            return text.toString();
        });
    }

    private static Fragment generateAtom(Random setup, int depth) {
        if (depth == 0 || setup.nextInt(3) > 0) {
            String[] atom = ATOMS[setup.nextInt(ATOMS.length)];
            return new Fragment(atom[0], random -> String.valueOf(atom[1].charAt(random.nextInt(atom[1].length()))));
        }
        String opening = setup.nextBoolean() ? "(" : "(?:";
        Fragment first = generateSequence(setup, depth - 1);
        if (setup.nextBoolean()) return new Fragment(opening + first.regex + ")", first.sample);
        Fragment second = generateSequence(setup, depth - 1);
        return new Fragment(opening + first.regex + "|" + second.regex + ")",
                random -> (random.nextBoolean() ? first : second).sample.apply(random));
    }
}
