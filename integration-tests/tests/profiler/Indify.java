import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VolatileCallSite;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * A runtime that no adapter knows. Runs a main class with each call of a static method named
 * {@code indy...} turned into an invokedynamic of that name.
 */
public final class Indify extends ClassLoader {
    /** The sites that the program may relink, by name. */
    public static final Map<String, CallSite> SITES = new ConcurrentHashMap<>();

    private static final Handle BOOTSTRAP = new Handle(Opcodes.H_INVOKESTATIC, "Indify", "bootstrap",
            MethodType.methodType(CallSite.class, MethodHandles.Lookup.class, String.class, MethodType.class,
                    MethodHandle.class).toMethodDescriptorString(), false);

    public static void main(String[] args) throws Throwable {
        MethodType type = MethodType.methodType(void.class, String[].class);
        MethodHandles.lookup().findStatic(new Indify().loadClass(args[0]), "main", type)
                .invokeExact(Arrays.copyOfRange(args, 1, args.length));
    }

    public static CallSite bootstrap(MethodHandles.Lookup caller, String name, MethodType type, MethodHandle target)
            throws InterruptedException {
        switch (name) {
            case "indyMutable":
                SITES.put(name, new MutableCallSite(target));
                return SITES.get(name);
            case "indyVolatile":
                SITES.put(name, new VolatileCallSite(target));
                return SITES.get(name);
            case "indyUnlinkable":
                throw new IllegalStateException("no such operation");
            case "indyMistyped":
                return new ConstantCallSite(MethodHandles.zero(double.class));
            case "indySlowToLink":
                Thread.sleep(100);
                return new ConstantCallSite(target);
            default:
                return new ConstantCallSite(target);
        }
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (name.contains(".") || name.startsWith("Indify")) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
            return loaded;
        }
        try (InputStream in = getSystemResourceAsStream(name.concat(".class"))) {
            ClassWriter writer = new ClassWriter(0);
            new ClassReader(in).accept(new Rewriter(writer), 0);
            byte[] bytes = writer.toByteArray();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException unreadable) {
            throw new ClassNotFoundException(name, unreadable);
        }
    }

    private static final class Rewriter extends ClassVisitor {
        Rewriter(ClassVisitor next) {
            super(Opcodes.ASM9, next);
        }

        @Override
        public MethodVisitor visitMethod(int access, String method, String type, String signature, String[] thrown) {
            return new MethodVisitor(api, super.visitMethod(access, method, type, signature, thrown)) {
                @Override
                public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean itf) {
                    if (name.startsWith("indy")) {
                        Handle target = new Handle(Opcodes.H_INVOKESTATIC, owner, name, descriptor, false);
                        visitInvokeDynamicInsn(name, descriptor, BOOTSTRAP, target);
                    } else {
                        super.visitMethodInsn(opcode, owner, name, descriptor, itf);
                    }
                }
            };
        }
    }
}
