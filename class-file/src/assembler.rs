//! Assembles one method of a generated class. The caller supplies frames and maximums.

use std::collections::BTreeMap;

use crate::bytes::Put;
use crate::code::CODE_TOO_LONG;
use crate::pool::tag;
use crate::{Attribute, BootstrapMethod, ClassWriter, Code, Error, Handler};
use crate::{MethodDescriptor, Result, Type, opcode};

const FULL_FRAME: u8 = 255;

/// An offset in the code, from [`MethodWriter::label`].
#[derive(Clone, Copy, Debug)]
pub struct Label(usize);

/// What a local or a stack entry holds at a branch target. A long or a double is one entry.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum FrameType<'a> {
    Top,
    Int,
    Float,
    Double,
    Long,
    /// An internal name, or an array's descriptor.
    Object(&'a str),
}

impl<'a> From<Type<'a>> for FrameType<'a> {
    fn from(declared: Type<'a>) -> Self {
        match declared {
            Type::Void => FrameType::Top,
            Type::Float => FrameType::Float,
            Type::Double => FrameType::Double,
            Type::Long => FrameType::Long,
            Type::Object(name) | Type::Array(name) => FrameType::Object(name),
            _ => FrameType::Int,
        }
    }
}

/// Instructions chain; whatever went wrong among them is reported by `finish`.
#[must_use = "the method joins its class only when it is finished"]
pub struct MethodWriter<'a> {
    class: &'a mut ClassWriter,
    header: Vec<u8>,
    code: Vec<u8>,
    labels: Vec<Option<usize>>,
    branches: Vec<(usize, Label)>,
    handlers: Vec<([Label; 3], u16)>,
    frames: BTreeMap<usize, Vec<u8>>,
    annotations: Vec<u16>,
    error: Option<Error>,
}

impl<'a> MethodWriter<'a> {
    pub(crate) fn new(class: &'a mut ClassWriter, header: Vec<u8>) -> Self {
        Self {
            class,
            header,
            code: Vec::new(),
            labels: Vec::new(),
            branches: Vec::new(),
            handlers: Vec::new(),
            frames: BTreeMap::new(),
            annotations: Vec::new(),
            error: None,
        }
    }

    /// Adds a run-time annotation without elements, by its descriptor.
    pub fn annotate(&mut self, descriptor: &str) -> &mut Self {
        self.annotations.push(self.class.pool.utf8(descriptor));
        self
    }

    /// An instruction without operands.
    pub fn op(&mut self, opcode: u8) -> &mut Self {
        self.code.push(opcode);
        self
    }

    /// Pushes a local variable. Does nothing for `void`.
    pub fn load(&mut self, value: Type, slot: u16) -> &mut Self {
        put_local(&mut self.code, opcode::ILOAD, value, slot);
        self
    }

    /// Pushes consecutive local variables, from `slot` on.
    pub fn load_all(&mut self, values: &[Type], mut slot: u16) -> &mut Self {
        for &value in values {
            self.load(value, slot);
            slot = slot.saturating_add(value.slots());
        }
        self
    }

    /// Pops into a local variable. Does nothing for `void`.
    pub fn store(&mut self, value: Type, slot: u16) -> &mut Self {
        put_local(&mut self.code, opcode::ISTORE, value, slot);
        self
    }

    pub fn return_value(&mut self, value: Type) -> &mut Self {
        self.op(opcode::IRETURN + value.opcode_offset())
    }

    pub fn push_int(&mut self, value: i32) -> &mut Self {
        match value {
            -1..=5 => self.op(opcode::ICONST_0.wrapping_add_signed(value as i8)),
            -128..=127 => self.op(opcode::BIPUSH).op(value as u8),
            -32768..=32767 => self.op_u16(opcode::SIPUSH, value as u16),
            _ => {
                let index = self.class.pool.add(tag::INTEGER, &value.to_be_bytes());
                self.op_u16(opcode::LDC_W, index)
            }
        }
    }

    pub fn push_long(&mut self, value: i64) -> &mut Self {
        let index = self.class.pool.add(tag::LONG, &value.to_be_bytes());
        self.op_u16(opcode::LDC2_W, index)
    }

    pub fn push_string(&mut self, value: &str) -> &mut Self {
        let index = self.class.pool.named(tag::STRING, value);
        self.op_u16(opcode::LDC_W, index)
    }

    /// An instruction that names a class: `CHECKCAST`, `INSTANCEOF`, `NEW`, `ANEWARRAY`, `LDC_W`.
    pub fn class_op(&mut self, opcode: u8, class: &str) -> &mut Self {
        let index = self.class.pool.class(class);
        self.op_u16(opcode, index)
    }

    /// `GETFIELD`, `PUTFIELD`, `GETSTATIC` or `PUTSTATIC`.
    pub fn field(&mut self, opcode: u8, owner: &str, name: &str, descriptor: &str) -> &mut Self {
        let index = self.class.pool.member(tag::FIELD, owner, name, descriptor);
        self.op_u16(opcode, index)
    }

    /// `INVOKEINTERFACE`; or `INVOKESTATIC`, `INVOKEVIRTUAL` or `INVOKESPECIAL` on a class.
    pub fn invoke(&mut self, opcode: u8, owner: &str, name: &str, descriptor: &str) -> &mut Self {
        let on_interface = opcode == opcode::INVOKEINTERFACE;
        let tag = if on_interface { tag::INTERFACE_METHOD } else { tag::METHOD };
        let index = self.class.pool.member(tag, owner, name, descriptor);
        self.op_u16(opcode, index);
        if on_interface {
            match MethodDescriptor::parse(descriptor) {
                Ok(parsed) => self.code.extend([(parsed.parameter_slots() + 1) as u8, 0]),
                Err(error) => self.error = Some(error),
            }
        }
        self
    }

    /// An invokedynamic whose bootstrap method, `owner.bootstrap`, has no static arguments.
    pub fn invoke_dynamic(
        &mut self,
        owner: &str,
        bootstrap: &str,
        name: &str,
        descriptor: &str,
    ) -> &mut Self {
        let ClassWriter { pool, bootstraps, .. } = self.class;
        let (position, name_and_type) = (bootstraps.len(), pool.name_and_type(name, descriptor));
        let handle = pool.bootstrap(owner, bootstrap, "");
        bootstraps.push(BootstrapMethod { handle, arguments: Vec::new() });
        let index = pool.pair(tag::INVOKE_DYNAMIC, position as u16, name_and_type);
        self.op_u16(opcode::INVOKEDYNAMIC, index).op(0).op(0)
    }

    /// A new label, to be bound once.
    pub fn label(&mut self) -> Label {
        self.labels.push(None);
        Label(self.labels.len() - 1)
    }

    /// Puts a label at the next instruction. A branch target or a handler also needs a `frame`.
    pub fn bind(&mut self, label: Label) -> &mut Self {
        self.labels[label.0] = Some(self.code.len());
        self
    }

    /// `GOTO` or any conditional branch.
    pub fn branch(&mut self, opcode: u8, target: Label) -> &mut Self {
        self.branches.push((self.code.len(), target));
        self.op_u16(opcode, 0)
    }

    /// Sends exceptions of class `caught`, or all of them, from `start..end` to `handler`.
    pub fn catch(&mut self, start: Label, end: Label, handler: Label, caught: Option<&str>) {
        let caught = caught.map_or(0, |name| self.class.pool.class(name));
        self.handlers.push(([start, end, handler], caught));
    }

    /// Declares the types at the next instruction.
    pub fn frame(&mut self, locals: &[FrameType], stack: &[FrameType]) -> &mut Self {
        let mut frame = Vec::new();
        for types in [locals, stack] {
            frame.put_u16(types.len() as u16);
            for entry in types {
                match entry {
                    FrameType::Top => frame.push(0),
                    FrameType::Int => frame.push(1),
                    FrameType::Float => frame.push(2),
                    FrameType::Double => frame.push(3),
                    FrameType::Long => frame.push(4),
                    FrameType::Object(name) => {
                        frame.push(7);
                        frame.put_u16(self.class.pool.class(name));
                    }
                }
            }
        }
        self.frames.insert(self.code.len(), frame);
        self
    }

    pub fn finish(mut self, max_stack: u16, max_locals: u16) -> Result<()> {
        self.error.take().map_or(Ok(()), Err)?;
        let code = self.code_attribute(max_stack, max_locals)?;
        let mut method = self.header;
        method.put_u16(if self.annotations.is_empty() { 1 } else { 2 });
        method.put_attribute(self.class.pool.utf8("Code"), &code);
        if !self.annotations.is_empty() {
            let mut body = Vec::new();
            body.put_count(self.annotations.len())?;
            for descriptor in self.annotations {
                body.put_u16(descriptor);
                body.put_u16(0);
            }
            method.put_attribute(self.class.pool.utf8("RuntimeVisibleAnnotations"), &body);
        }
        self.class.methods.push(method);
        Ok(())
    }

    fn op_u16(&mut self, opcode: u8, operand: u16) -> &mut Self {
        self.op(opcode).code.put_u16(operand);
        self
    }

    fn position(&self, label: Label) -> Result<u16> {
        let position = self.labels[label.0].ok_or(Error::Malformed("a label is not bound"))?;
        position.try_into().map_err(|_| CODE_TOO_LONG)
    }

    fn code_attribute(&mut self, max_stack: u16, max_locals: u16) -> Result<Vec<u8>> {
        for &(from, target) in &self.branches {
            let offset = short_branch(from, self.position(target)?.into())?;
            self.code[from + 1..][..2].copy_from_slice(&offset);
        }
        let mut handlers = Vec::new();
        for &(labels, catch_type) in &self.handlers {
            let [start, end, handler] = labels.map(|label| self.position(label));
            handlers.push(Handler { start: start?, end: end?, handler: handler?, catch_type });
        }
        let mut frames = Vec::new();
        frames.put_count(self.frames.len())?;
        let mut next = 0;
        for (position, frame) in &self.frames {
            frames.push(FULL_FRAME);
            frames.put_u16((position - next) as u16);
            frames.extend_from_slice(frame);
            next = position + 1;
        }
        let name = "StackMapTable";
        let name_index = self.class.pool.utf8(name);
        let attributes = vec![Attribute { name: name.as_bytes(), name_index, body: &frames }];
        Code { max_stack, max_locals, bytecode: &self.code, handlers, attributes }.to_bytes()
    }
}

/// The operand of a branch instruction at `from` that goes to `to`.
pub(crate) fn short_branch(from: usize, to: usize) -> Result<[u8; 2]> {
    i16::try_from(to as i64 - from as i64)
        .map(i16::to_be_bytes)
        .map_err(|_| Error::TooLarge("a branch spans over 32,767 bytes"))
}

/// Writes the shortest form of a load (`base` is `ILOAD`) or a store (`ISTORE`), since the JIT
/// compilers inline by bytecode size.
pub(crate) fn put_local(code: &mut Vec<u8>, base: u8, value: Type, slot: u16) {
    let offset = value.opcode_offset();
    match slot {
        _ if value == Type::Void => {}
        0..=3 => {
            let short_base = if base == opcode::ILOAD { opcode::ILOAD_0 } else { opcode::ISTORE_0 };
            code.push(short_base + 4 * offset + slot as u8);
        }
        4..=255 => code.extend([base + offset, slot as u8]),
        _ => {
            code.extend([opcode::WIDE, base + offset]);
            code.put_u16(slot);
        }
    }
}
