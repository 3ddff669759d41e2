//! References to objects that were there before the call: their identity and their classes.

use indyscope_class_file::access;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fields::DeferredStore;
use super::heap_arrays::{ArrayUse, Matrix};
use super::state::{AbstractValue, Shape};
use super::step::wrong_type;
use super::{Evaluator, Step, side_exit, unavailable};
use crate::ir::{MemoryId, Op, ValueId, ValueType};
use crate::metadata::{CLASS, OBJECT, STRING};
use crate::{
    AccessPath, Argument, Assumption, ClassId, ExitReason, FieldId, Input, ObjectId, Primitive,
    Value,
};

pub(super) struct HeapObject {
    pub path: AccessPath,
    /// The object itself if it is constant.
    pub sample: Option<ObjectId>,
    /// It is always the sample, or (a string or a primitive array) always has the sample's contents.
    pub is_constant: bool,
    /// The descriptor that its place is declared with.
    pub declared: String,
    /// It is an array that no program can change.
    pub is_frozen: bool,
    pub array: ArrayUse,
}

impl HeapObject {
    pub fn is_pinned(&self) -> bool {
        matches!(self.path, AccessPath::Constant(_))
    }

    pub fn constant(&self) -> Option<ObjectId> {
        self.sample.filter(|_| self.is_constant)
    }
}

#[derive(Default)]
pub(super) struct HeapObjectTable {
    pub objects: Vec<HeapObject>,
    by_path: FxHashMap<AccessPath, usize>,
    /// Each scalar input's leaf, and its value within its type's range.
    pub scalars: FxHashMap<Input, (ValueId, ValueId)>,
    /// What the integer inputs were in the sample call.
    pub samples: FxHashMap<ValueId, i64>,
    pub cells: FxHashMap<u32, DeferredStore>,
    /// For each field that is not final, the objects in which it is used.
    pub owners: FxHashMap<FieldId, Vec<AccessPath>>,
    pub assigned: FxHashSet<FieldId>,
    pub matrices: FxHashMap<usize, Option<Matrix>>,
    pub outputs: Option<MemoryId>,
}

impl Evaluator<'_, '_> {
    pub(super) fn intern_heap_object(
        &mut self,
        path: AccessPath,
        sample: Option<ObjectId>,
        is_constant: bool,
        declared: &str,
    ) -> usize {
        let objects = &mut self.heap_objects.objects;
        *self.heap_objects.by_path.entry(path).or_insert_with_key(|path| {
            objects.push(HeapObject {
                path: path.clone(),
                sample,
                is_constant,
                declared: declared.into(),
                is_frozen: false,
                array: ArrayUse::default(),
            });
            objects.len() - 1
        })
    }

    pub(super) fn constant(&mut self, value: Value) -> AbstractValue {
        let (ty, bits) = match value {
            Value::Null => return AbstractValue::Null,
            Value::Object(object) => {
                if let Some(class) = self.metadata.as_class(object) {
                    return AbstractValue::Class(class);
                }
                return AbstractValue::HeapObject(self.intern_heap_object(
                    AccessPath::Constant(object),
                    Some(object),
                    true,
                    "",
                ));
            }
            Value::Int(value) => (ValueType::I32, value.into()),
            Value::Long(value) => (ValueType::I64, value),
            Value::Float(bits) => (ValueType::F32, bits.into()),
            Value::Double(bits) => (ValueType::F64, bits as i64),
        };
        AbstractValue::Number(self.graph.constant(ty, bits))
    }

    pub(super) fn scalar_input(&mut self, input: Input, kind: Primitive) -> ValueId {
        if let Some(&(_, known)) = self.heap_objects.scalars.get(&input) {
            return known;
        }
        let leaf =
            self.graph.leaf(Op::Input(self.interface.input(input.clone())), ValueType::of(kind));
        let value = self.in_prologue(|graph| graph.narrow(leaf, kind));
        self.heap_objects.scalars.insert(input, (leaf, value));
        value
    }

    /// Whatever is at `path` in each call.
    pub(super) fn dynamic_value(
        &mut self,
        path: AccessPath,
        descriptor: &str,
        sample: Option<Value>,
    ) -> AbstractValue {
        if let Some(kind) = primitive(descriptor) {
            let value = self.scalar_input(Input::Scalar(path, kind), kind);
            self.heap_objects.samples.extend(match sample {
                Some(Value::Int(sample)) => Some((value, sample.into())),
                Some(Value::Long(sample)) => Some((value, sample)),
                _ => None,
            });
            return AbstractValue::Number(value);
        }
        let sample = if let Some(Value::Object(object)) = sample { Some(object) } else { None };
        AbstractValue::HeapObject(self.intern_heap_object(path, sample, false, descriptor))
    }

    pub(super) fn bind_argument(&mut self, index: usize, descriptor: &str) -> Step<AbstractValue> {
        let path = AccessPath::Argument(index);
        let value = match self.request.arguments[index] {
            Argument::Constant(value) if !self.binding_times.dynamic_paths.contains(&path) => value,
            Argument::Constant(sample) | Argument::Dynamic(sample) => {
                return Ok(self.dynamic_value(path, descriptor, Some(sample)));
            }
        };
        if let Value::Object(object) = value {
            let class = self.metadata.class_of(object).ok_or_else(unavailable)?;
            let name = &self.metadata.class(class).ok_or_else(unavailable)?.name;
            let guard = match name.strip_prefix('[').and_then(primitive) {
                Some(_) if self.request.options.unchecked => None,
                Some(_) if name == descriptor => Some(Assumption::NotNull(path.clone())),
                Some(_) => Some(Assumption::ExactClass(path.clone(), class)),
                None => (name == STRING).then(|| Assumption::SameText(path.clone(), object)),
            };
            if let Some(guard) = guard {
                self.interface.assume(guard);
                return Ok(AbstractValue::HeapObject(self.intern_heap_object(
                    path,
                    Some(object),
                    true,
                    descriptor,
                )));
            }
        }
        self.interface.assume(Assumption::Equals(path, value));
        Ok(self.constant(value))
    }

    pub(super) fn require_not_null(&mut self, id: usize) -> Step {
        let object = &self.heap_objects.objects[id];
        if object.sample.is_none() && !object.declared.starts_with('[') {
            return Err(side_exit(ExitReason::NullSample));
        }
        if !object.is_constant {
            self.interface.assume(Assumption::NotNull(object.path.clone()));
        }
        Ok(())
    }

    fn sample_class(&mut self, id: usize) -> Step<ClassId> {
        self.require_not_null(id)?;
        self.heap_objects.objects[id]
            .sample
            .and_then(|sample| self.metadata.class_of(sample))
            .ok_or_else(unavailable)
    }

    pub(super) fn exact_class(&mut self, value: AbstractValue) -> Step<ClassId> {
        match value {
            AbstractValue::HeapObject(id) => {
                let class = self.sample_class(id)?;
                let object = &self.heap_objects.objects[id];
                let is_string =
                    object.declared.strip_prefix('L').and_then(|name| name.strip_suffix(';'))
                        == Some(STRING);
                if !object.is_constant && !is_string {
                    self.interface.assume(Assumption::ExactClass(object.path.clone(), class));
                }
                Ok(class)
            }
            AbstractValue::Virtual(object) => match self.state.heap[object].shape {
                Shape::Instance(class) | Shape::Boxed(class, _) => Ok(class),
                Shape::Lambda(lambda) => Ok(self.metadata.lambdas[lambda].interface),
                Shape::References { component, .. } => {
                    let name = &self.metadata.class(component).ok_or_else(unavailable)?.name;
                    let name = if name.starts_with('[') {
                        format!("[{name}")
                    } else {
                        format!("[L{name};")
                    };
                    self.metadata.find_class(component, &name).ok_or_else(unavailable)
                }
                _ => self.primitive_array_class(value),
            },
            AbstractValue::Buffer(_) => self.primitive_array_class(value),
            AbstractValue::Class(_) => self.find_class(CLASS),
            AbstractValue::Null => Err(side_exit(ExitReason::Throws)),
            AbstractValue::Number(_) | AbstractValue::Unset => Err(wrong_type()),
        }
    }

    fn primitive_array_class(&mut self, array: AbstractValue) -> Step<ClassId> {
        let element = self.element_type(array)?.ok_or_else(wrong_type)?;
        self.find_class(&format!("[{}", element.letter()))
    }

    pub(super) fn is_instance_of_named(&mut self, value: AbstractValue, name: &str) -> Step<bool> {
        let class = self.find_class(name)?;
        self.is_instance_of(value, class)
    }

    /// For a reference that is not null. The answer is assumed to be the sample's.
    pub(super) fn is_instance_of(&mut self, value: AbstractValue, class: ClassId) -> Step<bool> {
        if let AbstractValue::HeapObject(id) = value
            && self.metadata.class(class).is_some_and(|class| class.flags & access::FINAL == 0)
        {
            let actual = self.sample_class(id)?;
            if self.metadata.is_subtype(actual, class) == Some(true) {
                let object = &self.heap_objects.objects[id];
                let is_implied = object.is_constant
                    || self
                        .interface
                        .assumptions
                        .contains(&Assumption::ExactClass(object.path.clone(), actual))
                    || self.metadata.class(class).is_some_and(|class| class.name == OBJECT);
                if !is_implied {
                    self.interface.assume(Assumption::InstanceOf(object.path.clone(), class));
                }
                return Ok(true);
            }
        }
        let actual = self.exact_class(value)?;
        self.metadata.is_subtype(actual, class).ok_or_else(unavailable)
    }
}

/// The primitive type that a field descriptor names, if it names one.
pub(super) fn primitive(descriptor: &str) -> Option<Primitive> {
    if let &[letter] = descriptor.as_bytes() { Primitive::from_letter(letter) } else { None }
}
