//! One instruction. Operands are checked as they are used, so no verifier is needed.

use super::state::AbstractValue;
use super::{Evaluator, Step, malformed, side_exit, unavailable};
use crate::bytecode::Insn;
use crate::ir::{Binary, IntCC, Op, Unary, ValueId, ValueType};
use crate::{ClassId, ExitReason, Value};

impl Evaluator<'_, '_> {
    pub(super) fn step(&mut self) -> Step {
        let frame = self.state.top();
        let (body, at, base) = (frame.body.clone(), frame.point.at, frame.base);
        self.popped.clear();
        match body.insns[at] {
            Insn::Nop => {}
            Insn::Null => self.push(AbstractValue::Null),
            Insn::Number(ty, bits) => {
                let constant = self.graph.constant(ty, bits);
                self.push_number(constant);
            }
            Insn::Text(ref text) => {
                let string = self.metadata.intern_string(text).ok_or_else(unavailable)?;
                let value = self.constant(Value::Object(string));
                self.push(value);
            }
            Insn::ClassLiteral(ref name) => {
                let class = self.find_class(name)?;
                self.push(AbstractValue::Class(class));
            }
            Insn::Load(local) => match self.state.slots[base + local] {
                AbstractValue::Unset => {
                    return Err(malformed("a local variable is read before it is set"));
                }
                value => self.push(value),
            },
            Insn::Store(local) => self.state.slots[base + local] = self.pop()?,
            Insn::Increment(local, by) => {
                let value = self.number(self.state.slots[base + local], ValueType::I32)?;
                self.state.slots[base + local] =
                    AbstractValue::Number(self.graph.binary_with(Binary::Add, value, by.into()));
            }
            Insn::ArrayLoad(element) => {
                let (index, array) = (self.pop_number(ValueType::I32)?, self.pop()?);
                let value = self.load_element(array, index, element)?;
                self.push(value);
            }
            Insn::ArrayStore(element) => {
                let (value, index, array) =
                    (self.pop()?, self.pop_number(ValueType::I32)?, self.pop()?);
                self.store_element(array, index, element, value)?;
            }
            Insn::ArrayLength => {
                let array = self.pop()?;
                let length = self.array_length(array)?;
                self.push_number(length);
            }
            Insn::Pop { words } => drop(self.pop_words(words)?),
            Insn::Dup { words, under } => {
                let (copied, skipped) = (self.pop_words(words)?, self.pop_words(under)?);
                self.state.slots.extend(copied.iter().chain(&skipped).chain(&copied));
            }
            Insn::Swap => {
                let swapped = [self.pop()?, self.pop()?];
                self.state.slots.extend(swapped);
            }
            Insn::Binary(ty, op) => {
                let is_shift = matches!(op, Binary::Shl | Binary::Shr | Binary::Ushr);
                let (b, a) = (
                    self.pop_number(if is_shift { ValueType::I32 } else { ty })?,
                    self.pop_number(ty)?,
                );
                if matches!(op, Binary::Div | Binary::Rem) && !ty.is_float() {
                    let is_not_zero = self.graph.compare_with(IntCC::NotEqual, b, 0);
                    self.require(is_not_zero)?;
                }
                self.push_new(Op::Binary(op), ty, &[a, b]);
            }
            Insn::Negate(ty) => {
                let value = self.pop_number(ty)?;
                self.push_new(Op::Unary(Unary::Neg), ty, &[value]);
            }
            Insn::Convert(from, to) => {
                let value = self.pop_number(from)?;
                self.push_new(Op::Unary(Unary::Convert), to, &[value]);
            }
            Insn::Narrow(to) => {
                let value = self.pop_number(ValueType::I32)?;
                let narrowed = self.graph.narrow(value, to);
                self.push_number(narrowed);
            }
            Insn::Order(ty, unordered) => {
                let (b, a) = (self.pop_number(ty)?, self.pop_number(ty)?);
                self.push_new(Op::Order { unordered }, ValueType::I32, &[a, b]);
            }
            Insn::If(test, target) | Insn::IfCompare(test, target) => {
                let b = if matches!(body.insns[at], Insn::If(..)) {
                    ValueId::NONE
                } else {
                    self.pop_number(ValueType::I32)?
                };
                let a = self.pop_number(ValueType::I32)?;
                let condition = self.graph.compare(test, a, b);
                return self.branch(condition, target);
            }
            Insn::IfSame(expected, target) | Insn::IfNull(expected, target) => {
                let b = if matches!(body.insns[at], Insn::IfNull(..)) {
                    AbstractValue::Null
                } else {
                    self.pop()?
                };
                let a = self.pop()?;
                let same = self.are_same(a, b)?;
                let condition = if expected { same } else { self.graph.not(same) };
                return self.branch(condition, target);
            }
            Insn::Goto(target) => return self.go_to(target),
            Insn::Switch { ref keys, ref targets } => {
                let value = self.pop_number(ValueType::I32)?;
                return self.switch(value, keys, targets);
            }
            Insn::Return => return self.leave_method(),
            Insn::Invoke(dispatch, ref member) | Insn::TailCall(dispatch, ref member) => {
                return self.invoke(dispatch, member);
            }
            Insn::Dynamic(index, ref site) => self.invoke_dynamic(index, site)?,
            Insn::Monitor => {
                if !self.pop().map(|object| self.is_private(object))? {
                    return Err(side_exit(ExitReason::Lock));
                }
            }
            Insn::Field { ref member, is_static, is_put } => {
                self.access_field(member, is_static, is_put)?
            }
            Insn::New(ref name) => self.new_instance(name)?,
            Insn::NewArray { ref descriptor, dimensions } => {
                self.new_array(descriptor, dimensions)?
            }
            Insn::Cast(ref name) => {
                let value = self.pop()?;
                if value != AbstractValue::Null && !self.is_instance_of_named(value, name)? {
                    return Err(side_exit(ExitReason::Throws));
                }
                self.push(value);
            }
            Insn::InstanceOf(ref name) => {
                let value = self.pop()?;
                let answer =
                    value != AbstractValue::Null && self.is_instance_of_named(value, name)?;
                let answer = self.graph.int(answer.into());
                self.push_number(answer);
            }
            Insn::SideExit(ref reason) => return Err(side_exit(reason.clone())),
        }
        self.go_to(at + 1)
    }

    pub(super) fn current_class(&self) -> ClassId {
        self.metadata.methods[self.state.top().point.method as usize].class
    }

    pub(super) fn find_class(&mut self, name: &str) -> Step<ClassId> {
        let from = self.current_class();
        self.metadata.find_class(from, name).ok_or_else(|| not_loaded(name))
    }

    pub(super) fn require_initialized(&mut self, class: ClassId) -> Step {
        let class = self.metadata.class(class).ok_or_else(unavailable)?;
        if class.initialized { Ok(()) } else { Err(not_loaded(&class.name)) }
    }

    pub(super) fn push(&mut self, value: AbstractValue) {
        self.state.slots.push(value);
    }

    pub(super) fn push_number(&mut self, value: ValueId) {
        self.push(AbstractValue::Number(value));
    }

    fn push_new(&mut self, op: Op, ty: ValueType, operands: &[ValueId]) {
        let value = self.graph.emit(op, ty, operands);
        self.push_number(value);
    }

    pub(super) fn pop(&mut self) -> Step<AbstractValue> {
        let frame = self.state.top();
        let has_operand = self.state.slots.len() > frame.base + frame.body.locals;
        let value = self
            .state
            .slots
            .pop_if(|_| has_operand)
            .ok_or_else(|| malformed("the operand stack underflows"))?;
        self.popped.push(value);
        Ok(value)
    }

    pub(super) fn pop_number(&mut self, ty: ValueType) -> Step<ValueId> {
        let value = self.pop()?;
        self.number(value, ty)
    }

    pub(super) fn number(&self, value: AbstractValue, ty: ValueType) -> Step<ValueId> {
        match value {
            AbstractValue::Number(number) if self.graph[number].ty == ty => Ok(number),
            _ => Err(wrong_type()),
        }
    }

    /// How many of the JVM's slots the value takes.
    pub(super) fn slot_count(&self, value: AbstractValue) -> usize {
        1 + usize::from(
            matches!(value, AbstractValue::Number(number) if self.graph[number].ty.is_wide()),
        )
    }

    /// The deepest first.
    fn pop_words(&mut self, mut words: usize) -> Step<Vec<AbstractValue>> {
        let mut values = Vec::new();
        while words > 0 {
            values.insert(0, self.pop()?);
            words = words.checked_sub(self.slot_count(values[0])).ok_or_else(wrong_type)?;
        }
        Ok(values)
    }
}

pub(super) fn wrong_type() -> super::EvalInterrupt {
    malformed("an operand has the wrong type")
}

pub(super) fn not_loaded(name: &str) -> super::EvalInterrupt {
    // Most such classes are exceptions that were never thrown.
    if name.ends_with("Exception") || name.ends_with("Error") {
        return side_exit(ExitReason::Throws);
    }
    side_exit(ExitReason::UninitializedClass(name.replace('/', ".")))
}
