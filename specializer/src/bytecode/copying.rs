//! `System.arraycopy` as a loop, which is then sliced and buffered like any other.

use super::{Body, Insn};
use crate::Primitive;
use crate::ir::{Binary, IntCC, ValueType};

impl Body {
    /// Takes the arguments of `System.arraycopy`, already checked. It starts at the end that lets
    /// the ranges overlap.
    pub fn copying(element: Option<Primitive>) -> Self {
        use Insn::{ArrayLoad, ArrayStore, Goto, If, IfCompare, Increment, Load, Number, Store};
        let [source, from, target, to, count, offset] = [0, 1, 2, 3, 4, 5];
        let copy_one = || {
            let at = |array, start| {
                [Load(array), Load(start), Load(offset), Insn::Binary(ValueType::I32, Binary::Add)]
            };
            at(target, to)
                .into_iter()
                .chain(at(source, from))
                .chain([ArrayLoad(element), ArrayStore(element)])
        };
        let [forward, backward, done] = [7, 22, 36];
        let mut insns = vec![
            Load(count),
            Store(offset),
            Load(to),
            Load(from),
            IfCompare(IntCC::SignedGreaterThan, backward),
        ];
        insns.extend([Number(ValueType::I32, 0), Store(offset)]);
        insns.extend([Load(offset), Load(count), IfCompare(IntCC::SignedGreaterThanOrEqual, done)]);
        insns.extend(copy_one().chain([Increment(offset, 1), Goto(forward)]));
        insns.extend([Load(offset), If(IntCC::SignedLessThanOrEqual, done), Increment(offset, -1)]);
        insns.extend(copy_one().chain([Goto(backward), Insn::Return]));
        Self::new(insns, vec![0; done + 1], offset + 1, None)
    }
}
