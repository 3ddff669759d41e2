package java.lang.invoke;

/**
 * The bootstrap methods of the lambdas' proxies. They are public because a proxy lives in the package of its
 * lambda, and they answer nobody but a proxy.
 */
public final class IndyscopeLambdaBodies {
    private IndyscopeLambdaBodies() {}

    /** Links the site that runs a lambda's body. */
    public static CallSite body(MethodHandles.Lookup proxy, String name, MethodType type) {
        return new ConstantCallSite(lambdaOf(proxy).body);
    }

    public static CallSite initializer(MethodHandles.Lookup proxy, String name, MethodType type)
            throws ReflectiveOperationException {
        return IndyscopeCallGuard.afterInitializing(lambdaOf(proxy).body.internalMemberName());
    }

    /** Links a call that makes the JDK's own lambda of some captured values, and returns its serialized form. */
    public static CallSite serialized(MethodHandles.Lookup proxy, String name, MethodType type)
            throws ReflectiveOperationException {
        IndyscopeLambda lambda = lambdaOf(proxy);
        MethodHandle writeReplace = MethodHandles.Lookup.IMPL_LOOKUP
                .findVirtual(lambda.jdkClass, "writeReplace", MethodType.methodType(Object.class))
                .asType(MethodType.methodType(Object.class, lambda.jdkFactory.type().returnType()));
        return new ConstantCallSite(MethodHandles.filterReturnValue(lambda.jdkFactory, writeReplace));
    }

    private static IndyscopeLambda lambdaOf(MethodHandles.Lookup proxy) {
        IndyscopeLambda lambda = IndyscopeLambda.ofProxy(proxy.lookupClass());
        if (lambda == null || (proxy.lookupModes() & MethodHandles.Lookup.PRIVATE) == 0) {
            throw new IllegalArgumentException("not the lookup of a lambda's own class");
        }
        return lambda;
    }
}
