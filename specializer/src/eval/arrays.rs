//! Element access on every kind of array.

use super::binding_times::ArrayStorage;
use super::control::MAX_CASES;
use super::heap_objects::primitive;
use super::state::{AbstractValue, Shape};
use super::step::wrong_type;
use super::{EvalInterrupt, Evaluator, LoopReads, Step, side_exit};
use crate::ir::{MemoryId, Op, Storage, ValueId, ValueType};
use crate::{ExitReason, Primitive};

/// An array of which so much is used across so many dynamic branches, such as the stack of a guest
/// that recurses, is better off in memory.
const MANY_VALUES: i64 = 32;
const MANY_BRANCHES: usize = 32;

impl Evaluator<'_, '_> {
    /// `None` for an array of references.
    pub(super) fn element_type(&mut self, array: AbstractValue) -> Step<Option<Primitive>> {
        match array {
            AbstractValue::HeapObject(id) => Ok(primitive(&self.element_descriptor(id)?)),
            AbstractValue::Buffer(memory) => Ok(Some(self.graph.memory(memory).element)),
            AbstractValue::Virtual(object) => match self.state.heap[object].shape {
                Shape::Numbers { element, .. } => Ok(Some(element)),
                Shape::References { .. } => Ok(None),
                Shape::Row(matrix) => {
                    self.matrix(matrix).map(|matrix| Some(self.graph.memory(matrix.table).element))
                }
                _ => Err(not_an_array()),
            },
            AbstractValue::Null => Err(side_exit(ExitReason::Throws)),
            _ => Err(not_an_array()),
        }
    }

    /// `baload` and `bastore` also serve arrays of `boolean`.
    fn checked_element_type(
        &mut self,
        array: AbstractValue,
        expected: Option<Primitive>,
    ) -> Step<Option<Primitive>> {
        let actual = self.element_type(array)?;
        let matches = actual == expected
            || (actual, expected) == (Some(Primitive::Boolean), Some(Primitive::Byte));
        if matches { Ok(actual) } else { Err(wrong_type()) }
    }

    pub(super) fn array_length(&mut self, array: AbstractValue) -> Step<ValueId> {
        self.element_type(array)?;
        match array {
            AbstractValue::HeapObject(id) => self.visible_length(id),
            AbstractValue::Buffer(memory) => Ok(self.graph.memory(memory).length),
            AbstractValue::Virtual(object) => match self.state.heap[object].shape {
                Shape::Numbers { length, .. } | Shape::References { length, .. } => {
                    Ok(self.graph.int(length as i32))
                }
                _ => self.row_extent(object).map(|(_, length)| length),
            },
            _ => Err(not_an_array()),
        }
    }

    /// The index as an operand and an offset, once it is known to be below `length`.
    pub(super) fn check_bounds(&mut self, index: ValueId, length: ValueId) -> Step<(ValueId, i32)> {
        let (low, high) = self.graph.range(index);
        if high < 0 || low >= self.graph.range(length).1 {
            return Err(side_exit(ExitReason::Throws));
        }
        let (base, offset) = self.graph.split_index(index);
        // A range that only the whole index has would be lost by splitting it.
        if low < 0
            || high >= self.graph.range(length).0
            || self.graph.range(base) == (i32::MIN.into(), i32::MAX.into())
        {
            let (exit, length) = (
                self.exit_here(ExitReason::Throws, None),
                self.graph.convert(length, ValueType::I64),
            );
            self.graph.emit(
                Op::Bounds { low: offset, high: offset, exit },
                ValueType::I32,
                &[base, length],
            );
        }
        Ok((base, offset))
    }

    pub(super) fn load_memory(&mut self, memory: MemoryId, index: ValueId) -> Step<ValueId> {
        let (length, element) =
            (self.graph.memory(memory).length, self.graph.memory(memory).element);
        let (base, offset) = self.check_bounds(index, length)?;
        Ok(self.graph.emit(Op::Load { memory, offset }, ValueType::of(element), &[base]))
    }

    pub(super) fn store_memory(
        &mut self,
        memory: MemoryId,
        index: ValueId,
        value: ValueId,
    ) -> Step {
        let (base, offset) = self.check_bounds(index, self.graph.memory(memory).length)?;
        self.graph.emit(
            Op::Store { memory, offset, is_conditional: false },
            ValueType::I32,
            &[base, value],
        );
        Ok(())
    }

    /// An index into an array of references, with one version for each value that it can have.
    pub(super) fn static_index(&mut self, index: ValueId, length: u32) -> Step<u32> {
        self.require_static(index)?;
        let (low, high) = self.graph.range(index);
        let possible = low.max(0) as i32..=high.min(i64::from(length) - 1) as i32;
        if low != high && possible.clone().count() <= MAX_CASES && !self.binding_times.is_lazy {
            return Err(EvalInterrupt::Split {
                value: index,
                keys: possible.collect(),
                otherwise: self.exit_here(ExitReason::Throws, None),
                merges: false,
            });
        }
        u32::try_from(self.make_static(index)?)
            .ok()
            .filter(|&index| index < length)
            .ok_or_else(|| side_exit(ExitReason::Throws))
    }

    /// The cell for an index into a virtual array.
    fn element_key(&mut self, object: usize, index: ValueId) -> Step<u32> {
        self.require_static(index)?;
        let keeps_growing = |index| index >= MANY_VALUES && self.branches >= MANY_BRANCHES;
        match self.state.heap[object].shape {
            Shape::Numbers { .. } if self.graph.as_constant(index).is_none_or(keeps_growing) => {
                Err(self
                    .binding_times
                    .materialize_array(self.state.heap[object].origin, ArrayStorage::Scratch))
            }
            Shape::Numbers { length, .. } | Shape::References { length, .. } => {
                self.static_index(index, length)
            }
            _ => Err(not_an_array()),
        }
    }

    pub(super) fn load_element(
        &mut self,
        array: AbstractValue,
        index: ValueId,
        expected: Option<Primitive>,
    ) -> Step<AbstractValue> {
        let element = self.checked_element_type(array, expected)?;
        if match array {
            AbstractValue::HeapObject(id) => !self.heap_objects.objects[id].is_frozen,
            AbstractValue::Virtual(object) => {
                matches!(self.state.heap[object].shape, Shape::Row(_))
            }
            _ => false,
        } {
            self.record_shared_read(LoopReads::Plain);
        }
        match (array, element) {
            (AbstractValue::HeapObject(id), Some(element)) => {
                self.load_heap_element(id, element, index).map(AbstractValue::Number)
            }
            (AbstractValue::HeapObject(id), None) => self.load_heap_reference(id, index),
            (AbstractValue::Buffer(memory), _) => {
                self.load_memory(memory, index).map(AbstractValue::Number)
            }
            (AbstractValue::Virtual(object), _)
                if matches!(self.state.heap[object].shape, Shape::Row(_)) =>
            {
                self.load_from_row(object, index).map(AbstractValue::Number)
            }
            (AbstractValue::Virtual(object), _) => {
                let key = self.element_key(object, index)?;
                Ok(self.cell(object, key, element))
            }
            _ => Err(not_an_array()),
        }
    }

    pub(super) fn store_element(
        &mut self,
        array: AbstractValue,
        index: ValueId,
        expected: Option<Primitive>,
        value: AbstractValue,
    ) -> Step {
        let element = self.checked_element_type(array, expected)?;
        let value = self.coerce(value, element)?;
        match (array, element, value) {
            (AbstractValue::HeapObject(id), Some(element), AbstractValue::Number(number)) => {
                self.store_heap_element(id, element, index, number)
            }
            (AbstractValue::Buffer(memory), _, AbstractValue::Number(number)) => {
                self.state.new_arrays_written |=
                    matches!(self.graph.memory(memory).storage, Storage::Input(_));
                self.store_memory(memory, index, number)
            }
            (AbstractValue::Virtual(object), ..) => {
                let shape = self.state.heap[object].shape;
                match shape {
                    Shape::Row(matrix) => return Err(self.demote_matrix(matrix)),
                    Shape::References { component, .. }
                        if value != AbstractValue::Null
                            && !self.is_storable(value, component)? =>
                    {
                        return Err(side_exit(ExitReason::Throws));
                    }
                    _ => {}
                }
                let key = self.element_key(object, index)?;
                self.state.set_cell(object, key, value);
                Ok(())
            }
            _ => Err(side_exit(ExitReason::ReferenceElementStore)),
        }
    }

    fn is_storable(&mut self, value: AbstractValue, component: crate::ClassId) -> Step<bool> {
        let takes_anything = self
            .metadata
            .class(component)
            .is_some_and(|class| class.name == crate::metadata::OBJECT);
        Ok(takes_anything || self.is_instance_of(value, component)?)
    }
}

/// `System.arraycopy` takes any object, so this need not be malformed code.
pub(super) fn not_an_array() -> EvalInterrupt {
    side_exit(ExitReason::NotAnArray)
}
