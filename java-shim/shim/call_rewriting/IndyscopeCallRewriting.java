package java.lang.invoke;

import java.io.InputStream;

/**
 * The bootstrap methods of rewritten calls. They are public so that a class of any loader or module can
 * name them, and they resolve with the caller's own lookup, so they give it nothing that it lacked.
 */
public final class IndyscopeCallRewriting {
    private static final int STATIC = 1;
    private static final int ON_INTERFACE = 2;

    private IndyscopeCallRewriting() {}

    /** Links the test that sends a call either to its site or to the original instruction. */
    public static CallSite guard(
            MethodHandles.Lookup caller, String name, MethodType type, String owner, String method, String descriptor,
            int flags) {
        String failure = null;
        try {
            MethodHandle target = resolve(caller, owner, method, descriptor, flags);
            if (target instanceof DirectMethodHandle) {
                if ((flags & STATIC) != 0) {
                    return IndyscopeCallGuard.afterInitializing(target.internalMemberName());
                }
                // A dispatcher's instruction meets a receiver of the wrong class as the original would.
                boolean dispatched = IndyscopeRewrittenCallAdapter.getsDispatcher(target);
                return IndyscopeCallGuard.forInstancesOf(dispatched ? Object.class : target.type().parameterType(0));
            }
        } catch (ReflectiveOperationException | LinkageError | RuntimeException unresolved) {
            // If the instruction cannot be linked either, it now throws the JVM's own error.
            failure = unresolved.getClass().getName();
        }
        recordBailout(owner.replace('/', '.') + "::" + method + " in " + caller.lookupClass().getName(), failure);
        return IndyscopeCallGuard.always(false, type);
    }

    /** Links the site itself, once its guard has let a call through. */
    public static CallSite call(
            MethodHandles.Lookup caller, String name, MethodType type, String owner, String method, String descriptor,
            int flags) throws ReflectiveOperationException {
        return new ConstantCallSite(resolve(caller, owner, method, descriptor, flags).asType(type));
    }

    static boolean isStatic(IndyscopeLinkRequest linkage) {
        return ((Integer) linkage.arguments()[3] & STATIC) != 0;
    }

    private static MethodHandle resolve(
            MethodHandles.Lookup caller, String owner, String method, String descriptor, int flags)
            throws ReflectiveOperationException {
        Class<?> holder = caller.findClass(owner.replace('/', '.'));
        if (holder.isInterface() != ((flags & ON_INTERFACE) != 0)) {
            throw new IncompatibleClassChangeError(owner);
        }
        MethodType type = MethodType.fromMethodDescriptorString(descriptor, IndyscopeJdk.loaderOf(caller.lookupClass()));
        // The JVM demands this of a site's descriptor, though not of a call's.
        checkAccess(caller, type.returnType());
        for (Class<?> parameter : type.parameterArray()) {
            checkAccess(caller, parameter);
        }
        boolean isStatic = (flags & STATIC) != 0;
        return (isStatic ? caller.findStatic(holder, method, type) : caller.findVirtual(holder, method, type))
                .asFixedArity();
    }

    private static void checkAccess(MethodHandles.Lookup caller, Class<?> type) throws IllegalAccessException {
        if (type.isArray()) {
            checkAccess(caller, type.getComponentType());
        } else if (!type.isPrimitive()) {
            caller.accessClass(type);
        }
    }

    /** A class's bytes without loading it; empty if they are unreadable. */
    @IndyscopeBinding
    private static byte[] readClassFile(ClassLoader loader, String resource) {
        try (InputStream bytes = loader.getResourceAsStream(resource)) {
            return bytes == null ? new byte[0] : bytes.readAllBytes();
        } catch (Exception | LinkageError unreadable) {
            return new byte[0];
        }
    }

    /** {@code failure} is the class of the exception that resolving threw, or null if the method is caller-sensitive. */
    private static native void recordBailout(String location, String failure);
}
