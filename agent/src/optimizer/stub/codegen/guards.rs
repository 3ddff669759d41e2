//! The tests that a call must pass to enter a stub.

use super::access_paths::UNSAFE;
use super::{Local, Writer};
use crate::shim::bindings::{handle_table, specialization, stubs};
use indyscope_class_file::opcode::*;
use indyscope_class_file::{Label, Type};
use indyscope_jvm_glue::Result;
use indyscope_specializer::{AccessPath, Assumption, ClassId, ObjectId, Primitive, Value};

/// Longer contents go to the JVM's vectorized comparison.
const MAX_INLINE_BYTES: usize = 96;
const WORD: usize = 8;

fn get_class_path(class: ClassId) -> AccessPath {
    AccessPath::Constant(ObjectId(class.0))
}

impl Writer<'_> {
    pub(super) fn emit_guard(&mut self, assumption: &Assumption, fail: Label) -> Result<()> {
        match assumption {
            Assumption::Equals(path, value) => self.guard_value(path, *value, fail)?,
            Assumption::SameText(path, text) => {
                self.push_both(path, &AccessPath::Constant(*text))?;
                stubs::methods::SAME_TEXT.emit(&mut self.code).branch(IFEQ, fail);
            }
            Assumption::NotNull(path) => _ = self.not_null(path, fail)?,
            Assumption::InstanceOf(path, class) => {
                let (value, class) =
                    (self.load_reference(path)?, self.load_reference(&get_class_path(*class))?);
                self.push(class).class_op(CHECKCAST, "java/lang/Class");
                self.push(value).invoke(
                    INVOKEVIRTUAL,
                    "java/lang/Class",
                    "isInstance",
                    "(Ljava/lang/Object;)Z",
                );
                self.code.branch(IFEQ, fail);
            }
            Assumption::ExactClass(path, class) => {
                let (value, class) =
                    (self.not_null(path, fail)?, self.load_reference(&get_class_path(*class))?);
                self.push(value).invoke(
                    INVOKEVIRTUAL,
                    "java/lang/Object",
                    "getClass",
                    "()Ljava/lang/Class;",
                );
                self.push(class).branch(IF_ACMPNE, fail);
            }
            Assumption::Length(array, length) => {
                self.push_length(array)?;
                self.code.push_int(*length as i32).branch(IF_ICMPNE, fail);
            }
            Assumption::LongerThan(array, index) => {
                self.push_length(array)?;
                self.code.push_int(*index as i32).branch(IF_ICMPLE, fail);
            }
            Assumption::Contents { array, element, start, bytes } => {
                let offset = self.get_array_base_offset(*element)?
                    + i64::from(*start) * element.size() as i64;
                let array = self.load_reference(array)?;
                // With its type known, the JIT compiler sees that this is no raw address.
                self.push(array).class_op(CHECKCAST, &format!("[{}", element.letter()));
                let array = self.store_new_local(Type::OBJECT);
                self.guard_contents(array, offset, bytes, fail)?;
            }
            Assumption::Distinct(one, other) => {
                self.push_both(one, other)?;
                self.code.branch(IF_ACMPEQ, fail);
            }
        }
        Ok(())
    }

    pub(super) fn push_both(&mut self, one: &AccessPath, other: &AccessPath) -> Result<()> {
        for local in [self.load_reference(one)?, self.load_reference(other)?] {
            self.push(local);
        }
        Ok(())
    }

    fn not_null(&mut self, path: &AccessPath, fail: Label) -> Result<Local> {
        let value = self.load_reference(path)?;
        self.push(value).branch(IFNULL, fail);
        Ok(value)
    }

    fn guard_value(&mut self, path: &AccessPath, value: Value, fail: Label) -> Result<()> {
        let bits = match value {
            Value::Object(object) => return self.guard_identity(path, object, fail),
            Value::Null => {
                let value = self.load_reference(path)?;
                self.push(value).branch(IFNONNULL, fail);
                return Ok(());
            }
            Value::Int(number) => number.into(),
            Value::Float(bits) => bits.cast_signed().into(),
            Value::Long(number) => number,
            Value::Double(bits) => bits.cast_signed(),
        };
        let pushed = self.push_primitive(path, self.primitive_at(path)?)?;
        self.convert_to_raw_bits(pushed);
        if pushed.slots() == 2 {
            self.code.push_long(bits).op(LCMP).branch(IFNE, fail);
        } else {
            self.code.push_int(bits as i32).branch(IF_ICMPNE, fail);
        }
        Ok(())
    }

    fn guard_identity(&mut self, path: &AccessPath, object: ObjectId, fail: Label) -> Result<()> {
        let (constant, value) = (AccessPath::Constant(object), self.load_reference(path)?);
        // Calls with other arguments must not keep this specialization's constants alive.
        if matches!(path, AccessPath::Argument(_)) && !self.is_permanent(object)? {
            self.not_null(path, fail)?;
            self.push(value);
            self.push_weakly(object);
        } else {
            self.push_both(path, &constant)?;
        }
        self.code.branch(IF_ACMPNE, fail);
        self.references.insert(constant, value);
        Ok(())
    }

    pub(super) fn get_array_base_offset(&self, element: Primitive) -> Result<i64> {
        self.spec.handles.query(handle_table::get_array_base_offset, element.letter().into())
    }

    fn guard_contents(
        &mut self,
        array: Local,
        offset: i64,
        bytes: &[u8],
        fail: Label,
    ) -> Result<()> {
        let mut starts: Vec<usize> = Vec::new();
        if bytes.len() > MAX_INLINE_BYTES {
            let copy_offset = self.get_array_base_offset(Primitive::Byte)?
                + self.entry.array_contents.len() as i64;
            self.entry.array_contents.extend(&bytes[..bytes.len() / WORD * WORD]);
            self.push(array).push_long(offset);
            self.use_member(specialization::fields::ARRAY_CONTENTS).push_long(copy_offset);
            self.code.push_int((bytes.len() / WORD) as i32);
            stubs::methods::SAME_WORDS.emit(&mut self.code).branch(IFEQ, fail);
        } else {
            starts.extend((0..bytes.len() / WORD).map(|word| word * WORD));
        }
        // The last word overlaps the one before it.
        starts.extend(bytes.len().checked_sub(WORD).filter(|_| !bytes.len().is_multiple_of(WORD)));
        for start in starts {
            let word = bytes[start..].first_chunk().map_or(0, |&word| i64::from_ne_bytes(word));
            self.push_unsafe().push(array).push_long(offset + start as i64);
            self.code.invoke(INVOKEVIRTUAL, UNSAFE, "getLongUnaligned", "(Ljava/lang/Object;J)J");
            self.code.push_long(word).op(LCMP).branch(IFNE, fail);
        }
        for (at, byte) in (offset..).zip(bytes).filter(|_| bytes.len() < WORD) {
            self.push_unsafe().push(array).push_long(at);
            self.code.invoke(INVOKEVIRTUAL, UNSAFE, "getByte", "(Ljava/lang/Object;J)B");
            self.code.push_int(byte.cast_signed().into()).branch(IF_ICMPNE, fail);
        }
        Ok(())
    }
}
