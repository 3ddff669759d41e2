import java.util.Map;
import java.util.Set;

/** Matchers and automata over strings. */
final class Texts {
    static boolean backtrack(String pattern, String text) {
        int p = 0, t = 0, star = -1, mark = 0;
        while (t < text.length()) {
            if (p < pattern.length() && (pattern.charAt(p) == '?' || pattern.charAt(p) == text.charAt(t))) {
                p++;
                t++;
            } else if (p < pattern.length() && pattern.charAt(p) == '*') {
                star = p++;
                mark = t;
            } else if (star >= 0) {
                p = star + 1;
                t = ++mark;
            } else {
                return false;
            }
        }
        while (p < pattern.length() && pattern.charAt(p) == '*') p++;
        return p == pattern.length();
    }

    static Case iterativeGlob() {
        return new Case(Texts.class, "backtrack", random -> Case.with(Case.constant("a*b?*a"), Case.text(random, "aab", 9)));
    }

    static boolean recurse(String pattern, int p, String text, int t) {
        if (p == pattern.length()) return t == text.length();
        if (pattern.charAt(p) == '*') {
            return recurse(pattern, p + 1, text, t) || t < text.length() && recurse(pattern, p, text, t + 1);
        }
        return t < text.length() && pattern.charAt(p) == text.charAt(t) && recurse(pattern, p + 1, text, t + 1);
    }

    static Case recursiveGlob() {
        return new Case(Texts.class, "recurse", random -> Case.with(Case.constant("a*b*a"), Case.constant(0), Case.text(random, "aab", 9), 0));
    }

    static boolean tabulate(String pattern, String text) {
        boolean[] reached = new boolean[pattern.length() + 1];
        reached[0] = true;
        for (char next : text.toCharArray()) {
            boolean[] after = new boolean[reached.length];
            for (int p = 1; p < reached.length; p++) {
                char expected = pattern.charAt(p - 1);
                after[p] = expected == '*' ? after[p - 1] || reached[p] : reached[p - 1] && expected == next;
            }
            reached = after;
        }
        return reached[pattern.length()];
    }

    static Case globByTable() {
        return new Case(Texts.class, "tabulate", random -> Case.with(Case.constant("a*b*a"), Case.text(random, "aab", 9)));
    }

    static boolean accepts(int[][] next, boolean[] accepting, CharSequence text) {
        int state = 0;
        for (int i = 0; i < text.length() && state >= 0; i++) {
            char letter = text.charAt(i);
            state = next[state][Character.isDigit(letter) ? 0 : letter == '.' ? 1 : 2];
        }
        return state >= 0 && accepting[state];
    }

    static Case automaton() {
        int[][] next = {{1, -1, -1}, {1, 2, -1}, {3, -1, -1}, {3, -1, -1}};
        boolean[] accepting = {false, true, false, true};
        return new Case(Texts.class, "accepts", random -> Case.with(Case.constant(next), Case.constant(accepting), Case.text(random, "0123456789..x", 6)));
    }

    static int route(String[] prefixes, String path) {
        for (int i = 0; i < prefixes.length; i++) {
            if (path.startsWith(prefixes[i]) || path.endsWith(prefixes[i]) && path.indexOf('b') > 0) return i;
        }
        return path.contains("bb") ? -1 : path.equalsIgnoreCase("A") ? -2 : path.compareTo("ab");
    }

    static Case searchesOfStrings() {
        String[] prefixes = {"aabababab", "aba", "ba"};
        return new Case(Texts.class, "route", random -> Case.with(Case.constant(prefixes), Case.text(random, "ab", 12)));
    }

    static int weigh(Map<Character, Integer> weights, Set<String> known, String word) {
        int sum = known.contains(word) ? 100 : 0;
        for (int i = 0; i < word.length(); i++) {
            sum += weights.getOrDefault(word.charAt(i), -1);
        }
        return sum;
    }

    static Case lookupsInConstantMaps() {
        Map<Character, Integer> weights = new java.util.HashMap<>(Map.of('a', 1, 'b', 3, 'q', 1000));
        Set<String> known = new java.util.HashSet<>(Set.of("a", "ab", "ba"));
        return new Case(Texts.class, "weigh", random -> Case.with(Case.constant(weights), Case.constant(known), Case.text(random, "abqz", 3)));
    }

    static int mask(String format, long digits, char[] out) {
        for (int i = format.length() - 1; i >= 0; i--) {
            boolean isDigit = "#0".indexOf(format.charAt(i)) >= 0;
            out[i] = isDigit ? Character.forDigit((int) (digits % 10), 10) : format.charAt(i);
            digits /= isDigit ? 10 : 1;
        }
        return format.length();
    }

    static Case format() {
        return new Case(Texts.class, "mask", random -> Case.with(Case.constant("(###) ###\u20110000"), random.nextLong() >>> 1, new char[16]));
    }

    static int search(String needle, String text) {
        outer:
        for (int start = 0; start + needle.length() <= text.length(); start++) {
            for (int i = 0; i < needle.length(); i++) {
                if (Character.toLowerCase(text.charAt(start + i)) != needle.charAt(i)) continue outer;
            }
            return start;
        }
        return -1;
    }

    static Case caseInsensitiveSearch() {
        return new Case(Texts.class, "search", random -> Case.with(Case.constant("aba"), Case.text(random, "abAB", 20)));
    }
}
