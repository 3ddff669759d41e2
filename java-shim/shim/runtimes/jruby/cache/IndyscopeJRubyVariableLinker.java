package java.lang.invoke;

/** A read or write of an instance variable that has seen more classes than JRuby caches. */
final class IndyscopeJRubyVariableLinker extends IndyscopeJRubyLinker {
    /** A map lookup, a write to the shared site, and a handle that is not inlined. */
    private static final int LOOKUP_COST = 25;

    private final String name;
    /** Whether a read gives JRuby's marker for an unset variable, in place of nil. */
    private final boolean readsRawValue;

    IndyscopeJRubyVariableLinker(IndyscopeJRubyInternals jruby, CallSite site) throws ReflectiveOperationException {
        super(jruby, site);
        name = (String) new IndyscopeField(site.getClass(), "name", String.class).of(site);
        readsRawValue = new IndyscopeField(site.getClass(), "rawValue", boolean.class).booleanOf(site);
    }

    /** A failed write keeps one guard in front of its uncached path, so only the accessor that that path stores shows it. */
    static boolean hasFailed(IndyscopeJRubyInternals jruby, CallSite site) {
        return jruby.variableSiteAccessor.of(site) != jruby.dummyAccessor || IndyscopeJRubyInternals.getBoundMethodName(site).endsWith("Fail");
    }

    @Override
    IndyscopeGuard[] getGuards(Object[] arguments) throws Throwable {
        return new IndyscopeGuard[] {IndyscopeGuard.onKey(0, jruby.getRealClass, arguments[0])};
    }

    @Override
    Object[] findDependencies(IndyscopeGuard[] guards) {
        return new Object[0];
    }

    @Override
    Resolution resolve(IndyscopeGuard[] guards) throws Throwable {
        Object accessor = IndyscopeJRubyInvokers.findAccessor(jruby, guards[0].expected, name);
        if (accessor == null) {
            throw IndyscopeJRubyBailout.UNSET_VARIABLE.bailout();
        }
        Object unset = readsRawValue
                ? jruby.getStatic("ir.operands.UndefinedValue", "UNDEFINED", jruby.load("ir.operands.UndefinedValue"))
                : jruby.getNil(guards[0].expected);
        return new Resolution(LOOKUP_COST) {
            @Override
            MethodHandle buildTarget() throws Throwable {
                return type.returnType() == void.class
                        ? adaptToSite(IndyscopeJRubyInvokers.buildSetter(accessor), 0, 1)
                        : adaptToSite(IndyscopeJRubyInvokers.buildGetter(accessor, unset), 0);
            }
        };
    }
}
