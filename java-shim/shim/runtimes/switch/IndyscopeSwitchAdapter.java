package java.lang.invoke;

/** A pattern switch. Its receiver is the selector, and its result the index of the label that matched. */
final class IndyscopeSwitchAdapter extends IndyscopeAdapter {
    @Override
    String kind() {
        return "switch";
    }

    @Override
    void describe(IndyscopeLinkRequest linkage) {
        Object[] labels = linkage.arguments();
        linkage.name = "switch";
        linkage.receiver = 0;
        linkage.labels = IndyscopeConstants.describe(labels);
        linkage.adapterData = labels;
    }

    @Override
    int classifyFrame(String className, String method) {
        boolean matches = className.startsWith("java.lang.runtime.SwitchBootstraps") || className.contains("$$TypeSwitch");
        return matches ? DISPATCH : UNCLASSIFIED;
    }
}
