package java.lang.invoke;

import static java.lang.invoke.MethodHandleStatics.UNSAFE;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** One lambda or method reference, which the JDK has linked and whose objects a proxy class now stands for. */
final class IndyscopeLambda {
    /** Kept by the proxy, so that both unload with the lambda's own class. */
    private static final ClassValue<IndyscopeLambda[]> BY_PROXY = new ClassValue<>() {
        @Override
        protected IndyscopeLambda[] computeValue(Class<?> proxy) {
            return new IndyscopeLambda[1];
        }
    };

    /** Takes the captured values and then the arguments. */
    final MethodHandle body;

    final MethodHandle jdkFactory;
    final Class<?> jdkClass;
    /** The site that creates the lambda. */
    final IndyscopeLinkRequest creation;

    private final Object[] arguments;

    private IndyscopeLambda(IndyscopeLinkRequest creation) throws Throwable {
        this.creation = creation;
        this.arguments = creation.arguments();
        this.body = ((MethodHandle) arguments[1]).asFixedArity();
        this.jdkFactory = (MethodHandle) creation.delegate;
        this.jdkClass = captures()
                ? jdkFactory.internalMemberName().getDeclaringClass()
                : ((Object) jdkFactory.invokeBasic()).getClass();
    }

    static IndyscopeLambda ofProxy(Class<?> proxy) {
        return BY_PROXY.get(proxy)[0];
    }

    /** The target for a site that creates a lambda: its proxy's factory, or else the JDK's. */
    static Object factory(IndyscopeLinkRequest creation) {
        String reason;
        try {
            IndyscopeLambda lambda = new IndyscopeLambda(creation);
            reason = lambda.findBailoutReason();
            if (reason == null) {
                return lambda.proxyFactory();
            }
        } catch (Throwable failure) {
            reason = "its class could not be copied (" + failure.getClass().getName() + ")";
        }
        IndyscopeNative.addDiagnostic("A lambda body in " + creation.caller.getName() + " is not profiled, because " + reason + ".");
        return creation.delegate;
    }

    private String findBailoutReason() {
        if (!(body instanceof DirectMethodHandle)) {
            return "it refers to a caller-sensitive method";
        }
        if (creation.caller.getName().indexOf('/') >= 0) {
            return "a hidden class holds it";
        }
        if (Serializable.class.isAssignableFrom(jdkClass) && !has(LambdaMetafactory.FLAG_SERIALIZABLE)) {
            return "its compiler did not make it serializable, though its interface is";
        }
        return null;
    }

    private boolean captures() {
        return creation.type.parameterCount() > 0;
    }

    private boolean has(int flag) {
        return arguments.length > 3 && ((Integer) arguments[3] & flag) != 0;
    }

    private MethodHandle proxyFactory() throws Throwable {
        Class<?> proxy = IndyscopeHiddenClasses.define(creation.caller, proxyClassFile(), true);
        BY_PROXY.get(proxy)[0] = this;
        MethodType type = creation.type;
        if (!captures()) {
            return MethodHandles.constant(type.returnType(), UNSAFE.allocateInstance(proxy));
        }
        return MethodHandles.Lookup.IMPL_LOOKUP.findConstructor(proxy, type.changeReturnType(void.class)).asType(type);
    }

    private byte[] proxyClassFile() {
        List<String> interfaces = new ArrayList<>();
        for (Class<?> implemented : jdkClass.getInterfaces()) {
            interfaces.add(implemented.getName().replace('.', '/'));
        }
        String name = jdkClass.getName();
        MemberName method = body.internalMemberName();
        boolean hasReceiver = !method.isStatic() && !method.isConstructor();
        return generate(
                name.substring(0, name.indexOf('/')).replace('.', '/'),
                String.join(";", interfaces),
                creation.instructionName,
                descriptors(),
                hasReceiver,
                !hasReceiver && UNSAFE.shouldBeInitialized(method.getDeclaringClass()),
                has(LambdaMetafactory.FLAG_SERIALIZABLE));
    }

    /** The types of the factory, the body and the instantiated method, then of the interface's method and its bridges. */
    private String descriptors() {
        List<Object> types = new ArrayList<>(List.of(creation.type, body.type(), arguments[2], arguments[0]));
        for (int i = 3; i < arguments.length; i++) {
            if (arguments[i] instanceof MethodType) {
                types.add(arguments[i]);
            }
        }
        List<String> descriptors = new ArrayList<>();
        for (Object type : types) {
            descriptors.add(((MethodType) type).toMethodDescriptorString());
        }
        return String.join(".", descriptors);
    }

    /** Each list is joined by a character that its items cannot hold. */
    private static native byte[] generate(
            String name, String interfaces, String method, String descriptors, boolean bodyHasReceiver,
            boolean initializesClass, boolean serializable);
}
