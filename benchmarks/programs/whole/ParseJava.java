import com.github.javaparser.JavaParser;
import com.github.javaparser.ParserConfiguration;
import com.github.javaparser.ast.CompilationUnit;
import com.github.javaparser.ast.expr.MethodCallExpr;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** JavaParser parses, validates, searches and prints a source file of Guava. */
public class ParseJava {
    public static void main(String[] args) throws Exception {
        String source;
        try (InputStream in = ParseJava.class.getResourceAsStream("/com/google/common/base/Splitter.java")) {
            source = new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
        JavaParser parser =
                new JavaParser(new ParserConfiguration().setLanguageLevel(ParserConfiguration.LanguageLevel.JAVA_17));
        Rounds.serve(() -> {
            CompilationUnit unit = parser.parse(source).getResult().orElseThrow();
            return unit.findAll(MethodCallExpr.class).size() + unit.toString();
        });
    }
}
