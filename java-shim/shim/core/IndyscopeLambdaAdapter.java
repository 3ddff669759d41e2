package java.lang.invoke;

/** A site that creates a lambda. Its arguments are the captured values, and none is a receiver. */
final class IndyscopeLambdaAdapter extends IndyscopeAdapter {
    static final String BODIES = "java.lang.invoke.IndyscopeLambdaBodies";

    @Override
    String kind() {
        return "lambda";
    }

    @Override
    void describe(IndyscopeLinkRequest linkage) {
        linkage.name = simpleName(linkage.type.returnType()) + "." + linkage.instructionName;
        if (defineProxySupport()) {
            linkage.delegate = IndyscopeLambda.factory(linkage);
        }
    }

    /** A body is profiled because its lambda's creation is. */
    static boolean isBody(IndyscopeLinkRequest linkage) {
        return linkage.bootstrapClass().getName().equals(BODIES);
    }

    static String simpleName(Class<?> type) {
        String name = type.getName();
        return name.substring(Math.max(name.lastIndexOf('.'), name.lastIndexOf('$')) + 1);
    }

    /** Under {@code lambdas=on}, defines the classes that make proxy classes. Returns whether it is on. */
    private static native boolean defineProxySupport();
}
