//! Finds the recursion that is really a loop.

use super::Insn;
use crate::ir::{IntCC, ValueType};
use crate::metadata::ResolvedMethod;

const MAX_STEPS: usize = 8;

/// Turns the method's calls of itself whose result it returns into [`Insn::TailCall`], if it has any.
pub(super) fn mark(insns: &mut [Insn], method: &ResolvedMethod) -> bool {
    let mut found = false;
    for at in 0..insns.len() {
        let Insn::Invoke(_, member) = &insns[at] else { continue };
        if (&member.name, &member.descriptor) != (&method.name, &method.descriptor) {
            continue;
        }
        let results: &[i64] = if method.descriptor.ends_with(")Z") { &[0, 1] } else { &[-1] };
        if results.iter().all(|&result| returned(insns, at + 1, result) == Some(result))
            && let Insn::Invoke(dispatch, member) = std::mem::replace(&mut insns[at], Insn::Nop)
        {
            insns[at] = Insn::TailCall(dispatch, member);
            found = true;
        }
    }
    found
}

/// What the code from `at` on returns at once, with `top` on its stack; -1 stands for any value.
/// After the last operand of `&&` or `||`, javac tests a `boolean` only to push it again.
fn returned(insns: &[Insn], mut at: usize, top: i64) -> Option<i64> {
    let mut top = Some(top);
    for _ in 0..MAX_STEPS {
        at = match (insns.get(at)?, top) {
            (Insn::Return, _) => return top,
            (Insn::Nop, _) => at + 1,
            (&Insn::Goto(target), _) => target,
            (&Insn::If(test @ (IntCC::Equal | IntCC::NotEqual), target), Some(flag @ 0..)) => {
                top = None;
                if (flag == 0) == (test == IntCC::Equal) { target } else { at + 1 }
            }
            (&Insn::Number(ValueType::I32, flag), None) => {
                top = Some(flag);
                at + 1
            }
            _ => return None,
        };
    }
    None
}
