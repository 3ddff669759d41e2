//! From the JDK linking a site to its entry in the registry.

pub mod hooks;
mod link_request;
mod linker;

use crate::context::{Context, Subsystem};
use crate::shim::{self, bindings};
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::objects::{JClass, JObject};
use indyscope_jvm_glue::{Error, MethodId, Result, StackFrame};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub struct Linkage {
    context: &'static Context,
    linker_count: AtomicU32,
    hook_method: OnceLock<MethodId>,
}

impl Linkage {
    pub fn new(context: &'static Context) -> Linkage {
        Linkage { context, linker_count: AtomicU32::new(0), hook_method: OnceLock::new() }
    }

    /// Whether the options `include` and `exclude` admit the sites of `class`.
    pub fn is_in_scope(&self, class: &JClass, is_in_jdk: bool) -> Result<bool> {
        let (jvmti, scope) = (self.context.jvm.jvmti, &self.context.options.scope);
        if scope.is_default() {
            return Ok(!is_in_jdk);
        }
        Ok(scope.admits(&jvmti.class_name(class)?, jvmti.source_file(class).as_deref(), is_in_jdk))
    }

    /// Defines the class that holds the filters for sites whose basic type is `descriptor`.
    pub fn define_linker<'local>(
        &self,
        env: &mut Env<'local>,
        descriptor: &str,
    ) -> Result<JClass<'local>> {
        let number = self.linker_count.fetch_add(1, Relaxed);
        let name = format!("java/lang/invoke/IndyscopeLinker{number}");
        let bytes = linker::generate(
            &name,
            descriptor,
            shim::hidden_annotation(&self.context.jvm),
            bindings::jdk::uses_jvmci_compiler(env)?,
        );
        shim::define_class(env, &name, &bytes.map_err(Error::other)?)
    }

    /// Registers the site that this thread is linking, as its `IndyscopeLinkRequest` describes it.
    /// `wrapper` is its `IndyscopeSite`, or null if there is an `unwrapped_reason`.
    pub fn register_site(
        &self,
        env: &mut Env,
        request: &JObject,
        wrapper: &JObject,
        unwrapped_reason: Option<String>,
        link_ns: u64,
    ) -> Result<()> {
        let (jvmti, instruction) = (self.context.jvm.jvmti, self.find_linking_instruction()?);
        let caller = bindings::link_request::get_caller(env, request)?;
        let location = link_request::read_location(env, jvmti, request, &caller, instruction)?;
        let descriptor = link_request::read_descriptor(env, request, unwrapped_reason)?;
        let java_peer = if wrapper.is_null() { caller.as_ref() } else { wrapper };
        self.context.registry.add(env, java_peer, location, descriptor, link_ns)
    }

    /// The instruction is two frames out from the hook, past the JDK's `linkCallSite`.
    fn find_linking_instruction(&self) -> Result<StackFrame> {
        let jvmti = self.context.jvm.jvmti;
        let hook_name = bindings::hook::methods::LINK_CALL_SITE_IMPL.name;
        let is_hook = |frame: &StackFrame| match self.hook_method.get() {
            Some(&hook) => frame.method == hook,
            None => {
                jvmti.method_name(frame.method).is_ok_and(|method| method.name == hook_name)
                    && self.hook_method.get_or_init(|| frame.method) == &frame.method
            }
        };
        let stack = jvmti.stack(&JObject::null(), 8)?;
        let caller = stack.iter().position(is_hook).and_then(|hook| stack.get(hook + 2));
        caller.copied().ok_or_else(|| Error::other("the linking frame is not on the stack"))
    }
}

impl Subsystem for Linkage {
    fn start(&'static self, env: &mut Env) -> Result<()> {
        hooks::install(env, &self.context.jvm)
    }
}
