import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** Random numeric date patterns, with valid, invalid and non-Latin input. */
final class Dates {
    private static final String[][] FIELDS = {{"uuuu", "yyyy", "uu", "u"}, {"MM", "M"}, {"dd", "d"}};
    private static final String[] SEPARATORS = {"-", "/", ".", " ", "', '", "'\u5e74'"};

    static long parse(DateTimeFormatter formatter, String text) {
        return LocalDate.parse(text, formatter).toEpochDay();
    }

    static Case seeded(long seed) {
        Random setup = new Random(seed * 0x9E3779B97F4A7C15L);
        List<String> fields = new ArrayList<>();
        for (String[] spellings : FIELDS) {
            fields.add(spellings[setup.nextInt(spellings.length)]);
        }
        Collections.shuffle(fields, setup);
        String pattern = String.join(SEPARATORS[setup.nextInt(SEPARATORS.length)], fields);
        DateTimeFormatter formatter = seed == 0 ? DateTimeFormatter.ISO_LOCAL_DATE : DateTimeFormatter.ofPattern(pattern, Locale.ROOT);
        return new Case(Dates.class, "parse", random -> {
            StringBuilder text = new StringBuilder(formatter.format(LocalDate.ofEpochDay(random.nextInt(30_000))));
            if (random.nextInt(5) == 0) text.setCharAt(random.nextInt(text.length()), "0139x-+\u0663".charAt(random.nextInt(8)));
            return Case.with(Case.constant(formatter), text.toString());
        });
    }
}
