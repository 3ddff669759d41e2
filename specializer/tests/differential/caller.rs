//! Calls a stub as its contract says, on a copy of the JVM's objects.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use indyscope_specializer::{
    AccessPath, Assumption, ClassId, Convention, Host, Input, ObjectId, Primitive, Returned,
    Returns, Stub, Value, status,
};

use crate::arrays::{Buffer, Buffers};
use crate::jvm::{Heap, Jvm, Location, Object, STATICS, bits, from_bits};

pub struct Caller<'a> {
    pub jvm: &'a mut Jvm,
    pub arguments: &'a [Value],
    pub convention: Convention,
}

#[derive(Debug)]
pub enum Outcome {
    Value(Value),
    Boxed(Value),
    NewArray(Vec<Value>),
    Exit(u64),
    StillRunning,
}

pub struct Run {
    pub outcome: Outcome,
    pub heap: Heap,
    pub slices: Vec<Duration>,
    /// The fields that the stub stored to, and with [`Convention::Words`] the elements.
    pub stores: BTreeSet<Location>,
}

impl Caller<'_> {
    /// Panics where Java would need a check that the assumptions were to make needless.
    fn read(&self, path: &AccessPath) -> Value {
        match path {
            AccessPath::Argument(index) => self.arguments[*index],
            AccessPath::Constant(object) => Value::Object(*object),
            AccessPath::Static(field) => self.jvm.heap[&STATICS].cells[&field.0],
            AccessPath::Field(owner, field) => self.object(owner).cells[&field.0],
            AccessPath::Element(array, index) => self.object(array).cells[index],
        }
    }

    fn id(&self, path: &AccessPath) -> ObjectId {
        let Value::Object(object) = self.read(path) else { panic!("{path:?} holds no object") };
        object
    }

    fn object(&self, path: &AccessPath) -> &Object {
        self.jvm.object(self.id(path))
    }

    fn is_subtype(&mut self, class: ClassId, of: ClassId) -> bool {
        let [sub, target] = [class, of].map(|class| self.jvm.class(class).unwrap());
        class == of
            || sub
                .component
                .zip(target.component)
                .is_some_and(|(sub, target)| self.is_subtype(sub, target))
            || sub
                .superclass
                .iter()
                .chain(&sub.interfaces)
                .any(|&parent| self.is_subtype(parent, of))
    }

    fn text(&self, string: ObjectId) -> (Option<ClassId>, Vec<Result<&Object, Value>>) {
        let string = self.jvm.object(string);
        let open = |&value| {
            if let Value::Object(bytes) = value { Ok(self.jvm.object(bytes)) } else { Err(value) }
        };
        (string.class, string.cells.values().map(open).collect())
    }

    pub fn holds(&mut self, assumption: &Assumption) -> bool {
        match assumption {
            Assumption::Equals(path, value) => self.read(path) == *value,
            Assumption::Distinct(a, b) => self.read(a) != self.read(b),
            Assumption::Length(path, length) => self.object(path).cells.len() == *length as usize,
            Assumption::LongerThan(path, index) => self.object(path).cells.len() > *index as usize,
            Assumption::Contents { array, element, start, bytes } => {
                self.object(array).bytes(*element)[*start as usize * element.size()..]
                    [..bytes.len()]
                    == *bytes
            }
            Assumption::NotNull(path)
            | Assumption::SameText(path, _)
            | Assumption::InstanceOf(path, _)
            | Assumption::ExactClass(path, _)
                if self.read(path) == Value::Null =>
            {
                false
            }
            Assumption::NotNull(_) => true,
            Assumption::SameText(path, text) => self.text(self.id(path)) == self.text(*text),
            Assumption::InstanceOf(path, class) => {
                self.is_subtype(self.object(path).class.unwrap(), *class)
            }
            Assumption::ExactClass(path, class) => self.object(path).class == Some(*class),
        }
    }

    fn pass(&self, stub: &Stub, input: &Input) -> Result<Buffer, u64> {
        match input {
            Input::Scalar(path, _) => Err(bits(self.read(path)) as u64),
            Input::Length(path) => Err(self.object(path).cells.len() as u64),
            Input::Same(a, b) => Err((self.read(a) == self.read(b)).into()),
            Input::IsNull(path) => Err((self.read(path) == Value::Null).into()),
            Input::Array { path, element, .. } => {
                Ok(Buffer::new(*element, Some(self.object(path).bytes(*element))))
            }
            Input::NewArray { element, length } => {
                Ok(Buffer::zeroed(*element, length.map(|length| length as usize)))
            }
            Input::Outputs => Ok(Buffer::zeroed(Primitive::Long, Some(2 * stub.outputs.len()))),
        }
    }

    /// For a call whose assumptions hold. It is abandoned after `max_slices`. A store to an array
    /// for whose id `is_read_only` holds raises SIGSEGV, even one that changes nothing.
    pub fn run(&self, stub: &Stub, max_slices: usize, is_read_only: impl Fn(i64) -> bool) -> Run {
        let mut inputs: Vec<_> = stub.inputs.iter().map(|input| self.pass(stub, input)).collect();
        for (input, passed) in stub.inputs.iter().zip(&mut inputs) {
            if let (Input::Array { path, .. }, Ok(array)) = (input, passed) {
                array.is_read_only = is_read_only(self.id(path).0.into());
            }
        }
        let (mut token, mut slices) = (0, Vec::new());
        let ending = loop {
            let mut words: Vec<u64> = inputs
                .iter_mut()
                .flat_map(|input| {
                    input.as_mut().map_or_else(|word| vec![*word], |array| array.words().to_vec())
                })
                .collect();
            // SAFETY: the assumptions hold, and these are the stub's inputs in its convention.
            let mut call = |token| unsafe {
                if self.convention == Convention::Words {
                    return stub.copying_caller().call(
                        token,
                        &mut words,
                        &mut Buffers(&mut inputs),
                    );
                }
                let entry: extern "C" fn(u64, *const u64) -> u64 =
                    std::mem::transmute(stub.entry());
                entry(token, words.as_ptr())
            };
            let started = Instant::now();
            let word = call(token);
            slices.push(started.elapsed());
            match status::kind(word) {
                None => break Ok(word),
                Some(status::ESCAPED) => break Ok(call(word)),
                Some(status::EXIT) => break Err(Outcome::Exit(word)),
                Some(status::SUSPENDED) if slices.len() >= max_slices => {
                    break Err(Outcome::StillRunning);
                }
                Some(status::SUSPENDED) => token = word,
                Some(_) if !(0..1 << 24).contains(&status::payload(word)) => {
                    break Err(Outcome::StillRunning);
                }
                Some(_) => {
                    let array = inputs[status::index(word)].as_mut().unwrap();
                    (*array, token) =
                        (Buffer::zeroed(array.element, Some(status::payload(word) as usize)), 0);
                }
            }
            assert!(stub.suspends || token == 0, "it did not say that it suspends");
        };
        let (heap, stores) = self.heap_after(stub, &inputs, ending.is_ok());
        Run {
            outcome: ending.map_or_else(|other| other, |word| self.result(stub, word, &inputs)),
            heap,
            slices,
            stores,
        }
    }

    fn heap_after(
        &self,
        stub: &Stub,
        inputs: &[Result<Buffer, u64>],
        has_result: bool,
    ) -> (Heap, BTreeSet<Location>) {
        let (mut heap, mut stores) = (self.jvm.heap.clone(), BTreeSet::new());
        for (input, passed) in stub.inputs.iter().zip(inputs) {
            match (input, passed) {
                (Input::Array { path, written: true, .. }, Ok(array)) => {
                    stores.extend(
                        array.written_indices.iter().map(|&index| (self.id(path).0.into(), index)),
                    );
                    heap.get_mut(&self.id(path).0.into()).unwrap().cells =
                        (0..).zip(array.values()).collect()
                }
                (Input::Array { path, .. }, Ok(array)) => assert!(
                    self.object(path).cells.values().eq(&array.values()),
                    "it wrote to an array that it only reads"
                ),
                (Input::Outputs, Ok(words)) if has_result => {
                    for (output, pair) in stub
                        .outputs
                        .iter()
                        .zip(words.values().chunks(2))
                        .filter(|(_, pair)| pair[0] != Value::Long(0))
                    {
                        let (holder, field) = match &output.field {
                            AccessPath::Static(field) => (STATICS, field),
                            AccessPath::Field(owner, field) => (self.id(owner).0.into(), field),
                            other => panic!("{other:?} is no field"),
                        };
                        stores.insert((holder, field.0));
                        heap.get_mut(&holder)
                            .unwrap()
                            .cells
                            .insert(field.0, from_bits(output.kind, bits(pair[1]) as u64));
                    }
                }
                _ => {}
            }
        }
        (heap, stores)
    }

    fn result(&self, stub: &Stub, word: u64, inputs: &[Result<Buffer, u64>]) -> Outcome {
        match &stub.returns {
            Returns::Void => Outcome::Value(Value::Null),
            Returns::Primitive(kind) => Outcome::Value(from_bits(*kind, word)),
            Returns::Boxed(kind) => Outcome::Boxed(from_bits(*kind, word)),
            Returns::OneOf(all) => match &all[word as usize] {
                Returned::Null => Outcome::Value(Value::Null),
                Returned::AccessPath(path) => Outcome::Value(self.read(path)),
                Returned::NewArray(input) => {
                    Outcome::NewArray(inputs[*input].as_ref().unwrap().values())
                }
            },
        }
    }
}
