//! Arrays that were there before the call: folded, copied into tables, or passed in.

use std::collections::BTreeSet;

use super::arrays::not_an_array;
use super::binding_times::Access;
use super::control::length_exit_key;
use super::fields::DeferredStore;
use super::heap_objects::primitive;
use super::state::{AbstractValue, Shape};
use super::{EvalInterrupt, Evaluator, Step, side_exit, unavailable};
use crate::ir::{Binary, ExitKind, Graph, IntCC, MemoryId, Op, Storage, ValueId, ValueType};
use crate::{AccessPath, Assumption, ExitReason, Input, Primitive, Value};

/// Above this, comparing a table's contents in every call costs more than passing the array.
const MAX_GUARDED_TABLE_BYTES: usize = 512;
const MAX_TABLE_BYTES: usize = 1 << 20;
/// A larger constant array is not read at all.
const MAX_FOLDED_BYTES: usize = 16 << 20;
const MAX_MATRIX_ROWS: u32 = 1024;

/// What this pass has done with an array.
#[derive(Default)]
pub(super) struct ArrayUse {
    descriptor: Option<String>,
    pub element: Option<Primitive>,
    pub length: Option<ValueId>,
    pub memory: Option<MemoryId>,
    table: Option<MemoryId>,
    /// The first and the last element that were folded.
    pub folded: Option<(u32, u32)>,
    pub fixed_indices: BTreeSet<u32>,
    /// The highest index that is accessed with no check.
    pub required: Option<u32>,
    /// The constants that its length is compared with.
    pub compared_with: BTreeSet<i64>,
    /// By length: see [`Op::Packed`].
    pub packed: [Option<ValueId>; 8],
    pub has_dynamic_index: bool,
    pub length_is_read: bool,
    pub is_read: bool,
    pub is_written: bool,
}

impl ArrayUse {
    pub fn require(&mut self, index: u32) {
        self.required = self.required.max(Some(index));
    }

    fn fold(&mut self, first: u32, last: u32) {
        self.folded =
            Some(self.folded.map_or((first, last), |(low, high)| (low.min(first), high.max(last))));
    }
}

/// A constant array of primitive arrays, as one table whose rows are padded to one length.
#[derive(Clone, Copy)]
pub(super) struct Matrix {
    pub table: MemoryId,
    lengths: MemoryId,
    stride: u32,
}

impl Evaluator<'_, '_> {
    pub(super) fn element_descriptor(&mut self, id: usize) -> Step<String> {
        if let Some(known) = &self.heap_objects.objects[id].array.descriptor {
            return Ok(known.clone());
        }
        self.require_not_null(id)?;
        let mut name = self.heap_objects.objects[id].declared.clone();
        if !name.starts_with('[') {
            let class = self.exact_class(AbstractValue::HeapObject(id))?;
            name.clone_from(&self.metadata.class(class).ok_or_else(unavailable)?.name);
        }
        let descriptor = name.strip_prefix('[').ok_or_else(not_an_array)?;
        let array = &mut self.heap_objects.objects[id].array;
        array.element = primitive(descriptor);
        Ok(array.descriptor.insert(descriptor.into()).clone())
    }

    pub(super) fn sample_length(&mut self, id: usize) -> Option<u32> {
        self.metadata.array_length(self.heap_objects.objects[id].sample?)
    }

    pub(super) fn heap_array_length(&mut self, id: usize) -> Step<ValueId> {
        if let Some(known) = self.heap_objects.objects[id].array.length {
            return Ok(known);
        }
        let sample = self.sample_length(id);
        let object = &self.heap_objects.objects[id];
        let length = if object.is_constant {
            let length = sample.ok_or_else(unavailable)?;
            if !object.is_pinned() {
                self.interface.assume(Assumption::Length(object.path.clone(), length));
            }
            self.graph.int(length as i32)
        } else {
            let length = self.scalar_input(Input::Length(object.path.clone()), Primitive::Int);
            self.graph.restrict(length, (0, i32::MAX.into()));
            self.heap_objects.samples.extend(sample.map(|sample| (length, sample.into())));
            length
        };
        Ok(*self.heap_objects.objects[id].array.length.insert(length))
    }

    /// The length that the program sees.
    pub(super) fn visible_length(&mut self, id: usize) -> Step<ValueId> {
        let length = self.heap_array_length(id)?;
        let path = &self.heap_objects.objects[id].path;
        let (true, Some(&sample)) = (
            self.binding_times.speculated_lengths.contains(path),
            self.heap_objects.samples.get(&length),
        ) else {
            self.heap_objects.objects[id].array.length_is_read = true;
            return Ok(length);
        };
        let exit =
            self.interface.add_exit(0, 0, ExitReason::ArrayLength, Some(length_exit_key(path)));
        let has_sampled_length = self.graph.compare_with(IntCC::Equal, length, sample);
        self.graph.emit(Op::Check(ExitKind::Exit(exit)), ValueType::I32, &[has_sampled_length]);
        Ok(self.graph.int(sample as i32))
    }

    /// The array itself, as an input.
    pub(super) fn heap_array_memory(&mut self, id: usize, element: Primitive) -> Step<MemoryId> {
        let length = self.heap_array_length(id)?;
        let object = &mut self.heap_objects.objects[id];
        Ok(*object.array.memory.get_or_insert_with(|| {
            let input = self.interface.input(Input::Array {
                path: object.path.clone(),
                element,
                written: false,
            });
            self.graph.add_memory(Storage::Input(input), element, length)
        }))
    }

    /// The contents, if they count as constant.
    pub(super) fn constant_bytes(
        &mut self,
        id: usize,
        element: Primitive,
    ) -> Option<std::rc::Rc<[u8]>> {
        let object = &self.heap_objects.objects[id];
        let array = object
            .constant()
            .filter(|_| !self.binding_times.dynamic_paths.contains(&object.path))?;
        let size = self.metadata.array_length(array)? as usize * element.size();
        (size <= MAX_FOLDED_BYTES)
            .then(|| self.metadata.array_bytes(array))?
            .filter(|bytes| bytes.len() == size)
    }

    /// Notes how the array is indexed. Gives the index if the array is not accessed in memory.
    fn note_index(&mut self, id: usize, index: ValueId) -> Step<Option<(Access, u32)>> {
        let fixed = self.graph.as_constant(index).map(|index| index as u32);
        let object = &mut self.heap_objects.objects[id];
        object.array.has_dynamic_index |= fixed.is_none();
        object.array.fixed_indices.extend(fixed.filter(|&index| index < 1 << 24));
        match (self.binding_times.access.get_mut(&object.path), fixed) {
            (None | Some(Access::Memory), _) => Ok(None),
            (Some(access), Some(index @ ..0x100_0000))
                if *access == Access::Deferred || !object.array.is_written =>
            {
                Ok(Some((*access, index)))
            }
            (Some(access), _) => {
                *access = Access::Memory;
                Err(EvalInterrupt::Restart)
            }
        }
    }

    fn element_path(&self, id: usize, index: u32) -> AccessPath {
        AccessPath::Element(Box::new(self.heap_objects.objects[id].path.clone()), index)
    }

    pub(super) fn load_heap_element(
        &mut self,
        id: usize,
        element: Primitive,
        index: ValueId,
    ) -> Step<ValueId> {
        let length = self.heap_array_length(id)?;
        if let Some(bytes) = self.constant_bytes(id, element) {
            self.require_static(index)?;
            let object = &mut self.heap_objects.objects[id];
            if let Some(fixed) = self.graph.as_constant(index) {
                let bits = Graph::element_at(&bytes, element, fixed as usize)
                    .ok_or_else(|| side_exit(ExitReason::Throws))?;
                object.array.fold(fixed as u32, fixed as u32);
                return Ok(self.graph.constant(ValueType::of(element), bits));
            }
            let is_unguarded = object.is_frozen || self.request.options.unchecked;
            if (1..=if is_unguarded { MAX_TABLE_BYTES } else { MAX_GUARDED_TABLE_BYTES })
                .contains(&bytes.len())
            {
                object.array.fold(0, (bytes.len() / element.size() - 1) as u32);
                let table = *object
                    .array
                    .table
                    .get_or_insert_with(|| self.graph.add_table(element, &bytes));
                return self.load_memory(table, index);
            }
        }
        self.heap_objects.objects[id].array.is_read = true;
        let Some((access, fixed)) = self.note_index(id, index)? else {
            let memory = self.heap_array_memory(id, element)?;
            return self.load_memory(memory, index);
        };
        self.check_bounds(index, length)?;
        let path = self.element_path(id, fixed);
        if access == Access::Scalars {
            self.heap_objects.objects[id].array.require(fixed);
            return Ok(self.scalar_input(Input::Scalar(path, element), element));
        }
        if let Some(AbstractValue::Number(deferred)) = self.deferred(&path) {
            return Ok(deferred);
        }
        let memory = self.heap_array_memory(id, element)?;
        let key = self.cell_key(
            path,
            DeferredStore::Element { array: id, memory, index: fixed, entry: None },
        );
        self.entry_value(key).ok_or_else(unavailable)
    }

    pub(super) fn store_heap_element(
        &mut self,
        id: usize,
        element: Primitive,
        index: ValueId,
        value: ValueId,
    ) -> Step {
        let object = &mut self.heap_objects.objects[id];
        if object.is_constant && self.binding_times.dynamic_paths.insert(object.path.clone()) {
            return Err(EvalInterrupt::Restart);
        }
        object.array.is_written = true;
        let memory = self.heap_array_memory(id, element)?;
        self.graph.memory_mut(memory).written = true;
        let Some((_, fixed)) = self.note_index(id, index)? else {
            return self.store_memory(memory, index, value);
        };
        self.check_bounds(index, self.graph.memory(memory).length)?;
        self.defer_store(
            self.element_path(id, fixed),
            DeferredStore::Element { array: id, memory, index: fixed, entry: None },
            AbstractValue::Number(value),
        );
        Ok(())
    }

    pub(super) fn load_heap_reference(&mut self, id: usize, index: ValueId) -> Step<AbstractValue> {
        self.require_static(index)?;
        let (array, is_constant) =
            (self.heap_objects.objects[id].sample, self.heap_objects.objects[id].is_constant);
        let (array, length) = array.zip(self.sample_length(id)).ok_or_else(unavailable)?;
        if self.graph.as_constant(index).is_none() {
            if !is_constant {
                // A hash table's bucket for a constant key stays the same while its size does.
                let size = self.heap_array_length(id)?;
                let bucket = self.graph.evaluate_with(
                    index,
                    &|input| (input == size).then_some(length.into()),
                    6,
                );
                let bucket = bucket.ok_or_else(|| side_exit(ExitReason::DynamicReferenceIndex))?;
                self.interface
                    .assume(Assumption::Length(self.heap_objects.objects[id].path.clone(), length));
                let bucket = self.graph.int(bucket as i32);
                return self.load_heap_reference(id, bucket);
            }
            if self.matrix(id).is_ok() {
                let length = self.graph.int(length as i32);
                self.check_bounds(index, length)?;
                return self.allocate(Shape::Row(id), Some(AbstractValue::Number(index)));
            }
        }
        let index = self.static_index(index, length)?;
        let sample = self.metadata.array_element(array, index).ok_or_else(unavailable)?;
        let path = self.element_path(id, index);
        let object = &self.heap_objects.objects[id];
        if !is_constant {
            self.interface.assume(Assumption::LongerThan(object.path.clone(), index));
        }
        if !is_constant || self.binding_times.dynamic_paths.contains(&path) {
            let descriptor = self.element_descriptor(id)?;
            return Ok(self.dynamic_value(path, &descriptor, Some(sample)));
        }
        if !object.is_frozen {
            self.interface.assume(Assumption::Equals(path, sample));
        }
        Ok(self.constant(sample))
    }

    pub(super) fn matrix(&mut self, id: usize) -> Step<Matrix> {
        if !self.heap_objects.matrices.contains_key(&id) {
            let built = self.build_matrix(id);
            self.heap_objects.matrices.insert(id, built);
        }
        self.heap_objects.matrices[&id].ok_or_else(not_an_array)
    }

    fn build_matrix(&mut self, id: usize) -> Option<Matrix> {
        let element = primitive(self.element_descriptor(id).ok()?.strip_prefix('[')?)?;
        let count = self.sample_length(id).filter(|count| (1..=MAX_MATRIX_ROWS).contains(count))?;
        let object = &self.heap_objects.objects[id];
        let array = object
            .constant()
            .filter(|_| !self.binding_times.dynamic_paths.contains(&object.path))?;
        let (mut rows, mut stride) = (Vec::new(), 0);
        for index in 0..count {
            let value @ Value::Object(_) = self.metadata.array_element(array, index)? else {
                return None;
            };
            let AbstractValue::HeapObject(row) = self.constant(value) else { return None };
            self.element_descriptor(row).ok()?;
            let bytes = self.constant_bytes(row, element)?;
            stride = bytes.len().max(stride);
            if stride * count as usize > MAX_TABLE_BYTES
                || self.binding_times.dynamic_paths.contains(&self.element_path(id, index))
            {
                return None;
            }
            rows.push((row, value, bytes));
        }
        let (mut padded, mut lengths) = (Vec::new(), Vec::new());
        for (index, (row, value, bytes)) in (0..).zip(rows) {
            let length = (bytes.len() / element.size()) as u32;
            self.interface.assume(Assumption::Equals(self.element_path(id, index), value));
            if let Some(last) = length.checked_sub(1) {
                self.heap_objects.objects[row].array.fold(0, last);
            }
            lengths.extend(length.to_ne_bytes());
            padded.extend(bytes.iter().chain(std::iter::repeat(&0)).take(stride));
        }
        let (table, lengths) = (
            self.graph.add_table(element, &padded),
            self.graph.add_table(Primitive::Int, &lengths),
        );
        Some(Matrix { table, lengths, stride: (stride / element.size()) as u32 })
    }

    /// Something writes to a row, so the rows have to stay separate arrays.
    pub(super) fn demote_matrix(&mut self, id: usize) -> EvalInterrupt {
        self.binding_times.dynamic_paths.insert(self.heap_objects.objects[id].path.clone());
        EvalInterrupt::Restart
    }

    /// Where a row starts in its matrix's table, and its length.
    pub(super) fn row_extent(&mut self, object: usize) -> Step<((Matrix, ValueId), ValueId)> {
        let (Shape::Row(id), Some(AbstractValue::Number(row))) =
            (self.state.heap[object].shape, self.state.heap[object].get(0))
        else {
            return Err(not_an_array());
        };
        let matrix = self.matrix(id)?;
        let length = self.load_memory(matrix.lengths, row)?;
        Ok(((matrix, self.graph.binary_with(Binary::Mul, row, matrix.stride.into())), length))
    }

    pub(super) fn load_from_row(&mut self, object: usize, index: ValueId) -> Step<ValueId> {
        let ((matrix, start), length) = self.row_extent(object)?;
        self.check_bounds(index, length)?;
        let position = self.graph.binary(Binary::Add, start, index);
        let position = self.graph.convert(position, ValueType::I64);
        let ty = ValueType::of(self.graph.memory(matrix.table).element);
        Ok(self.graph.emit(Op::Load { memory: matrix.table, offset: 0 }, ty, &[position]))
    }
}
