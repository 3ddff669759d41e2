package java.lang.invoke;

import static java.lang.invoke.IndyscopeJRubyInternals.callGetter;

/**
 * A {@code super} call, which JRuby looks up anew each time. The site takes the context, the caller, the receiver and the
 * class that defines the calling method. In a module's method, the class and the name come from the frame instead.
 */
final class IndyscopeJRubySuperLinker extends IndyscopeJRubyLinker {
    /** An array of the arguments, a map lookup, and two calls that are not inlined. */
    private static final int LOOKUP_COST = 25;

    private static final int SELF = 2;
    private static final int DEFINING_CLASS = 3;
    private static final int FIRST_ARGUMENT = 4;

    private final boolean usesFrame;
    private final boolean isInClassMethod;
    private final String superName;
    private final int flags;
    /** Which arguments are splatted, or null if none is. */
    private final boolean[] splatMap;

    /** {@code kind} is the simple name of the class of {@code site}. */
    IndyscopeJRubySuperLinker(IndyscopeJRubyInternals jruby, CallSite site, String kind) throws ReflectiveOperationException {
        super(jruby, site);
        usesFrame = kind.equals("UnresolvedSuperInvokeSite");
        isInClassMethod = kind.equals("ClassSuperInvokeSite");
        if (!usesFrame && !isInClassMethod && !kind.equals("InstanceSuperInvokeSite")) {
            throw IndyscopeJRubyBailout.LITERAL_BLOCK_SUPER.bailout();
        }
        superName = (String) new IndyscopeField(site.getClass(), "superName", String.class).of(site);
        flags = jruby.siteFlags.intOf(site);
        boolean[] splats = (boolean[]) new IndyscopeField(site.getClass(), "splatMap", boolean[].class).of(site);
        boolean hasSplat = false;
        for (int i = 0; splats != null && i < splats.length; i++) {
            hasSplat |= splats[i];
        }
        splatMap = hasSplat ? splats : null;
    }

    @Override
    IndyscopeGuard[] getGuards(Object[] arguments) throws Throwable {
        if (usesFrame) {
            return new IndyscopeGuard[] {IndyscopeGuard.onKey(0, jruby.getFrameClass, arguments[0]), IndyscopeGuard.onKey(0, jruby.getFrameName, arguments[0])};
        }
        Object defining = arguments[DEFINING_CLASS];
        return new IndyscopeGuard[] {
            isInClassMethod ? IndyscopeGuard.onKey(DEFINING_CLASS, jruby.getMetaClass, defining) : IndyscopeGuard.onIdentity(DEFINING_CLASS, defining)
        };
    }

    @Override
    Object[] findDependencies(IndyscopeGuard[] guards) throws Throwable {
        return new Object[] {guards[0].expected, findSuperclass(guards[0].expected)};
    }

    @Override
    MethodHandle emitEntry(IndyscopeGuardChain chain, IndyscopeCacheEntry entry) throws Throwable {
        if (jruby.getSplitSuperCapture != null) {
            chain.read(jruby.getSplitSuperCapture, 0);
            chain.testIdentity(IndyscopeGuardChain.READ_VALUE, null);
        }
        return super.emitEntry(chain, entry);
    }

    private Object findSuperclass(Object module) throws Throwable {
        if (module == null) {
            throw IndyscopeJRubyBailout.OUTSIDE_METHOD.bailout();
        }
        Object superclass = usesFrame
                ? (Object) IndyscopeHandles.ofStatic(jruby.helpersClass, "searchNormalSuperclass", jruby.rubyClass, jruby.moduleClass).invokeBasic(module)
                : callGetter(callGetter(module, "getMethodLocation", jruby.moduleClass), "getSuperClass", jruby.rubyClass);
        if (superclass == null) {
            throw IndyscopeJRubyBailout.METHOD_MISSING.bailout();
        }
        return superclass;
    }

    @Override
    Resolution resolve(IndyscopeGuard[] guards) throws Throwable {
        String name = usesFrame ? (String) guards[1].expected : superName;
        if (name == null) {
            throw IndyscopeJRubyBailout.OUTSIDE_METHOD.bailout();
        }
        Object superclass = findSuperclass(guards[0].expected);
        IndyscopeJRubyInternals.Method found = jruby.findMethod(superclass, name);
        if (found.visibility == null) {
            throw IndyscopeJRubyBailout.METHOD_MISSING.bailout();
        }
        if (found.method.getClass().getName().startsWith("org.jruby.java.")) {
            throw IndyscopeJRubyBailout.JAVA_SUPER.bailout();
        }
        Object compiled = IndyscopeJRubyInvokers.findCompiledMethod(jruby, found.method);
        return new Resolution(LOOKUP_COST, superclass, found.method, found.sourceModule, compiled) {
            @Override
            MethodHandle buildTarget() throws Throwable {
                MethodHandle target = adaptInvoker(buildInvoker(found, compiled, name), SELF, FIRST_ARGUMENT);
                return MethodHandles.foldArguments(target, MethodHandles.insertArguments(jruby.setCallInfo, 1, flags));
            }
        };
    }

    private MethodHandle buildInvoker(IndyscopeJRubyInternals.Method found, Object compiled, String name) throws Throwable {
        int arity = type.parameterCount() - FIRST_ARGUMENT - (hasBlock() ? 1 : 0);
        if (splatMap == null) {
            return IndyscopeJRubyInvokers.buildInvoker(jruby, found, compiled, name, arity, true);
        }
        MethodHandle invoker = IndyscopeJRubyInvokers.buildInvoker(jruby, found, compiled, name, IndyscopeJRubyInvokers.VARIABLE_ARITY, true);
        MethodHandle splat = IndyscopeHandles.ofStatic(jruby.helpersClass, "splatArguments", jruby.arrayClass, jruby.arrayClass, boolean[].class);
        return MethodHandles.filterArguments(invoker, 2, MethodHandles.insertArguments(splat, 1, (Object) splatMap)).asCollector(2, jruby.arrayClass, arity);
    }
}
