package java.lang.invoke;

/** Names the sites of rewritten helper calls as their Groovy source reads. */
final class IndyscopeGroovyHelperAdapter extends IndyscopeAdapter {
    @Override
    String kind() {
        return "groovy";
    }

    @Override
    void describe(IndyscopeLinkRequest request) {
        // The instruction's name is OWNER:HELPER:LITERAL.
        String[] parts = request.instructionName.split(":", 3);
        String helper = parts[1];
        String member = parts[2].isEmpty() ? "\"$name\"" : parts[2];
        request.name = formatOperator(helper);
        request.receiver = helper.startsWith("is") ? 1 : 0;
        if (request.name == null) {
            boolean isWrite = helper.startsWith("set");
            request.name = (helper.endsWith("SpreadSafe") ? "*." : "") + member + (isWrite ? "=" : "");
            request.receiver = isWrite ? 2 : 1;
            request.firstArgument = isWrite ? 0 : 1;
        }
    }

    @Override
    Object createCacheLinker(IndyscopeSite site) {
        IndyscopeNative.define("runtimes/groovy/helper_cache");
        return new IndyscopeGroovyHelperLinker(site);
    }

    /** Returns null if {@code helper} accesses a member by name. */
    private static String formatOperator(String helper) {
        switch (helper) {
            case "compareEqual":
                return "==";
            case "compareNotEqual":
                return "!=";
            case "compareLessThan":
                return "<";
            case "compareLessThanEqual":
                return "<=";
            case "compareGreaterThan":
                return ">";
            case "compareGreaterThanEqual":
                return ">=";
            case "compareTo":
                return "<=>";
            case "isCase":
            case "asType":
                return helper;
            case "isIn":
                return "in";
            case "isNotCase":
            case "isNotIn":
                return "!in";
            case "booleanUnbox":
                return "cast to boolean";
            default:
                return null;
        }
    }
}
