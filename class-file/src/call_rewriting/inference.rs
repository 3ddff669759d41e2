//! Follows the verifier's types through straight-line code (JVMS 4.10.1).
//!
//! A class has a frame wherever paths join, so types are never merged and no class is loaded.

use super::frames::{Frame, Slot};
use crate::bytes::Reader;
use crate::opcode::*;
use crate::{Class, Constant, Error, MethodDescriptor, Result, Type};

/// Families of typed opcodes come in this order.
const NUMBERS: [Slot; 4] = [Slot::Int, Slot::Long, Slot::Float, Slot::Double];
const UNVERIFIABLE: Error = Error::Malformed("its code does not agree with its stack map");

pub(super) struct Inference<'a> {
    class: &'a Class<'a>,
    bytecode: &'a [u8],
    frame: Frame,
    this_is_uninitialized: bool,
}

impl<'a> Inference<'a> {
    pub fn new(class: &'a Class<'a>, bytecode: &'a [u8], entry: Frame) -> Self {
        let frame = Frame::default();
        let mut inference = Self { class, bytecode, frame, this_is_uninitialized: false };
        inference.reset(entry);
        inference
    }

    pub fn reset(&mut self, frame: Frame) {
        self.this_is_uninitialized = frame.locals.contains(&Slot::UninitializedThis);
        self.frame = frame;
    }

    /// The types before the next instruction.
    pub fn frame(&self) -> Result<Frame> {
        if self.this_is_uninitialized && !self.frame.locals.contains(&Slot::UninitializedThis) {
            return Err(Error::Malformed("a constructor overwrites its uninitialized `this`"));
        }
        Ok(self.frame.clone())
    }

    pub fn step(&mut self, bci: usize, instruction: &[u8]) -> Result<()> {
        let mut operands = Reader::new(instruction);
        let first = operands.u8()?;
        let opcode = if first == WIDE { operands.u8()? } else { first };
        let mut variable = || match first {
            WIDE => operands.u16().map(usize::from),
            _ => operands.u8().map(usize::from),
        };
        let pool = &self.class.pool;
        match opcode {
            LDC => self.constant(operands.u8()?.into()),
            LDC_W | LDC2_W => self.constant(operands.u16()?),
            ILOAD..=ALOAD => self.load(variable()?),
            ILOAD_0..=ALOAD_3 => self.load(usize::from(opcode - ILOAD_0) % 4),
            ISTORE..=ASTORE => self.store(variable()?, opcode - ISTORE),
            ISTORE_0..=ASTORE_3 => {
                self.store(usize::from(opcode - ISTORE_0) % 4, (opcode - ISTORE_0) / 4)
            }
            AALOAD => self.array_element(),
            DUP..=DUP2_X2 => {
                let (copied, skipped) = (1 + (opcode - DUP) / 3, (opcode - DUP) % 3);
                let moved = self.pop(usize::from(copied + skipped))?;
                self.frame.stack.extend_from_slice(&moved[skipped.into()..]);
                self.frame.stack.extend(moved);
                Ok(())
            }
            SWAP => self.pop(2).map(|two| self.frame.stack.extend(two.into_iter().rev())),
            GETSTATIC..=PUTFIELD => {
                let field = pool.member(operands.u16()?)?;
                let value = Slot::of(Type::parse(&field.descriptor)?);
                let holder = usize::from(opcode >= GETFIELD);
                match opcode {
                    GETSTATIC | GETFIELD => self.replace(holder, Some(value)),
                    _ => self.replace(holder + value.width(), None),
                }
            }
            INVOKEVIRTUAL..=INVOKEINTERFACE => {
                let method = pool.member(operands.u16()?)?;
                self.invoke(&method.descriptor, opcode != INVOKESTATIC, method.name == "<init>")
            }
            INVOKEDYNAMIC => self.invoke(&pool.dynamic(operands.u16()?)?.descriptor, false, false),
            NEW => self.replace(0, Some(Slot::Uninitialized(bci))),
            NEWARRAY => {
                let arrays = ["[Z", "[C", "[F", "[D", "[B", "[S", "[I", "[J"];
                let array = arrays.get(usize::from(operands.u8()?.wrapping_sub(4)));
                self.replace(1, Some(Slot::of(Type::Array(array.ok_or(UNVERIFIABLE)?))))
            }
            ANEWARRAY => {
                let element = pool.class_name(operands.u16()?)?;
                let array = format!("[{}", Type::of_class(&element));
                self.replace(1, Some(Slot::Named(array.into())))
            }
            CHECKCAST => self.replace(1, Some(Slot::Class(operands.u16()?))),
            MULTIANEWARRAY => {
                let array = Slot::Class(operands.u16()?);
                self.replace(operands.u8()?.into(), Some(array))
            }
            _ => {
                let (popped, pushed) = fixed_effect(opcode);
                self.replace(popped, pushed)
            }
        }
    }

    fn pop(&mut self, slots: usize) -> Result<Vec<Slot>> {
        let rest = self.frame.stack.len().checked_sub(slots).ok_or(UNVERIFIABLE)?;
        Ok(self.frame.stack.split_off(rest))
    }

    fn replace(&mut self, popped: usize, pushed: Option<Slot>) -> Result<()> {
        self.pop(popped)?;
        pushed.into_iter().for_each(|value| value.push_onto(&mut self.frame.stack));
        Ok(())
    }

    fn constant(&mut self, index: u16) -> Result<()> {
        let value = match self.class.pool.get(index) {
            Constant::Integer(_) => Slot::Int,
            Constant::Float(_) => Slot::Float,
            Constant::Long(_) => Slot::Long,
            Constant::Double(_) => Slot::Double,
            Constant::String(_) => Slot::Named("java/lang/String".into()),
            Constant::Class(_) => Slot::Named("java/lang/Class".into()),
            Constant::MethodType(_) => Slot::Named("java/lang/invoke/MethodType".into()),
            Constant::MethodHandle { .. } => Slot::Named("java/lang/invoke/MethodHandle".into()),
            _ => Slot::of(Type::parse(&self.class.pool.dynamic(index)?.descriptor)?),
        };
        self.replace(0, Some(value))
    }

    fn load(&mut self, variable: usize) -> Result<()> {
        let value = self.frame.locals.get(variable).ok_or(UNVERIFIABLE)?;
        self.replace(0, Some(value.clone()))
    }

    /// `family` counts int, long, float, double, reference.
    fn store(&mut self, variable: usize, family: u8) -> Result<()> {
        let value = self.pop(1 + usize::from(family % 2))?;
        let (locals, end) = (&mut self.frame.locals, variable + value.len());
        locals.resize(end.max(locals.len()), Slot::Top);
        if let Some(split) = locals[..variable].last_mut().filter(|below| below.width() == 2) {
            *split = Slot::Top;
        }
        locals[variable..end].clone_from_slice(&value);
        Ok(())
    }

    fn array_element(&mut self) -> Result<()> {
        let element_of = |array: &str| Type::Array(array).element().map(Slot::of);
        let element = match &self.pop(2)?[0] {
            Slot::Null => Some(Slot::Null),
            Slot::Named(array) => element_of(array),
            Slot::Class(array) => element_of(&self.class.pool.class_name(*array)?),
            _ => None,
        };
        self.replace(0, Some(element.ok_or(UNVERIFIABLE)?))
    }

    fn invoke(&mut self, descriptor: &str, has_receiver: bool, constructs: bool) -> Result<()> {
        let descriptor = MethodDescriptor::parse(descriptor)?;
        self.pop(descriptor.parameter_slots().into())?;
        if let Some(receiver) = self.pop(has_receiver.into())?.first().filter(|_| constructs) {
            self.initialize(receiver)?;
        }
        self.replace(0, (descriptor.result != Type::Void).then(|| Slot::of(descriptor.result)))
    }

    fn initialize(&mut self, object: &Slot) -> Result<()> {
        let initialized = match *object {
            Slot::UninitializedThis => {
                self.this_is_uninitialized = false;
                Slot::of(Type::Object(&self.class.name))
            }
            Slot::Uninitialized(new) => {
                Slot::Class(Reader::new(self.bytecode.get(new + 1..).ok_or(UNVERIFIABLE)?).u16()?)
            }
            _ => return Err(UNVERIFIABLE),
        };
        let slots = self.frame.locals.iter_mut().chain(&mut self.frame.stack);
        slots.filter(|slot| *slot == object).for_each(|slot| *slot = initialized.clone());
        Ok(())
    }
}

/// The slots that an instruction pops and the value that it pushes, where its opcode alone tells.
fn fixed_effect(opcode: u8) -> (usize, Option<Slot>) {
    let number = |family: u8| NUMBERS[usize::from(family) % 4].clone();
    let width = |family: u8| number(family).width();
    match opcode {
        ACONST_NULL => (0, Some(Slot::Null)),
        ICONST_M1..=ICONST_5 | BIPUSH | SIPUSH => (0, Some(Slot::Int)),
        LCONST_0..FCONST_0 => (0, Some(Slot::Long)),
        FCONST_0..DCONST_0 => (0, Some(Slot::Float)),
        DCONST_0..BIPUSH => (0, Some(Slot::Double)),
        IALOAD..=DALOAD => (2, Some(number(opcode - IALOAD))),
        BALOAD..=SALOAD => (2, Some(Slot::Int)),
        IASTORE..=DASTORE => (2 + width(opcode - IASTORE), None),
        AASTORE..=SASTORE => (3, None),
        // A binary operation's result has the type of its first operand, which can stay.
        IADD..=DREM => (width(opcode - IADD), None),
        IAND..=LXOR => (width((opcode - IAND) % 2), None),
        ISHL..=LUSHR => (1, None),
        I2L..=D2F => {
            let (from, other) = ((opcode - I2L) / 3, (opcode - I2L) % 3);
            (width(from), Some(number(if other < from { other } else { other + 1 })))
        }
        LCMP | DCMPL | DCMPG => (4, Some(Slot::Int)),
        FCMPL | FCMPG => (2, Some(Slot::Int)),
        ARRAYLENGTH | INSTANCEOF => (1, Some(Slot::Int)),
        POP | IFEQ..=IFLE | IFNULL | IFNONNULL | MONITORENTER | MONITOREXIT => (1, None),
        POP2 | IF_ICMPEQ..=IF_ACMPNE => (2, None),
        // The rest leave the types alone, or are followed by a frame.
        _ => (0, None),
    }
}
