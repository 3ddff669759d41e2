import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.SimpleRemapper;

/** Makes the {@code invokedynamic} instructions that javac cannot. */
public final class IndySites implements Opcodes {
    private static final Map<String, CallSite> SITES = new ConcurrentHashMap<>();

    private IndySites() {}

    public static CallSite bootstrap(MethodHandles.Lookup caller, String name, MethodType type) {
        return SITES.remove(name);
    }

    /** An object whose one method passes its arguments to an instruction of that name, which links to {@code site}. */
    public static <T> T calling(Class<T> face, String name, CallSite site) throws ReflectiveOperationException {
        SITES.put(name, site);
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V11, ACC_PUBLIC, "Calls_" + name, null, "java/lang/Object", new String[] {Type.getInternalName(face)});

        MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);

        Method method = face.getMethods()[0];
        String descriptor = Type.getMethodDescriptor(method);
        code = writer.visitMethod(ACC_PUBLIC, method.getName(), descriptor, null, null);
        int slot = 1;
        for (Type parameter : Type.getArgumentTypes(method)) {
            code.visitVarInsn(parameter.getOpcode(ILOAD), slot);
            slot += parameter.getSize();
        }
        Method bootstrap = IndySites.class.getMethod("bootstrap", MethodHandles.Lookup.class, String.class, MethodType.class);
        code.visitInvokeDynamicInsn(
                name, descriptor, new Handle(H_INVOKESTATIC, "IndySites", "bootstrap", Type.getMethodDescriptor(bootstrap), false));
        code.visitInsn(Type.getReturnType(method).getOpcode(IRETURN));
        code.visitMaxs(0, 0);
        return face.cast(MethodHandles.lookup().defineClass(writer.toByteArray()).getConstructor().newInstance());
    }

    /** An object of a new copy of the class, which has a loader of its own. */
    public static Object ofCopy(Class<?> original) throws Exception {
        byte[] bytes = bytesOf(original);
        Class<?> copy = new ClassLoader(original.getClassLoader()) {
            Class<?> define() {
                return defineClass(null, bytes, 0, bytes.length);
            }
        }.define();
        return copy.getConstructor().newInstance();
    }

    /** An object of a copy of the class under another name, in the same loader. */
    public static Object ofNamesake(Class<?> original, String name) throws Exception {
        ClassWriter writer = new ClassWriter(0);
        new ClassReader(bytesOf(original)).accept(new ClassRemapper(writer, new SimpleRemapper(original.getName(), name)), 0);
        return MethodHandles.lookup().defineClass(writer.toByteArray()).getConstructor().newInstance();
    }

    public static byte[] bytesOf(Class<?> type) throws Exception {
        try (var in = type.getResourceAsStream("/" + type.getName() + ".class")) {
            return in.readAllBytes();
        }
    }
}
