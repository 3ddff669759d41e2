//! Fields, and the writes to heap paths that are deferred until the method returns.

use std::rc::Rc;

use indyscope_class_file::access;

use super::heap_objects::primitive;
use super::state::{AbstractValue, STORE_BUFFER, Shape};
use super::step::{not_loaded, wrong_type};
use super::{EvalInterrupt, Evaluator, LoopReads, Step, malformed, side_exit, unavailable};
use crate::bytecode::Member;
use crate::ir::{MemoryId, Op, Storage, ValueId, ValueType};
use crate::metadata::{ResolvedField, STRING};
use crate::{AccessPath, Assumption, ExitReason, Input, Output, Primitive};

const SYNTHETIC_CONSTANT: u16 = access::STATIC | access::FINAL | access::SYNTHETIC;

/// An heap path whose writes are deferred.
#[derive(Clone)]
pub(super) enum DeferredStore {
    Field(Output),
    Element { array: usize, memory: MemoryId, index: u32, entry: Option<ValueId> },
}

impl Evaluator<'_, '_> {
    pub(super) fn access_field(
        &mut self,
        member: &Member<Rc<ResolvedField>>,
        is_static: bool,
        is_put: bool,
    ) -> Step {
        let from = self.current_class();
        let field =
            self.metadata.resolve_field(from, member).ok_or_else(|| not_loaded(&member.owner))?;
        if is_static != (field.info.flags & access::STATIC != 0) {
            return Err(side_exit(ExitReason::Throws));
        }
        let stored = if is_put { Some(self.pop()?) } else { None };
        let owner = if is_static { None } else { Some(self.pop()?) };
        match stored {
            Some(value) => self.put_field(owner, &field, value),
            None => self.get_field(owner, &field).map(|value| self.push(value)),
        }
    }

    /// The value as a variable of this type holds it.
    pub(super) fn coerce(
        &mut self,
        value: AbstractValue,
        kind: Option<Primitive>,
    ) -> Step<AbstractValue> {
        match (kind, value) {
            (Some(kind), _) => {
                let number = self.number(value, ValueType::of(kind))?;
                Ok(AbstractValue::Number(self.graph.narrow(number, kind)))
            }
            (None, AbstractValue::Number(_)) => Err(wrong_type()),
            (None, _) => Ok(value),
        }
    }

    /// A cell of an object made during the call.
    pub(super) fn cell(
        &mut self,
        object: usize,
        key: u32,
        kind: Option<Primitive>,
    ) -> AbstractValue {
        let first = || {
            kind.map_or(AbstractValue::Null, |kind| {
                AbstractValue::Number(self.graph.constant(ValueType::of(kind), 0))
            })
        };
        self.state.heap[object].get(key).unwrap_or_else(first)
    }

    /// Checks the owner. For a virtual one, gives its index and the field's key.
    fn check_owner(
        &mut self,
        owner: Option<AbstractValue>,
        field: &ResolvedField,
    ) -> Step<Option<(usize, u32)>> {
        let Some(owner) = owner else {
            return self.require_initialized(field.class).map(|()| None);
        };
        if !self.is_instance_of(owner, field.class)? {
            return Err(malformed("an object lacks the field that is used"));
        }
        match owner {
            AbstractValue::HeapObject(_) => Ok(None),
            AbstractValue::Virtual(object) => match self.state.heap[object].shape {
                Shape::Boxed(_, kind) if primitive(&field.descriptor) == Some(kind) => {
                    Ok(Some((object, 0)))
                }
                Shape::Instance(_) => Ok(Some((object, field.info.id.0))),
                _ => Err(wrong_type()),
            },
            _ => Err(side_exit(ExitReason::ClassField)),
        }
    }

    fn field_path(
        &mut self,
        owner: Option<AbstractValue>,
        field: &ResolvedField,
    ) -> Step<AccessPath> {
        if field.info.flags & access::VOLATILE != 0 {
            return Err(side_exit(ExitReason::VolatileField));
        }
        let Some(AbstractValue::HeapObject(id)) = owner else {
            return Ok(AccessPath::Static(field.info.id));
        };
        let object = &self.heap_objects.objects[id];
        let holder = object.constant().map_or_else(|| object.path.clone(), AccessPath::Constant);
        if field.info.flags & access::FINAL == 0 {
            let owners = self.heap_objects.owners.entry(field.info.id).or_default();
            if !owners.contains(&holder) {
                owners.push(holder.clone());
            }
        }
        Ok(AccessPath::Field(Box::new(holder), field.info.id))
    }

    pub(super) fn get_field(
        &mut self,
        owner: Option<AbstractValue>,
        field: &ResolvedField,
    ) -> Step<AbstractValue> {
        if let Some((object, key)) = self.check_owner(owner, field)? {
            return Ok(self.cell(object, key, primitive(&field.descriptor)));
        }
        if field.info.flags & access::VOLATILE != 0 {
            return self.read_volatile(owner, field.info.id);
        }
        let path = self.field_path(owner, field)?;
        if let Some(deferred) = self.deferred(&path) {
            return Ok(deferred);
        }
        let (holder, is_in_constant) = match owner {
            Some(AbstractValue::HeapObject(id)) => {
                (self.heap_objects.objects[id].sample, self.heap_objects.objects[id].is_constant)
            }
            _ => (None, true),
        };
        let sample = self.metadata.read_field(holder, field.info.id).ok_or_else(unavailable)?;
        let class = self.metadata.class(field.class).ok_or_else(unavailable)?;
        let is_final = field.info.flags & access::FINAL != 0;
        if !is_final {
            self.record_shared_read(LoopReads::Plain);
        }
        let value = if is_in_constant && is_final {
            self.constant(sample)
        } else if (is_in_constant || field.info.marked_static)
            && !self.binding_times.dynamic_paths.contains(&path)
        {
            self.interface.assume(Assumption::Equals(path, sample));
            self.constant(sample)
        } else if class.name == STRING && is_final && field.descriptor == "B" {
            self.dynamic_coder(path, sample)
        } else {
            self.dynamic_value(path, &field.descriptor, Some(sample))
        };
        // The JDK never changes these arrays, nor does javac its enum and switch tables.
        let is_frozen = (is_final
            && (class.name == STRING || class.name.starts_with("java/util/ImmutableCollections")))
            || (field.info.flags & SYNTHETIC_CONSTANT == SYNTHETIC_CONSTANT && field.is_enum_table);
        if let (true, AbstractValue::HeapObject(id)) = (is_frozen, value) {
            self.heap_objects.objects[id].is_frozen = true;
        }
        Ok(value)
    }

    fn put_field(
        &mut self,
        owner: Option<AbstractValue>,
        field: &ResolvedField,
        value: AbstractValue,
    ) -> Step {
        let kind = primitive(&field.descriptor);
        let value = self.coerce(value, kind)?;
        if let Some((object, key)) = self.check_owner(owner, field)? {
            self.state.set_cell(object, key, value);
            return Ok(());
        }
        let is_final = field.info.flags & access::FINAL != 0;
        // All that changes in a string is its cached hash, which can be computed again.
        if !is_final && self.metadata.class(field.class).is_some_and(|class| class.name == STRING) {
            return Ok(());
        }
        let kind =
            kind.filter(|_| !is_final).ok_or_else(|| side_exit(ExitReason::ReferenceFieldStore))?;
        let path = self.field_path(owner, field)?;
        if !self.is_profiling() && self.binding_times.dynamic_paths.insert(path.clone()) {
            return Err(EvalInterrupt::Restart);
        }
        self.heap_objects.assigned.insert(field.info.id);
        self.defer_store(path.clone(), DeferredStore::Field(Output { field: path, kind }), value);
        Ok(())
    }

    /// The key of the cell for the value at `path`, which is even. The next cell is 1 on the paths
    /// that have stored to `path`: on the others another thread may own it.
    pub(super) fn cell_key(&mut self, path: AccessPath, cell: DeferredStore) -> u32 {
        let next = 2 * self.binding_times.cells.len() as u32;
        let key = *self.binding_times.cells.entry(path).or_insert(next);
        self.heap_objects.cells.entry(key).or_insert(cell);
        key
    }

    pub(super) fn defer_store(
        &mut self,
        path: AccessPath,
        cell: DeferredStore,
        value: AbstractValue,
    ) {
        let key = self.cell_key(path, cell);
        let is_assigned = AbstractValue::Number(self.graph.int(1));
        self.state.set_cell(STORE_BUFFER, key, value);
        self.state.set_cell(STORE_BUFFER, key + 1, is_assigned);
    }

    pub(super) fn deferred(&self, path: &AccessPath) -> Option<AbstractValue> {
        self.state.heap[STORE_BUFFER].get(*self.binding_times.cells.get(path)?)
    }

    /// What a deferred cell had when the call began.
    pub(super) fn entry_value(&mut self, key: u32) -> Option<ValueId> {
        Some(match self.heap_objects.cells.get(&key)?.clone() {
            DeferredStore::Field(Output { field, kind }) => {
                self.scalar_input(Input::Scalar(field, kind), kind)
            }
            DeferredStore::Element { entry: Some(known), .. } => known,
            DeferredStore::Element { array, memory, index, entry: None } => {
                self.heap_objects.objects[array].array.require(index);
                let entry = self.in_prologue(|graph| {
                    let zero = graph.constant(ValueType::I64, 0);
                    graph.emit(
                        Op::Load { memory, offset: index as i32 },
                        ValueType::of(graph.memory(memory).element),
                        &[zero],
                    )
                });
                self.heap_objects.cells.insert(
                    key,
                    DeferredStore::Element { array, memory, index, entry: Some(entry) },
                );
                entry
            }
        })
    }

    /// Makes the deferred writes, which nothing can take back.
    pub(super) fn commit_deferred_stores(&mut self) {
        for (flag_key, flag) in self.state.heap[STORE_BUFFER].cells.clone() {
            let (AbstractValue::Number(is_assigned), 1) = (flag, flag_key % 2) else { continue };
            let key = flag_key - 1;
            // A merge keeps no cell for a value that equals the one at entry.
            let value = match self.state.heap[STORE_BUFFER].get(key) {
                Some(AbstractValue::Number(value)) => Some(value),
                _ => self.entry_value(key),
            };
            let Some((value, cell)) = value.zip(self.heap_objects.cells.get(&key).cloned()) else {
                continue;
            };
            match cell {
                DeferredStore::Element { memory, index, .. } => {
                    let condition =
                        Some(is_assigned).filter(|&flag| self.graph.as_constant(flag) != Some(1));
                    self.store_at(memory, index, value, condition)
                }
                DeferredStore::Field(output) => {
                    let word = 2 * self.interface.outputs.intern(output) as u32;
                    let bits = self.as_word(value);
                    let (outputs, is_assigned) =
                        (self.outputs_memory(), self.graph.convert(is_assigned, ValueType::I64));
                    self.store_at(outputs, word, is_assigned, None);
                    self.store_at(outputs, word + 1, bits, None);
                }
            }
        }
    }

    fn as_word(&mut self, value: ValueId) -> ValueId {
        let bits = self.graph.reinterpret(value, self.graph[value].ty.as_integer());
        self.graph.convert(bits, ValueType::I64)
    }

    fn outputs_memory(&mut self) -> MemoryId {
        *self.heap_objects.outputs.get_or_insert_with(|| {
            self.graph.add_memory(
                Storage::Input(self.interface.input(Input::Outputs)),
                Primitive::Long,
                ValueId::NONE,
            )
        })
    }

    /// For an index that is known to be in bounds.
    pub(super) fn store_at(
        &mut self,
        memory: MemoryId,
        index: u32,
        value: ValueId,
        condition: Option<ValueId>,
    ) {
        let zero = self.graph.constant(ValueType::I64, 0);
        let store = Op::Store { memory, offset: index as i32, is_conditional: condition.is_some() };
        self.graph.emit(store, ValueType::I32, &[zero, value, condition.unwrap_or(ValueId::NONE)]);
    }
}
