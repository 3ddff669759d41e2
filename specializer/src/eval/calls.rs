//! Calls, which are all inlined, and returns.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use indyscope_class_file::{MethodDescriptor, access};
use rustc_hash::FxHasher;

use super::binding_times::ArrayStorage;
use super::control::LOOKAHEAD;
use super::heap_objects::primitive;
use super::state::{AbstractValue, Frame, ProgramPoint, Shape};
use super::step::not_loaded;
use super::{EvalInterrupt, Evaluator, Step, malformed, side_exit, unavailable};
use crate::bytecode::{Body, Dispatch, Insn, Member};
use crate::ir::{Binary, ExitKind, IntCC, Op, Storage, Terminator, ValueId, ValueType};
use crate::metadata::ResolvedMethod;
use crate::{Argument, Bailout, ExitReason, Returned, Returns};

const MAX_DEPTH: usize = 128;
const MAX_TAIL_CALLS: i64 = 1000;
/// Its payload is the recursion depth to compile next.
pub(super) const RECURSION_EXIT_KEY: u64 = 3;
const MAX_RECURSION_DEPTH: usize = 14;

fn result_descriptor(method: &ResolvedMethod) -> &str {
    method.descriptor.rsplit(')').next().unwrap_or_default()
}

impl Evaluator<'_, '_> {
    pub(super) fn enter_root(&mut self, method: &Rc<ResolvedMethod>) -> Step {
        let parsed = MethodDescriptor::parse(&method.descriptor)
            .map_err(|error| EvalInterrupt::Bailout(error.into()))?;
        let receiver = (!method.is(access::STATIC)).then(|| format!("L{};", method.class_name));
        let descriptors: Vec<String> =
            receiver.into_iter().chain(parsed.parameters.iter().map(ToString::to_string)).collect();
        let bad_request = |what| EvalInterrupt::Bailout(Bailout::BadRequest(what));
        if descriptors.len() != self.request.arguments.len() {
            return Err(bad_request("the number of arguments differs"));
        }
        let mut arguments = Vec::new();
        for (index, descriptor) in descriptors.iter().enumerate() {
            let value = self.bind_argument(index, descriptor)?;
            if matches!(self.request.arguments[index], Argument::Constant(_)) {
                self.coerce(value, primitive(descriptor))
                    .map_err(|_| bad_request("a constant has the wrong type"))?;
            }
            arguments.push(value);
        }
        self.require_initialized(method.class)?;
        self.state.lookahead = LOOKAHEAD;
        self.interface.returns = match result_descriptor(method) {
            "V" => Some(Returns::Void),
            other => primitive(other).map(Returns::Primitive),
        };
        self.enter_method(method, &arguments)
    }

    pub(super) fn invoke(
        &mut self,
        dispatch: Dispatch,
        member: &Member<Rc<ResolvedMethod>>,
    ) -> Step {
        let count = member.arity + usize::from(dispatch != Dispatch::Static);
        let mut arguments = (0..count).map(|_| self.pop()).collect::<Step<Vec<_>>>()?;
        arguments.reverse();
        let next = self.state.top().point.at + 1;
        if self.run_by_name(dispatch, member, &arguments)? {
            return self.go_to(next);
        }
        if dispatch == Dispatch::Virtual
            && let Some((method, arguments)) = self.lambda_call(member, &arguments)
        {
            self.state.clear_dead_locals();
            return self.enter_method(&method, &arguments);
        }
        let from = self.current_class();
        let mut method = self.metadata.resolve_method(from, member).ok_or_else(|| {
            match self.metadata.find_class(from, &member.owner) {
                Some(_) => side_exit(ExitReason::UnresolvedMethod(format!(
                    "{}.{}",
                    member.owner.replace('/', "."),
                    member.name
                ))),
                None => not_loaded(&member.owner),
            }
        })?;
        if method.is(access::STATIC) != (dispatch == Dispatch::Static) {
            return Err(side_exit(ExitReason::Throws));
        }
        let is_overridable =
            dispatch == Dispatch::Virtual && !method.is(access::PRIVATE | access::FINAL);
        match arguments.first() {
            _ if dispatch == Dispatch::Static => {}
            Some(&receiver) if is_overridable => {
                let class = self.exact_class(receiver)?;
                method = self
                    .metadata
                    .select(class, &method)
                    .ok_or_else(|| side_exit(ExitReason::AmbiguousCall(member.name.clone())))?;
            }
            Some(&AbstractValue::HeapObject(id)) => self.require_not_null(id)?,
            Some(AbstractValue::Null) => return Err(side_exit(ExitReason::Throws)),
            _ => {}
        }
        if (&*method.name, &*method.class_name) == ("arraycopy", "java/lang/System") {
            return self.run_arraycopy(&method, &arguments);
        }
        if self.run_intrinsic(&method, &arguments)? {
            return self.go_to(next);
        }
        if dispatch == Dispatch::Static {
            self.require_initialized(method.class)?;
        }
        let caller = self.state.top();
        if caller.point.method == method.id
            && !method.is(access::SYNCHRONIZED)
            && matches!(caller.body.insns[caller.point.at], Insn::TailCall(..))
        {
            self.restart_method(&arguments)?;
        } else {
            self.state.clear_dead_locals();
            self.enter_method(&method, &arguments)?;
        }
        self.go_to(0)
    }

    /// Makes a tail call in the caller's frame. Deep recursion is left to the JVM, whose stack may overflow.
    fn restart_method(&mut self, arguments: &[AbstractValue]) -> Step {
        let Frame { base, body, .. } = self.state.top().clone();
        let counter = base + body.depth_local.ok_or_else(unavailable)?;
        let depth = self.number(self.state.slots[counter], ValueType::I32)?;
        let depth = self.graph.binary_with(Binary::Add, depth, 1);
        let is_shallow = self.graph.compare_with(IntCC::SignedLessThan, depth, MAX_TAIL_CALLS);
        let exit = self.exit_here(ExitReason::CallDepth, None);
        self.graph.emit(Op::Check(ExitKind::Exit(exit)), ValueType::I32, &[is_shallow]);
        self.state.slots.truncate(base);
        self.push_locals(&body, arguments, depth)
    }

    fn enter_method(&mut self, method: &ResolvedMethod, arguments: &[AbstractValue]) -> Step {
        let owns_lock = !method.is(access::STATIC)
            && arguments.first().is_some_and(|&receiver| self.is_private(receiver));
        for (flag, reason) in [
            (access::NATIVE, ExitReason::NativeCall as fn(String) -> ExitReason),
            (access::ABSTRACT, ExitReason::AbstractCall),
            (if owns_lock { 0 } else { access::SYNCHRONIZED }, ExitReason::SynchronizedCall),
        ] {
            if method.is(flag) {
                return Err(side_exit(reason(method.display())));
            }
        }
        self.prune_cold_call(method)?;
        let constants = self.digest_constants(arguments);
        let is_same_call =
            |frame: &&Frame| (frame.point.method, frame.constants) == (method.id, constants);
        let depth = self.binding_times.recursion_depth;
        if self.state.frames.iter().filter(is_same_call).count() > depth {
            let can_deepen = depth < MAX_RECURSION_DEPTH && !self.binding_times.is_recursion_capped;
            let exit = self
                .exit_here(ExitReason::DynamicRecursion, can_deepen.then_some(RECURSION_EXIT_KEY));
            let payload = self.graph.int(2 * depth as i32 + 2);
            return Err(EvalInterrupt::Terminator(Terminator::Exit { exit, payload }));
        }
        if self.state.frames.len() == MAX_DEPTH {
            return Err(side_exit(ExitReason::CallDepth));
        }
        let body = self.metadata.body(method).map_err(|bailout| match bailout {
            Bailout::Malformed(_) => EvalInterrupt::Bailout(bailout),
            _ => side_exit(ExitReason::UnreadableMethod(method.display())),
        })?;
        self.push_frame(method, body, arguments, constants)
    }

    pub(super) fn push_frame(
        &mut self,
        method: &ResolvedMethod,
        body: Rc<Body>,
        arguments: &[AbstractValue],
        constants: u64,
    ) -> Step {
        let (base, point) = (self.state.slots.len(), ProgramPoint { method: method.id, at: 0 });
        self.push_locals(&body, arguments, ValueId::NONE)?;
        self.state.frames.push(Frame { body, point, base, constants, forked: false });
        Ok(())
    }

    fn push_locals(
        &mut self,
        body: &Body,
        arguments: &[AbstractValue],
        tail_calls: ValueId,
    ) -> Step {
        let end = self.state.slots.len() + body.depth_local.unwrap_or(body.locals);
        for &argument in arguments {
            let words = self.slot_count(argument);
            self.state.slots.extend(&[argument, AbstractValue::Unset][..words]);
        }
        if self.state.slots.len() > end {
            return Err(malformed("a method has fewer locals than parameters"));
        }
        self.state.slots.resize(end, AbstractValue::Unset);
        self.state.slots.extend(body.depth_local.map(|_| AbstractValue::Number(tail_calls)));
        self.work += body.locals / 8;
        Ok(())
    }

    /// Equal for two calls that know the same, so that the inner one would recurse for ever.
    fn digest_constants(&self, arguments: &[AbstractValue]) -> u64 {
        let mut hasher = FxHasher::default();
        let cells = self
            .state
            .heap
            .iter()
            .filter(|object| matches!(object.shape, Shape::StoreBuffer | Shape::Instance(_)))
            .flat_map(|object| &object.cells);
        for value in arguments.iter().chain(cells.map(|(_, value)| value).take(64)) {
            match *value {
                AbstractValue::Number(number) => self.graph.as_constant(number).hash(&mut hasher),
                reference => reference.hash(&mut hasher),
            }
        }
        hasher.finish()
    }

    pub(super) fn leave_method(&mut self) -> Step {
        let method = self.metadata.methods[self.state.top().point.method as usize].clone();
        let result = match result_descriptor(&method) {
            "V" => None,
            descriptor => {
                let value = self.pop()?;
                Some(self.coerce(value, primitive(descriptor))?)
            }
        };
        if self.state.frames.len() == 1 {
            let word = result.map_or(Ok(ValueId::NONE), |result| self.result_word(result))?;
            self.commit_deferred_stores();
            return Err(EvalInterrupt::Terminator(Terminator::Return(word)));
        }
        let Some(frame) = self.state.frames.pop() else { return Err(unavailable()) };
        let depth = self.state.frames.len();
        self.state.iterations.retain(|iteration| iteration.depth < depth);
        self.state.slots.truncate(frame.base);
        self.state.slots.extend(result);
        let next = self.state.top().point.at + 1;
        self.state.top_mut().point.at = next;
        // A merge also collects the objects that a long run of calls has left behind.
        if frame.forked || self.state.heap.len() > 64 { self.merge() } else { self.go_to(next) }
    }

    fn result_word(&mut self, result: AbstractValue) -> Step<ValueId> {
        let mixed = || side_exit(ExitReason::MixedResult);
        let returned = match result {
            AbstractValue::Number(number) => return Ok(number),
            AbstractValue::Null => Returned::Null,
            AbstractValue::HeapObject(id) => {
                Returned::AccessPath(self.heap_objects.objects[id].path.clone())
            }
            AbstractValue::Buffer(memory) => match self.graph.memory(memory).storage {
                Storage::Input(input) => Returned::NewArray(input.index()),
                _ => {
                    let site = self
                        .buffers
                        .iter()
                        .find(|(_, made)| made.contains(&memory))
                        .map(|(site, _)| *site);
                    return Err(self
                        .binding_times
                        .materialize_array(site.ok_or_else(unavailable)?, ArrayStorage::JavaHeap));
                }
            },
            AbstractValue::Virtual(index) => {
                let object = self.state.heap[index].clone();
                match (object.shape, object.get(0)) {
                    (Shape::Boxed(_, kind), Some(AbstractValue::Number(number))) => {
                        let agrees = *self.interface.returns.get_or_insert(Returns::Boxed(kind))
                            == Returns::Boxed(kind);
                        return if agrees { Ok(number) } else { Err(mixed()) };
                    }
                    (Shape::Numbers { element, length }, _) => {
                        let length = self.graph.int(length as i32);
                        let memory = self.java_array(object.origin, element, length)?;
                        for &(index, value) in &object.cells {
                            if let AbstractValue::Number(value) = value {
                                self.store_at(memory, index, value, None);
                            }
                        }
                        return self.result_word(AbstractValue::Buffer(memory));
                    }
                    _ => return Err(side_exit(ExitReason::NewObjectResult)),
                }
            }
            AbstractValue::Class(_) | AbstractValue::Unset => {
                return Err(side_exit(ExitReason::ClassResult));
            }
        };
        let Returns::OneOf(all) = self.interface.returns.get_or_insert(Returns::OneOf(Vec::new()))
        else {
            return Err(mixed());
        };
        if !all.contains(&returned) {
            all.push(returned.clone());
        }
        let index = all.iter().take_while(|other| **other != returned).count();
        Ok(self.graph.int(index as i32))
    }
}
