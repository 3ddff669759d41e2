import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;

/** Runs cases and answers the specializer's questions: one line in, one line out. */
public final class Oracle {
    private final Mirror mirror = new Mirror();
    private Class<?> generated;
    private Case current;
    private Random random;
    private final List<Object> arguments = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        Oracle oracle = new Oracle();
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = in.readLine()) != null; ) {
            String[] words = line.split(" ");
            StringBuilder answer = new StringBuilder(oracle.answer(words));
            if (List.of("arguments", "call", "static", "intern").contains(words[0])) {
                oracle.mirror.describeChanges(answer);
            }
            System.out.println(answer);
        }
    }

    private String answer(String[] words) throws Exception {
        switch (words[0]) {
            case "compile": return compile(Path.of(words[1]));
            case "cases": return cases(Class.forName(words[1]));
            case "named": return begin((Case) Class.forName(words[1]).getDeclaredMethod(words[2]).invoke(null), 1);
            case "generated": return begin(RandomCalls.of(generated, words[1], Long.parseLong(words[2])), Long.parseLong(words[2]));
            case "seeded":
                long seed = Long.parseLong(words[2]);
                return begin((Case) Class.forName(words[1]).getDeclaredMethod("seeded", long.class).invoke(null, seed), seed);
            case "name": return mirror.type(words[1]).getName();
            case "hash": return String.valueOf(System.identityHashCode(mirror.object(words[1])));
            case "arguments": return nextArguments();
            case "call": return call();
            case "class": return describe(mirror.type(words[1]));
            case "file": return Arrays.toString(Mirror.classFile(mirror.type(words[1]))).replaceAll("[\\[\\],]", "");
            case "denoted": return String.valueOf(mirror.classId((Class<?>) mirror.object(words[1])));
            case "find": return find(mirror.type(words[1]), words[2]);
            case "field": return field(mirror.type(words[1]), words[2]);
            case "static":
                mirror.watchStatic(words[1]);
                return "";
            case "intern":
                int[] units = Arrays.stream(words).skip(1).mapToInt(Integer::parseInt).toArray();
                return mirror.word(String.class, new String(units, 0, units.length).intern());
            case "stores": return describeStores();
            default: throw new IllegalArgumentException(words[0]);
        }
    }

    private static String cases(Class<?> owner) {
        return Arrays.stream(owner.getDeclaredMethods())
                .filter(method -> method.getReturnType() == Case.class)
                .map(Method::getName)
                .sorted()
                .collect(Collectors.joining(" "));
    }

    private String compile(Path source) throws Exception {
        String classPath = System.getProperty("java.class.path");
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-nowarn", "-proc:none", "-cp", classPath, source.toString());
        URL[] directory = {source.getParent().toUri().toURL()};
        generated = status == 0 ? Class.forName("Generated", true, new URLClassLoader(directory)) : null;
        return String.valueOf(status);
    }

    private String begin(Case next, long seed) throws ClassNotFoundException {
        current = next;
        random = new Random(~seed);
        mirror.forgetObjects();
        Method method = current.method;
        method.setAccessible(true);
        Class<?> owner = method.getDeclaringClass();
        Class.forName(owner.getName(), true, owner.getClassLoader());
        MethodType type = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
        return mirror.classId(owner) + " " + method.getName() + " " + type.toMethodDescriptorString();
    }

    private boolean hasReceiver() {
        return !Modifier.isStatic(current.method.getModifiers());
    }

    /** A constant's word starts with {@code !}. */
    private String nextArguments() {
        arguments.clear();
        List<String> words = new ArrayList<>();
        for (Object argument : current.arguments.apply(random)) {
            int parameter = arguments.size() - (hasReceiver() ? 1 : 0);
            Class<?> declared = parameter < 0 ? Object.class : current.method.getParameterTypes()[parameter];
            Object value = argument instanceof Case.Constant ? ((Case.Constant) argument).value : argument;
            arguments.add(value);
            words.add((argument instanceof Case.Constant ? "!" : "") + mirror.word(declared, value));
        }
        return String.join(" ", words);
    }

    private String describeStores() throws NoSuchFieldException {
        StringBuilder text = new StringBuilder();
        for (Object[] store : RandomCalls.STORES) {
            Object key = store[1] instanceof String ? mirror.fieldId(store[0].getClass().getField((String) store[1])) : store[1];
            text.append(mirror.findId(store[0])).append(':').append(key).append(' ');
        }
        return text.toString();
    }

    private String call() throws IllegalAccessException {
        RandomCalls.STORES.clear();
        Object[] parameters = arguments.subList(hasReceiver() ? 1 : 0, arguments.size()).toArray();
        try {
            Object result = current.method.invoke(hasReceiver() ? arguments.get(0) : null, parameters);
            return mirror.word(current.method.getReturnType(), result);
        } catch (InvocationTargetException thrown) {
            return "threw";
        }
    }

    private String describe(Class<?> type) throws ReflectiveOperationException {
        Class<?> unsafe = Class.forName("jdk.internal.misc.Unsafe");
        Object isPending = unsafe.getMethod("shouldBeInitialized", Class.class).invoke(unsafe.getMethod("getUnsafe").invoke(null), type);
        Class<?> component = type.getComponentType();
        StringBuilder text = new StringBuilder(type.getName().split("/")[0].replace('.', '/'))
                .append(' ').append(type.getModifiers())
                .append(' ').append(type.isArray() || !(Boolean) isPending)
                .append(' ').append(mirror.classId(type.getSuperclass()))
                .append(' ').append(mirror.classId(component == null || component.isPrimitive() ? null : component));
        Arrays.stream(type.getInterfaces()).forEach(parent -> text.append(' ').append(mirror.classId(parent)));
        return text.toString();
    }

    private String find(Class<?> from, String name) {
        try {
            return String.valueOf(mirror.classId(Class.forName(name.replace('/', '.'), false, from.getClassLoader())));
        } catch (ClassNotFoundException | LinkageError absent) {
            return "-1";
        }
    }

    private String field(Class<?> owner, String name) {
        try {
            Field field = owner.getDeclaredField(name);
            String descriptor = MethodType.methodType(field.getType()).toMethodDescriptorString().substring(2);
            return mirror.fieldId(field) + " " + field.isAnnotationPresent(indyscope.Static.class) + " " + descriptor;
        } catch (NoSuchFieldException absent) {
            return "";
        }
    }
}
