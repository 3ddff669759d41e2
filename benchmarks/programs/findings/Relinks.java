import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.function.ToIntFunction;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** A runtime whose site caches one receiver class, and meets two. Fixed by keeping the earlier target. */
public final class Relinks {
    private static final boolean FIXED = Boolean.getBoolean("fixed");
    private static final int CALLS_PER_ROUND = 1000;
    private static final Object[] RECEIVERS = {"text", 7};
    private static final MethodHandle[] TARGETS = new MethodHandle[RECEIVERS.length];

    private static MutableCallSite site;
    private static MethodHandle miss;

    private Relinks() {}

    public static void main(String[] args) throws Exception {
        Class<?> caller = MethodHandles.lookup().defineClass(caller());
        @SuppressWarnings("unchecked")
        ToIntFunction<Object> size = (ToIntFunction<Object>) caller.getConstructor().newInstance();
        Rounds.serve(() -> {
            int total = 0;
            for (int i = 0; i < CALLS_PER_ROUND; i++) {
                total += size.applyAsInt(RECEIVERS[i % RECEIVERS.length]);
            }
            return total;
        });
    }

    static CallSite bootstrap(MethodHandles.Lookup lookup, String name, MethodType type)
            throws ReflectiveOperationException {
        miss = lookup.findStatic(Relinks.class, "miss", type);
        return site = new MutableCallSite(miss);
    }

    static int miss(Object receiver) throws ReflectiveOperationException {
        int index = receiver instanceof String ? 0 : 1;
        if (TARGETS[index] == null) {
            MethodHandle test = MethodHandles.lookup().bind(receiver.getClass(), "isInstance", methodType(boolean.class, Object.class));
            MethodHandle answer = MethodHandles.dropArguments(MethodHandles.constant(int.class, index), 0, Object.class);
            TARGETS[index] = MethodHandles.guardWithTest(test, answer, FIXED ? site.getTarget() : miss);
        }
        site.setTarget(TARGETS[index]);
        return index;
    }

    /** Java has no syntax for the instruction. */
    private static byte[] caller() {
        String type = "(Ljava/lang/Object;)I";
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        String[] interfaces = {"java/util/function/ToIntFunction"};
        writer.visit(Opcodes.V11, Opcodes.ACC_PUBLIC, "Caller", null, "java/lang/Object", interfaces);
        writer.visitSource("Relinks.java", null);

        MethodVisitor code = writer.visitMethod(Opcodes.ACC_PUBLIC, "<init>", "()V", null, null);
        code.visitVarInsn(Opcodes.ALOAD, 0);
        code.visitMethodInsn(Opcodes.INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        code.visitInsn(Opcodes.RETURN);
        code.visitMaxs(0, 0);

        code = writer.visitMethod(Opcodes.ACC_PUBLIC, "applyAsInt", type, null, null);
        Label start = new Label();
        code.visitLabel(start);
        code.visitLineNumber(new Throwable().getStackTrace()[0].getLineNumber(), start); // finding
        code.visitVarInsn(Opcodes.ALOAD, 1);
        MethodType bootstrap = methodType(CallSite.class, MethodHandles.Lookup.class, String.class, MethodType.class);
        code.visitInvokeDynamicInsn(
                "size", type, new Handle(Opcodes.H_INVOKESTATIC, "Relinks", "bootstrap", bootstrap.toMethodDescriptorString(), false));
        code.visitInsn(Opcodes.IRETURN);
        code.visitMaxs(0, 0);
        return writer.toByteArray();
    }
}
