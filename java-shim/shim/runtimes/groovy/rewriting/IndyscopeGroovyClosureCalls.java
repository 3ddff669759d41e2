package java.lang.invoke;

import static java.lang.invoke.IndyscopeRuntimes.beside;
import static java.lang.invoke.MethodHandles.Lookup.IMPL_LOOKUP;

import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * Stands in for {@code metaClass.invokeMethod(closure, "doCall", arguments)} in Groovy 4 and 5, and calls
 * {@code doCall} without reflection.
 *
 * <p>{@code ClosureMetaClass} is final and immutable, and ignores categories when it selects {@code doCall}. So the
 * selection depends on the closure's class and the arguments alone, and nothing invalidates it. One instruction
 * serves every closure of a program, so the targets are kept by closure class, and not in an inline cache.
 */
final class IndyscopeGroovyClosureCalls {
    private final MethodHandle original;
    private final Class<?> closureMetaClass;
    private final Class<?> wrapperClass;
    private final Class<?> missingMethodClass;
    /** Of the field {@code MetaClassImpl.theClass}. */
    private final long describedClassOffset;
    private final MethodHandle newInvocationException;

    /** Throws {@link UnsupportedOperationException} unless the Groovy of {@code groovyClass} has a verified version. */
    IndyscopeGroovyClosureCalls(Class<?> groovyClass, MethodHandle original) throws ReflectiveOperationException {
        String version = IndyscopeRuntimes.version(groovyClass, "groovy", "groovy.lang.GroovySystem", "getVersion");
        if (!IndyscopeRuntimes.startsWithAny(version, "4.0.", "5.0.", "5.1.") || version.contains("-")) {
            throw new UnsupportedOperationException(version);
        }
        this.original = original;
        closureMetaClass = beside(groovyClass, "org.codehaus.groovy.runtime.metaclass.ClosureMetaClass");
        wrapperClass = beside(groovyClass, "org.codehaus.groovy.runtime.wrappers.Wrapper");
        missingMethodClass = beside(groovyClass, "groovy.lang.MissingMethodException");
        describedClassOffset = MethodHandleStatics.UNSAFE.objectFieldOffset(closureMetaClass.getSuperclass(), "theClass");
        newInvocationException = IMPL_LOOKUP.findConstructor(
                beside(groovyClass, "org.codehaus.groovy.runtime.InvokerInvocationException"),
                MethodType.methodType(void.class, Throwable.class));
    }

    @ForceInline
    @IndyscopeHidden
    @LambdaForm.Compiled
    Object invokeMethod(Object metaClass, Object closure, String name, Object[] arguments) throws Throwable {
        // Groovy passes these names as literals, which are interned.
        if (IndyscopeGroovyCalls.isEnabled() && (name == "doCall" || name == "call") && metaClass.getClass() == closureMetaClass
                && IndyscopeJdk.getReference(metaClass, describedClassOffset) == closure.getClass() && arguments != null) {
            int count = arguments.length;
            IndyscopeGroovyClosureBody body = IndyscopeGroovyClosureBody.find(closure.getClass(), count);
            // Each element is read once, since another thread could replace it after its type check.
            Object first = count > 0 ? arguments[0] : null;
            Object second = count > 1 ? arguments[1] : null;
            Object third = count > 2 ? arguments[2] : null;
            Object fourth = count > 3 ? arguments[3] : null;
            if (body != null && body.accepts(0, first, wrapperClass) && body.accepts(1, second, wrapperClass)
                    && body.accepts(2, third, wrapperClass) && body.accepts(3, fourth, wrapperClass)) {
                try {
                    return body.invoke(closure, first, second, third, fourth);
                } catch (Throwable thrown) {
                    throw translateException(thrown);
                }
            }
        }
        return (Object) original.invokeBasic(metaClass, closure, name, arguments);
    }

    /** Returns what {@code CachedMethod.invoke} throws when its method has thrown {@code thrown}. */
    @DontInline
    @IndyscopeHidden
    private Throwable translateException(Throwable thrown) throws Throwable {
        boolean isRethrown = thrown instanceof RuntimeException && !missingMethodClass.isInstance(thrown);
        return isRethrown ? thrown : (Throwable) (Object) newInvocationException.invokeBasic(thrown);
    }
}
