package java.lang.invoke;

import static java.lang.invoke.IndyscopeHandles.ofStatic;
import static java.lang.invoke.IndyscopeHandles.ofVirtual;
import static java.lang.invoke.IndyscopeJRubyInternals.callGetter;

import java.util.Arrays;
import jdk.internal.vm.annotation.ForceInline;

/**
 * A method call whose site has failed over to JRuby's uncached path, or a call of a core method that does a lookup of
 * its own: {@code send}, {@code respond_to?}, {@code kind_of?} and {@code Module#===}.
 *
 * <p>{@code public_send} is left out, since it has a frame in backtraces.
 */
final class IndyscopeJRubyCallLinker extends IndyscopeJRubyLinker {
    /** A map lookup, a write to the shared site, and two calls that are not inlined. */
    private static final int LOOKUP_COST = 30;
    /** A walk along the ancestors. */
    private static final int KIND_OF_COST = 15;

    private static final MethodHandle ENTER_FAILED_SITE = ofVirtual(IndyscopeJRubyCallLinker.class, "enterFailedSite", void.class, Object.class);
    private static final MethodHandle GET_SELECTOR = ofVirtual(IndyscopeJRubyCallLinker.class, "getSelector", Object.class, Object[].class);
    private static final MethodHandle DROP_SELECTOR = ofVirtual(IndyscopeJRubyCallLinker.class, "dropSelector", Object[].class, Object[].class);
    private static final MethodHandle SELECT = ofStatic(IndyscopeJRubyCallLinker.class, "select", Object.class, boolean.class, Object.class, Object.class);

    /** What the site's name and arguments suggest. Each entry checks that the receiver has the core method. */
    private enum Operation { CALL, SEND, SPLAT_SEND, RESPOND_TO, KIND_OF, CASE_EQUALITY }

    private final CallSite site;
    private final String name;
    private final int flags;
    private final int self;
    private final int arity;
    private final boolean isFunctional;
    private final Operation operation;
    private final MethodHandle selectorReader;

    IndyscopeJRubyCallLinker(IndyscopeJRubyInternals jruby, CallSite site) throws ReflectiveOperationException {
        super(jruby, site);
        this.site = site;
        name = (String) jruby.siteName.of(site);
        flags = jruby.siteFlags.intOf(site);
        arity = jruby.siteArity.intOf(site);
        isFunctional = jruby.siteIsFunctional.booleanOf(site);
        self = isFunctional ? 1 : 2;
        // Flags describe keywords and splats, and a bound site ends a literal block's life after the call.
        boolean isPlain = flags == (arity == IndyscopeJRubyInvokers.VARIABLE_ARITY ? jruby.splatFlags : 0);
        operation = isPlain && !jruby.siteHasLiteralBlock.booleanOf(site) ? classify(name, arity) : Operation.CALL;
        selectorReader = operation == Operation.SPLAT_SEND ? GET_SELECTOR.bindTo(this) : null;
        if (operation == Operation.CALL && !hasFailed()) {
            throw IndyscopeCacheBailout.RUNTIME_CACHE.bailout();
        }
    }

    private static Operation classify(String name, int arity) {
        switch (name) {
            case "send":
            case "__send__":
                return arity == 0 ? Operation.CALL : arity > 0 ? Operation.SEND : Operation.SPLAT_SEND;
            case "respond_to?":
                return arity == 1 || arity == 2 ? Operation.RESPOND_TO : Operation.CALL;
            case "kind_of?":
            case "is_a?":
                return arity == 1 ? Operation.KIND_OF : Operation.CALL;
            case "===":
                return arity == 1 ? Operation.CASE_EQUALITY : Operation.CALL;
            default:
                return Operation.CALL;
        }
    }

    /** JRuby never binds a failed site again. */
    private boolean hasFailed() {
        return IndyscopeJRubyInternals.getBoundMethodName(site).startsWith("fail");
    }

    /** The first guard is on the receiver's class. There are more only if the arguments suit the site's operation. */
    @Override
    IndyscopeGuard[] getGuards(Object[] arguments) throws Throwable {
        IndyscopeGuard receiver = IndyscopeGuard.onKey(self, jruby.getMetaClass, arguments[self]);
        if (operation == Operation.CALL) {
            return new IndyscopeGuard[] {receiver};
        }
        Object first = arguments[self + 1];
        if (operation == Operation.SPLAT_SEND) {
            IndyscopeGuard selector = IndyscopeGuard.onKey(self + 1, selectorReader, first);
            return selector.expected == null ? new IndyscopeGuard[] {receiver} : new IndyscopeGuard[] {receiver, selector};
        }
        if (operation == Operation.CASE_EQUALITY && jruby.moduleClass.isInstance(arguments[self])) {
            return new IndyscopeGuard[] {receiver, IndyscopeGuard.onIdentity(self, arguments[self]), IndyscopeGuard.onKey(self + 1, jruby.getMetaClass, first)};
        }
        if (operation == Operation.CASE_EQUALITY || !(operation == Operation.KIND_OF ? jruby.moduleClass : jruby.symbolClass).isInstance(first)) {
            return new IndyscopeGuard[] {receiver};
        }
        IndyscopeGuard key = IndyscopeGuard.onIdentity(self + 1, first);
        if (operation != Operation.RESPOND_TO || arity == 1) {
            return new IndyscopeGuard[] {receiver, key};
        }
        Object includesPrivate = arguments[self + 2];
        return jruby.booleanClass.isInstance(includesPrivate)
                ? new IndyscopeGuard[] {receiver, key, IndyscopeGuard.onIdentity(self + 2, includesPrivate)}
                : new IndyscopeGuard[] {receiver};
    }

    @Override
    Object[] findDependencies(IndyscopeGuard[] guards) {
        boolean testsArgument = operation == Operation.CASE_EQUALITY && guards.length > 1;
        return new Object[] {guards[0].expected, guards[testsArgument ? 2 : 0].expected};
    }

    @Override
    Resolution resolve(IndyscopeGuard[] guards) throws Throwable {
        Object metaClass = guards[0].expected;
        IndyscopeJRubyInternals.Method found = jruby.findMethod(metaClass, name);
        if (found.visibility == null || !isFunctional && found.visibility.equals("PRIVATE")) {
            throw IndyscopeJRubyBailout.METHOD_MISSING.bailout();
        }
        if (!isFunctional && found.visibility.equals("PROTECTED")) {
            throw IndyscopeJRubyBailout.PROTECTED_METHOD.bailout();
        }
        Resolution resolution = guards.length > 1 ? resolveCoreMethod(found, guards) : null;
        if (resolution == null && !hasFailed()) {
            throw IndyscopeCacheBailout.RUNTIME_CACHE.bailout();
        }
        // With no arguments, the failed path passes an empty array.
        return resolution != null ? resolution : resolveCall(found, metaClass, name, self + 1, arity, arity == 0);
    }

    /** Returns null unless {@code found} is the core method of the site's operation, and the guards decide its result. */
    private Resolution resolveCoreMethod(IndyscopeJRubyInternals.Method found, IndyscopeGuard[] guards) throws Throwable {
        Object metaClass = guards[0].expected;
        Object key = guards[1].expected;
        if (operation == Operation.KIND_OF) {
            return found.isBuiltIn("RubyKernel", "kind_of_p") ? resolveKindOf(key, metaClass, self) : null;
        }
        if (operation == Operation.CASE_EQUALITY) {
            return found.isBuiltIn("RubyModule", "op_eqq") ? resolveKindOf(key, guards[2].expected, self + 1) : null;
        }
        String selector = (String) callGetter(key, "idString", String.class);
        if (operation == Operation.RESPOND_TO) {
            boolean includesPrivate = arity == 2 && guards[2].expected == jruby.getBoolean(metaClass, true);
            return found.isBuiltIn("RubyKernel", "respond_to_p") ? resolveRespondTo(metaClass, selector, includesPrivate) : null;
        }
        if (!found.isBuiltIn("RubyKernel", "send") && !found.isBuiltIn("RubyBasicObject", "send")) {
            return null;
        }
        IndyscopeJRubyInternals.Method sent = jruby.findMethod(metaClass, selector);
        if (sent.visibility == null) {
            throw IndyscopeJRubyBailout.METHOD_MISSING.bailout();
        }
        if (operation == Operation.SPLAT_SEND) {
            return resolveSplatSend(sent, selector);
        }
        return resolveCall(sent, metaClass, selector, self + 2, arity - 1, arity > IndyscopeJRubyInvokers.MAX_SPECIFIC_ARITY);
    }

    private Resolution resolveCall(
            IndyscopeJRubyInternals.Method found, Object metaClass, String methodName, int firstArgument, int argumentCount, boolean passesArray)
            throws Throwable {
        Object compiled = IndyscopeJRubyInvokers.findCompiledMethod(jruby, found.method);
        Object accessor = IndyscopeJRubyInvokers.findAttributeAccessor(jruby, found.method, metaClass, argumentCount);
        Object nil = accessor == null ? null : jruby.getNil(metaClass);
        return new Resolution(LOOKUP_COST, found.method, found.sourceModule, compiled, methodName) {
            @Override
            MethodHandle buildTarget() throws Throwable {
                MethodHandle invoker = accessor != null
                        ? IndyscopeJRubyInvokers.buildAttributeInvoker(jruby, accessor, nil, argumentCount)
                        : IndyscopeJRubyInvokers.buildInvoker(jruby, found, compiled, methodName, argumentCount, passesArray);
                return addPrologue(adaptInvoker(invoker, self, firstArgument));
            }
        };
    }

    private Resolution resolveSplatSend(IndyscopeJRubyInternals.Method sent, String selector) throws Throwable {
        Object compiled = IndyscopeJRubyInvokers.findCompiledMethod(jruby, sent.method);
        MethodHandle dropSelector = DROP_SELECTOR.bindTo(this).asType(MethodType.methodType(jruby.arrayClass, jruby.arrayClass));
        return new Resolution(LOOKUP_COST, sent.method, sent.sourceModule, compiled) {
            @Override
            MethodHandle buildTarget() throws Throwable {
                MethodHandle invoker = IndyscopeJRubyInvokers.buildInvoker(jruby, sent, compiled, selector, arity, true);
                return addPrologue(adaptInvoker(MethodHandles.filterArguments(invoker, 2, dropSelector), self, self + 1));
            }
        };
    }

    /** Returns the symbol that {@code arguments} start with, or null. A hash at their end may stand for keywords, and gives null too. */
    @ForceInline
    @IndyscopeHidden
    private Object getSelector(Object[] arguments) {
        boolean isPlain = arguments.length > 0 && jruby.symbolClass.isInstance(arguments[0]) && !jruby.hashClass.isInstance(arguments[arguments.length - 1]);
        return isPlain ? arguments[0] : null;
    }

    @ForceInline
    @IndyscopeHidden
    private Object[] dropSelector(Object[] arguments) {
        return Arrays.copyOfRange(arguments, 1, arguments.length, jruby.arrayClass.asSubclass(Object[].class));
    }

    private Resolution resolveRespondTo(Object metaClass, String selector, boolean includesPrivate) throws Throwable {
        Object method = jruby.findMethod(metaClass, selector).method;
        MethodHandle respondsTo = ofStatic(jruby.load("runtime.Helpers"), "respondsToMethod", boolean.class, jruby.methodClass, boolean.class);
        boolean responds = (int) respondsTo.invokeBasic(method, includesPrivate ? 0 : 1) != 0;
        if (!responds && !jruby.findMethod(metaClass, "respond_to_missing?").isBuiltIn("RubyKernel", "respond_to_missing_p")) {
            return null;
        }
        return resolveConstant(responds ? LOOKUP_COST : 2 * LOOKUP_COST, jruby.getBoolean(metaClass, responds));
    }

    /** {@code position} is that of the tested object, whose class is {@code metaClass}. */
    private Resolution resolveKindOf(Object module, Object metaClass, int position) throws Throwable {
        Class<?> testClass = jruby.load("RubyModule$KindOf");
        Object test = new IndyscopeField(jruby.moduleClass, "kindOf", testClass).of(module);
        if (test.getClass() == testClass) {
            boolean isKind = (int) ofVirtual(jruby.moduleClass, "hasAncestor", boolean.class, jruby.moduleClass).invokeBasic(metaClass, module) != 0;
            return resolveConstant(KIND_OF_COST, jruby.getBoolean(module, isKind));
        }
        // A core class tests the object's Java class instead.
        MethodHandle toRuby = MethodHandles.insertArguments(SELECT, 1, jruby.getBoolean(module, true), jruby.getBoolean(module, false));
        return new Resolution(addSiteCost(KIND_OF_COST), test) {
            @Override
            MethodHandle buildTarget() {
                MethodHandle isKind = ofVirtual(testClass, "isKindOf", boolean.class, jruby.objectClass, jruby.moduleClass).bindTo(test);
                return addPrologue(adaptToSite(MethodHandles.filterReturnValue(MethodHandles.insertArguments(isKind, 1, module), toRuby), position));
            }
        };
    }

    private Resolution resolveConstant(int cost, Object result) {
        return new Resolution(addSiteCost(cost), result) {
            @Override
            MethodHandle buildTarget() {
                return addPrologue(IndyscopeHandles.constant(type, result));
            }
        };
    }

    /** Returns {@code cost}, that of a core method, plus that of finding this method. */
    private int addSiteCost(int cost) {
        return hasFailed() ? cost + LOOKUP_COST : cost;
    }

    /** Returns {@code target} after what JRuby's own path does to the thread's state. */
    private MethodHandle addPrologue(MethodHandle target) {
        MethodHandle prologue = hasFailed()
                ? ENTER_FAILED_SITE.bindTo(this).asType(jruby.clearCallInfo.type())
                : flags == 0 ? jruby.clearCallInfo : MethodHandles.insertArguments(jruby.setCallInfo, 1, flags);
        return MethodHandles.foldArguments(target, prologue);
    }

    @ForceInline
    @IndyscopeHidden
    private void enterFailedSite(Object context) throws Throwable {
        jruby.pollEvents.invokeBasic(context);
        jruby.setCallInfo.invokeBasic(context, flags);
        // This call would have evicted the site's one cached method, whose next caller is then checked for protected access.
        if (!isFunctional && (Object) jruby.getSiteCache.invokeBasic((Object) site) != jruby.nullCacheEntry) {
            jruby.setSiteCache.invokeBasic((Object) site, jruby.nullCacheEntry);
        }
    }

    @ForceInline
    @IndyscopeHidden
    private static Object select(boolean condition, Object ifTrue, Object ifFalse) {
        return condition ? ifTrue : ifFalse;
    }
}
