//! Recognizes the mechanisms of dispatch by the runtime's frames.

use crate::{Frame, Mechanism, Owner};

/// A prefix of the class name, prefixes of the method name (none for any), and their mechanism.
/// The first matching row counts.
const FRAME_RULES: &[(&str, &[&str], Mechanism)] = {
    use Mechanism::*;
    const MOP_METHODS: &[&str] = &["invokeMethod", "getProperty", "setProperty"];
    &[
        ("groovy.lang.Missing", &["<init>"], Exceptions),
        ("org.codehaus.groovy.runtime.metaclass.Missing", &["<init>"], Exceptions),
        ("groovy.lang.MetaClassImpl", &["invokeMissing", "invokeStaticMissing"], MethodMissing),
        ("org.codehaus.groovy.runtime.metaclass.ClosureMetaClass", &[], ClosureResolution),
        ("groovy.lang.Closure", MOP_METHODS, ClosureResolution),
        ("groovy.lang.Script", MOP_METHODS, MethodLookup),
        ("groovy.lang.GroovyObject", MOP_METHODS, MethodLookup),
        (
            "org.codehaus.groovy.runtime.ScriptBytecodeAdapter",
            &["invoke", "getProperty", "setProperty", "getGroovyObject", "setGroovyObject"],
            MethodLookup,
        ),
        (
            "org.codehaus.groovy.runtime.callsite.",
            &["call", "acceptGet", "defaultCall"],
            CacheLookup,
        ),
        ("org.codehaus.groovy.vmplugin.v8.IndyInterface", &["fromCache"], CacheLookup),
        ("org.codehaus.groovy.vmplugin.v8.CacheableCallSite", &[], CacheLookup),
        ("org.jruby.runtime.callsite.Refined", &[], Refinements),
        ("org.jruby.RubyModule", &["searchWithRefinements"], Refinements),
        ("org.jruby.runtime.Helpers", &["callMethodMissing", "selectMethodMissing"], MethodMissing),
        ("org.jruby.runtime.Helpers$MethodMissing", &[], MethodMissing),
    ]
};

impl Mechanism {
    /// Returns the mechanism that a frame of `class` and `method` proves, if any.
    pub fn from_frame(class: &str, method: &str) -> Option<Mechanism> {
        let matches = |(class_prefix, methods, _): &&(&str, &[&str], Mechanism)| {
            class.starts_with(class_prefix)
                && (methods.is_empty() || methods.iter().any(|name| method.starts_with(name)))
        };
        FRAME_RULES.iter().find(matches).map(|&(_, _, mechanism)| mechanism)
    }

    /// Returns the name that reports show.
    pub fn label(self) -> &'static str {
        match self {
            Mechanism::MethodHandles => "method handles",
            Mechanism::TypeTests => "type tests",
            Mechanism::CacheLookup => "cache lookup",
            Mechanism::Reflection => "reflection",
            Mechanism::MethodLookup => "method lookup",
            Mechanism::ClosureResolution => "closure resolution",
            Mechanism::MethodMissing => "method_missing",
            Mechanism::Refinements => "refinements",
            Mechanism::Reselection => "reselection",
            Mechanism::Exceptions => "exceptions",
            Mechanism::Unknown => "unknown",
        }
    }

    /// Returns the synthetic frame that marks the start of this mechanism in a stack.
    pub fn to_frame(self) -> Frame {
        let method = format!("[{}]", self.label());
        Frame { method, owner: Owner::Runtime, mechanism: Some(self), ..Frame::default() }
    }
}
