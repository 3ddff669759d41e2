//! Where the JDK reads arrays by address: in heap buffers, and to compare a word at a time.

use super::state::AbstractValue;
use super::{Evaluator, Step, side_exit, unavailable};
use crate::ir::{Binary, IntCC, ValueId, ValueType};
use crate::metadata::ResolvedMethod;
use crate::{ExitReason, Primitive, Value};

const UNSAFE: &str = "jdk/internal/misc/Unsafe";

impl Evaluator<'_, '_> {
    /// Says whether the method was one of these.
    pub(super) fn run_raw_access(
        &mut self,
        method: &ResolvedMethod,
        arguments: &[AbstractValue],
    ) -> Step<bool> {
        let result = match (&*method.class_name, &*method.name, arguments) {
            // Its callers compare the elements that it says it has left, which may be all.
            ("jdk/internal/util/ArraysSupport", "vectorizedMismatch", &[_, _, _, _, length, _]) => {
                self.graph.binary_with(Binary::Xor, self.number(length, ValueType::I32)?, -1)
            }
            (UNSAFE, name, &[_, array, offset, big_endian])
                if name.starts_with("get") && name.ends_with("Unaligned") =>
            {
                let kind = method
                    .descriptor
                    .bytes()
                    .last()
                    .and_then(Primitive::from_letter)
                    .ok_or_else(unavailable)?;
                let index = self.index_of(method, self.number(offset, ValueType::I64)?)?;
                let big_endian = self.make_static(self.number(big_endian, ValueType::I32)?)? != 0;
                self.join_bytes(array, index, kind, big_endian)?
            }
            _ => return Ok(false),
        };
        self.push_number(result);
        Ok(true)
    }

    fn index_of(&mut self, method: &ResolvedMethod, offset: ValueId) -> Step<ValueId> {
        // A `long` from JDK 25 on.
        let field = ["I", "J"].iter().find_map(|descriptor| {
            self.metadata.known_field(method.class, "ARRAY_BYTE_BASE_OFFSET", descriptor)
        });
        let first = match field.and_then(|field| self.metadata.read_field(None, field.info.id)) {
            Some(Value::Int(first)) => first.into(),
            Some(Value::Long(first)) => first,
            _ => return Err(unavailable()),
        };
        let index = self.graph.binary_with(Binary::Sub, offset, first);
        let fits = self.graph.compare_with(IntCC::UnsignedLessThan, index, i32::MAX.into());
        self.require(fits)?;
        Ok(self.graph.convert(index, ValueType::I32))
    }

    fn join_bytes(
        &mut self,
        array: AbstractValue,
        index: ValueId,
        kind: Primitive,
        big_endian: bool,
    ) -> Step<ValueId> {
        if array == AbstractValue::Null || self.element_type(array)? != Some(Primitive::Byte) {
            return Err(side_exit(ExitReason::RawMemory));
        }
        let (ty, size) = (ValueType::of(kind), kind.size() as i64);
        let mut joined = self.graph.constant(ty, 0);
        for position in 0..size {
            let index = self.graph.binary_with(Binary::Add, index, position);
            let byte = self.load_element(array, index, Some(Primitive::Byte))?;
            let byte =
                self.graph.binary_with(Binary::And, self.number(byte, ValueType::I32)?, 0xFF);
            let byte = self.graph.convert(byte, ty);
            let shift = 8 * if big_endian { size - 1 - position } else { position };
            let shifted = self.graph.binary_with(Binary::Shl, byte, shift);
            joined = self.graph.binary(Binary::Or, joined, shifted);
        }
        Ok(self.graph.narrow(joined, kind))
    }
}
