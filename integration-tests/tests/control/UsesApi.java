import indyscope.Indyscope;
import indyscope.SiteProfile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

public class UsesApi {
    static String sink;

    static void wörk(int calls) {
        for (int index = 0; index < calls; index++) {
            sink = "work " + index;
        }
    }

    static void print(String label, Object value) {
        System.out.println(label.concat(" ").concat(String.valueOf(value)));
    }

    static void printWork(String label) {
        for (SiteProfile site : Indyscope.snapshot().sites()) {
            if (site.method().equals("wörk")) {
                Object[] facts = {site.calls(), site.kind(), site.file(), site.line(), site.resultTypes()};
                print(label, java.util.Arrays.toString(facts));
            }
        }
    }

    public static void main(String[] arguments) throws IOException {
        print("available", Indyscope.isAvailable());
        System.in.read();
        print("later", Indyscope.isAvailable());
        wörk(5);
        Indyscope.start(Indyscope.Mode.EXACT);
        print("mode", Indyscope.mode());
        wörk(100);
        Indyscope.stop();
        wörk(5);
        printWork("first");
        Indyscope.reset();
        Indyscope.start();
        wörk(7);
        Indyscope.start(Indyscope.Mode.SAMPLE, "com.elsewhere.*");
        wörk(5);
        printWork("second");
        Indyscope.dump(Path.of("api.json"));
        print("dumped", Files.exists(Path.of("api.json")));
        try {
            Indyscope.dump(Path.of("api.doc"));
        } catch (IllegalArgumentException error) {
            print("refused", error.getMessage());
        }
    }
}
