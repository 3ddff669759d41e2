//! Java's `==` on references.

use indyscope_class_file::access;

use super::state::{AbstractValue, Shape};
use super::step::wrong_type;
use super::{EvalInterrupt, Evaluator, Step, side_exit, unavailable};
use crate::ir::{Binary, IntCC, ValueId};
use crate::{Assumption, ClassId, ExitReason, Input, ObjectId, Primitive, Value};

/// The result of `valueOf`.
struct Boxed {
    class: ClassId,
    kind: Primitive,
    value: ValueId,
}

/// The boxes that `valueOf` shares. Every other box is a new object.
struct Shared {
    array: ObjectId,
    first: i64,
    count: u32,
}

fn unknown() -> EvalInterrupt {
    side_exit(ExitReason::UnknownIdentity)
}

impl Evaluator<'_, '_> {
    /// 1 if both are the same object or both null, else 0.
    pub(super) fn are_same(&mut self, a: AbstractValue, b: AbstractValue) -> Step<ValueId> {
        let input = match (a, b) {
            (AbstractValue::Number(_), _) | (_, AbstractValue::Number(_)) => {
                return Err(wrong_type());
            }
            _ if a == b => return Ok(self.graph.int(1)),
            (AbstractValue::HeapObject(id), AbstractValue::Null)
            | (AbstractValue::Null, AbstractValue::HeapObject(id)) => {
                let object = &self.heap_objects.objects[id];
                let is_known = object.is_constant
                    || self
                        .interface
                        .assumptions
                        .contains(&Assumption::NotNull(object.path.clone()));
                (!is_known).then(|| Input::IsNull(object.path.clone()))
            }
            (AbstractValue::Null, _)
            | (_, AbstractValue::Null)
            | (AbstractValue::Class(_), AbstractValue::Class(_)) => None,
            (AbstractValue::HeapObject(a), AbstractValue::HeapObject(b)) => {
                let (a, b) =
                    (&self.heap_objects.objects[a.min(b)], &self.heap_objects.objects[a.max(b)]);
                (!a.is_pinned() || !b.is_pinned())
                    .then(|| Input::Same(a.path.clone(), b.path.clone()))
            }
            _ if self.is_lambda_and_other(a, b)? || self.is_lambda_and_other(b, a)? => None,
            _ if self.lacks_identity(a) || self.lacks_identity(b) => return Err(unknown()),
            _ => match (self.as_boxed(a), self.as_boxed(b)) {
                (Some(boxed), _) => return self.is_same_box(&boxed, b),
                (_, Some(boxed)) => return self.is_same_box(&boxed, a),
                _ => None,
            },
        };
        Ok(input.map_or(ValueId::NONE, |input| self.scalar_input(input, Primitive::Boolean)))
    }

    /// Whether `lambda` is one, and `other` a constant that cannot be: a lambda's class is synthetic.
    fn is_lambda_and_other(&mut self, lambda: AbstractValue, other: AbstractValue) -> Step<bool> {
        let (AbstractValue::Virtual(object), AbstractValue::HeapObject(id)) = (lambda, other)
        else {
            return Ok(false);
        };
        if !matches!(self.state.heap[object].shape, Shape::Lambda(_))
            || !self.heap_objects.objects[id].is_constant
        {
            return Ok(false);
        }
        let class = self.exact_class(other)?;
        Ok(self.metadata.class(class).ok_or_else(unavailable)?.flags & access::SYNTHETIC == 0)
    }

    pub(super) fn lacks_identity(&self, value: AbstractValue) -> bool {
        match value {
            AbstractValue::Virtual(object) => {
                matches!(self.state.heap[object].shape, Shape::Row(_) | Shape::Lambda(_))
            }
            _ => matches!(value, AbstractValue::Class(_)),
        }
    }

    fn as_boxed(&self, value: AbstractValue) -> Option<Boxed> {
        let AbstractValue::Virtual(index) = value else { return None };
        match (self.state.heap[index].shape, self.state.heap[index].get(0)?) {
            (Shape::Boxed(class, kind), AbstractValue::Number(value)) => {
                Some(Boxed { class, kind, value })
            }
            _ => None,
        }
    }

    fn shared_boxes(&mut self, boxed: &Boxed) -> Option<Shared> {
        let (holder, descriptor, first) = match boxed.kind {
            Primitive::Byte => ("java/lang/Byte$ByteCache", "[Ljava/lang/Byte;", -128),
            Primitive::Char => ("java/lang/Character$CharacterCache", "[Ljava/lang/Character;", 0),
            Primitive::Short => ("java/lang/Short$ShortCache", "[Ljava/lang/Short;", -128),
            Primitive::Int => ("java/lang/Integer$IntegerCache", "[Ljava/lang/Integer;", -128),
            _ => ("java/lang/Long$LongCache", "[Ljava/lang/Long;", -128),
        };
        let holder = self.metadata.find_class(boxed.class, holder)?;
        let field = self.metadata.known_field(holder, "cache", descriptor)?;
        let Value::Object(array) = self.metadata.read_field(None, field.info.id)? else {
            return None;
        };
        Some(Shared { array, first, count: self.metadata.array_length(array)? })
    }

    fn is_same_box(&mut self, boxed: &Boxed, other: AbstractValue) -> Step<ValueId> {
        let other_box = self.as_boxed(other).filter(|other_box| other_box.class == boxed.class);
        if self.graph[boxed.value].ty.is_float()
            || (other_box.is_none() && !matches!(other, AbstractValue::HeapObject(_)))
        {
            return Ok(ValueId::NONE);
        }
        let Shared { array, first, count } = self.shared_boxes(boxed).ok_or_else(unavailable)?;
        let position = self.graph.binary_with(Binary::Sub, boxed.value, first);
        let is_shared = self.graph.compare_with(IntCC::UnsignedLessThan, position, count.into());
        match (other, other_box, self.graph.as_constant(position)) {
            (_, Some(other_box), _) => {
                let equal = self.graph.compare(IntCC::Equal, boxed.value, other_box.value);
                Ok(self.graph.binary(Binary::And, equal, is_shared))
            }
            (_, _, Some(position)) => {
                let shared = u32::try_from(position)
                    .ok()
                    .and_then(|index| self.metadata.array_element(array, index));
                shared
                    .map(|shared| self.constant(shared))
                    .map_or(Ok(ValueId::NONE), |shared| self.are_same(shared, other))
            }
            (AbstractValue::HeapObject(id), ..) if self.heap_objects.objects[id].is_constant => {
                if self.exact_class(other)? != boxed.class {
                    return Ok(ValueId::NONE);
                }
                let descriptor = ["Z", "B", "C", "S", "I", "J"][boxed.kind as usize];
                let field = self
                    .metadata
                    .known_field(boxed.class, "value", descriptor)
                    .ok_or_else(unavailable)?;
                let value = self.get_field(Some(other), &field)?;
                let value = self.number(value, self.graph[boxed.value].ty)?;
                self.graph.as_constant(value).ok_or_else(unknown)?;
                let other_is_shared = self.is_same_box(&Boxed { value, ..*boxed }, other)?;
                let equal = self.graph.compare(IntCC::Equal, boxed.value, value);
                Ok(self.graph.binary(Binary::And, equal, other_is_shared))
            }
            _ => Err(unknown()),
        }
    }
}
