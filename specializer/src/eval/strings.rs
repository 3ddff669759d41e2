//! `String`, seen as its bytes and its coder: 0 for Latin-1, 1 for UTF-16.

use super::state::AbstractValue;
use super::{Evaluator, Step, unavailable};
use crate::ir::{Binary, ExitKind, Graph, IntCC, Op, ValueId, ValueType};
use crate::metadata::ResolvedMethod;
use crate::{AccessPath, ClassId, ExitReason, Input, Primitive, Value};

/// The path that a string with a character above 255 takes.
const UTF16_EXIT_KEY: u64 = 0;
const MAX_MATCHED_BYTES: usize = 256;

#[derive(Clone, Copy)]
struct Text {
    bytes: usize,
    coder: ValueId,
}

impl Evaluator<'_, '_> {
    /// Strings are taken to be Latin-1 until one is seen that is not.
    pub(super) fn dynamic_coder(&mut self, path: AccessPath, sample: Value) -> AbstractValue {
        let input = Input::Scalar(path, Primitive::Byte);
        let is_new = !self.heap_objects.scalars.contains_key(&input);
        let coder = self.scalar_input(input, Primitive::Byte);
        if sample != Value::Int(0) || self.taken_exit_values(UTF16_EXIT_KEY).next().is_some() {
            return AbstractValue::Number(self.graph.narrow(coder, Primitive::Boolean));
        }
        if is_new {
            let exit = self.exit_here(ExitReason::Utf16String, Some(UTF16_EXIT_KEY));
            self.in_prologue(|graph| {
                let is_latin1 = graph.not(coder);
                graph.emit(Op::Check(ExitKind::Exit(exit)), ValueType::I32, &[is_latin1]);
            });
        }
        AbstractValue::Number(ValueId::NONE)
    }

    fn open_string(&mut self, string: AbstractValue, class: ClassId) -> Step<Text> {
        let [bytes, coder] = [("value", "[B"), ("coder", "B")].map(|(name, descriptor)| {
            let field =
                self.metadata.known_field(class, name, descriptor).ok_or_else(unavailable)?;
            self.get_field(Some(string), &field)
        });
        let (array @ AbstractValue::HeapObject(bytes), AbstractValue::Number(coder)) =
            (bytes?, coder?)
        else {
            return Err(unavailable());
        };
        self.element_type(array)?
            .filter(|&element| element == Primitive::Byte)
            .ok_or_else(unavailable)?;
        Ok(Text { bytes, coder })
    }

    /// `None` if the method's own bytecode is to be used.
    pub(super) fn string_method(
        &mut self,
        method: &ResolvedMethod,
        arguments: &[AbstractValue],
    ) -> Step<Option<ValueId>> {
        let (
            Some(&string @ AbstractValue::HeapObject(_)),
            "length" | "charAt" | "equals" | "hashCode",
        ) = (arguments.first(), &*method.name)
        else {
            return Ok(None);
        };
        let text = self.open_string(string, method.class)?;
        Ok(match (&*method.name, &arguments[1..]) {
            ("length", []) => Some(self.text_length(text)?),
            ("charAt", &[index]) => Some(self.char_at(text, self.number(index, ValueType::I32)?)?),
            ("hashCode", []) => self.constant_hash(text),
            ("equals", &[other])
                if other == AbstractValue::Null || !self.is_instance_of(other, method.class)? =>
            {
                Some(ValueId::NONE)
            }
            ("equals", &[other @ AbstractValue::HeapObject(_)]) => {
                let other = self.open_string(other, method.class)?;
                self.text_equals(text, other)?
            }
            _ => None,
        })
    }

    fn text_length(&mut self, text: Text) -> Step<ValueId> {
        let bytes = self.array_length(AbstractValue::HeapObject(text.bytes))?;
        Ok(self.graph.binary(Binary::Shr, bytes, text.coder))
    }

    fn byte_at(&mut self, text: Text, index: ValueId) -> Step<ValueId> {
        let byte = self.load_heap_element(text.bytes, Primitive::Byte, index)?;
        Ok(self.graph.binary_with(Binary::And, byte, 0xFF))
    }

    fn char_at(&mut self, text: Text, index: ValueId) -> Step<ValueId> {
        let length = self.text_length(text)?;
        if text.coder == ValueId::NONE {
            return self.byte_at(text, index);
        }
        self.check_bounds(index, length)?;
        let first = self.graph.binary(Binary::Shl, index, text.coder);
        let second = self.graph.binary(Binary::Add, first, text.coder);
        let [low, high] =
            if cfg!(target_endian = "little") { [first, second] } else { [second, first] };
        let (low, high) = (self.byte_at(text, low)?, self.byte_at(text, high)?);
        let high = self.graph.binary(Binary::Mul, high, text.coder);
        let high = self.graph.binary_with(Binary::Shl, high, 8);
        Ok(self.graph.binary(Binary::Or, high, low))
    }

    fn constant_hash(&mut self, text: Text) -> Option<ValueId> {
        let bytes = self.constant_bytes(text.bytes, Primitive::Byte)?;
        let (unit, mask) = if text.coder == ValueId::NONE {
            (Primitive::Byte, 0xFF)
        } else {
            (Primitive::Char, 0xFFFF)
        };
        let chars = (0..).map_while(|index| Graph::element_at(&bytes, unit, index));
        Some(self.graph.int(
            chars.fold(0, |hash: i32, char| hash.wrapping_mul(31).wrapping_add(char as i32 & mask)),
        ))
    }

    /// A short string is read once, for all the constants that it is compared with.
    fn has_bytes(&mut self, id: usize, known: &[u8]) -> Step<ValueId> {
        let memory = self.heap_array_memory(id, Primitive::Byte)?;
        let length = self.array_length(AbstractValue::HeapObject(id))?;
        let packed = match self.heap_objects.objects[id].array.packed.get(known.len()) {
            _ if known.is_empty() => return Ok(self.graph.not(length)),
            Some(&Some(packed)) => packed,
            Some(None) => self.in_prologue(|graph| {
                let table = graph.add_table(Primitive::Byte, known);
                graph.emit(Op::Packed { memory, table }, ValueType::I64, &[length])
            }),
            None => {
                let table = self.graph.add_table(Primitive::Byte, known);
                return Ok(self.graph.emit(
                    Op::Matches { memory, table },
                    ValueType::I32,
                    &[length],
                ));
            }
        };
        self.heap_objects.objects[id].array.packed[known.len()] = Some(packed);
        let bits = known.iter().rev().fold(0, |bits, &byte| bits << 8 | i64::from(byte));
        Ok(self.graph.compare_with(IntCC::Equal, packed, bits))
    }

    fn text_equals(&mut self, a: Text, b: Text) -> Step<Option<ValueId>> {
        let same_bytes = match [a, b]
            .map(|text| (text.bytes, self.constant_bytes(text.bytes, Primitive::Byte)))
        {
            [(_, Some(a)), (_, Some(b))] => self.graph.int((a == b).into()),
            [(_, Some(known)), (other, None)] | [(other, None), (_, Some(known))]
                if known.len() <= MAX_MATCHED_BYTES =>
            {
                self.has_bytes(other, &known)?
            }
            _ => return Ok(None),
        };
        let same_coder = self.graph.compare(IntCC::Equal, a.coder, b.coder);
        Ok(Some(self.graph.binary(Binary::And, same_bytes, same_coder)))
    }
}
