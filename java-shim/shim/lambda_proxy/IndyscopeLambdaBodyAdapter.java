package java.lang.invoke;

/** A lambda's body. It is listed where the lambda was written, with the types of its own arguments. */
final class IndyscopeLambdaBodyAdapter extends IndyscopeAdapter {
    @Override
    String kind() {
        return "lambda-body";
    }

    @Override
    void describe(IndyscopeLinkRequest linkage) {
        IndyscopeLambda lambda = IndyscopeLambda.ofProxy(linkage.caller);
        MemberName method = lambda.body.internalMemberName();
        linkage.name = method.isSynthetic() ? lambda.creation.name : reference(method);
        linkage.needsDistinctLinker = true;
        linkage.creator = lambda.creation.site.nativeHandle;
        linkage.firstArgument = lambda.creation.type.parameterCount();
        boolean takesReceiver = linkage.firstArgument == 0 && !method.isStatic() && !method.isConstructor();
        linkage.receiver = takesReceiver ? 0 : IndyscopeLinkRequest.NO_RECEIVER;
    }

    private static String reference(MemberName method) {
        String name = method.isConstructor() ? "new" : method.getName();
        return IndyscopeLambdaAdapter.simpleName(method.getDeclaringClass()) + "::" + name;
    }
}
