package smalltalk;

import indyscope.LanguageAdapters;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Links message sends. They have no cache of their own: every send looks its method up. */
final class Sends {
    static {
        LanguageAdapters.register(MethodHandles.lookup(), "bootstrap", new SendAdapter());
    }

    private Sends() {}

    static CallSite bootstrap(MethodHandles.Lookup caller, String name, MethodType type, String selector, String method)
            throws ReflectiveOperationException {
        MethodHandle find = MethodHandles.lookup()
                .findStatic(Sends.class, "find", MethodType.methodType(MethodHandle.class, String.class, Obj.class))
                .bindTo(selector);
        MethodHandle byReceiver = MethodHandles.dropArguments(find, 0, type.parameterList().subList(1, type.parameterCount()));
        return new ConstantCallSite(MethodHandles.foldArguments(MethodHandles.exactInvoker(type), byReceiver));
    }

    private static MethodHandle find(String selector, Obj receiver) {
        MethodHandle method = receiver.behavior.find(selector);
        if (method == null) {
            throw new UnsupportedOperationException(receiver.behavior.name + " does not understand " + selector);
        }
        return method;
    }
}
