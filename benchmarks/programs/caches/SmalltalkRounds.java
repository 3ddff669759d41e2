import java.nio.file.Path;
import smalltalk.Smalltalk;

/** Sends a message to {@code Main} of the example language in each round. */
public final class SmalltalkRounds {
    private SmalltalkRounds() {}

    public static void main(String[] args) throws Exception {
        Smalltalk.load(Path.of(args[0]));
        Rounds.serve(Smalltalk.message(args[1]));
    }
}
