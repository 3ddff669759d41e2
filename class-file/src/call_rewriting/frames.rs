//! Reads and writes the StackMapTable attribute (JVMS 4.7.4).

use std::collections::BTreeMap;
use std::rc::Rc;

use super::relocation::Relocation;
use crate::bytes::{Put, Reader};
use crate::pool_builder::PoolBuilder;
use crate::{Class, Error, Member, MethodDescriptor, Result, Type, access};

pub(super) const ATTRIBUTE: &str = "StackMapTable";
const SAME_WITH_ONE_ITEM: u8 = 247;
const SAME: u8 = 251;
const FULL: u8 = 255;

/// The verifier's type of one slot. A long or a double is followed by a `Top`.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Slot {
    Top,
    Int,
    Float,
    Double,
    Long,
    Null,
    UninitializedThis,
    /// An instance of a Class constant.
    Class(u16),
    /// An instance of a class that is known from a descriptor.
    Named(Rc<str>),
    /// What the `new` at this index of the old code made.
    Uninitialized(usize),
}

impl Slot {
    /// `Top` for void.
    pub fn of(declared: Type) -> Self {
        match declared {
            Type::Void => Slot::Top,
            Type::Long => Slot::Long,
            Type::Float => Slot::Float,
            Type::Double => Slot::Double,
            Type::Object(name) | Type::Array(name) => Slot::Named(name.into()),
            _ => Slot::Int,
        }
    }

    pub fn width(&self) -> usize {
        if matches!(self, Slot::Long | Slot::Double) { 2 } else { 1 }
    }

    pub fn push_onto(self, slots: &mut Vec<Slot>) {
        let end = slots.len() + self.width();
        slots.push(self);
        slots.resize(end, Slot::Top);
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Frame {
    pub locals: Vec<Slot>,
    pub stack: Vec<Slot>,
}

impl Frame {
    pub fn at_entry(class: &Class, method: &Member) -> Result<Self> {
        let mut frame = Self::default();
        if method.name == "<init>" {
            frame.locals.push(Slot::UninitializedThis);
        } else if method.access & access::STATIC == 0 {
            frame.locals.push(Slot::of(Type::Object(&class.name)));
        }
        for parameter in MethodDescriptor::parse(&method.descriptor)?.parameters {
            Slot::of(parameter).push_onto(&mut frame.locals);
        }
        Ok(frame)
    }
}

/// Frames in full, by bytecode index.
#[derive(Default)]
pub(super) struct Frames {
    pub by_index: BTreeMap<usize, Frame>,
    slots: usize,
}

impl Frames {
    /// A stack map can describe gigabytes of frames in a few kilobytes.
    const MAX_SLOTS: usize = 2_000_000;

    pub fn insert(&mut self, index: usize, frame: Frame) -> Result<()> {
        self.slots += frame.locals.len() + frame.stack.len();
        if self.slots > Self::MAX_SLOTS {
            return Err(Error::TooLarge("a stack map has over two million entries"));
        }
        self.by_index.insert(index, frame);
        Ok(())
    }
}

pub(super) fn read(body: Option<&[u8]>, entry: &Frame) -> Result<Frames> {
    let mut frames = Frames::default();
    let mut reader = Reader::new(body.unwrap_or(&[0, 0]));
    let mut frame = entry.clone();
    let mut next = 0;
    for _ in 0..reader.u16()? {
        let kind = reader.u8()?;
        let distance = if kind < 128 { (kind % 64).into() } else { reader.u16()? };
        frame.stack.clear();
        match kind {
            0..64 | SAME => {}
            64..128 | SAME_WITH_ONE_ITEM => read_slots(&mut reader, 1, &mut frame.stack)?,
            248..SAME => {
                for _ in kind..SAME {
                    let is_wide = frame.locals.iter().rev().nth(1).is_some_and(|s| s.width() == 2);
                    frame
                        .locals
                        .truncate(frame.locals.len().saturating_sub(1 + usize::from(is_wide)));
                }
            }
            252..FULL => read_slots(&mut reader, (kind - SAME).into(), &mut frame.locals)?,
            FULL => {
                frame.locals.clear();
                for slots in [&mut frame.locals, &mut frame.stack] {
                    let count = reader.u16()?;
                    read_slots(&mut reader, count, slots)?;
                }
            }
            _ => return Err(Error::Malformed("a stack map frame has an unknown kind")),
        }
        next += usize::from(distance);
        frames.insert(next, frame.clone())?;
        next += 1;
    }
    Ok(frames)
}

fn read_slots(reader: &mut Reader, count: u16, slots: &mut Vec<Slot>) -> Result<()> {
    for _ in 0..count {
        let slot = match reader.u8()? {
            0 => Slot::Top,
            1 => Slot::Int,
            2 => Slot::Float,
            3 => Slot::Double,
            4 => Slot::Long,
            5 => Slot::Null,
            6 => Slot::UninitializedThis,
            7 => Slot::Class(reader.u16()?),
            8 => Slot::Uninitialized(reader.u16()?.into()),
            _ => return Err(Error::Malformed("a stack map frame has an unknown type")),
        };
        slot.push_onto(slots);
    }
    Ok(())
}

/// The attribute's body. `frames` are by their index in the new code.
pub(super) fn write(
    frames: &BTreeMap<usize, Frame>,
    entry: &Frame,
    relocation: &Relocation,
    pool: &mut PoolBuilder,
) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    out.put_count(frames.len())?;
    let (mut previous, mut next) = (entry, 0);
    for (&position, frame) in frames {
        let stack = entries(&frame.stack);
        let kind = match stack.len() {
            0 if frame.locals == previous.locals => SAME,
            1 if frame.locals == previous.locals => SAME_WITH_ONE_ITEM,
            _ => FULL,
        };
        out.push(kind);
        out.put_count(position - next)?;
        if kind == FULL {
            let locals = entries(&frame.locals);
            out.put_count(locals.len())?;
            locals.iter().try_for_each(|slot| write_slot(slot, relocation, pool, &mut out))?;
            out.put_count(stack.len())?;
        }
        stack.iter().try_for_each(|slot| write_slot(slot, relocation, pool, &mut out))?;
        (previous, next) = (frame, position + 1);
    }
    Ok(out)
}

/// In the attribute, a long or a double is one entry.
fn entries(mut slots: &[Slot]) -> Vec<&Slot> {
    let mut entries = Vec::new();
    while let Some(first) = slots.first() {
        entries.push(first);
        slots = slots.get(first.width()..).unwrap_or_default();
    }
    entries
}

fn write_slot(
    slot: &Slot,
    relocation: &Relocation,
    pool: &mut PoolBuilder,
    out: &mut Vec<u8>,
) -> Result<()> {
    let (tag, operand) = match slot {
        Slot::Top => (0, None),
        Slot::Int => (1, None),
        Slot::Float => (2, None),
        Slot::Double => (3, None),
        Slot::Long => (4, None),
        Slot::Null => (5, None),
        Slot::UninitializedThis => (6, None),
        Slot::Class(index) => (7, Some(*index)),
        Slot::Named(name) if name.contains(char::REPLACEMENT_CHARACTER) => {
            return Err(Error::Malformed("a class name is not Unicode text"));
        }
        Slot::Named(name) => (7, Some(pool.class(name))),
        Slot::Uninitialized(bci) => (8, Some(relocation.moved(*bci)?)),
    };
    out.push(tag);
    out.extend(operand.into_iter().flat_map(u16::to_be_bytes));
    Ok(())
}
