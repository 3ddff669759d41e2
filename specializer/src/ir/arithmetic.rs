//! Java's arithmetic on constants, which are held as in [`Op::Const`].

use std::cmp::Ordering;

use super::{Binary, FloatCC, IntCC, Op, Unary, ValueType};

/// The result of a pure operation of type `ty`, whose first operand has type `from`.
pub(super) fn evaluate(op: Op, ty: ValueType, from: ValueType, [a, b, c]: [i64; 3]) -> Option<i64> {
    Some(match op {
        Op::Binary(op) if ty.is_float() => {
            from_float(ty, float(op, to_float(ty, a), to_float(ty, b))?)
        }
        Op::Binary(op) => integer(op, ty, a, b)?,
        Op::Unary(op) => unary(op, ty, from, a)?,
        Op::Icmp(condition) => holds(condition, a, b).into(),
        Op::Fcmp(condition) => float_holds(condition, order(from, a, b)).into(),
        Op::Order { unordered } => order(from, a, b).map_or(unordered.into(), |order| order as i64),
        Op::Fma if ty == ValueType::F32 => {
            let [a, b, c] = [a, b, c].map(|bits| f32::from_bits(bits as u32));
            a.mul_add(b, c).to_bits().into()
        }
        Op::Fma => from_float(ty, to_float(ty, a).mul_add(to_float(ty, b), to_float(ty, c))),
        _ => return None,
    })
}

/// A `double` has over twice a `float`'s digits, so computing in it and rounding again is exact.
pub(super) fn to_float(ty: ValueType, bits: i64) -> f64 {
    if ty == ValueType::F32 {
        f32::from_bits(bits as u32).into()
    } else {
        f64::from_bits(bits as u64)
    }
}

pub(super) fn from_float(ty: ValueType, value: f64) -> i64 {
    if ty == ValueType::F32 { (value as f32).to_bits().into() } else { value.to_bits() as i64 }
}

fn float(op: Binary, a: f64, b: f64) -> Option<f64> {
    Some(match op {
        Binary::Add => a + b,
        Binary::Sub => a - b,
        Binary::Mul => a * b,
        Binary::Div => a / b,
        Binary::Rem => a % b,
        Binary::Min | Binary::Max if a.is_nan() => a,
        Binary::Min | Binary::Max if b.is_nan() => b,
        Binary::Min => std::cmp::min_by(a, b, f64::total_cmp),
        Binary::Max => std::cmp::max_by(a, b, f64::total_cmp),
        _ => return None,
    })
}

fn unsigned(ty: ValueType, value: i64) -> u64 {
    if ty.is_wide() { value as u64 } else { (value as u32).into() }
}

fn integer(op: Binary, ty: ValueType, a: i64, b: i64) -> Option<i64> {
    let count = |count: i64| count & (ty.bits() - 1);
    let rotate_left =
        |by: i64| (a << count(by)) | (unsigned(ty, a) >> count(by.wrapping_neg())) as i64;
    Some(match op {
        Binary::Add => a.wrapping_add(b),
        Binary::Sub => a.wrapping_sub(b),
        Binary::Mul => a.wrapping_mul(b),
        Binary::Div | Binary::Rem if b == 0 => return None,
        Binary::Div => a.wrapping_div(b),
        Binary::Rem => a.wrapping_rem(b),
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Shl => a << count(b),
        Binary::Shr => a >> count(b),
        Binary::Ushr => (unsigned(ty, a) >> count(b)) as i64,
        Binary::RotateLeft => rotate_left(b),
        Binary::RotateRight => rotate_left(b.wrapping_neg()),
        Binary::Min => a.min(b),
        Binary::Max => a.max(b),
    })
}

fn unary(op: Unary, ty: ValueType, from: ValueType, a: i64) -> Option<i64> {
    let sign = 1 << (ty.bits() - 1);
    let rounded = |function: fn(f64) -> f64| from_float(ty, function(to_float(ty, a)));
    Some(match op {
        Unary::Neg if ty.is_float() => a ^ sign,
        Unary::Abs if ty.is_float() => a & !sign,
        Unary::Neg => a.wrapping_neg(),
        Unary::Abs => a.wrapping_abs(),
        Unary::Convert => match (from.is_float(), ty) {
            (true, ValueType::I32) => (to_float(from, a) as i32).into(),
            (true, ValueType::I64) => to_float(from, a) as i64,
            (true, _) => from_float(ty, to_float(from, a)),
            (false, ValueType::F32) => (a as f32).to_bits().into(),
            (false, ValueType::F64) => from_float(ty, a as f64),
            (false, _) => a,
        },
        Unary::Reinterpret => a,
        Unary::ToByte => (a as i8).into(),
        Unary::ToShort => (a as i16).into(),
        Unary::Sqrt => rounded(f64::sqrt),
        Unary::Floor => rounded(f64::floor),
        Unary::Ceil => rounded(f64::ceil),
        Unary::Rint => rounded(f64::round_ties_even),
        Unary::BitCount => unsigned(ty, a).count_ones().into(),
        Unary::LeadingZeros => i64::from(unsigned(ty, a).leading_zeros()) - (64 - ty.bits()),
        Unary::TrailingZeros => i64::from(a.trailing_zeros()).min(ty.bits()),
        Unary::ReverseBytes => a.swap_bytes() >> (64 - ty.bits()),
        Unary::Opaque => return None,
    })
}

fn order(ty: ValueType, a: i64, b: i64) -> Option<Ordering> {
    if ty.is_float() { to_float(ty, a).partial_cmp(&to_float(ty, b)) } else { Some(a.cmp(&b)) }
}

pub(super) fn holds(condition: IntCC, a: i64, b: i64) -> bool {
    match condition {
        IntCC::Equal => a == b,
        IntCC::NotEqual => a != b,
        IntCC::SignedLessThan => a < b,
        IntCC::SignedLessThanOrEqual => a <= b,
        IntCC::SignedGreaterThan => a > b,
        IntCC::SignedGreaterThanOrEqual => a >= b,
        IntCC::UnsignedLessThan => (a as u64) < b as u64,
        IntCC::UnsignedLessThanOrEqual => a as u64 <= b as u64,
        IntCC::UnsignedGreaterThan => a as u64 > b as u64,
        IntCC::UnsignedGreaterThanOrEqual => a as u64 >= b as u64,
    }
}

/// Each condition, at the index whose bits say where it holds: 1 less, 2 equal, 4 greater, 8 unordered.
const FLOAT_CONDITIONS: [Option<FloatCC>; 16] = [
    None,
    Some(FloatCC::LessThan),
    Some(FloatCC::Equal),
    Some(FloatCC::LessThanOrEqual),
    Some(FloatCC::GreaterThan),
    Some(FloatCC::OrderedNotEqual),
    Some(FloatCC::GreaterThanOrEqual),
    Some(FloatCC::Ordered),
    Some(FloatCC::Unordered),
    Some(FloatCC::UnorderedOrLessThan),
    Some(FloatCC::UnorderedOrEqual),
    Some(FloatCC::UnorderedOrLessThanOrEqual),
    Some(FloatCC::UnorderedOrGreaterThan),
    Some(FloatCC::NotEqual),
    Some(FloatCC::UnorderedOrGreaterThanOrEqual),
    None,
];

fn float_holds(condition: FloatCC, order: Option<Ordering>) -> bool {
    let bit = order.map_or(3, |order| order as i32 + 1);
    FLOAT_CONDITIONS
        .iter()
        .position(|&other| other == Some(condition))
        .is_some_and(|cases| cases >> bit & 1 == 1)
}

/// The one comparison that means "an [`Op::Order`] stands in `condition` to 0".
pub(super) fn float_condition(condition: IntCC, unordered: i8) -> Option<FloatCC> {
    let cases = [unordered.into(), 1, 0, -1]
        .iter()
        .fold(0, |cases, &order| cases << 1 | usize::from(holds(condition, order, 0)));
    // Not every Cranelift backend has these two, and no branch on `fcmpl` or `fcmpg` needs them.
    FLOAT_CONDITIONS[cases]
        .filter(|found| !matches!(found, FloatCC::OrderedNotEqual | FloatCC::UnorderedOrEqual))
}
