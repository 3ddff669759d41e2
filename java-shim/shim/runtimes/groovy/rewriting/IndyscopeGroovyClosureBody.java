package java.lang.invoke;

import static java.lang.invoke.MethodHandles.Lookup.IMPL_LOOKUP;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.math.BigInteger;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/** The only {@code doCall} method of a closure class that has a given number of parameters. */
final class IndyscopeGroovyClosureBody {
    private static final int MAX_PARAMETERS = 4;
    /** Most closures of a large program run a few times, and are not worth reflecting on. */
    private static final int WARM_UP_CALLS = 20;

    /** Refers to nothing but its closure class, so that class can unload. Threads race on it harmlessly. */
    private static final class Table {
        final IndyscopeGroovyClosureBody[] byParameterCount = new IndyscopeGroovyClosureBody[MAX_PARAMETERS + 1];
        int callCount;
    }

    private static final ClassValue<Table> TABLES = new ClassValue<>() {
        @Override
        protected Table computeValue(Class<?> closureClass) {
            return new Table();
        }
    };

    private final MethodHandle handle;
    /** Primitive types appear as their wrapper classes. */
    private final Class<?>[] parameterTypes;
    private final boolean hasPrimitives;

    private IndyscopeGroovyClosureBody(Method method) throws IllegalAccessException {
        MethodHandle direct = IMPL_LOOKUP.unreflect(method);
        hasPrimitives = direct.type().hasPrimitives() || method.getReturnType() == void.class;
        handle = hasPrimitives ? direct.asType(direct.type().generic()) : direct;
        parameterTypes = direct.type().dropParameterTypes(0, 1).wrap().parameterArray();
    }

    /** Returns null while {@code closureClass} is cold, and if Groovy must select among its methods. */
    @ForceInline
    static IndyscopeGroovyClosureBody find(Class<?> closureClass, int parameterCount) {
        Table table = TABLES.get(closureClass);
        IndyscopeGroovyClosureBody body = parameterCount <= MAX_PARAMETERS ? table.byParameterCount[parameterCount] : null;
        if (body == null && table.callCount < WARM_UP_CALLS && ++table.callCount >= WARM_UP_CALLS) {
            fillTable(table, closureClass);
        }
        return body;
    }

    @DontInline
    private static void fillTable(Table table, Class<?> closureClass) {
        try {
            // Unlike getDeclaredMethods, this does not call the security manager.
            MethodHandle listMethods = IMPL_LOOKUP.findVirtual(
                    Class.class, "privateGetDeclaredMethods", MethodType.methodType(Method[].class, boolean.class));
            Method[] bodies = new Method[MAX_PARAMETERS + 1];
            for (Method method : (Method[]) listMethods.invokeExact(closureClass, false)) {
                int count = method.getParameterCount();
                if (method.getName().equals("doCall")) {
                    if (count > MAX_PARAMETERS || bodies[count] != null || !isOrdinary(method)) {
                        return;
                    }
                    bodies[count] = method;
                }
            }
            for (int count = 0; count < bodies.length; count++) {
                table.byParameterCount[count] = bodies[count] == null ? null : new IndyscopeGroovyClosureBody(bodies[count]);
            }
        } catch (Throwable outOfStackOrMemory) {
            // Groovy keeps the calls of this class.
        }
    }

    /** Groovy treats an array parameter as variadic, and copies a {@code BigInteger} argument. */
    private static boolean isOrdinary(Method method) {
        for (Class<?> type : method.getParameterTypes()) {
            if (type.isArray() || type == BigInteger.class) {
                return false;
            }
        }
        return !Modifier.isStatic(method.getModifiers()) && !method.isSynthetic();
    }

    /** Whether Groovy would pass {@code argument} unchanged. An instance of {@code wrapperClass} is a cast argument. */
    @ForceInline
    boolean accepts(int index, Object argument, Class<?> wrapperClass) {
        if (index >= parameterTypes.length) {
            return true;
        }
        Class<?> type = parameterTypes[index];
        if (argument == null) {
            return type == Object.class;
        }
        return !wrapperClass.isInstance(argument) && (type == Object.class || type == argument.getClass() || type.isInstance(argument));
    }

    /** Casts nothing, so {@link #accepts} must hold for each argument. Those beyond the parameters are ignored. */
    @ForceInline
    @IndyscopeHidden
    @LambdaForm.Compiled
    Object invoke(Object closure, Object first, Object second, Object third, Object fourth) throws Throwable {
        if (hasPrimitives) {
            // Makes the JDK compile the conversions of a hot handle into one method, as invokeExact does.
            Invokers.checkCustomized(handle);
        }
        switch (parameterTypes.length) {
            case 0:
                return (Object) handle.invokeBasic(closure);
            case 1:
                return (Object) handle.invokeBasic(closure, first);
            case 2:
                return (Object) handle.invokeBasic(closure, first, second);
            case 3:
                return (Object) handle.invokeBasic(closure, first, second, third);
            default:
                return (Object) handle.invokeBasic(closure, first, second, third, fourth);
        }
    }
}
