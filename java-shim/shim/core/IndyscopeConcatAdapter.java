package java.lang.invoke;

/** String concatenation. Its recipe holds the program's literals, so only {@code arguments=on} records it. */
final class IndyscopeConcatAdapter extends IndyscopeAdapter {
    @Override
    String kind() {
        return "concat";
    }

    @Override
    void describe(IndyscopeLinkRequest linkage) {
        linkage.name = "+";
    }
}
