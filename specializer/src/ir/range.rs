//! Bounds on integers, which hold wherever the value is defined.

use super::arithmetic::holds;
use super::{Binary, Graph, IntCC, Node, Op, Unary, ValueType};
use crate::Primitive;

type Range = (i64, i64);

pub(crate) fn of_type(ty: ValueType) -> Range {
    if ty.is_wide() { (i64::MIN, i64::MAX) } else { (i32::MIN.into(), i32::MAX.into()) }
}

pub(crate) fn of_element(element: Primitive) -> Range {
    match element {
        Primitive::Boolean | Primitive::Byte => (-128, 127),
        Primitive::Char => (0, 0xFFFF),
        Primitive::Short => (-0x8000, 0x7FFF),
        _ => of_type(ValueType::of(element)),
    }
}

pub(crate) fn union(a: Range, b: Range) -> Range {
    (a.0.min(b.0), a.1.max(b.1))
}

pub(crate) fn contains(outer: Range, inner: Range) -> bool {
    union(outer, inner) == outer
}

/// The outcome of a comparison, if it is the same for all values in the ranges.
pub(crate) fn decide(condition: IntCC, a: Range, b: Range) -> Option<bool> {
    let extremes = [holds(condition, a.0, b.1), holds(condition, a.1, b.0)];
    let is_certain = match condition {
        IntCC::Equal | IntCC::NotEqual => a.1 < b.0 || b.1 < a.0 || (a.0, a.1) == (b.1, b.0),
        _ => extremes[0] == extremes[1] && (condition != condition.unsigned() || a.0.min(b.0) >= 0),
    };
    is_certain.then_some(extremes[0])
}

pub(crate) fn of(graph: &Graph, node: &Node) -> Range {
    let whole = of_type(node.ty);
    let operand = |index: usize| graph.range(node.args[index]);
    let found = match node.op {
        Op::Const(bits) => Some((bits, bits)),
        _ if node.ty.is_float() => None,
        Op::Binary(op) => binary(op, node.ty, operand(0), operand(1)),
        Op::Unary(Unary::Convert) if !graph[node.args[0]].ty.is_float() => Some(operand(0)),
        Op::Unary(Unary::ToByte) => Some(of_element(Primitive::Byte)),
        Op::Unary(Unary::ToShort) => Some(of_element(Primitive::Short)),
        Op::Unary(Unary::BitCount | Unary::LeadingZeros | Unary::TrailingZeros) => {
            Some((0, node.ty.bits()))
        }
        Op::Icmp(_) | Op::Fcmp(_) | Op::Matches { .. } => Some((0, 1)),
        Op::Order { .. } => Some((-1, 1)),
        Op::Select => Some(union(operand(1), operand(2))),
        Op::Load { memory, .. } => Some(graph.memory(memory).range),
        _ => None,
    };
    // A result that does not fit the type has wrapped around.
    found.filter(|&range| contains(whole, range)).unwrap_or(whole)
}

fn binary(op: Binary, ty: ValueType, a: Range, b: Range) -> Option<Range> {
    let count = (b.0 == b.1).then_some(b.0 & (ty.bits() - 1));
    Some(match op {
        Binary::Add => (a.0.checked_add(b.0)?, a.1.checked_add(b.1)?),
        Binary::Sub => (a.0.checked_sub(b.1)?, a.1.checked_sub(b.0)?),
        Binary::Mul => product(a, b)?,
        Binary::Shl => {
            let factor = 2i64.checked_pow(count? as u32)?;
            product(a, (factor, factor))?
        }
        Binary::Div if b.0 > 0 && b.0 == b.1 => (a.0 / b.0, a.1 / b.0),
        Binary::Rem if b.0 >= 0 && b.1 > 0 => (if a.0 < 0 { 1 - b.1 } else { 0 }, b.1 - 1),
        Binary::And if a.0 >= 0 && b.0 >= 0 => (0, a.1.min(b.1)),
        Binary::And if a.0 >= 0 => (0, a.1),
        Binary::And if b.0 >= 0 => (0, b.1),
        Binary::Or | Binary::Xor if a.0 >= 0 && b.0 >= 0 => {
            (0, (u64::MAX >> (a.1 | b.1 | 1).leading_zeros()) as i64)
        }
        Binary::Ushr if a.0 < 0 => {
            (0, of_type(ty).1 >> count.filter(|&count| count > 0).map(|count| count - 1)?)
        }
        Binary::Shr | Binary::Ushr => (a.0 >> count?, a.1 >> count?),
        Binary::Min => (a.0.min(b.0), a.1.min(b.1)),
        Binary::Max => (a.0.max(b.0), a.1.max(b.1)),
        _ => return None,
    })
}

fn product(a: Range, b: Range) -> Option<Range> {
    let corners = [
        a.0.checked_mul(b.0)?,
        a.0.checked_mul(b.1)?,
        a.1.checked_mul(b.0)?,
        a.1.checked_mul(b.1)?,
    ];
    corners.into_iter().map(|corner| (corner, corner)).reduce(union)
}
