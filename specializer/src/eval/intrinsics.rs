//! Methods that are evaluated by their meaning. All others are inlined from their bytecode.

use std::rc::Rc;

use indyscope_class_file::access;

use super::heap_objects::primitive;
use super::state::{AbstractValue, Shape};
use super::{Evaluator, Step, side_exit};
use crate::bytecode::{Dispatch, MARKERS, Member};
use crate::ir::{Binary, Op, Unary, ValueId, ValueType};
use crate::metadata::{OBJECT, ResolvedMethod, STRING};
use crate::{ClassId, ExitReason, Primitive};

/// The JVM may replace the bytecode of these methods of `Math` by code that rounds differently.
const INEXACT: [&str; 18] = [
    "acos", "asin", "atan", "atan2", "cbrt", "cos", "cosh", "exp", "expm1", "hypot", "log",
    "log10", "log1p", "pow", "sin", "sinh", "tan", "tanh",
];

/// The type of a method's first parameter, if it is primitive.
fn first_parameter(descriptor: &str) -> Option<Primitive> {
    primitive(descriptor.get(1..2)?)
}

impl Evaluator<'_, '_> {
    /// Handles the calls that need no resolved method, and says whether this was one.
    pub(super) fn run_by_name(
        &mut self,
        dispatch: Dispatch,
        member: &Member<Rc<ResolvedMethod>>,
        arguments: &[AbstractValue],
    ) -> Step<bool> {
        let result = match (dispatch, &*member.owner, &*member.name, arguments) {
            (Dispatch::Special, OBJECT, "<init>", [_]) => return Ok(true),
            (Dispatch::Static, MARKERS, "makeStatic", &[AbstractValue::Number(value)])
                if !self.graph[value].ty.is_float() =>
            {
                self.make_static(value)?;
                arguments[0]
            }
            (Dispatch::Static, MARKERS, "makeDynamic", &[AbstractValue::Number(value)]) => {
                AbstractValue::Number(self.graph.unary(Unary::Opaque, value))
            }
            (Dispatch::Virtual, owner, "clone", &[array]) if owner.starts_with('[') => {
                let length = self.assumed_length(array)?;
                self.copy_array(array, length)?
            }
            _ => return Ok(false),
        };
        self.push(result);
        Ok(true)
    }

    /// Says whether the method was an intrinsic.
    pub(super) fn run_intrinsic(
        &mut self,
        method: &ResolvedMethod,
        arguments: &[AbstractValue],
    ) -> Step<bool> {
        let Some(class) = method.class_name.strip_prefix("java/lang/") else {
            return self.run_raw_access(method, arguments);
        };
        let is_box = matches!(
            class,
            "Integer" | "Long" | "Float" | "Double" | "Character" | "Short" | "Byte"
        );
        let result = match (class, &*method.name, arguments, first_parameter(&method.descriptor)) {
            // Its body is empty, but HotSpot reads memory again after it.
            ("Thread", "onSpinWait", [], _) => return Err(side_exit(ExitReason::SpinWait)),
            ("Object", "getClass", &[object @ AbstractValue::Virtual(_)], _)
                if self.lacks_identity(object) =>
            {
                None
            }
            ("Object", "getClass", &[object], _) => {
                Some(AbstractValue::Class(self.exact_class(object)?))
            }
            ("Object" | "Enum", "hashCode", &[AbstractValue::HeapObject(id)], _)
            | ("System", "identityHashCode", &[AbstractValue::HeapObject(id)], _)
                if self.heap_objects.objects[id].is_pinned() =>
            {
                let object = self.heap_objects.objects[id].sample;
                let hash = object.and_then(|object| self.metadata.identity_hash(object));
                hash.map(|hash| AbstractValue::Number(self.graph.int(hash)))
            }
            ("Class", name, &[AbstractValue::Class(class), ref others @ ..], _)
                if !method.is(access::STATIC) =>
            {
                self.run_class_method(class, name, others)?
            }
            ("reflect/Array", "newArray", &[AbstractValue::Class(component), length], _)
                if self.has_instances(component) =>
            {
                let length = self.number(length, ValueType::I32)?;
                Some(self.new_reference_array(component, length)?)
            }
            (_, "valueOf", &[value], kind @ Some(boxed)) if is_box => {
                let value = self.coerce(value, kind)?;
                Some(self.allocate(Shape::Boxed(method.class, boxed), Some(value))?)
            }
            _ if method.class_name == STRING && !method.is(access::STATIC) => {
                self.string_method(method, arguments)?.map(AbstractValue::Number)
            }
            (_, name, _, Some(kind))
                if method.is(access::STATIC)
                    && (is_box || matches!(class, "Math" | "StrictMath")) =>
            {
                let numbers: Vec<ValueId> = arguments
                    .iter()
                    .filter_map(|value| {
                        if let AbstractValue::Number(number) = value { Some(*number) } else { None }
                    })
                    .collect();
                let fits = numbers.len() == arguments.len()
                    && self.graph[numbers[0]].ty == ValueType::of(kind)
                    && matches!(
                        kind,
                        Primitive::Int | Primitive::Long | Primitive::Float | Primitive::Double
                    );
                fits.then(|| self.emit_arithmetic(name, &numbers))
                    .flatten()
                    .map(AbstractValue::Number)
            }
            _ => None,
        };
        let result = match result {
            None if class == "Math" && INEXACT.contains(&&*method.name) => {
                Some(self.call_routine(method, arguments)?)
            }
            known => known,
        };
        self.state.slots.extend(result);
        Ok(result.is_some())
    }

    /// False for `int.class` and its like.
    pub(super) fn has_instances(&mut self, class: ClassId) -> bool {
        self.metadata
            .class(class)
            .is_some_and(|class| class.superclass.is_some() || class.name == OBJECT)
    }

    fn call_routine(
        &mut self,
        method: &ResolvedMethod,
        arguments: &[AbstractValue],
    ) -> Step<AbstractValue> {
        let inexact = || side_exit(ExitReason::InexactMath(method.display()));
        let routine = self.metadata.math_routine(&method.name).ok_or_else(inexact)?;
        let [a, b] = [arguments.first(), arguments.last()]
            .map(|operand| self.number(*operand.unwrap_or(&AbstractValue::Unset), ValueType::F64));
        let operands = [a?, b?];
        Ok(AbstractValue::Number(match operands.map(|operand| self.graph.as_constant(operand)) {
            [Some(a), Some(b)] => {
                let result = routine(f64::from_bits(a as u64), f64::from_bits(b as u64));
                self.graph.constant(ValueType::F64, result.to_bits() as i64)
            }
            _ => self.graph.emit(Op::Math(routine as usize), ValueType::F64, &operands),
        }))
    }

    /// Only functions whose every result is specified exactly.
    fn emit_arithmetic(&mut self, name: &str, operands: &[ValueId]) -> Option<ValueId> {
        let graph = &mut self.graph;
        let ty = graph[operands[0]].ty;
        let is_uniform = operands.iter().all(|&operand| graph[operand].ty == ty);
        let (unary, result) = match (name, operands, ty.is_float()) {
            ("min", &[a, b], _) if is_uniform => return Some(graph.binary(Binary::Min, a, b)),
            ("max", &[a, b], _) if is_uniform => return Some(graph.binary(Binary::Max, a, b)),
            ("rotateLeft", &[a, by], false) if graph[by].ty == ValueType::I32 => {
                return Some(graph.binary(Binary::RotateLeft, a, by));
            }
            ("rotateRight", &[a, by], false) if graph[by].ty == ValueType::I32 => {
                return Some(graph.binary(Binary::RotateRight, a, by));
            }
            ("fma", [_, _, _], true) if is_uniform => {
                return Some(graph.emit(Op::Fma, ty, operands));
            }
            // HotSpot's `pow` and fdlibm's both square by multiplying.
            ("pow", &[a, b], true)
                if is_uniform && graph.as_constant(b) == Some(2f64.to_bits() as i64) =>
            {
                return Some(graph.binary(Binary::Mul, a, a));
            }
            ("abs", [_], _) => (Unary::Abs, ty),
            ("sqrt", [_], true) => (Unary::Sqrt, ty),
            ("floor", [_], true) => (Unary::Floor, ty),
            ("ceil", [_], true) => (Unary::Ceil, ty),
            ("rint", [_], true) => (Unary::Rint, ty),
            ("bitCount", [_], false) => (Unary::BitCount, ValueType::I32),
            ("numberOfLeadingZeros", [_], false) => (Unary::LeadingZeros, ValueType::I32),
            ("numberOfTrailingZeros", [_], false) => (Unary::TrailingZeros, ValueType::I32),
            ("reverseBytes", [_], false) => (Unary::ReverseBytes, ty),
            ("floatToRawIntBits" | "doubleToRawLongBits", &[a], true) => {
                return Some(graph.reinterpret(a, ty.as_integer()));
            }
            ("intBitsToFloat" | "longBitsToDouble", &[a], false) => {
                return Some(
                    graph
                        .reinterpret(a, if ty.is_wide() { ValueType::F64 } else { ValueType::F32 }),
                );
            }
            _ => return None,
        };
        let value = graph.unary(unary, operands[0]);
        Some(graph.convert(value, result))
    }
}
