//! Generates the method that the JVM calls for every site of one basic type, in place of the JDK's
//! `linkToCallSite`. It holds the filters, so a profiled call has no more frames than a bare one:
//!
//! ```java
//! static R call(A a, B b, Object appendix) {
//!     IndyscopeSite site = (IndyscopeSite) appendix;
//!     MethodHandle target = site.plan.target;
//!     if (target.form == null) target = site.delegate == null ? site.constant : site.delegate.getTarget();
//!     long token = COUNTED_TOKEN;
//!     if (!isCompileConstant(site)) {
//!         if (site.probe != PROBE_OFF) token = begin(a, b, site);
//!     } else if (EPOCH.target == null || site.stableProbe == PROBE_OFF) {
//!         return target.invokeBasic(a, b);
//!     } else if (site.suspension.validity.target == VALID) {
//!         if (site.suspension.hasChecks) runChecks(a, site);
//!         try { return target.invokeBasic(a, b); }
//!         catch (Throwable thrown) { throw unwind(thrown, site, token); }
//!     } else if (shouldSample(site)) {
//!         token = enter(-1, site, positions, true, a, b, null, null);
//!     }
//!     R result;
//!     try { result = target.invokeBasic(a, b); }
//!     catch (Throwable thrown) { throw unwind(thrown, site, token); }
//!     if (wasSampled(site, token)) exit(result, site, token);
//!     return result;
//! }
//! ```
//!
//! The reads of `plan` and `EPOCH` make compiled code depend on them, and come before those of the
//! stable fields that they guard. Only C2 and Graal take the probe for a constant, so the lower tiers
//! follow a `start` or `stop` without recompiling.
//!
//! The common paths call no helper. C2 stops inlining after a number of nodes, to which each inlined
//! method adds, however well it folds; and a helper that it defers leaves the target unknown.
//!
//! `begin` is the last branch out of line. Only C2 gains from having that inlined, and a copy at
//! each of thousands of sites would slow C1 down, and with it the program's warm-up.

use crate::shim::bindings::{filter, jdk, site, suspension};
use indyscope_class_file::opcode::*;
use indyscope_class_file::{
    ClassWriter, FrameType, Label, MethodDescriptor, MethodWriter, Result, Type, access,
};
use indyscope_java_shim::ShimMember;

const SITE: &str = site::CLASS;
const CALL_SITE: &str = "java/lang/invoke/CallSite";
const GET_TARGET: &str = "()Ljava/lang/invoke/MethodHandle;";
const HANDLE: &str = "java/lang/invoke/MethodHandle";
const HANDLES: &str = "java/lang/invoke/MethodHandleImpl";
const VALUES_PER_CALL: usize = 4;
const NO_POSITION: u8 = filter::NO_POSITION as u8;

/// `descriptor` is the site's basic type: `Object`, `int`, `long`, `float` and `double` only.
pub fn generate(
    name: &str,
    descriptor: &str,
    hidden_annotation: &str,
    uses_jvmci_compiler: bool,
) -> Result<Vec<u8>> {
    let site_type = MethodDescriptor::parse(descriptor)?;
    let mut class = ClassWriter::new(access::FINAL, name, "java/lang/Object");
    let begin_type = with_site(&site_type, Type::Object(SITE), Type::Long);
    let call_type = with_site(&site_type, Type::OBJECT, site_type.result);

    let mut begin = Linker::new(class.method(access::STATIC, "begin", &begin_type), &site_type);
    begin.code.annotate(hidden_annotation).annotate("Ljdk/internal/vm/annotation/DontInline;");
    begin.write_begin()?;

    let mut call = Linker::new(class.method(access::STATIC, "call", &call_type), &site_type);
    call.code.annotate(hidden_annotation).annotate("Ljava/lang/invoke/LambdaForm$Compiled;");
    call.code.annotate("Ljdk/internal/vm/annotation/ForceInline;");
    call.uses_jvmci_compiler = uses_jvmci_compiler;
    call.write_call(name, &begin_type)?;
    class.finish()
}

/// The descriptor of a method that takes a site's arguments and then the site.
fn with_site(site_type: &MethodDescriptor, site: Type, result: Type) -> String {
    let parameters = [&site_type.parameters[..], &[site]].concat();
    MethodDescriptor { parameters, result }.to_string()
}

struct Linker<'a> {
    code: MethodWriter<'a>,
    site_type: &'a MethodDescriptor<'a>,
    site_slot: u16,
    token_slot: u16,
    uses_jvmci_compiler: bool,
}

impl<'a> Linker<'a> {
    fn new(code: MethodWriter<'a>, site_type: &'a MethodDescriptor<'a>) -> Self {
        let site_slot = site_type.parameter_slots();
        Linker { code, site_type, site_slot, token_slot: site_slot + 1, uses_jvmci_compiler: false }
    }

    fn locals(&self) -> Vec<FrameType<'a>> {
        let arguments = self.site_type.parameters.iter().map(|&parameter| parameter.into());
        arguments.chain([FrameType::Object(SITE), FrameType::Long]).collect()
    }

    fn finish(self) -> Result<()> {
        let for_entering = 5 + VALUES_PER_CALL as u16;
        self.code.finish((self.site_slot + 1).max(for_entering), self.token_slot + 3)
    }

    fn write_begin(mut self) -> Result<()> {
        let (entered, locals, token_slot) = (self.code.label(), self.locals(), self.token_slot);
        self.code.push_long(filter::COUNTED_TOKEN).store(Type::Long, token_slot);
        self.count_or_enter(entered);
        self.code.bind(entered).frame(&locals, &[]);
        self.code.load(Type::Long, token_slot).return_value(Type::Long);
        self.finish()
    }

    fn write_call(mut self, class: &str, begin_type: &str) -> Result<()> {
        let [optimized, enabled, checked, returned, filtered, call, called, done, unwinding] =
            [(); 9].map(|()| self.code.label());
        let (result, site_slot, token_slot) =
            (self.site_type.result, self.site_slot, self.token_slot);
        let locals = [self.locals(), vec![FrameType::Object(HANDLE)]].concat();

        self.site().code.class_op(CHECKCAST, SITE).store(Type::OBJECT, site_slot);
        self.code.push_long(filter::COUNTED_TOKEN).store(Type::Long, token_slot);
        self.select_target(&locals);
        self.site().code.invoke(
            INVOKESTATIC,
            HANDLES,
            "isCompileConstant",
            "(Ljava/lang/Object;)Z",
        );
        self.code.branch(IFNE, optimized);
        self.site().emit(site::fields::PROBE).push_int(site::PROBE_OFF.into());
        self.code.branch(IF_ICMPEQ, call).load_all(&self.site_type.parameters, 0);
        self.site().code.invoke(INVOKESTATIC, class, "begin", begin_type);
        self.code.store(Type::Long, token_slot).branch(GOTO, call);

        self.code.bind(optimized).frame(&locals, &[]);
        self.emit(site::fields::EPOCH);
        self.read_call_site_target().branch(IFNULL, enabled);
        self.site().emit(site::fields::STABLE_PROBE).push_int(site::PROBE_OFF.into());
        self.code.branch(IF_ICMPNE, enabled);
        self.call_target().return_value(result);

        self.code.bind(enabled).frame(&locals, &[]);
        self.site().emit(site::fields::SUSPENSION);
        self.emit(suspension::fields::VALIDITY);
        self.read_call_site_target();
        self.emit(suspension::fields::VALID).branch(IF_ACMPNE, filtered);
        self.site().emit(site::fields::SUSPENSION);
        self.emit(suspension::fields::HAS_CHECKS).branch(IFEQ, checked);
        match self.list_references().first() {
            Some(&(_, slot)) => self.code.load(Type::OBJECT, slot),
            None => self.code.op(ACONST_NULL),
        };
        self.site().emit(suspension::methods::RUN_CHECKS);
        self.code.bind(checked).frame(&locals, &[]);
        self.call_target().bind(returned).return_value(result);

        self.code.bind(filtered).frame(&locals, &[]);
        self.count_or_enter(call);

        self.code.bind(call).frame(&locals, &[]);
        self.call_target();
        self.code.bind(called);
        self.emit_with_token(filter::methods::WAS_SAMPLED).branch(IFEQ, done);
        self.exit();
        let stack = if result == Type::Void { Vec::new() } else { vec![result.into()] };
        self.code.bind(done).frame(&locals, &stack).return_value(result);

        self.code.bind(unwinding).frame(&locals, &[FrameType::Object("java/lang/Throwable")]);
        self.emit_with_token(filter::methods::UNWIND).op(ATHROW);
        self.code.catch(checked, returned, unwinding, None);
        self.code.catch(call, called, unwinding, None);
        self.finish()
    }

    /// Stores in the last of `locals` what the site runs: its plan, or else what the program has linked.
    fn select_target(&mut self, locals: &[FrameType<'a>]) {
        let [unplanned, constant, selected] = [(); 3].map(|()| self.code.label());
        let target_slot = self.token_slot + 2;
        self.site().emit(site::fields::PLAN);
        self.read_call_site_target().op(DUP).store(Type::OBJECT, target_slot);
        // Graal does not fold the null in a token's form, so the usual token is tested first.
        self.emit(site::fields::NO_PLAN).branch(IF_ACMPEQ, unplanned);
        self.code.load(Type::OBJECT, target_slot);
        self.code.field(GETFIELD, HANDLE, "form", "Ljava/lang/invoke/LambdaForm;");
        self.code.branch(IFNONNULL, selected).bind(unplanned).frame(locals, &[]);
        self.site().emit(site::fields::DELEGATE).branch(IFNULL, constant);
        self.site().emit(site::fields::DELEGATE).invoke(
            INVOKEVIRTUAL,
            CALL_SITE,
            "getTarget",
            GET_TARGET,
        );
        self.code.store(Type::OBJECT, target_slot).branch(GOTO, selected);
        self.code.bind(constant).frame(locals, &[]);
        self.site().emit(site::fields::CONSTANT).store(Type::OBJECT, target_slot);
        self.code.bind(selected).frame(locals, &[]);
    }

    /// Replaces the `MutableCallSite` on the stack by its target, as `IndyscopeJdk.getTarget` does.
    fn read_call_site_target(&mut self) -> &mut MethodWriter<'a> {
        match self.uses_jvmci_compiler {
            true => self.emit(jdk::methods::GET_TARGET),
            false => {
                self.code.field(GETFIELD, CALL_SITE, "target", "Ljava/lang/invoke/MethodHandle;")
            }
        }
    }

    fn call_target(&mut self) -> &mut MethodWriter<'a> {
        self.code.load(Type::OBJECT, self.token_slot + 2);
        self.code.load_all(&self.site_type.parameters, 0);
        self.code.invoke(INVOKEVIRTUAL, HANDLE, "invokeBasic", &self.site_type.to_string())
    }

    fn count_or_enter(&mut self, counted: Label) {
        self.site().emit(filter::methods::SHOULD_SAMPLE).branch(IFEQ, counted);
        self.enter();
    }

    /// The position and the local variable of each reference argument.
    fn list_references(&self) -> Vec<(u8, u16)> {
        let slots = self.site_type.parameters.iter().scan(0, |next, parameter| {
            *next += parameter.slots();
            Some((*next - parameter.slots(), parameter.is_reference()))
        });
        (0..=u8::MAX)
            .zip(slots)
            .filter(|(_, (_, is_reference))| *is_reference)
            .map(|(position, (slot, _))| (position, slot))
            .collect()
    }

    /// Passes the reference arguments, a few at a time, with the receiver's index carried along.
    fn enter(&mut self) {
        let references = self.list_references();
        let mut groups: Vec<&[(u8, u16)]> = references.chunks(VALUES_PER_CALL).collect();
        let last = groups.pop().unwrap_or_default();

        self.code.push_long(-1);
        for group in groups {
            self.enter_with(group, false);
        }
        self.enter_with(last, true);
        self.code.store(Type::Long, self.token_slot);
    }

    fn enter_with(&mut self, group: &[(u8, u16)], is_last: bool) {
        let positions = std::array::from_fn(|index| {
            group.get(index).map_or(NO_POSITION, |&(position, _)| position)
        });
        self.site().code.push_int(i32::from_le_bytes(positions)).push_int(is_last.into());
        for &(_, slot) in group {
            self.code.load(Type::OBJECT, slot);
        }
        for _ in group.len()..VALUES_PER_CALL {
            self.code.op(ACONST_NULL);
        }
        self.emit(filter::methods::ENTER);
    }

    /// Leaves the result on the stack.
    fn exit(&mut self) {
        match self.site_type.result {
            Type::Object(_) | Type::Int => self.code.op(DUP),
            _ => self.code.push_int(0),
        };
        self.emit_with_token(match self.site_type.result {
            Type::Object(_) => filter::methods::EXIT,
            _ => filter::methods::EXIT_WITH_PRIMITIVE,
        });
    }

    fn site(&mut self) -> &mut Self {
        self.code.load(Type::OBJECT, self.site_slot);
        self
    }

    fn emit(&mut self, member: ShimMember) -> &mut MethodWriter<'a> {
        member.emit(&mut self.code)
    }

    /// Calls `method`, whose last parameters are the site and the token.
    fn emit_with_token(&mut self, method: ShimMember) -> &mut MethodWriter<'a> {
        self.code.load(Type::OBJECT, self.site_slot).load(Type::Long, self.token_slot);
        self.emit(method)
    }
}
