//! A method's instructions, with its merge points, loops and live locals.
//!
//! Exception handlers play no part: whatever would throw is left to the original method.

mod copying;
mod groovy;
mod instruction;
mod lambda;
mod tail_calls;

use indyscope_class_file::{ConstantPool, decode};
pub(crate) use instruction::{Dispatch, Insn, Member};

use crate::metadata::ResolvedMethod;
use crate::{Bailout, Budget};

pub(crate) const MARKERS: &str = "indyscope/Specializer";

const MAX_CODE_BYTES: usize = 65_535;
const MAX_LOCALS: usize = 1024;
const MAX_LIVENESS_ROUNDS: usize = 64;

pub(crate) struct Body {
    pub insns: Vec<Insn>,
    pub bcis: Vec<usize>,
    pub locals: usize,
    /// Whether more than one edge leads to the instruction.
    pub merges: Vec<bool>,
    /// For the target of a backward branch, the last instruction of its loop.
    pub loop_ends: Vec<Option<usize>>,
    /// The locals that the result of `makeStatic` is assigned to.
    pub marked_locals: Vec<usize>,
    /// In a method with tail calls, an extra local that counts them.
    pub depth_local: Option<usize>,
    /// One row of bits per instruction.
    live: Vec<u64>,
}

impl Body {
    pub fn parse(resolved: &ResolvedMethod, pool: &ConstantPool) -> Result<Self, Bailout> {
        let method = &resolved.info;
        let malformed = |what: &str| Bailout::Malformed(what.into());
        let locals = usize::from(method.max_locals);
        if locals > MAX_LOCALS || method.code.len() > MAX_CODE_BYTES {
            return Err(Bailout::OverBudget(Budget::MethodSize));
        }
        let decoded = decode(&method.code)?;
        let bcis: Vec<usize> = decoded.iter().map(|(bci, _)| *bci).collect();
        let translate = |(bci, instruction): &(usize, _)| {
            let target = |offset: i32| {
                let found = bci
                    .checked_add_signed(offset as isize)
                    .and_then(|to| bcis.binary_search(&to).ok());
                found.ok_or_else(|| malformed("a branch leads to no instruction"))
            };
            Insn::translate(instruction, &method.code[*bci..], pool, &target)
        };
        let mut insns = decoded.iter().map(translate).collect::<Result<Vec<_>, _>>()?;
        if insns.last().is_none_or(|last| last.successors().1) {
            return Err(malformed("control runs past the end of the code"));
        }
        if insns.iter().any(|insn| matches!(*insn, Insn::Load(slot) | Insn::Store(slot) | Insn::Increment(slot, _) if slot >= locals)) {
            return Err(malformed("a local variable is out of range"));
        }
        let depth_local = tail_calls::mark(&mut insns, resolved).then_some(locals);
        Ok(Self::new(insns, bcis, locals + usize::from(depth_local.is_some()), depth_local))
    }

    fn new(insns: Vec<Insn>, bcis: Vec<usize>, locals: usize, depth_local: Option<usize>) -> Self {
        let marked = |pair: &[Insn]| match pair {
            [Insn::Invoke(_, member), Insn::Store(local)]
                if member.owner == MARKERS && member.name == "makeStatic" =>
            {
                Some(*local)
            }
            _ => None,
        };
        let mut body = Self {
            marked_locals: insns.windows(2).filter_map(marked).collect(),
            insns,
            bcis,
            locals,
            depth_local,
            merges: Vec::new(),
            loop_ends: Vec::new(),
            live: Vec::new(),
        };
        body.find_merges_and_loops();
        body.find_live_locals();
        body
    }

    pub fn is_live(&self, at: usize, local: usize) -> bool {
        self.depth_local == Some(local)
            || self.live[at * self.locals.div_ceil(64) + local / 64] >> (local % 64) & 1 == 1
    }

    fn successors(&self, at: usize) -> impl Iterator<Item = usize> {
        let (targets, falls_through) = self.insns[at].successors();
        targets.iter().copied().chain(falls_through.then_some(at + 1))
    }

    fn find_merges_and_loops(&mut self) {
        let count = self.insns.len();
        let mut edges = vec![0; count];
        let mut ends = vec![None; count];
        edges[0] = 1;
        for at in 0..count {
            for target in self.successors(at) {
                edges[target] += 1;
                if target <= at {
                    ends[target] = Some(at);
                }
            }
            if matches!(self.insns[at], Insn::TailCall(..)) {
                ends[0] = Some(at);
            }
        }
        // An inner loop's last branch may come after the outer loop's.
        let mut later: Vec<(usize, usize)> = Vec::new();
        for (header, end) in ends.iter_mut().enumerate().rev() {
            let Some(end) = end else { continue };
            while let Some((_, inner_end)) = later.pop_if(|(inner, _)| *inner <= *end) {
                *end = inner_end.max(*end);
            }
            later.push((header, *end));
        }
        self.merges =
            edges.iter().zip(&ends).map(|(&edges, end)| edges > 1 || end.is_some()).collect();
        self.loop_ends = ends;
    }

    fn find_live_locals(&mut self) {
        let words = self.locals.div_ceil(64);
        let mut live = vec![0u64; self.insns.len() * words];
        for _ in 0..MAX_LIVENESS_ROUNDS {
            let mut changed = false;
            for (at, insn) in self.insns.iter().enumerate().rev() {
                for word in 0..words {
                    let bit = |slot: usize| u64::from(slot / 64 == word) << (slot % 64);
                    let after =
                        self.successors(at).fold(0, |bits, next| bits | live[next * words + word]);
                    let before = match *insn {
                        Insn::Load(slot) | Insn::Increment(slot, _) => after | bit(slot),
                        Insn::Store(slot) => after & !bit(slot),
                        _ => after,
                    };
                    changed |= std::mem::replace(&mut live[at * words + word], before) != before;
                }
            }
            if !changed {
                self.live = live;
                return;
            }
        }
        self.live = vec![u64::MAX; live.len()];
    }
}
