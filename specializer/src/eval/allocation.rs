//! New objects and arrays. They are plain values for as long as that works.

use std::rc::Rc;

use indyscope_class_file::access;

use super::binding_times::ArrayStorage;
use super::heap_objects::primitive;
use super::state::{AbstractValue, Object, ProgramPoint, Shape};
use super::{Evaluator, Step, malformed, side_exit, unavailable};
use crate::ir::{ExitKind, InputId, IntCC, MemoryId, Op, Storage, ValueId, ValueType};
use crate::{ClassId, ExitReason, Input, Primitive};

const MAX_OBJECTS: usize = 512;
const MAX_VIRTUAL_LENGTH: i64 = 1 << 16;
const MAX_SCRATCH_BYTES: usize = 12 * 1024;
const MAX_NEW_ARRAYS: usize = 8;
/// The caller allocates a smaller array before every call, whether the call needs it or not.
const MAX_EAGER_LENGTH: i64 = 4096;

impl Evaluator<'_, '_> {
    /// `content` goes into cell 0.
    pub(super) fn allocate(
        &mut self,
        shape: Shape,
        content: Option<AbstractValue>,
    ) -> Step<AbstractValue> {
        let cells = content.map(|value| (0, value)).into_iter().collect();
        if self.state.heap.len() >= MAX_OBJECTS {
            return Err(side_exit(ExitReason::TooManyObjects));
        }
        self.state.heap.push(Rc::new(Object { shape, origin: self.allocation_site(), cells }));
        Ok(AbstractValue::Virtual(self.state.heap.len() - 1))
    }

    /// Whether no other thread can reach the object, so that locking it has no effect.
    pub(super) fn is_private(&self, object: AbstractValue) -> bool {
        matches!(object, AbstractValue::Virtual(index) if matches!(self.state.heap[index].shape, Shape::Instance(_)))
    }

    fn allocation_site(&self) -> ProgramPoint {
        self.state.top().point
    }

    pub(super) fn new_instance(&mut self, name: &str) -> Step {
        let class = self.find_class(name)?;
        let flags = self.metadata.class(class).ok_or_else(unavailable)?.flags;
        if flags & (access::ABSTRACT | access::INTERFACE) != 0 || self.metadata.is_throwable(class)
        {
            return Err(side_exit(ExitReason::Throws));
        }
        self.require_initialized(class)?;
        if self.metadata.is_special(class) {
            return Err(side_exit(ExitReason::TrackedObject));
        }
        self.allocate(Shape::Instance(class), None).map(|object| self.push(object))
    }

    pub(super) fn new_array(&mut self, descriptor: &str, dimensions: usize) -> Step {
        let mut lengths =
            (0..dimensions).map(|_| self.pop_number(ValueType::I32)).collect::<Step<Vec<_>>>()?;
        lengths.reverse();
        for &length in &lengths {
            let is_valid = self.graph.compare_with(IntCC::SignedGreaterThanOrEqual, length, 0);
            self.require(is_valid)?;
        }
        self.new_nested_array(descriptor, &lengths).map(|array| self.push(array))
    }

    fn new_nested_array(&mut self, descriptor: &str, lengths: &[ValueId]) -> Step<AbstractValue> {
        let (element, (&length, inner)) =
            descriptor
                .strip_prefix('[')
                .zip(lengths.split_first())
                .ok_or_else(|| malformed("an array has the wrong number of dimensions"))?;
        if let Some(element) = primitive(element) {
            return self.new_primitive_array(element, length);
        }
        let component = self.find_class(
            element.strip_prefix('L').and_then(|name| name.strip_suffix(';')).unwrap_or(element),
        )?;
        let array = self.new_reference_array(component, length)?;
        if let (AbstractValue::Virtual(object), false) = (array, inner.is_empty()) {
            for index in 0..self.make_static(length)? {
                let row = self.new_nested_array(element, inner)?;
                self.state.set_cell(object, index as u32, row);
            }
        }
        Ok(array)
    }

    pub(super) fn new_reference_array(
        &mut self,
        component: ClassId,
        length: ValueId,
    ) -> Step<AbstractValue> {
        self.require_static(length)?;
        let length = self
            .graph
            .as_constant(length)
            .filter(|length| (0..=MAX_VIRTUAL_LENGTH).contains(length));
        let length = length.ok_or_else(|| side_exit(ExitReason::ReferenceArrayLength))?;
        self.allocate(Shape::References { component, length: length as u32 }, None)
    }

    pub(super) fn new_primitive_array(
        &mut self,
        element: Primitive,
        length: ValueId,
    ) -> Step<AbstractValue> {
        let site = self.allocation_site();
        let buffer =
            match (self.binding_times.array_storage.get(&site), self.graph.as_constant(length)) {
                (None, Some(length @ 0..=MAX_VIRTUAL_LENGTH)) => {
                    return self.allocate(Shape::Numbers { element, length: length as u32 }, None);
                }
                (Some(ArrayStorage::Scratch), Some(count @ 0..)) => {
                    self.scratch_array(site, element, length, count as usize)
                }
                _ => None,
            };
        buffer.map_or_else(|| self.java_array(site, element, length), Ok).map(AbstractValue::Buffer)
    }

    /// Memory in the stub's frame. A site uses the same again once its last array is dead.
    fn scratch_array(
        &mut self,
        site: ProgramPoint,
        element: Primitive,
        length: ValueId,
        count: usize,
    ) -> Option<MemoryId> {
        let made = self.buffers.entry(site).or_default();
        let free = made.iter().copied().find(|&memory| {
            let buffer = self.graph.memory(memory);
            matches!(buffer.storage, Storage::Scratch(_))
                && (buffer.element, buffer.length) == (element, length)
                && !self.state.refers_to(AbstractValue::Buffer(memory))
        });
        let memory = free.or_else(|| {
            let end = Some(self.scratch_bytes + (count * element.size()).next_multiple_of(16))
                .filter(|&end| end <= MAX_SCRATCH_BYTES)?;
            made.push(self.graph.add_memory(
                Storage::Scratch(std::mem::replace(&mut self.scratch_bytes, end)),
                element,
                length,
            ));
            made.last().copied()
        })?;
        self.graph.memory_mut(memory).written = true;
        self.graph.emit(Op::Clear(memory), ValueType::I32, &[]);
        Some(memory)
    }

    /// An array that the caller allocates. Each serves one allocation per call.
    pub(super) fn java_array(
        &mut self,
        site: ProgramPoint,
        element: Primitive,
        length: ValueId,
    ) -> Step<MemoryId> {
        let fixed =
            self.graph.as_constant(length).filter(|length| (0..=MAX_EAGER_LENGTH).contains(length));
        if fixed.is_none() && self.state.new_arrays_written {
            return Err(side_exit(ExitReason::LateAllocation));
        }
        let expected = Input::NewArray { element, length: fixed.map(|length| length as u32) };
        let is_free =
            |&(ordinal, &(made_at, input, _)): &(usize, &(ProgramPoint, InputId, MemoryId))| {
                made_at == site
                    && self.state.new_arrays_used >> ordinal & 1 == 0
                    && self.interface.inputs[input] == expected
            };
        let ordinal = self
            .java_arrays
            .iter()
            .enumerate()
            .find(is_free)
            .map_or(self.java_arrays.len(), |(ordinal, _)| ordinal);
        if ordinal == MAX_NEW_ARRAYS {
            return Err(side_exit(ExitReason::TooManyArrays));
        }
        if ordinal == self.java_arrays.len() {
            let input = self.interface.input(expected);
            let passed_length = if fixed.is_some() {
                length
            } else {
                self.graph.leaf(Op::Input(input), ValueType::I32)
            };
            let memory = self.graph.add_memory(Storage::Input(input), element, passed_length);
            self.graph.memory_mut(memory).written = true;
            self.java_arrays.push((site, input, memory));
        }
        let (_, input, memory) = self.java_arrays[ordinal];
        self.state.new_arrays_used |= 1 << ordinal;
        let is_there = self.graph.compare(IntCC::Equal, self.graph.memory(memory).length, length);
        self.graph.emit(
            Op::Check(ExitKind::NeedsArray(input)),
            ValueType::I32,
            &[is_there, length],
        );
        Ok(memory)
    }
}
