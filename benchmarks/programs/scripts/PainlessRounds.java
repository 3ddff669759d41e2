import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/** Runs the Painless script in the first argument over collections of as many classes as the second says. */
public final class PainlessRounds {
    private PainlessRounds() {}

    public static void main(String[] arguments) throws Exception {
        Scripts.Script script = Scripts.compile(Path.of(arguments[0]));
        List<Object> values = Scripts.createValues(new Random(1), Integer.parseInt(arguments[1]), 1000);
        Rounds.serve(() -> script.execute(values));
    }
}
