package demo;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/**
 * Compiles a script to a class, since javac cannot emit an {@code invokedynamic} with a bootstrap method of one's own.
 * Each line is a product of an item's properties, and the result is the sum of the lines. See JVMS chapter 4.
 */
final class ScriptCompiler {
    private static final int UTF8 = 1, CLASS = 7, METHOD_REF = 10, NAME_AND_TYPE = 12, METHOD_HANDLE = 15, DYNAMIC_CALL = 18;
    private static final int LCONST_0 = 0x09, LCONST_1 = 0x0a, ALOAD_0 = 0x2a, LADD = 0x61, LMUL = 0x69;
    private static final int LRETURN = 0xad, INVOKEDYNAMIC = 0xba;
    private static final int REF_INVOKE_STATIC = 6, ACC_STATIC = 0x08, JAVA_11 = 55;
    /** The sum, the product and one factor, of two slots each. */
    private static final int MAX_STACK = 6;
    private static final String BOOTSTRAP_DESCRIPTOR =
            "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;";

    private final Buffer constants = new Buffer();
    private int constantCount;

    private ScriptCompiler() {}

    /** Returns a handle of {@link PropertySite#TYPE} that runs {@code lines}, which stack traces show as {@code fileName}. */
    static MethodHandle compile(String fileName, String... lines) {
        try {
            Class<?> script = MethodHandles.lookup().defineClass(new ScriptCompiler().writeClass(fileName, lines));
            return MethodHandles.lookup().findStatic(script, "run", PropertySite.TYPE);
        } catch (IOException | ReflectiveOperationException cause) {
            throw new IllegalStateException("cannot compile " + fileName, cause);
        }
    }

    private byte[] writeClass(String fileName, String[] lines) throws IOException {
        int descriptor = addText(PropertySite.TYPE.toMethodDescriptorString());
        int bootstrapName = addConstant(NAME_AND_TYPE, addText("bootstrap"), addText(BOOTSTRAP_DESCRIPTOR));
        int bootstrapMethod = addConstant(METHOD_REF, addClass("demo/PropertySite"), bootstrapName);
        constants.putBytes(METHOD_HANDLE, REF_INVOKE_STATIC).putShorts(bootstrapMethod);
        int bootstrapHandle = ++constantCount;

        // No flags, interfaces or fields, one method with one attribute, and two attributes of the class.
        Buffer body = new Buffer().putShorts(0, addClass("demo/Script"), addClass("java/lang/Object"), 0, 0);
        body.putShorts(1, ACC_STATIC, addText("run"), descriptor, 1, addText("Code")).putSized(writeCode(lines, descriptor));
        body.putShorts(2, addText("SourceFile")).putSized(new Buffer().putShorts(addText(fileName)));
        body.putShorts(addText("BootstrapMethods")).putSized(new Buffer().putShorts(1, bootstrapHandle, 0));

        Buffer classFile = new Buffer().putShorts(0xcafe, 0xbabe, 0, JAVA_11, constantCount + 1);
        constants.writeTo(classFile);
        body.writeTo(classFile);
        return classFile.toByteArray();
    }

    /** Returns the {@code Code} attribute's contents. {@code descriptor} is the constant for each site's type. */
    private Buffer writeCode(String[] lines, int descriptor) throws IOException {
        Buffer code = new Buffer().putBytes(LCONST_0);
        Buffer lineNumbers = new Buffer().putShorts(lines.length);
        for (int line = 0; line < lines.length; line++) {
            lineNumbers.putShorts(code.size(), line + 1);
            code.putBytes(LCONST_1);
            for (String property : lines[line].split(" \\* ")) {
                int site = addConstant(DYNAMIC_CALL, 0, addConstant(NAME_AND_TYPE, addText(property), descriptor));
                code.putBytes(ALOAD_0, INVOKEDYNAMIC).putShorts(site, 0).putBytes(LMUL);
            }
            code.putBytes(LADD);
        }
        // One local, no exception handlers, and one attribute.
        Buffer attribute = new Buffer().putShorts(MAX_STACK, 1).putSized(code.putBytes(LRETURN));
        return attribute.putShorts(0, 1, addText("LineNumberTable")).putSized(lineNumbers);
    }

    private int addText(String text) throws IOException {
        new DataOutputStream(constants.putBytes(UTF8)).writeUTF(text);
        return ++constantCount;
    }

    private int addClass(String internalName) throws IOException {
        return addConstant(CLASS, addText(internalName));
    }

    private int addConstant(int tag, int... indexes) {
        constants.putBytes(tag).putShorts(indexes);
        return ++constantCount;
    }

    /** Big-endian output. */
    private static final class Buffer extends ByteArrayOutputStream {
        Buffer putBytes(int... values) {
            for (int value : values) {
                write(value);
            }
            return this;
        }

        Buffer putShorts(int... values) {
            for (int value : values) {
                putBytes(value >> 8, value);
            }
            return this;
        }

        /** Appends the length of {@code contents} in four bytes, and then {@code contents}. */
        Buffer putSized(Buffer contents) throws IOException {
            contents.writeTo(putShorts(contents.size() >> 16, contents.size()));
            return this;
        }
    }
}
