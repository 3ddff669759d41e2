//! Selects the calls through which Groovy dispatches without a site. The shim's group
//! `runtimes/groovy/rewriting` links them.

use crate::context::Context;
use crate::shim::bindings::groovy_calls::{self, methods};
use indyscope_class_file::call_rewriting::{Substitution, substitute_calls};
use indyscope_class_file::{Class, Constant, MemberRef};
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::{ClassFile, Result};
use memchr::memmem::Finder;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

const SCRIPT_ADAPTER: &str = "org/codehaus/groovy/runtime/ScriptBytecodeAdapter";
const CONVERSIONS: &str = "org/codehaus/groovy/runtime/typehandling/DefaultTypeTransformation";

/// The methods of [`SCRIPT_ADAPTER`] that may enter the meta-object protocol.
#[rustfmt::skip]
const HELPERS: &[&str] = &[
    "setProperty", "setPropertySafe", "setGroovyObjectProperty", "setGroovyObjectPropertySafe",
    "getProperty", "getPropertySafe", "getGroovyObjectProperty", "getGroovyObjectPropertySafe",
    "invokeMethod0", "invokeMethod0Safe", "invokeMethodN", "invokeMethodNSafe",
    "invokeMethodOnCurrent0", "invokeMethodOnCurrentN",
    "getPropertySpreadSafe", "invokeMethod0SpreadSafe", "invokeMethodNSpreadSafe",
    "compareEqual", "compareNotEqual", "compareTo", "compareLessThan", "compareLessThanEqual",
    "compareGreaterThan", "compareGreaterThanEqual",
    "isCase", "isNotCase", "isIn", "isNotIn", "asType",
];

/// Groovy's compiler adds this method to every class.
const GROOVY_MARKER: &str = "$getStaticMetaClass";
/// It adds this one if invokedynamic is off, which is the default before Groovy 4.
const CLASSIC_MARKER: &str = "$getCallSiteArray";

/// The classes through which Java code calls a closure: `findAll` and the like use the second.
const CLOSURE_CALLERS: [&str; 2] =
    ["groovy/lang/Closure", "org/codehaus/groovy/runtime/callsite/PogoMetaClassSite"];

pub struct GroovyRewriter {
    context: &'static Context,
    is_enabled: AtomicBool,
    is_shim_defined: AtomicBool,
    marker_finder: Finder<'static>,
}

impl GroovyRewriter {
    pub fn new(context: &'static Context) -> GroovyRewriter {
        let (is_enabled, is_shim_defined) = Default::default();
        GroovyRewriter {
            context,
            is_enabled,
            is_shim_defined,
            marker_finder: Finder::new(GROOVY_MARKER),
        }
    }

    /// Sets whether classes are rewritten, and whether rewritten calls take their fast paths.
    pub fn set_enabled(&self, env: &mut Env, is_enabled: bool) -> Result<()> {
        if self.is_enabled.swap(is_enabled, SeqCst) != is_enabled
            && self.is_shim_defined.load(SeqCst)
        {
            groovy_calls::set_enabled(env, is_enabled)?;
        }
        Ok(())
    }

    /// A test that needs no parsing, since it runs for every class.
    pub fn may_rewrite(&self, file: &ClassFile) -> bool {
        self.is_enabled.load(SeqCst)
            && (CLOSURE_CALLERS.contains(&file.name)
                || self.marker_finder.find(file.bytes).is_some())
    }

    /// The bytes to load instead of `bytes`, from which `class` was parsed.
    pub fn rewrite_class(&self, env: &mut Env, bytes: &[u8], class: &Class) -> Option<Vec<u8>> {
        let has_method = |name| class.methods.iter().any(|method| method.name == name);
        let (callees, bootstrap_method, name_prefix) = if CLOSURE_CALLERS.contains(&&*class.name) {
            // One instruction serves every closure of a program, so it is not profiled.
            (find_methods(class, is_meta_class_call), methods::LINK_CLOSURE_CALL.name, "indyscope$")
        } else if has_method(GROOVY_MARKER) && !has_method(CLASSIC_MARKER) {
            (find_methods(class, is_helper), methods::LINK_HELPER.name, "")
        } else {
            return None;
        };
        let bootstrap_class = groovy_calls::CLASS;
        let substitution =
            Substitution { callees: &callees, bootstrap_class, bootstrap_method, name_prefix };
        let rewritten = substitute_calls(bytes, class, &substitution).ok()??;
        if !self.is_shim_defined.load(SeqCst) {
            let defined = self.context.shim.define(env, "runtimes/groovy/rewriting");
            defined.inspect_err(|_| env.exception_clear()).ok()?;
            self.is_shim_defined.store(true, SeqCst);
        }
        Some(rewritten)
    }
}

/// The pool indexes of the methods that `class` refers to and that satisfy `predicate`.
fn find_methods(class: &Class, predicate: impl Fn(&MemberRef) -> bool) -> Vec<u16> {
    let methods = class.pool.iter().filter(|(index, constant)| {
        matches!(constant, Constant::Method { .. } | Constant::InterfaceMethod { .. })
            && class.pool.member(*index).is_ok_and(|method| predicate(&method))
    });
    methods.map(|(index, _)| index).collect()
}

fn is_meta_class_call(method: &MemberRef) -> bool {
    method.owner == "groovy/lang/MetaClass"
        && method.name == "invokeMethod"
        && method.descriptor
            == "(Ljava/lang/Object;Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/Object;"
}

fn is_helper(method: &MemberRef) -> bool {
    method.owner == SCRIPT_ADAPTER && HELPERS.contains(&&*method.name)
        || method.owner == CONVERSIONS && method.name == "booleanUnbox"
}
