//! Reading a [`AccessPath`]. Earlier guards have proved that it exists.

use super::{Local, Writer, basic};
use crate::shim::bindings::{handle_table, jdk, specialization};
use indyscope_class_file::Type;
use indyscope_class_file::opcode::*;
use indyscope_jvm_glue::{Error, Result};
use indyscope_specializer::{AccessPath, ObjectId, Primitive};

pub const UNSAFE: &str = "jdk/internal/misc/Unsafe";
const OBJECTS: &str = "[Ljava/lang/Object;";

impl Writer<'_> {
    /// `strength` is one of the constants of `IndyscopeSpecialization`.
    fn add_constant(&mut self, object: ObjectId, strength: i32) -> i32 {
        self.entry.constant_ids.push(object.0 as i32);
        self.entry.reference_strengths.push(strength);
        self.entry.constant_ids.len() as i32 - 1
    }

    pub(super) fn is_permanent(&self, object: ObjectId) -> Result<bool> {
        self.spec.handles.query(handle_table::is_permanent, object.0)
    }

    /// Pushes the object, or null once it has been collected. This keeps no other constant alive.
    pub(super) fn push_weakly(&mut self, object: ObjectId) {
        let index = self.add_constant(object, specialization::WEAK);
        specialization::methods::GET_REFERENT.emit(self.push_specialization().push_int(index));
    }

    /// The variable that holds the reference. The stack must be empty. A volatile field is read anew each time.
    pub(super) fn load_reference(&mut self, path: &AccessPath) -> Result<Local> {
        if let Some(&known) = self.references.get(path) {
            return Ok(known);
        }
        match path {
            AccessPath::Argument(index) => return Ok(self.locals[index + 1]),
            AccessPath::Constant(object) => self.push_constant(*object)?,
            AccessPath::Static(_) | AccessPath::Field(..) => {
                let (holder, offset) = self.field_address(path)?;
                self.push(holder).push_long(offset);
                if self.is_volatile(path) {
                    specialization::methods::GET_REFERENCE_VOLATILE.emit(&mut self.code);
                    return Ok(self.store_new_local(Type::OBJECT));
                }
                jdk::methods::GET_REFERENCE.emit(&mut self.code);
            }
            AccessPath::Element(array, index) => {
                let array = self.load_reference(array)?;
                self.push(array).class_op(CHECKCAST, OBJECTS).push_int(*index as i32).op(AALOAD);
            }
        }
        let local = self.store_new_local(Type::OBJECT);
        self.references.insert(path.clone(), local);
        Ok(local)
    }

    fn is_volatile(&self, path: &AccessPath) -> bool {
        matches!(path, AccessPath::Static(field) | AccessPath::Field(_, field) if self.spec.fields[*field].is_volatile())
    }

    fn push_constant(&mut self, object: ObjectId) -> Result<()> {
        let strength = if self.is_permanent(object)? {
            self.use_member(specialization::fields::CONSTANTS);
            specialization::STRONG
        } else {
            let cached_constants =
                self.cached_constants.unwrap_or_else(|| self.load_cached_constants());
            self.push(cached_constants);
            specialization::CACHED
        };
        let index = self.add_constant(object, strength);
        self.code.push_int(index).op(AALOAD);
        Ok(())
    }

    fn load_cached_constants(&mut self) -> Local {
        self.use_member(specialization::methods::GET_CACHED_CONSTANTS);
        let (cached_constants, miss) = (self.store_new_local(Type::Array(OBJECTS)), self.miss);
        self.push(cached_constants).branch(IFNULL, miss);
        *self.cached_constants.insert(cached_constants)
    }

    /// The object that holds a field, and the field's offset in it.
    pub(super) fn field_address(&mut self, path: &AccessPath) -> Result<(Local, i64)> {
        let fields = self.spec.fields;
        match path {
            AccessPath::Field(owner, field) => {
                Ok((self.load_reference(owner)?, fields[*field].offset))
            }
            AccessPath::Static(field) => {
                let class = AccessPath::Constant(ObjectId(fields[*field].class.0));
                Ok((self.load_reference(&class)?, fields[*field].offset))
            }
            _ => Err(Error::other("a stub's output is not a field")),
        }
    }

    /// The type of a primitive argument or field.
    pub(super) fn primitive_at(&self, path: &AccessPath) -> Result<Primitive> {
        let primitive = match path {
            AccessPath::Argument(index) => self.spec.target.arguments[*index].primitive,
            AccessPath::Static(field) | AccessPath::Field(_, field) => {
                self.spec.fields[*field].primitive
            }
            AccessPath::Constant(_) | AccessPath::Element(..) => None,
        };
        primitive.ok_or_else(|| Error::other("a stub assumes a number where there is none"))
    }

    pub(super) fn push_unsafe(&mut self) -> &mut Self {
        self.code.field(
            GETSTATIC,
            "java/lang/invoke/MethodHandleStatics",
            "UNSAFE",
            &format!("L{UNSAFE};"),
        );
        self
    }

    /// The stack must be empty.
    pub(super) fn push_primitive(
        &mut self,
        path: &AccessPath,
        kind: Primitive,
    ) -> Result<Type<'static>> {
        match path {
            AccessPath::Argument(index) => _ = self.push(self.locals[index + 1]),
            AccessPath::Element(array, index) => {
                let load = match kind {
                    Primitive::Int => IALOAD,
                    Primitive::Long => LALOAD,
                    Primitive::Float => FALOAD,
                    Primitive::Double => DALOAD,
                    Primitive::Boolean | Primitive::Byte => BALOAD,
                    Primitive::Char => CALOAD,
                    Primitive::Short => SALOAD,
                };
                let array = self.load_reference(array)?;
                self.push(array).class_op(CHECKCAST, &format!("[{}", kind.letter()));
                self.code.push_int(*index as i32).op(load);
            }
            _ => {
                let (holder, offset) = self.field_address(path)?;
                let descriptor = format!("(Ljava/lang/Object;J){}", kind.letter());
                let suffix = if self.is_volatile(path) { "Volatile" } else { "" };
                self.push_unsafe().push(holder).push_long(offset);
                self.code.invoke(
                    INVOKEVIRTUAL,
                    UNSAFE,
                    &format!("get{kind:?}{suffix}"),
                    &descriptor,
                );
            }
        }
        Ok(basic(Some(kind)))
    }

    /// The stack must be empty.
    pub(super) fn push_length(&mut self, array: &AccessPath) -> Result<()> {
        let array = self.load_reference(array)?;
        self.push(array).invoke(
            INVOKESTATIC,
            "java/lang/reflect/Array",
            "getLength",
            "(Ljava/lang/Object;)I",
        );
        Ok(())
    }
}
