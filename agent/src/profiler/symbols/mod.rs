//! Turns the JVM's stack frames into ones that a reader knows.

mod frame_kind;
mod owner;

pub use frame_kind::FrameKind;

use crate::context::Context;
use crate::shim::bindings::{adapter, adapters, origins};
use crate::sites::line_map::LineMap;
use crate::sites::{Site, parse_kind};
use crate::support::interner::{Name, intern};
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::{MethodId, Result, StackFrame};
use indyscope_profile::{Frame, Kind, Owner};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// A program that keeps loading classes would otherwise fill the caches for ever.
const MAX_CACHED: usize = 20_000;

pub struct Method {
    pub class: Name,
    /// As the language's user knows it.
    pub name: Name,
    pub file: Option<Name>,
    pub kind: FrameKind,
    pub owner: Owner,
    /// The jar or gem, if the owner is a library.
    pub library: Option<Name>,
    /// The runtime whose adapter knows the method.
    pub runtime: Kind,
    line_map: LineMap,
}

#[derive(Default)]
pub struct Symbols {
    methods: FxHashMap<MethodId, Arc<Method>>,
    lines: FxHashMap<StackFrame, Option<u32>>,
    rules_version: u32,
}

impl Symbols {
    /// `None` once the method's class has unloaded.
    pub fn method(
        &mut self,
        env: &mut Env,
        context: &Context,
        id: MethodId,
    ) -> Option<Arc<Method>> {
        let rules_version = context.registry.frame_rules_version.load(Relaxed);
        if rules_version != self.rules_version
            || self.methods.len().max(self.lines.len()) > MAX_CACHED
        {
            *self = Symbols { rules_version, ..Symbols::default() };
        }
        if let Some(method) = self.methods.get(&id) {
            return Some(method.clone());
        }
        let method = env.with_local_frame(32, |env| look_up_method(env, context, id));
        let method = Arc::new(method.inspect_err(|_| env.exception_clear()).ok()?);
        self.methods.insert(id, method.clone());
        Some(method)
    }

    pub fn line(&mut self, context: &Context, frame: StackFrame) -> Option<u32> {
        *self
            .lines
            .entry(frame)
            .or_insert_with(|| context.jvm.jvmti.line_at(frame.method, frame.bci))
    }

    /// A frame that calls through a site has that site's location, which its adapter may know better.
    pub fn frame(
        &mut self,
        context: &Context,
        frame: StackFrame,
        method: &Method,
        site: Option<&Site>,
    ) -> Frame {
        let (class, name, file, line) = match site.map(|site| &site.location) {
            Some(location) => (&location.class, &location.method, &location.file, location.line),
            None => (
                &method.class,
                &method.name,
                &method.file,
                self.line(context, frame).map(|number| method.line_map.translate(number)),
            ),
        };
        let is_script = method.runtime.has_generated_classes() && method.owner != Owner::Runtime;
        Frame {
            class: if is_script { String::new() } else { class.to_string() },
            method: name.to_string(),
            file: file.as_deref().map(String::from),
            line,
            owner: method.owner,
            site: site.map(|site| site.id),
            mechanism: None,
        }
    }
}

fn look_up_method(env: &mut Env, context: &Context, id: MethodId) -> Result<Method> {
    let jvmti = context.jvm.jvmti;
    // The reference to the class comes first, since it keeps the method from unloading.
    let class = jvmti.declaring_class(env, id)?;
    let (class_name, name) = (jvmti.class_name(&class)?, jvmti.method_name(id)?.name);
    let mut method = Method {
        class: intern(&class_name),
        name: intern(&name),
        file: jvmti.source_file(&class).map(intern),
        kind: FrameKind::of_jdk_method(&class_name, &name),
        owner: Owner::Jdk,
        library: None,
        runtime: Kind::Other,
        line_map: LineMap::read(env, &class)?,
    };
    if class_name.starts_with("java.lang.invoke.") {
        return Ok(method);
    }
    (method.owner, method.library) =
        owner::of(jvmti, &class_name, origins::of(env, &class)?.as_deref(), method.file.as_deref());

    // A runtime starts long before its first site brings its adapter, and is not the application then either.
    context.shim.define(env, "runtimes")?;
    if let Some(kind) = crate::shim::bindings::runtime::find_kind(env, &class_name)? {
        let runtime = parse_kind(&kind);
        (method.owner, method.library, method.runtime) = (Owner::Runtime, None, runtime);
    }

    let adapter = adapters::of_frame(env, &class_name, &name)?;
    if !adapter.is_null() {
        let constant = adapter::classify_frame(env, &adapter, &class_name, &name)?;
        frame_kind::apply_adapter_constant(constant, &mut method);
        method.runtime = parse_kind(&adapter::kind(env, &adapter)?.unwrap_or_default());
        let readable_name = adapter::method_name(env, &adapter, &class_name, &name)?;
        method.name = intern(readable_name.unwrap_or(name));
    }
    Ok(method)
}
