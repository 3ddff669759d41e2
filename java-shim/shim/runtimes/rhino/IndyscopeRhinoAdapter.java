package java.lang.invoke;

import static java.lang.invoke.IndyscopeRuntimes.beside;
import static java.lang.invoke.IndyscopeRuntimes.startsWithAny;

import java.util.Map;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * Rhino 1.8 and 1.9. Its sites find properties and variables and apply operators. The call of a function
 * that a site has found is an ordinary Java call, so a site's time is all lookup, but for accessors.
 */
final class IndyscopeRhinoAdapter extends IndyscopeAdapter {
    static final String NO_SITES = "Rhino is loaded, but its code shows no sites. It has them from version 1.8 on, and not in interpreted mode.";

    private static final String PACKAGE = "org.mozilla.javascript.";
    /** A compiled function's method is this prefix, its name, an underscore and its index. */
    private static final String BODY_PREFIX = "_c_";

    private static final Map<String, String> OPERATORS = Map.ofEntries(
            Map.entry("ADD", "+"),
            Map.entry("EQ", "=="),
            Map.entry("SHALLOWEQ", "==="),
            Map.entry("COMPAREGT", ">"),
            Map.entry("COMPARELT", "<"),
            Map.entry("COMPAREGE", ">="),
            Map.entry("COMPARELE", "<="),
            Map.entry("TOBOOLEAN", "to boolean"),
            Map.entry("TONUMBER", "to number"),
            Map.entry("TONUMERIC", "to number"),
            Map.entry("TOINT32", "to int32"),
            Map.entry("TOUINT32", "to uint32"));

    private enum Bailout implements IndyscopeBailoutReason {
        NO_SHAPES;

        @Override
        public String template() {
            return "Rhino's objects are hash tables without shapes, so a guard would cost as much as the lookup";
        }
    }

    private final Class<?> plainObject;
    private final Class<?> function;
    private final IndyscopeRhinoShapes shapes;

    /** {@code object} is the class {@code ScriptableObject}. */
    IndyscopeRhinoAdapter(Class<?> object) throws ReflectiveOperationException {
        String version = IndyscopeRuntimes.versionOfJar(object, "rhino");
        IndyscopeRuntimes.checkVersion("rhino", version == null ? IndyscopeRuntimes.UNKNOWN_VERSION : version, "1.8.", "1.9.");
        plainObject = beside(object, PACKAGE + "NativeObject");
        function = beside(object, PACKAGE + "BaseFunction");
        shapes = new IndyscopeRhinoShapes(object);
    }

    @Override
    String kind() {
        return "rhino";
    }

    /** An instruction's name is {@code NAMESPACE:OPERATION}, and then {@code :NAME} unless that is computed. */
    @Override
    void describe(IndyscopeLinkRequest request) {
        String[] parts = request.instructionName.split(":", 3);
        String operation = parts[1];
        request.receiver = 0;
        if (parts[0].equals("MATH")) {
            request.name = OPERATORS.getOrDefault(operation, operation);
            return;
        }
        String name = (operation.endsWith("SUPER") ? "super." : "") + (parts.length > 2 ? parts[2] : "[]");
        request.name = name + (operation.startsWith("SET") ? "=" : operation.contains("WITHTHIS") ? "()" : "");
        if (parts[0].equals("NAME")) {
            // The first argument is a scope, which the program never sees.
            request.receiver = IndyscopeLinkRequest.NO_RECEIVER;
            request.firstArgument = request.type.parameterCount();
            request.name = (operation.equals("BIND") ? "scope of " : "variable ") + request.name;
        }
    }

    @ForceInline
    @IndyscopeHidden
    @Override
    Object typeKey(Object value) {
        return value.getClass() == plainObject ? findShape(value) : function.isInstance(value) ? function : value.getClass();
    }

    @DontInline
    @IndyscopeHidden
    private Object findShape(Object object) {
        try {
            Object shape = shapes.findShape(object);
            return shape == null ? plainObject : shape;
        } catch (OutOfMemoryError unnamed) {
            return plainObject;
        }
    }

    @ForceInline
    @Override
    boolean hasCostlyKeys() {
        return true;
    }

    @Override
    String typeName(Object key) {
        if (key instanceof IndyscopeRhinoShapes.Shape) {
            return ((IndyscopeRhinoShapes.Shape) key).name;
        }
        return key == function ? "function" : IndyscopeJavaScript.formatClass(super.typeName(key), PACKAGE);
    }

    @Override
    Object createCacheLinker(IndyscopeSite site) {
        throw Bailout.NO_SHAPES.bailout();
    }

    @Override
    int classifyFrame(String className, String method) {
        if (className.startsWith("jdk.dynalink.")) {
            return FALLBACK;
        }
        if (!className.startsWith(PACKAGE)) {
            return UNCLASSIFIED;
        }
        String name = className.substring(PACKAGE.length());
        if (name.startsWith("gen.")) {
            return method.startsWith(BODY_PREFIX) ? PROGRAM : HIDDEN;
        }
        if (name.startsWith("optimizer.") && name.endsWith("Linker")) {
            return method.contains("Invocation") ? FALLBACK : method.startsWith("test") ? DISPATCH : RUNTIME;
        }
        if (startsWithAny(name, "optimizer.OptRuntime", "optimizer.OptJS", "ScriptRuntime$LookupResult") && method.startsWith("call")) {
            return HIDDEN;
        }
        return isLookup(name, method) ? DISPATCH : RUNTIME;
    }

    /** Whether {@code method} of Rhino's class {@code name} searches an object, its prototypes or a scope chain. */
    private static boolean isLookup(String name, String method) {
        if (name.equals("ScriptRuntime")) {
            return startsWithAny(method, "getObject", "setObject", "getProp", "getSuper", "setSuper", "getName", "name", "topScopeName")
                    || startsWithAny(method, "bind", "setName", "strictSetName", "toObjectOrNull", "toStringIdOrIndex", "indexFromString");
        }
        if (name.endsWith("ScriptableObject") || name.startsWith("IdScriptableObject$")) {
            return method.equals("get") || startsWithAny(method, "has", "put", "find", "getProp", "getProt", "getBase", "getParent", "getTop");
        }
        return name.contains("Slot") || method.equals("findPrototypeId") || method.equals("findInstanceIdInfo");
    }

    @Override
    String methodName(String className, String method) {
        if (!method.startsWith(BODY_PREFIX) || method.lastIndexOf('_') < BODY_PREFIX.length()) {
            return null;
        }
        String name = method.substring(BODY_PREFIX.length(), method.lastIndexOf('_'));
        return method.equals("_c_script_0") ? "<program>" : name.equals("anonymous") ? "<anonymous>" : name;
    }
}
