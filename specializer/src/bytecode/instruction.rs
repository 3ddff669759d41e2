//! The JVM's instructions, folded into a few regular kinds with their constants looked up.

use std::cell::OnceCell;
use std::rc::Rc;

use indyscope_class_file::{Constant, ConstantPool, Instruction, MethodDescriptor};

use super::groovy;
use crate::ir::{Binary, IntCC, ValueType};
use crate::metadata::{Linked, ResolvedField, ResolvedMethod};
use crate::{Bailout, ExitReason, Primitive};

/// A symbolic reference, and what it resolved to.
pub(crate) struct Member<T> {
    pub owner: String,
    pub name: String,
    pub descriptor: String,
    /// How many values a call pops, the receiver aside.
    pub arity: usize,
    pub resolved: OnceCell<Option<T>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dispatch {
    Static,
    Special,
    Virtual,
}

/// Branch targets are indices of instructions. An absent element type means references.
pub(crate) enum Insn {
    Nop,
    Null,
    Number(ValueType, i64),
    Text(Vec<u16>),
    ClassLiteral(String),
    Load(usize),
    Store(usize),
    Increment(usize, i32),
    ArrayLoad(Option<Primitive>),
    ArrayStore(Option<Primitive>),
    Pop {
        words: usize,
    },
    Dup {
        words: usize,
        under: usize,
    },
    Swap,
    Binary(ValueType, Binary),
    Negate(ValueType),
    Convert(ValueType, ValueType),
    Narrow(Primitive),
    Order(ValueType, i8),
    If(IntCC, usize),
    IfCompare(IntCC, usize),
    IfSame(bool, usize),
    IfNull(bool, usize),
    Goto(usize),
    /// The last target is the default.
    Switch {
        keys: Vec<i32>,
        targets: Vec<usize>,
    },
    Return,
    Field {
        member: Member<Rc<ResolvedField>>,
        is_static: bool,
        is_put: bool,
    },
    Invoke(Dispatch, Member<Rc<ResolvedMethod>>),
    /// With the index of its constant. The member has no owner.
    Dynamic(u16, Member<Rc<Linked>>),
    New(String),
    NewArray {
        descriptor: String,
        dimensions: usize,
    },
    ArrayLength,
    Cast(String),
    InstanceOf(String),
    /// Takes or releases a lock.
    Monitor,
    /// A call of the method itself, which may become a jump because its result is the caller's.
    TailCall(Dispatch, Member<Rc<ResolvedMethod>>),
    /// Left to the original method, for this reason.
    SideExit(ExitReason),
}

const TYPES: [ValueType; 4] = [ValueType::I32, ValueType::I64, ValueType::F32, ValueType::F64];
const CONDITIONS: [IntCC; 6] = [
    IntCC::Equal,
    IntCC::NotEqual,
    IntCC::SignedLessThan,
    IntCC::SignedGreaterThanOrEqual,
    IntCC::SignedGreaterThan,
    IntCC::SignedLessThanOrEqual,
];

impl Insn {
    /// The branch targets, and whether control can also go on to the next instruction.
    pub fn successors(&self) -> (&[usize], bool) {
        match self {
            Self::If(_, target)
            | Self::IfCompare(_, target)
            | Self::IfSame(_, target)
            | Self::IfNull(_, target) => (std::slice::from_ref(target), true),
            Self::Goto(target) => (std::slice::from_ref(target), false),
            Self::Switch { targets, .. } => (targets, false),
            Self::Return | Self::SideExit(_) => (&[], false),
            _ => (&[], true),
        }
    }

    /// `bytes` start at the instruction; `target` turns a branch offset into an instruction's index.
    pub fn translate(
        decoded: &Instruction,
        bytes: &[u8],
        pool: &ConstantPool,
        target: &dyn Fn(i32) -> Result<usize, Bailout>,
    ) -> Result<Self, Bailout> {
        use Instruction as I;
        let class = |index: u16| Ok::<_, Bailout>(pool.class_name(index)?.into_owned());
        let switch = |keys, offsets: Vec<i32>, default: i32| {
            let targets =
                offsets.into_iter().chain([default]).map(target).collect::<Result<_, _>>()?;
            Ok::<_, Bailout>(Self::Switch { keys, targets })
        };
        Ok(match *decoded {
            I::Bipush(value) => Self::Number(ValueType::I32, value.into()),
            I::Sipush(value) => Self::Number(ValueType::I32, value.into()),
            I::Ldc(index) => Self::constant(pool, index.into())?,
            I::LdcW(index) | I::Ldc2W(index) => Self::constant(pool, index)?,
            I::Iload(slot) | I::Lload(slot) | I::Fload(slot) | I::Dload(slot) | I::Aload(slot) => {
                Self::Load(slot.into())
            }
            I::IloadWide(slot)
            | I::LloadWide(slot)
            | I::FloadWide(slot)
            | I::DloadWide(slot)
            | I::AloadWide(slot) => Self::Load(slot.into()),
            I::Istore(slot)
            | I::Lstore(slot)
            | I::Fstore(slot)
            | I::Dstore(slot)
            | I::Astore(slot) => Self::Store(slot.into()),
            I::IstoreWide(slot)
            | I::LstoreWide(slot)
            | I::FstoreWide(slot)
            | I::DstoreWide(slot)
            | I::AstoreWide(slot) => Self::Store(slot.into()),
            I::Iinc { index, value } => Self::Increment(index.into(), value.into()),
            I::IincWide { index, value } => Self::Increment(index.into(), value.into()),
            I::Ifeq(by) | I::Ifne(by) | I::Iflt(by) | I::Ifge(by) | I::Ifgt(by) | I::Ifle(by) => {
                Self::If(CONDITIONS[usize::from(bytes[0] - 0x99)], target(by.into())?)
            }
            I::IfIcmpeq(by)
            | I::IfIcmpne(by)
            | I::IfIcmplt(by)
            | I::IfIcmpge(by)
            | I::IfIcmpgt(by)
            | I::IfIcmple(by) => {
                Self::IfCompare(CONDITIONS[usize::from(bytes[0] - 0x9f)], target(by.into())?)
            }
            I::IfAcmpeq(by) => Self::IfSame(true, target(by.into())?),
            I::IfAcmpne(by) => Self::IfSame(false, target(by.into())?),
            I::Ifnull(by) => Self::IfNull(true, target(by.into())?),
            I::Ifnonnull(by) => Self::IfNull(false, target(by.into())?),
            I::Goto(by) => Self::Goto(target(by.into())?),
            I::GotoW(by) => Self::Goto(target(by)?),
            I::Tableswitch { default, low, high, ref offsets } => {
                switch((low..=high).collect(), offsets.clone(), default)?
            }
            I::Lookupswitch { default, ref pairs } if pairs.is_sorted_by(|a, b| a.0 < b.0) => {
                let (keys, offsets) = pairs.iter().copied().unzip();
                switch(keys, offsets, default)?
            }
            I::Lookupswitch { .. } => {
                return Err(Bailout::Malformed("a switch's keys are not sorted".into()));
            }
            I::Getstatic(index) | I::Putstatic(index) | I::Getfield(index) | I::Putfield(index) => {
                Self::Field {
                    member: Member::read(pool, index)?,
                    is_static: bytes[0] < 0xb4,
                    is_put: bytes[0] & 1 == 1,
                }
            }
            I::Invokestatic(index) => Self::invoke(Dispatch::Static, pool, index)?,
            I::Invokespecial(index) => Self::invoke(Dispatch::Special, pool, index)?,
            I::Invokevirtual(index) | I::Invokeinterface { index, .. } => {
                Self::invoke(Dispatch::Virtual, pool, index)?
            }
            I::New(index) => Self::New(class(index)?),
            I::Newarray(code @ 4..=11) => Self::NewArray {
                descriptor: format!("[{}", b"ZCFDBSIJ"[usize::from(code - 4)] as char),
                dimensions: 1,
            },
            I::Newarray(_) => {
                return Err(Bailout::Malformed("an array has an unknown type".into()));
            }
            I::Anewarray(index) => {
                let element = class(index)?;
                let descriptor = if element.starts_with('[') {
                    format!("[{element}")
                } else {
                    format!("[L{element};")
                };
                Self::NewArray { descriptor, dimensions: 1 }
            }
            I::Multianewarray { index, dimensions } => {
                Self::NewArray { descriptor: class(index)?, dimensions: dimensions.into() }
            }
            I::Checkcast(index) => Self::Cast(class(index)?),
            I::Instanceof(index) => Self::InstanceOf(class(index)?),
            I::Arraylength => Self::ArrayLength,
            I::Invokedynamic(index) => {
                let site = pool.dynamic(index)?;
                match groovy::array_access(pool, &site) {
                    Some(access) => access,
                    None => Self::Dynamic(index, Member::method("", &site.name, &site.descriptor)?),
                }
            }
            I::Athrow => Self::SideExit(ExitReason::Throws),
            I::Monitorenter | I::Monitorexit => Self::Monitor,
            _ => Self::without_operands(bytes[0]),
        })
    }

    /// These opcodes come in regular runs (JVMS 7).
    fn without_operands(opcode: u8) -> Self {
        use Binary::{Add, And, Div, Mul, Or, Rem, Shl, Shr, Sub, Ushr, Xor};
        let after = |first: u8| usize::from(opcode - first);
        let element = |first: u8| Primitive::from_letter(b"IJFDLBCS"[after(first)]);
        match opcode {
            0x00 => Self::Nop,
            0x01 => Self::Null,
            0x02..=0x08 => Self::Number(ValueType::I32, i64::from(opcode) - 3),
            0x09..=0x0a => Self::Number(ValueType::I64, after(0x09) as i64),
            0x0b..=0x0d => Self::Number(ValueType::F32, (after(0x0b) as f32).to_bits().into()),
            0x0e..=0x0f => Self::Number(ValueType::F64, (after(0x0e) as f64).to_bits() as i64),
            0x1a..=0x2d => Self::Load(after(0x1a) % 4),
            0x2e..=0x35 => Self::ArrayLoad(element(0x2e)),
            0x3b..=0x4e => Self::Store(after(0x3b) % 4),
            0x4f..=0x56 => Self::ArrayStore(element(0x4f)),
            0x57..=0x58 => Self::Pop { words: after(0x56) },
            0x59..=0x5e => Self::Dup { words: after(0x59) / 3 + 1, under: after(0x59) % 3 },
            0x5f => Self::Swap,
            0x60..=0x73 => {
                Self::Binary(TYPES[after(0x60) % 4], [Add, Sub, Mul, Div, Rem][after(0x60) / 4])
            }
            0x74..=0x77 => Self::Negate(TYPES[after(0x74)]),
            0x78..=0x83 => Self::Binary(
                TYPES[after(0x78) % 2],
                [Shl, Shr, Ushr, And, Or, Xor][after(0x78) / 2],
            ),
            0x85..=0x90 => {
                let (from, other) = (after(0x85) / 3, after(0x85) % 3);
                Self::Convert(TYPES[from], TYPES[other + usize::from(other >= from)])
            }
            0x91..=0x93 => {
                Self::Narrow([Primitive::Byte, Primitive::Char, Primitive::Short][after(0x91)])
            }
            0x94 => Self::Order(ValueType::I64, 0),
            0x95..=0x98 => Self::Order(TYPES[2 + after(0x95) / 2], [-1, 1][after(0x95) % 2]),
            0xac..=0xb1 => Self::Return,
            _ => Self::SideExit(ExitReason::Subroutine),
        }
    }

    fn constant(pool: &ConstantPool, index: u16) -> Result<Self, Bailout> {
        Ok(match pool.get(index) {
            Constant::Integer(value) => Self::Number(ValueType::I32, value.into()),
            Constant::Long(value) => Self::Number(ValueType::I64, value),
            Constant::Float(value) => Self::Number(ValueType::F32, value.to_bits().into()),
            Constant::Double(value) => Self::Number(ValueType::F64, value.to_bits() as i64),
            Constant::String(_) => Self::Text(pool.string(index)?),
            Constant::Class(_) => Self::ClassLiteral(pool.class_name(index)?.into_owned()),
            Constant::MethodHandle { .. } | Constant::MethodType(_) | Constant::Dynamic { .. } => {
                Self::SideExit(ExitReason::ComputedConstant)
            }
            _ => return Err(Bailout::Malformed("ldc names no constant".into())),
        })
    }

    fn invoke(dispatch: Dispatch, pool: &ConstantPool, index: u16) -> Result<Self, Bailout> {
        let member = pool.member(index)?;
        Ok(Self::Invoke(dispatch, Member::method(&member.owner, &member.name, &member.descriptor)?))
    }
}

impl<T> Member<T> {
    pub(super) fn method(owner: &str, name: &str, descriptor: &str) -> Result<Self, Bailout> {
        let arity = MethodDescriptor::parse(descriptor)?.parameters.len();
        Ok(Self {
            owner: owner.into(),
            name: name.into(),
            descriptor: descriptor.into(),
            arity,
            resolved: OnceCell::new(),
        })
    }

    fn read(pool: &ConstantPool, index: u16) -> Result<Self, Bailout> {
        let member = pool.member(index)?;
        Ok(Self {
            owner: member.owner.into_owned(),
            name: member.name.into_owned(),
            descriptor: member.descriptor.into_owned(),
            arity: 0,
            resolved: OnceCell::new(),
        })
    }
}
