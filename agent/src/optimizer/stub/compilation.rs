//! Compiles a stub for one sampled call, and defines the entry class that calls it.

use super::callee_optimizer::PollContext;
use super::code_memory::Code;
use super::codegen::{self, EntryClassSpec};
use super::files;
use super::guard_selection::{GuardSet, select_guards};
use super::host::{Fields, JvmHost};
use super::java::StubSiteRefs;
use super::jni_trampoline::JniTrampoline;
use super::reason::StubReason;
use super::target::Target;
use crate::shim::{self, bindings::stub_site};
use indyscope_specializer::{
    AccessPath, Argument, Convention, Options, Request, TakenExit, Value, specialize,
};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A method handle has at most 255 slots, and a downcall needs up to four for an input.
const MAX_DOWNCALL_INPUTS: usize = 56;
/// Copying an array by JNI costs as much as passing about this many elements.
const JNI_SCALAR_ELEMENTS: usize = 12;

/// What to specialize for.
pub struct CompileRequest {
    pub arguments: Vec<Argument>,
    pub dynamic_paths: Vec<AccessPath>,
    pub taken_exits: Vec<TakenExit>,
}

/// A stub, with or without an entry class.
pub struct CompiledStub {
    pub code: Arc<Code>,
    pub convention: Convention,
    pub guards: GuardSet,
    /// Includes the time for reading the JVM's classes and objects.
    pub compile_time: Duration,
}

pub struct Compiler<'a, 'poll> {
    pub java: StubSiteRefs<'a>,
    pub target: &'a Target,
    pub fields: &'a mut Fields,
    pub poll: &'a mut PollContext<'poll>,
}

impl Compiler<'_, '_> {
    pub fn compile_stub(&mut self, request: &CompileRequest) -> Result<CompiledStub, StubReason> {
        if self.java.site.call(stub_site::supports_downcalls)? {
            let compiled = self.compile_for_convention(request, Convention::Registers)?;
            if compiled.code.stub.inputs.len() <= MAX_DOWNCALL_INPUTS {
                return Ok(compiled);
            }
        }
        self.compile_for_convention(request, Convention::Words)
    }

    fn compile_for_convention(
        &mut self,
        request: &CompileRequest,
        convention: Convention,
    ) -> Result<CompiledStub, StubReason> {
        let (started, target, context) = (Instant::now(), self.target, self.poll.context);
        let is_unchecked = target.annotations.is_unchecked;
        let request = Request {
            class: target.class,
            name: target.name.clone(),
            descriptor: target.descriptor.clone(),
            arguments: request.arguments.clone(),
            dynamic_paths: request.dynamic_paths.clone(),
            taken_exits: request.taken_exits.clone(),
            options: Options {
                convention,
                lazy: target.annotations.is_lazy,
                unchecked: is_unchecked,
                scalar_elements: match convention {
                    Convention::Registers => 0,
                    _ => JNI_SCALAR_ELEMENTS,
                },
                keep_ir: context.options.stubs.ir_file.is_some(),
                ..Options::default()
            },
        };
        let mut host = JvmHost::new(self.java.handles, context.jvm.release, self.fields);
        for (parameter, argument) in target.arguments.iter().zip(&request.arguments) {
            if let Argument::Constant(Value::Object(object)) = argument
                && parameter.has_static_annotation
            {
                host.static_objects.insert(*object);
            }
        }
        let stub = specialize(&mut host, &request);
        host.failure.take().map_or(Ok(()), Err)?;
        let stub = stub.map_err(StubReason::Bailout)?;
        let guards = select_guards(&mut host, &stub.assumptions, is_unchecked, self.poll)?;
        let code = Arc::new(Code { trampoline: JniTrampoline::new(&stub), stub });
        Ok(CompiledStub { code, convention, guards, compile_time: started.elapsed() })
    }

    /// Makes `compiled` callable as the specialization `number`.
    pub fn define_entry_class(
        &mut self,
        compiled: &CompiledStub,
        number: u32,
    ) -> Result<(), StubReason> {
        let (context, stub) = (self.poll.context, &compiled.code.stub);
        let options = &context.options.stubs;
        if self.poll.code_memory.bytes_in_use() + stub.memory_bytes() > options.memory_bytes {
            return Err(StubReason::MemoryFull);
        }
        let entry = codegen::generate_entry_class(&EntryClassSpec {
            handles: self.java.handles,
            target: self.target,
            fields: self.fields,
            code: &compiled.code,
            convention: compiled.convention,
            guards: &compiled.guards,
            disabled_flag: self.poll.disabled_flag,
            hidden_annotation: shim::hidden_annotation(&context.jvm),
        })?;
        let entry_class = self.java.site.call(|env, site| {
            let class = stub_site::add_specialization(
                env,
                site,
                number as i32,
                &entry.class_file,
                &entry.constant_ids,
                &entry.reference_strengths,
                &entry.array_contents,
                &entry.downcall_descriptor,
            )?;
            Ok(env.new_weak_ref(class)?)
        })?;
        self.poll.code_memory.keep_while_loaded(entry_class, compiled.code.clone());
        files::write_stub_files(context, stub, &format!("{}#{number}", self.target.display));
        Ok(())
    }
}
