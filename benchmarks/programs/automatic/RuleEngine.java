import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Scores transactions by rules that are parsed from text, and lists those that need a review. */
public final class RuleEngine {
    private static final List<String> FACTS = List.of("amount", "age", "attempts", "distance", "hour");
    private static final String RULES = "amount > 900 and age < 30 : 40; attempts > 700 : 25; distance > 800 and hour < 200 : 30;"
            + "age < 10 and attempts > 500 and amount > 300 : 50; hour > 950 : 5; amount < 5 and attempts > 400 : 35;"
            + "distance > 990 : 20; amount > 600 and distance > 600 and attempts > 600 : 45; age > 900 and amount < 500 : -15";

    private interface Condition {
        boolean test(int[] facts);
    }

    private final Condition[] conditions;
    private final int[] scores;
    private final int[][] transactions = new int[2000][];

    private RuleEngine(String text) {
        String[] rules = text.split(";");
        conditions = new Condition[rules.length];
        scores = new int[rules.length];
        for (int i = 0; i < rules.length; i++) {
            conditions[i] = parseCondition(rules[i].split(":")[0].trim());
            scores[i] = Integer.parseInt(rules[i].split(":")[1].trim());
        }
        Random random = new Random(1);
        for (int i = 0; i < transactions.length; i++) {
            transactions[i] = random.ints(FACTS.size(), 0, 1000).toArray();
        }
    }

    private static Condition parseCondition(String text) {
        String[] parts = text.split(" and ", 2);
        if (parts.length == 2) {
            Condition left = parseCondition(parts[0]);
            Condition right = parseCondition(parts[1]);
            return facts -> left.test(facts) && right.test(facts);
        }
        String[] words = text.split(" ");
        int index = FACTS.indexOf(words[0]);
        int limit = Integer.parseInt(words[2]);
        return words[1].equals("<") ? facts -> facts[index] < limit : facts -> facts[index] > limit;
    }

    private int computeScore(int[] facts) {
        int score = 0;
        for (int i = 0; i < conditions.length; i++) {
            if (conditions[i].test(facts)) {
                score += scores[i];
            }
        }
        return score;
    }

    private List<Integer> findSuspicious() {
        List<Integer> suspicious = new ArrayList<>();
        for (int i = 0; i < transactions.length; i++) {
            if (computeScore(transactions[i]) >= 70) {
                suspicious.add(i);
            }
        }
        return suspicious;
    }

    public static void main(String[] args) throws Exception {
        Rounds.serve(new RuleEngine(System.getProperty("rules", RULES))::findSuspicious);
    }
}
