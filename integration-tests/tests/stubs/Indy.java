import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Loads a class with some of its calls made by {@code invokedynamic}, as a language's compiler would make them. */
public final class Indy implements Opcodes {
    private static final Handle BOOTSTRAP = new Handle(H_INVOKESTATIC, "Indy", "bootstrap",
            MethodType.methodType(CallSite.class, MethodHandles.Lookup.class, String.class, MethodType.class, MethodHandle.class)
                    .toMethodDescriptorString(),
            false);

    private Indy() {}

    public static CallSite bootstrap(MethodHandles.Lookup caller, String name, MethodType type, MethodHandle target) {
        return new ConstantCallSite(target.asType(type));
    }

    /** Changes the calls of each method whose name starts with {@code prefix}. */
    public static Class<?> load(String className, String prefix) throws IOException, IllegalAccessException {
        ClassWriter writer = new ClassWriter(0);
        ClassVisitor rewriter = new ClassVisitor(ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
                return new Calls(super.visitMethod(access, name, descriptor, signature, thrown), prefix);
            }
        };
        try (InputStream in = Indy.class.getResourceAsStream(className + ".class")) {
            new ClassReader(in).accept(rewriter, 0);
        }
        return MethodHandles.lookup().defineClass(writer.toByteArray());
    }

    private static final class Calls extends MethodVisitor {
        private final String prefix;

        Calls(MethodVisitor next, String prefix) {
            super(ASM9, next);
            this.prefix = prefix;
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean ofInterface) {
            if (!name.startsWith(prefix)) {
                super.visitMethodInsn(opcode, owner, name, descriptor, ofInterface);
                return;
            }
            int kind = opcode == INVOKESTATIC ? H_INVOKESTATIC : ofInterface ? H_INVOKEINTERFACE : H_INVOKEVIRTUAL;
            String type = opcode == INVOKESTATIC ? descriptor : "(L" + owner + ";" + descriptor.substring(1);
            visitInvokeDynamicInsn(name, type, BOOTSTRAP, new Handle(kind, owner, name, descriptor, ofInterface));
        }
    }
}
