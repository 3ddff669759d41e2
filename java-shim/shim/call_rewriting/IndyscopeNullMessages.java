package java.lang.invoke;

import static java.lang.invoke.MethodHandleNatives.Constants.REF_invokeVirtual;

import java.util.Objects;

/** Makes the JVM's helpful messages read as they would before call rewriting. Public for the JDK's own exception to call. */
public final class IndyscopeNullMessages {
    private static MemberName jvmMessage;

    private IndyscopeNullMessages() {}

    /** Runs before the exception's class is patched. */
    @IndyscopeBinding
    private static void prepare() throws ReflectiveOperationException {
        jvmMessage = MethodHandles.Lookup.IMPL_LOOKUP.resolveOrFail(
                REF_invokeVirtual, NullPointerException.class, "getExtendedNPEMessage", MethodType.methodType(String.class));
    }

    /** Stands in for the exception's private method of that name. */
    public static String getExtendedNPEMessage(NullPointerException exception) throws Throwable {
        String message = (String) (Object) MethodHandle.linkToSpecial(Objects.requireNonNull(exception), jvmMessage);
        return message == null || !message.contains("indyscope$") ? message : restore(message);
    }

    private static native String restore(String message);
}
