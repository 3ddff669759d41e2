package java.lang.invoke;

/** An ordinary call that {@code specialize=} made a site. It keeps its method's name. */
final class IndyscopeRewrittenCallAdapter extends IndyscopeAdapter {
    @Override
    String kind() {
        return "promoted";
    }

    @Override
    void describe(IndyscopeLinkRequest linkage) {
        boolean isStatic = IndyscopeCallRewriting.isStatic(linkage);
        linkage.needsDistinctLinker = true;
        linkage.receiver = isStatic ? IndyscopeLinkRequest.NO_RECEIVER : 0;
        MethodHandle direct = (MethodHandle) linkage.delegate;
        if (!isStatic && getsDispatcher(direct)) {
            linkage.adapterData = direct;
            linkage.delegate = dispatcher(linkage, direct);
        }
    }

    /** A dispatcher may lack access to a protected or private method, and one that is bound needs no profile. */
    static boolean getsDispatcher(MethodHandle direct) {
        MemberName method = direct instanceof DirectMethodHandle ? direct.internalMemberName() : null;
        return method != null && !method.isProtected() && !method.isPrivate() && !method.canBeStaticallyBound();
    }

    /** Makes the call from an instruction that is this site's alone, so that it is inlined as the original was. */
    private static MethodHandle dispatcher(IndyscopeLinkRequest linkage, MethodHandle direct) {
        MethodType type = linkage.type;
        try {
            byte[] bytes = generate(
                    linkage.caller.getName().replace('.', '/').concat("$$Indyscope"),
                    linkage.instructionName,
                    type.toMethodDescriptorString(),
                    type.parameterType(0).isInterface());
            Class<?> dispatcher = IndyscopeHiddenClasses.define(linkage.caller, bytes, true);
            MethodHandleStatics.UNSAFE.ensureClassInitialized(dispatcher);
            return DirectMethodHandle.make(IndyscopeJdk.staticMethod(dispatcher, "call", type));
        } catch (Throwable outOfStackOrMemory) {
            return direct;
        }
    }

    private static native byte[] generate(String name, String method, String siteDescriptor, boolean onInterface);
}
