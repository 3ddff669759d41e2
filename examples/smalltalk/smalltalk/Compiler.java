package smalltalk;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Compiles one method, {@code Class >> pattern [ statements ]}, to a JVM class in one pass. */
final class Compiler implements Opcodes {
    private static final Pattern TOKEN = Pattern.compile(":=|>>|[A-Za-z]\\w*(:(?!=))?|\\d+|\\S");
    private static final String OBJ = "Lsmalltalk/Obj;";
    private static final String PRIMITIVES = "smalltalk/Primitives";
    private static final String BLOCK_TYPE = "([" + OBJ + OBJ + ")" + OBJ;
    private static final Handle SEND = new Handle(H_INVOKESTATIC, "smalltalk/Sends", "bootstrap",
            "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;"
                    + "Ljava/lang/String;Ljava/lang/String;)Ljava/lang/invoke/CallSite;", false);
    private static final AtomicInteger METHODS = new AtomicInteger();

    private final String className = "smalltalk/Method" + METHODS.incrementAndGet();
    private final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
    private final List<String> tokens;
    private final int line;
    /** The activation's variables: the arguments, self, and then each other name as it appears. */
    private final List<String> variables = new ArrayList<>();
    private int next;
    private String title;
    private int blocks;

    // Of the method or the block that is being compiled.
    private MethodVisitor code;
    private int activation;
    private int firstFreeLocal;
    private boolean inBlock;

    Compiler(String source, String file, int line) {
        tokens = TOKEN.matcher(source).results().map(MatchResult::group).collect(Collectors.toList());
        this.line = line;
        writer.visit(V11, ACC_FINAL, className, null, "java/lang/Object", null);
        writer.visitSource(file, null);
    }

    static MethodType methodType(int arguments) {
        return MethodType.methodType(Obj.class, Collections.nCopies(arguments + 1, Obj.class));
    }

    void define() throws ReflectiveOperationException {
        Behavior behavior = Behavior.named(take());
        expect(">>");
        String selector = pattern();
        title = behavior.name + ">>" + selector;
        MethodType type = methodType(variables.size());
        variables.add("self");
        method(type);
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle method = lookup.findStatic(lookup.defineClass(writer.toByteArray()), "run", type);
        behavior.define(selector, method);
    }

    private String pattern() {
        if (!isKeyword()) {
            return take();
        }
        StringBuilder selector = new StringBuilder();
        while (isKeyword()) {
            selector.append(take());
            variables.add(take());
        }
        return selector.toString();
    }

    private void method(MethodType type) {
        int parameters = type.parameterCount();
        begin("run", type.toMethodDescriptorString(), parameters, parameters + 1);
        Label start = new Label();
        Label end = new Label();
        code.visitTryCatchBlock(start, end, end, PRIMITIVES + "$Return");
        code.visitLdcInsn(parameters + (int) tokens.stream().filter(token -> token.startsWith(":")).count());
        code.visitTypeInsn(ANEWARRAY, "smalltalk/Obj");
        code.visitVarInsn(ASTORE, activation);
        for (int i = 0; i < parameters; i++) {
            store(variables.get(i), i);
        }
        code.visitLabel(start);
        expect("[");
        statements();
        code.visitLabel(end);
        code.visitVarInsn(ALOAD, activation);
        primitive("returned", "L" + PRIMITIVES + "$Return;[" + OBJ);
        code.visitInsn(ARETURN);
        code.visitMaxs(0, 0);
    }

    private void begin(String name, String descriptor, int activationLocal, int freeLocal) {
        code = writer.visitMethod(ACC_STATIC, name, descriptor, null, null);
        activation = activationLocal;
        firstFreeLocal = freeLocal;
        Label start = new Label();
        code.visitLabel(start);
        code.visitLineNumber(line, start);
    }

    /** Up to the closing bracket. Their value is that of the last. */
    private void statements() {
        boolean returns = accept("^");
        expression();
        if (accept(".")) {
            code.visitInsn(POP);
            statements();
            return;
        }
        if (returns && inBlock) {
            code.visitVarInsn(ALOAD, activation);
            primitive("returnFrom", OBJ + "[" + OBJ);
        }
        code.visitInsn(ARETURN);
        expect("]");
    }

    private void expression() {
        if (next + 1 < tokens.size() && tokens.get(next + 1).equals(":=")) {
            String name = take();
            take();
            expression();
            code.visitInsn(DUP);
            code.visitVarInsn(ASTORE, firstFreeLocal);
            store(name, firstFreeLocal);
            return;
        }
        binary();
        StringBuilder selector = new StringBuilder();
        int arguments = 0;
        for (; isKeyword(); arguments++) {
            selector.append(take());
            binary();
            code.visitInsn(SWAP);
        }
        if (arguments > 0) {
            send(selector.toString(), arguments);
        }
    }

    private void binary() {
        unary();
        while ("+*<,".contains(peek())) {
            String selector = take();
            unary();
            code.visitInsn(SWAP);
            send(selector, 1);
        }
    }

    private void unary() {
        primary();
        while (Character.isLetter(peek().charAt(0)) && !isKeyword()) {
            send(take(), 0);
        }
    }

    private void primary() {
        String token = take();
        if (token.equals("(")) {
            expression();
            expect(")");
        } else if (token.equals("[")) {
            block();
        } else if (Character.isDigit(token.charAt(0))) {
            code.visitLdcInsn(Long.parseLong(token));
            primitive("integer", "J");
        } else if (Character.isUpperCase(token.charAt(0))) {
            code.visitLdcInsn(token);
            primitive("example", "Ljava/lang/String;");
        } else if (variables.contains(token)) {
            code.visitVarInsn(ALOAD, activation);
            code.visitLdcInsn(variables.indexOf(token));
            code.visitInsn(AALOAD);
        } else {
            throw new IllegalArgumentException("line " + line + ": unknown name " + token);
        }
    }

    private void block() {
        MethodVisitor outer = code;
        int outerActivation = activation;
        int outerFreeLocal = firstFreeLocal;
        boolean outerInBlock = inBlock;
        String name = "block" + ++blocks;
        begin(name, BLOCK_TYPE, 0, 2);
        inBlock = true;
        if (accept(":")) {
            store(take(), 1);
            expect("|");
        }
        statements();
        code.visitMaxs(0, 0);
        code = outer;
        activation = outerActivation;
        firstFreeLocal = outerFreeLocal;
        inBlock = outerInBlock;
        code.visitLdcInsn(new Handle(H_INVOKESTATIC, className, name, BLOCK_TYPE, false));
        code.visitVarInsn(ALOAD, activation);
        primitive("block", "Ljava/lang/invoke/MethodHandle;[" + OBJ);
    }

    private void store(String name, int local) {
        if (!variables.contains(name)) {
            variables.add(name);
        }
        code.visitVarInsn(ALOAD, activation);
        code.visitLdcInsn(variables.indexOf(name));
        code.visitVarInsn(ALOAD, local);
        code.visitInsn(AASTORE);
    }

    private void send(String selector, int arguments) {
        code.visitInvokeDynamicInsn("send", methodType(arguments).toMethodDescriptorString(), SEND, selector, title);
    }

    private void primitive(String name, String parameters) {
        code.visitMethodInsn(INVOKESTATIC, PRIMITIVES, name, "(" + parameters + ")" + OBJ, false);
    }

    private boolean isKeyword() {
        return peek().length() > 1 && peek().endsWith(":");
    }

    private String peek() {
        if (next == tokens.size()) {
            throw new IllegalArgumentException("line " + line + ": the method ends too soon");
        }
        return tokens.get(next);
    }

    private String take() {
        String token = peek();
        next++;
        return token;
    }

    private boolean accept(String token) {
        boolean found = peek().equals(token);
        next += found ? 1 : 0;
        return found;
    }

    private void expect(String token) {
        if (!accept(token)) {
            throw new IllegalArgumentException("line " + line + ": expected " + token + " before " + peek());
        }
    }
}
