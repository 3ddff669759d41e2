//! Generates the entry class of a specialization. In Java it would read:
//!
//! ```java
//! static final IndyscopeSpecialization V = IndyscopeSpecialization.pending;
//!
//! static R call(MethodHandle next, A a, B b) {
//!     if (stubsAreDisabled || !guards) return next.invokeBasic(a, b);
//!     long word = stub(0, inputs);                  // and again while it is suspended
//!     if (isExit(word)) { V.exited(word); return V.fallback.invokeBasic(a, b); }
//!     storeOutputs(); V.calls.count();
//!     return result(word);
//! }
//! ```
//!
//! Each reference is read once, into a local variable. So whatever other threads do meanwhile, the
//! stub gets the arrays whose lengths were checked.

mod access_paths;
mod call;
mod convention;
mod guard_methods;
mod guards;

use super::code_memory::Code;
use super::guard_selection::GuardSet;
use super::host::Fields;
use super::java::JavaObject;
use super::reason::StubReason;
use super::target::Target;
use crate::shim::bindings::{specialization, stubs};
use guard_methods::GuardStep;
use indyscope_class_file::opcode::*;
use indyscope_class_file::{
    Class, ClassWriter, FrameType, Label, MethodDescriptor, MethodWriter, Type, access,
};
use indyscope_java_shim::ShimMember;
use indyscope_jvm_glue::{Error, Result};
use indyscope_specializer::{AccessPath, Convention, Primitive};
use rustc_hash::FxHashMap;
use std::sync::atomic::AtomicBool;

const NAME: &str = "java/lang/invoke/IndyscopeStub";
const SPECIALIZATION_TYPE: &str = specialization::fields::PENDING.descriptor;
const HANDLE: &str = "java/lang/invoke/MethodHandle";
/// The JVM compiles no longer method.
const MAX_CODE_BYTES: usize = 8000;

pub struct EntryClassSpec<'a> {
    pub handles: JavaObject<'a>,
    pub target: &'a Target,
    pub fields: &'a Fields,
    pub code: &'a Code,
    pub convention: Convention,
    pub guards: &'a GuardSet,
    pub disabled_flag: &'static AtomicBool,
    pub hidden_annotation: &'a str,
}

/// The arguments of `IndyscopeStubSite.addSpecialization`.
#[derive(Default)]
pub struct EntryClass {
    pub class_file: Vec<u8>,
    pub constant_ids: Vec<i32>,
    pub reference_strengths: Vec<i32>,
    pub array_contents: Vec<u8>,
    /// Empty for JNI.
    pub downcall_descriptor: String,
}

/// A local variable.
#[derive(Clone, Copy)]
struct Local(Type<'static>, u16);

struct Writer<'a> {
    spec: &'a EntryClassSpec<'a>,
    entry: EntryClass,
    code: MethodWriter<'a>,
    /// `next`, the arguments, and what has been added since.
    locals: Vec<Local>,
    references: FxHashMap<AccessPath, Local>,
    cached_constants: Option<Local>,
    /// Where a call goes that this specialization does not take.
    miss: Label,
}

/// The type that bytecode computes with.
fn basic(primitive: Option<Primitive>) -> Type<'static> {
    match primitive {
        None => Type::OBJECT,
        Some(Primitive::Long) => Type::Long,
        Some(Primitive::Float) => Type::Float,
        Some(Primitive::Double) => Type::Double,
        Some(_) => Type::Int,
    }
}

fn basic_type(target: &Target) -> MethodDescriptor<'static> {
    let parameters = target.arguments.iter().map(|argument| basic(argument.primitive)).collect();
    MethodDescriptor {
        parameters,
        result: if target.returns_value { basic(target.result) } else { Type::Void },
    }
}

pub fn generate_entry_class(spec: &EntryClassSpec) -> std::result::Result<EntryClass, StubReason> {
    let too_large = || StubReason::TooManyGuards(spec.guards.assumptions.len());
    let mut class = ClassWriter::new(access::FINAL, NAME, "java/lang/Object");
    class.field(access::STATIC | access::FINAL, "V", SPECIALIZATION_TYPE);
    let mut initializer = class.method(access::STATIC, "<clinit>", "()V");
    specialization::fields::PENDING.emit(&mut initializer).field(
        PUTSTATIC,
        NAME,
        "V",
        SPECIALIZATION_TYPE,
    );
    initializer.op(RETURN);
    initializer.finish(1, 0).map_err(Error::other)?;

    let mut entry = EntryClass::default();
    let guard_steps = guard_methods::generate_guard_methods(spec, &mut class, &mut entry)?;

    let mut own_type = basic_type(spec.target);
    own_type.parameters.insert(0, Type::OBJECT);
    let descriptor = own_type.to_string();
    let mut code = class.method(access::STATIC, "call", &descriptor);
    code.annotate(spec.hidden_annotation).annotate("Ljava/lang/invoke/LambdaForm$Compiled;");
    code.annotate("Ljdk/internal/vm/annotation/ForceInline;");
    let mut writer = Writer::new(spec, entry, code);
    own_type.parameters.iter().for_each(|&parameter| _ = writer.declare_local(parameter));
    writer.emit_body(&guard_steps)?;

    let max_stack = 48 + own_type.parameter_slots() + 4 * spec.code.stub.inputs.len() as u16;
    let max_locals = writer.next_slot();
    let Writer { mut entry, code, .. } = writer;
    code.finish(max_stack, max_locals).map_err(|_| too_large())?;
    entry.class_file = class.finish().map_err(|_| too_large())?;
    let is_compilable =
        code_length(&entry.class_file, &descriptor).is_some_and(|it| it <= MAX_CODE_BYTES);
    if is_compilable { Ok(entry) } else { Err(too_large()) }
}

fn code_length(class_file: &[u8], descriptor: &str) -> Option<usize> {
    let class = Class::parse(class_file).ok()?;
    Some(class.method("call", descriptor)?.code(&class.pool).ok()??.bytecode.len())
}

impl<'a> Writer<'a> {
    fn new(spec: &'a EntryClassSpec<'a>, entry: EntryClass, mut code: MethodWriter<'a>) -> Self {
        let (miss, (locals, references)) = (code.label(), Default::default());
        Writer { spec, entry, code, locals, references, cached_constants: None, miss }
    }

    fn emit_body(&mut self, guard_steps: &[GuardStep]) -> Result<()> {
        let (parameters, violation) = (self.locals.len(), self.code.label());
        let (spec, miss) = (self.spec, self.miss);
        self.code.push_long(spec.disabled_flag.as_ptr().expose_provenance() as i64);
        specialization::methods::IS_FLAG_SET.emit(&mut self.code).branch(IFNE, miss);
        for step in guard_steps {
            match step {
                GuardStep::Inline(guard, true) => self.emit_guard(guard, violation)?,
                GuardStep::Inline(guard, false) => self.emit_guard(guard, miss)?,
                GuardStep::Call(name) => {
                    self.code
                        .invoke(INVOKESTATIC, NAME, name, guard_methods::DESCRIPTOR)
                        .branch(IFEQ, miss);
                }
            }
        }
        self.emit_stub_call()?;

        let added = self.locals.split_off(parameters);
        self.bind_label(violation).use_member(specialization::methods::RECORD_VIOLATION);
        self.bind_label(self.miss).code.load(Type::OBJECT, 0).class_op(CHECKCAST, HANDLE);
        self.emit_tail_call();
        self.locals.extend(added);
        Ok(())
    }

    /// Calls the handle on the stack with the method's arguments, and returns its result.
    fn emit_tail_call(&mut self) {
        let method = basic_type(self.spec.target);
        self.code.load_all(&method.parameters, 1).invoke(
            INVOKEVIRTUAL,
            HANDLE,
            "invokeBasic",
            &method.to_string(),
        );
        self.code.return_value(method.result);
    }

    fn push_specialization(&mut self) -> &mut MethodWriter<'a> {
        self.code.field(GETSTATIC, NAME, "V", SPECIALIZATION_TYPE)
    }

    /// Reads a field of the `IndyscopeSpecialization`, or calls a method that has no parameter.
    fn use_member(&mut self, member: ShimMember) -> &mut MethodWriter<'a> {
        member.emit(self.push_specialization())
    }

    fn call_helper(&mut self, name: &str, descriptor: &str) -> &mut MethodWriter<'a> {
        self.code.invoke(INVOKESTATIC, stubs::CLASS, name, descriptor)
    }

    /// Binds a label at which the stack is empty.
    fn bind_label(&mut self, label: Label) -> &mut Self {
        let locals: Vec<FrameType> = self.locals.iter().map(|local| local.0.into()).collect();
        self.code.bind(label).frame(&locals, &[]);
        self
    }

    fn next_slot(&self) -> u16 {
        self.locals.last().map_or(0, |last| last.1.saturating_add(last.0.slots()))
    }

    fn declare_local(&mut self, declared: Type<'static>) -> Local {
        let local = Local(declared, self.next_slot());
        self.locals.push(local);
        local
    }

    /// Pops into a new local variable.
    fn store_new_local(&mut self, declared: Type<'static>) -> Local {
        let local = self.declare_local(declared);
        self.store_local(local);
        local
    }

    fn store_local(&mut self, local: Local) -> &mut MethodWriter<'a> {
        self.code.store(local.0, local.1)
    }

    fn push(&mut self, local: Local) -> &mut MethodWriter<'a> {
        self.code.load(local.0, local.1)
    }

    /// Turns a `float` or a `double` on the stack into an `int` or a `long`.
    fn convert_to_raw_bits(&mut self, declared: Type) {
        match declared {
            Type::Float => {
                self.code.invoke(INVOKESTATIC, "java/lang/Float", "floatToRawIntBits", "(F)I")
            }
            Type::Double => {
                self.code.invoke(INVOKESTATIC, "java/lang/Double", "doubleToRawLongBits", "(D)J")
            }
            _ => return,
        };
    }
}
