package java.lang.invoke;

/** How the adapters of the JavaScript engines name types. */
final class IndyscopeJavaScript {
    /** The number of properties that a shape's name lists. */
    static final int MAX_NAMED_PROPERTIES = 6;

    private IndyscopeJavaScript() {}

    /** Returns JavaScript's name for the class {@code className}. The engine's own are below {@code enginePackage}. */
    static String formatClass(String className, String enginePackage) {
        String name = className.startsWith(enginePackage) ? IndyscopeRuntimes.after('.', className) : className;
        switch (name) {
            case "java.lang.String":
                return "string";
            case "ConsString":
                return "string (joined)";
            case "java.lang.Integer":
                return "number (int)";
            case "java.lang.Double":
                return "number";
            case "java.lang.Boolean":
                return "boolean";
            case "Undefined":
                return "undefined";
            case "PrototypeObject":
                return "prototype";
            default:
                return name.length() < className.length() && name.startsWith("Native") ? name.substring("Native".length()) : name;
        }
    }
}
