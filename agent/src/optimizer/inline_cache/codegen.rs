//! Generates a cache's code from the steps that an `IndyscopeGuardChain` lists:
//!
//! ```java
//! static R call(A a, B b) {
//!     if (a != null && a.getClass() == C0 && C1.invokeBasic()) {
//!         C2.recordHit(countsHits, resetsIdleTimeout);
//!         return C3.invokeBasic(a, b);
//!     }
//!     ... // the other entries
//!     return C8.invokeBasic(a, b); // the miss
//! }
//! ```
//!
//! Combined method handles would do the same with ten times the bytecode, which comes out of the
//! program's inlining budget, and with a few frames for each entry, which come out of its stack.

use crate::shim;
use crate::shim::bindings::{cache, cache_entry, dispatch_table, guard_chain};
use crate::support::Jvm;
use indyscope_class_file::opcode::*;
use indyscope_class_file::{
    ClassWriter, FrameType, Label, MethodDescriptor, MethodWriter, Result, Type, access,
};
use indyscope_jvm_glue::Error;

const CLASS: &str = "java/lang/invoke/IndyscopeEntries";
const HANDLE: &str = "java/lang/invoke/MethodHandle";
const OBJECT: &str = "java/lang/Object";
const FORCE_INLINE: &str = "Ljdk/internal/vm/annotation/ForceInline;";
const DONT_INLINE: &str = "Ljdk/internal/vm/annotation/DontInline;";
/// The JIT compilers do not count such a frame towards their limits on inlining depth and recursion.
const LAMBDA_FORM: &str = "Ljava/lang/invoke/LambdaForm$Compiled;";

/// An argument's position, or `None` for the result of the last [`Step::Read`].
type Value = Option<usize>;

/// Each has the constant of its own index. A test that fails goes on to the next entry.
#[derive(Clone, Copy)]
enum Step {
    /// Passes a value through a handle.
    Read(Value),
    TestClass(Value),
    TestIdentity(Value),
    TestNumber(Value, i32),
    /// Calls a predicate without arguments.
    Test,
    /// Calls a predicate with the site's arguments.
    TestArguments,
    RecordHit {
        counts_hits: bool,
        resets_idle_timeout: bool,
    },
    /// What the next call throws goes through this handle.
    Translate,
    /// Ends an entry.
    Call,
    /// Pushes the dispatch table and an initial hash, which stay on the operand stack until [`Step::CallBucket`].
    BeginHash,
    Hash(Value, i32),
    CallBucket,
}

impl Step {
    fn decode(&[opcode, first, second]: &[i32; 3]) -> Option<Step> {
        let value = usize::try_from(first).ok();
        Some(match opcode {
            guard_chain::READ => Step::Read(value),
            guard_chain::TEST_CLASS => Step::TestClass(value),
            guard_chain::TEST_IDENTITY => Step::TestIdentity(value),
            guard_chain::TEST_NUMBER => Step::TestNumber(value, second),
            guard_chain::TEST => Step::Test,
            guard_chain::TEST_ARGUMENTS => Step::TestArguments,
            guard_chain::RECORD_HIT => {
                Step::RecordHit { counts_hits: first != 0, resets_idle_timeout: second != 0 }
            }
            guard_chain::TRANSLATE => Step::Translate,
            guard_chain::CALL => Step::Call,
            guard_chain::BEGIN_HASH => Step::BeginHash,
            guard_chain::HASH => Step::Hash(value, second),
            guard_chain::CALL_BUCKET => Step::CallBucket,
            _ => return None,
        })
    }

    fn constant_class(self) -> &'static str {
        match self {
            Step::RecordHit { .. } => cache_entry::CLASS,
            Step::BeginHash => dispatch_table::CLASS,
            Step::Read(_) | Step::Test | Step::TestArguments | Step::Translate | Step::Call => {
                HANDLE
            }
            _ => OBJECT,
        }
    }
}

/// Returns the class file of a guard chain for the basic type `descriptor` and the encoded steps in `words`.
pub fn generate_chain(
    jvm: &Jvm,
    descriptor: &str,
    words: &[i32],
) -> indyscope_jvm_glue::Result<Vec<u8>> {
    let steps: Option<Vec<Step>> = words.as_chunks().0.iter().map(Step::decode).collect();
    let steps = steps.ok_or_else(|| Error::other("a guard chain has an unknown opcode"))?;
    write_chain_class(descriptor, &steps, shim::hidden_annotation(jvm)).map_err(Error::other)
}

/// Returns the class file of the probes that all sites of the basic type `descriptor` share:
///
/// ```java
/// static R callInline(IndyscopeCache cache, A a) {
///     MethodHandle sampler = cache.getSampler();
///     if (sampler != null) sampler.invokeBasic(a);
///     return cache.getOriginal().invokeBasic(a);
/// }
/// ```
pub fn generate_probes(jvm: &Jvm, descriptor: &str) -> indyscope_jvm_glue::Result<Vec<u8>> {
    write_probe_class(descriptor, shim::hidden_annotation(jvm)).map_err(Error::other)
}

fn write_probe_class(descriptor: &str, hidden_annotation: &str) -> Result<Vec<u8>> {
    let site_type = MethodDescriptor::parse(descriptor)?;
    let (cache_type, sampler_slot) = (Type::Object(cache::CLASS), site_type.parameter_slots() + 1);
    let parameters = [&[cache_type], &site_type.parameters[..]].concat();
    let locals: Vec<FrameType> = parameters.iter().map(|&local| local.into()).collect();
    let probe_type = MethodDescriptor { parameters, result: site_type.result }.to_string();
    let sampler_type =
        MethodDescriptor { parameters: site_type.parameters.clone(), result: Type::Void };
    let mut class = ClassWriter::new(access::FINAL, "java/lang/invoke/IndyscopeProbes", OBJECT);
    for (name, inlining, get_original) in [
        ("callInline", FORCE_INLINE, cache::methods::GET_ORIGINAL),
        ("callOutOfLine", DONT_INLINE, cache::methods::GET_CUSTOMIZED_ORIGINAL),
    ] {
        let mut code = class.method(access::STATIC, name, &probe_type);
        code.annotate(hidden_annotation).annotate(LAMBDA_FORM).annotate(inlining);
        let unsampled = code.label();
        cache::methods::GET_SAMPLER
            .emit(code.load(cache_type, 0))
            .store(Type::OBJECT, sampler_slot);
        code.load(Type::OBJECT, sampler_slot).branch(IFNULL, unsampled);
        code.load(Type::OBJECT, sampler_slot).load_all(&site_type.parameters, 1);
        code.invoke(INVOKEVIRTUAL, HANDLE, "invokeBasic", &sampler_type.to_string());
        code.bind(unsampled).frame(&locals, &[]);
        get_original.emit(code.load(cache_type, 0)).load_all(&site_type.parameters, 1);
        code.invoke(INVOKEVIRTUAL, HANDLE, "invokeBasic", descriptor)
            .return_value(site_type.result);
        code.finish(sampler_slot + 1, sampler_slot + 1)?;
    }
    class.finish()
}

/// `descriptor` is the site's basic type.
fn write_chain_class(descriptor: &str, steps: &[Step], hidden_annotation: &str) -> Result<Vec<u8>> {
    let mut class = ClassWriter::new(access::FINAL, CLASS, OBJECT);
    for (index, step) in steps.iter().enumerate() {
        let (name, descriptor) = describe_field(index, *step);
        class.field(access::STATIC | access::FINAL, &name, &descriptor);
    }

    let mut code = class.method(access::STATIC, "<clinit>", "()V");
    for (index, step) in steps.iter().enumerate() {
        let (name, descriptor) = describe_field(index, *step);
        guard_chain::methods::GET_CONSTANT.emit(code.push_int(index as i32));
        code.class_op(CHECKCAST, step.constant_class()).field(PUTSTATIC, CLASS, &name, &descriptor);
    }
    code.op(RETURN);
    code.finish(1, 0)?;

    let mut code = class.method(access::STATIC, "call", descriptor);
    code.annotate(hidden_annotation).annotate(LAMBDA_FORM).annotate(FORCE_INLINE);
    let site_type = MethodDescriptor::parse(descriptor)?;
    Entries { code, site_type, steps, next_entry: None }.write()?;
    class.finish()
}

/// The name and the descriptor of a step's field.
fn describe_field(index: usize, step: Step) -> (String, String) {
    (format!("C{index}"), format!("L{};", step.constant_class()))
}

struct Entries<'a> {
    code: MethodWriter<'a>,
    site_type: MethodDescriptor<'a>,
    steps: &'a [Step],
    /// There once the present entry has a test.
    next_entry: Option<Label>,
}

impl<'a> Entries<'a> {
    fn write(mut self) -> Result<()> {
        let read_slot = self.site_type.parameter_slots();
        self.code.op(ACONST_NULL).store(Type::OBJECT, read_slot);
        let mut translator = None;
        for (index, &step) in self.steps.iter().enumerate() {
            match step {
                Step::Read(value) => {
                    self.load_constant(index).load(value);
                    self.invoke("(Ljava/lang/Object;)Ljava/lang/Object;");
                    self.code.store(Type::OBJECT, read_slot);
                }
                Step::TestClass(value) => {
                    self.load(value).branch_to_next_entry(IFNULL).load(value);
                    self.code.invoke(INVOKEVIRTUAL, OBJECT, "getClass", "()Ljava/lang/Class;");
                    self.load_constant(index).branch_to_next_entry(IF_ACMPNE);
                }
                Step::TestIdentity(value) => {
                    _ = self.load(value).load_constant(index).branch_to_next_entry(IF_ACMPNE)
                }
                Step::TestNumber(value, number) => {
                    self.load(value).code.push_int(number);
                    self.branch_to_next_entry(IF_ICMPNE);
                }
                Step::Test => {
                    _ = self.load_constant(index).invoke("()I").branch_to_next_entry(IFEQ)
                }
                Step::TestArguments => {
                    let parameters = self.site_type.parameters.clone();
                    self.load_constant(index).code.load_all(&parameters, 0);
                    let predicate_type = MethodDescriptor { parameters, result: Type::Int };
                    self.invoke(&predicate_type.to_string()).branch_to_next_entry(IFEQ);
                }
                Step::RecordHit { counts_hits, resets_idle_timeout } => {
                    self.load_constant(index)
                        .code
                        .push_int(counts_hits.into())
                        .push_int(resets_idle_timeout.into());
                    cache_entry::methods::RECORD_HIT.emit(&mut self.code);
                }
                Step::BeginHash => _ = self.load_constant(index).code.push_int(0),
                Step::Hash(value, mode) => {
                    dispatch_table::methods::MIX.emit(self.load(value).code.push_int(mode));
                }
                Step::CallBucket => {
                    dispatch_table::methods::GET_BUCKET.emit(&mut self.code);
                    self.return_result_of_handle();
                }
                Step::Translate => translator = Some(index),
                Step::Call => {
                    self.call(index, translator.take());
                    // An entry without tests takes every call.
                    let Some(next) = self.next_entry.take() else { break };
                    self.bind(next, &[]);
                }
            }
        }
        self.code.finish(read_slot + 4, read_slot + 1)
    }

    fn call(&mut self, target: usize, translator: Option<usize>) {
        let [start, end] = [(); 2].map(|()| self.code.label());
        self.code.bind(start);
        self.load_constant(target);
        self.return_result_of_handle();
        if let Some(translator) = translator {
            self.bind(end, &[FrameType::Object("java/lang/Throwable")]);
            self.load_constant(translator).code.op(SWAP);
            self.invoke("(Ljava/lang/Object;)Ljava/lang/Object;");
            self.code.class_op(CHECKCAST, "java/lang/Throwable").op(ATHROW);
            self.code.catch(start, end, end, None);
        }
    }

    /// Calls the handle on the operand stack with the site's arguments.
    fn return_result_of_handle(&mut self) {
        self.code.load_all(&self.site_type.parameters, 0);
        self.invoke(&self.site_type.to_string());
        self.code.return_value(self.site_type.result);
    }

    fn bind(&mut self, label: Label, stack: &[FrameType]) {
        let locals = self.site_type.parameters.iter().chain([&Type::OBJECT]);
        let locals: Vec<FrameType> = locals.map(|&local| local.into()).collect();
        self.code.bind(label).frame(&locals, stack);
    }

    fn branch_to_next_entry(&mut self, condition: u8) -> &mut Self {
        let next = *self.next_entry.get_or_insert_with(|| self.code.label());
        self.code.branch(condition, next);
        self
    }

    fn load(&mut self, value: Value) -> &mut Self {
        let parameters = &self.site_type.parameters;
        let position = value.unwrap_or(parameters.len());
        let slot = parameters.iter().take(position).map(|parameter| parameter.slots()).sum();
        self.code.load(parameters.get(position).copied().unwrap_or(Type::OBJECT), slot);
        self
    }

    fn load_constant(&mut self, index: usize) -> &mut Self {
        let (name, descriptor) = describe_field(index, self.steps[index]);
        self.code.field(GETSTATIC, CLASS, &name, &descriptor);
        self
    }

    fn invoke(&mut self, descriptor: &str) -> &mut Self {
        self.code.invoke(INVOKEVIRTUAL, HANDLE, "invokeBasic", descriptor);
        self
    }
}
