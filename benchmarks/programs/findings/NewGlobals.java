import javax.script.Bindings;
import javax.script.Compilable;
import javax.script.CompiledScript;
import javax.script.ScriptEngine;
import javax.script.ScriptEngineManager;
import javax.script.ScriptException;
import javax.script.SimpleBindings;

/** Evaluates a script in new bindings, each of which gets a global. Fixed by reusing them. */
public final class NewGlobals {
    private NewGlobals() {}

    private static Object evaluate(CompiledScript script, Bindings bindings) {
        try {
            bindings.put("weight", 12);
            return script.eval(bindings); // finding
        } catch (ScriptException failure) {
            throw new IllegalStateException(failure);
        }
    }

    public static void main(String[] args) throws Exception {
        boolean isFixed = Boolean.getBoolean("fixed");
        ScriptEngine engine = new ScriptEngineManager().getEngineByName("nashorn");
        CompiledScript script = ((Compilable) engine).compile("Math.max(weight * 2, 5)");
        Bindings shared = engine.createBindings();
        Rounds.serve(() -> evaluate(script, isFixed ? shared : new SimpleBindings()));
    }
}
