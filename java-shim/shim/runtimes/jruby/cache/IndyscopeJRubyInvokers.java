package java.lang.invoke;

import static java.lang.invoke.IndyscopeHandles.ofStatic;
import static java.lang.invoke.IndyscopeHandles.ofVirtual;
import static java.lang.invoke.IndyscopeJRubyInternals.callGetter;

import java.util.Collections;
import jdk.internal.vm.annotation.ForceInline;

/** Builds the handles that call one Ruby method, or access one instance variable, in a way that the JIT compiler can inline. */
final class IndyscopeJRubyInvokers {
    /** The arity of a call whose arguments come as one array. */
    static final int VARIABLE_ARITY = -1;

    /** JRuby passes more arguments than this in an array. */
    static final int MAX_SPECIFIC_ARITY = 3;
    private static final String METHODS = "org.jruby.internal.runtime.methods.";

    private static final MethodHandle OR_DEFAULT = ofStatic(IndyscopeJRubyInvokers.class, "orDefault", Object.class, Object.class, Object.class);

    private IndyscopeJRubyInvokers() {}

    /** Returns the compiled form of {@code method}, or null if it is interpreted or not written in Ruby. */
    static Object findCompiledMethod(IndyscopeJRubyInternals jruby, Object method) throws Throwable {
        Object actual = isMethodKind(method, "MixedModeIRMethod") ? callGetter(method, "getActualMethod", jruby.methodClass) : method;
        return actual != null && isMethodKind(actual, "CompiledIRMethod") && !jruby.hasCoverage(method) && !jruby.hasCoverage(actual) ? actual : null;
    }

    private static boolean isMethodKind(Object method, String kind) {
        return method.getClass().getName().equals(METHODS + kind);
    }

    /**
     * Returns the accessor that {@code method} uses on instances of {@code metaClass}, if it is an attribute method of
     * {@code arity} and the variable exists; or else null.
     */
    static Object findAttributeAccessor(IndyscopeJRubyInternals jruby, Object method, Object metaClass, int arity) throws Throwable {
        boolean isAttribute = arity == 0 && isMethodKind(method, "AttrReaderMethod") || arity == 1 && isMethodKind(method, "AttrWriterMethod");
        if (isAttribute && !jruby.hasCoverage(method)) {
            return findAccessor(jruby, callGetter(metaClass, "getRealClass", jruby.rubyClass), (String) callGetter(method, "getVariableName", String.class));
        }
        return null;
    }

    /** Returns the accessor of the instance variable {@code name} of {@code realClass}, which never changes; or null if it has none yet. */
    static Object findAccessor(IndyscopeJRubyInternals jruby, Object realClass, String name) throws Throwable {
        Object accessor = (Object) ofVirtual(jruby.rubyClass, "getVariableAccessorForRead", jruby.accessorClass, String.class).invokeBasic(realClass, (Object) name);
        return accessor == jruby.dummyAccessor ? null : accessor;
    }

    /**
     * Returns a handle of the context, the receiver, {@code arity} arguments and the block, which does what
     * {@code DynamicMethod.call} does.
     *
     * @param compiled the result of {@link #findCompiledMethod}
     * @param passesArray whether the path that is replaced calls the overload that takes an array
     */
    static MethodHandle buildInvoker(
            IndyscopeJRubyInternals jruby, IndyscopeJRubyInternals.Method found, Object compiled, String name, int arity, boolean passesArray)
            throws Throwable {
        boolean isSpecific = arity != VARIABLE_ARITY && arity <= MAX_SPECIFIC_ARITY;
        MethodHandle invoker;
        if (compiled != null) {
            // A compiled body takes the context, its scope, the receiver, the arguments, the block, its module and its name.
            MethodHandle specific = isSpecific
                    ? (MethodHandle) (Object) ofVirtual(compiled.getClass(), "getHandleFor", MethodHandle.class, int.class).invokeBasic(compiled, arity)
                    : null;
            isSpecific = specific != null;
            invoker = isSpecific ? specific : (MethodHandle) callGetter(compiled, "getHandle", Object.class);
            invoker = MethodHandles.insertArguments(invoker, invoker.type().parameterCount() - 2, found.sourceModule, name);
            invoker = MethodHandles.insertArguments(invoker, 1, callGetter(compiled, "getStaticScope", jruby.load("parser.StaticScope")));
        } else {
            isSpecific &= !passesArray;
            MethodType type = MethodType.methodType(jruby.objectClass, jruby.contextClass, jruby.objectClass, jruby.moduleClass, String.class)
                    .appendParameterTypes(Collections.nCopies(isSpecific ? arity : 1, isSpecific ? jruby.objectClass : jruby.arrayClass))
                    .appendParameterTypes(jruby.blockClass);
            invoker = MethodHandles.Lookup.IMPL_LOOKUP.findVirtual(jruby.methodClass, "call", type).bindTo(found.method);
            invoker = MethodHandles.insertArguments(invoker, 2, found.sourceModule, name);
        }
        return isSpecific || arity == VARIABLE_ARITY ? invoker : invoker.asCollector(2, jruby.arrayClass, arity);
    }

    /** The same for an attribute method of {@code arity} 0 or 1, given its {@code accessor}. */
    static MethodHandle buildAttributeInvoker(IndyscopeJRubyInternals jruby, Object accessor, Object nil, int arity) throws Throwable {
        MethodHandle access = arity == 0
                ? buildGetter(accessor, nil)
                : MethodHandles.foldArguments(MethodHandles.dropArguments(MethodHandles.identity(Object.class), 0, Object.class), buildSetter(accessor));
        access = MethodHandles.dropArguments(MethodHandles.dropArguments(access, arity + 1, jruby.blockClass), 0, jruby.contextClass);
        return MethodHandles.foldArguments(access, jruby.clearCallInfo);
    }

    /** Returns a handle that takes an object and returns its variable, or {@code unset}. */
    static MethodHandle buildGetter(Object accessor, Object unset) throws Throwable {
        MethodHandle getter = isFieldAccessor(accessor)
                ? (MethodHandle) callGetter(accessor, "getGetter", MethodHandle.class)
                : ofVirtual(accessor.getClass(), "get", Object.class, Object.class).bindTo(accessor);
        return MethodHandles.filterReturnValue(getter.asType(MethodType.genericMethodType(1)), MethodHandles.insertArguments(OR_DEFAULT, 1, unset));
    }

    /** Returns a handle that takes an object and a value, and raises if the object is frozen. */
    static MethodHandle buildSetter(Object accessor) throws Throwable {
        MethodHandle setter = isFieldAccessor(accessor)
                ? (MethodHandle) callGetter(accessor, "getSetter", MethodHandle.class)
                : ofVirtual(accessor.getClass(), "set", void.class, Object.class, Object.class).bindTo(accessor);
        return setter.asType(MethodType.methodType(void.class, Object.class, Object.class));
    }

    private static boolean isFieldAccessor(Object accessor) {
        return accessor.getClass().getName().equals("org.jruby.runtime.ivars.FieldVariableAccessor");
    }

    @ForceInline
    @IndyscopeHidden
    private static Object orDefault(Object value, Object unset) {
        return value != null ? value : unset;
    }
}
