//! Tells, without any argument values, which hot methods cannot get a stub.
//!
//! A method fails if no path through its bytecode reaches a return without a side exit, or if much
//! of its sampled time is in callees that fail. One that passes may still get a bailout.

use super::target::is_trivial;
use crate::support::call_graph::CallGraph;
use indyscope_class_file::{ConstantPool, Instruction, access, decode, opcode::*};
use indyscope_jvm_glue::{Error, Jvmti, MethodId, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt;

/// The most time that a method may spend in callees that fail.
const MAX_FAILING_SHARE: f64 = 0.2;
/// A callee with less of its caller's time is not examined.
const MIN_CALLEE_SHARE: f64 = 0.02;
const MAX_CALL_DEPTH: usize = 64;
/// The native methods of these classes that compute are intrinsics of the specializer.
const INTRINSIC_CLASSES: [&str; 4] = ["Math", "StrictMath", "Float", "Double"];
const INTRINSIC_METHODS: [&str; 3] = ["arraycopy", "clone", "getClass"];

#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    Native,
    Lock,
    Throws,
    Concatenation,
    ReferenceStore,
    NewObjectResult,
    TooShort,
    /// Holds `CLASS::METHOD`.
    Callee(String, Box<Obstacle>),
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Native => "is native",
            Self::Lock => "takes a lock",
            Self::Throws => "never returns normally",
            Self::Concatenation => "concatenates strings",
            Self::ReferenceStore => "stores a reference in an existing object",
            Self::NewObjectResult => "returns a new object",
            Self::TooShort => "is too short to repay a call into native code",
            Self::Callee(name, obstacle) => return write!(out, "calls {name}, which {obstacle}"),
        })
    }
}

pub struct Screening<'a> {
    jvmti: Jvmti,
    graph: &'a CallGraph,
    /// The obstacle of each method that has been examined as a callee.
    callee_obstacles: FxHashMap<MethodId, Option<Obstacle>>,
}

impl<'a> Screening<'a> {
    pub fn new(jvmti: Jvmti, graph: &'a CallGraph) -> Self {
        Self { jvmti, graph, callee_obstacles: FxHashMap::default() }
    }

    /// Returns why the sampled method `id` cannot get a stub, or `None` if it may.
    pub fn find_obstacle(&mut self, id: MethodId) -> Option<Obstacle> {
        self.find_obstacle_at_depth(id, 0)
    }

    fn find_obstacle_at_depth(&mut self, id: MethodId, depth: usize) -> Option<Obstacle> {
        let graph = self.graph;
        let method = graph.methods.get(&id).filter(|_| depth < MAX_CALL_DEPTH)?;
        if method.class.strip_prefix("java.lang.").is_some_and(|class| {
            INTRINSIC_CLASSES.contains(&class) || INTRINSIC_METHODS.contains(&&*method.name)
        }) {
            return None;
        }
        // Reading fails for a method whose class has unloaded.
        if let Ok(Some(obstacle)) = self.check_method(id, depth == 0) {
            return Some(obstacle);
        }
        let total_ns = method.total_ns() as f64;
        let mut failing = Vec::new();
        for (&callee, &ns) in &method.callee_ns {
            if ns as f64 > MIN_CALLEE_SHARE * total_ns
                && !self.callee_obstacles.contains_key(&callee)
            {
                // The first entry ends a recursion.
                self.callee_obstacles.insert(callee, None);
                let obstacle = self.find_obstacle_at_depth(callee, depth + 1);
                self.callee_obstacles.insert(callee, obstacle);
            }
            let obstacle = self.callee_obstacles.get(&callee).cloned().flatten();
            failing.extend(obstacle.map(|obstacle| (ns, callee, obstacle)));
        }
        let failing_ns: u64 = failing.iter().map(|(ns, ..)| ns).sum();
        match failing.into_iter().max_by_key(|(ns, callee, _)| (*ns, *callee))? {
            _ if failing_ns as f64 <= MAX_FAILING_SHARE * total_ns => None,
            (.., indirect @ Obstacle::Callee(..)) => Some(indirect),
            (_, callee, obstacle) => {
                Some(Obstacle::Callee(graph.methods[&callee].format_name(), obstacle.into()))
            }
        }
    }

    fn check_method(&self, id: MethodId, is_root: bool) -> Result<Option<Obstacle>> {
        let jvmti = self.jvmti;
        jvmti.with_env(|env| {
            // The reference to the class comes first, since it keeps the method from unloading.
            let class = jvmti.declaring_class(env, id)?;
            match jvmti.method_flags(id)? {
                flags if flags & access::NATIVE != 0 => return Ok(Some(Obstacle::Native)),
                flags if flags & access::SYNCHRONIZED != 0 => return Ok(Some(Obstacle::Lock)),
                _ => {}
            }
            let ((_, code), (count, bytes)) =
                (jvmti.method_code(id)?, jvmti.constant_pool(&class)?);
            let pool = ConstantPool::parse(count, &bytes).map_err(Error::other)?;
            check_bytecode(&code, &pool, is_root).map_err(Error::other)
        })
    }
}

/// A callee (not `is_root`) may work on objects that the stub itself has allocated.
fn check_bytecode(
    code: &[u8],
    pool: &ConstantPool,
    is_root: bool,
) -> indyscope_class_file::Result<Option<Obstacle>> {
    if is_root && is_trivial(code) {
        return Ok(Some(Obstacle::TooShort));
    }
    let instructions = decode(code)?;
    let (mut worklist, mut visited, mut found) = (vec![0], FxHashSet::default(), None);
    while let Some(bci) = worklist.pop() {
        let index = instructions.partition_point(|(start, _)| *start < bci);
        let Some((_, instruction)) = instructions.get(index).filter(|_| visited.insert(bci)) else {
            continue;
        };
        let next_bci = instructions.get(index + 1).map(|(start, _)| *start);
        let read_operand = || u16::from_be_bytes([code[bci + 1], code[bci + 2]]);
        let stores_reference = || pool.member(read_operand()).map(|it| it.descriptor.len() > 1);
        let is_result = is_root && next_bci.is_some_and(|next| code[next] == ARETURN);
        let obstacle = match code[bci] {
            IRETURN..=RETURN => return Ok(None),
            ATHROW => Some(Obstacle::Throws),
            MONITORENTER => Some(Obstacle::Lock),
            PUTSTATIC if stores_reference()? => Some(Obstacle::ReferenceStore),
            PUTFIELD if is_root && stores_reference()? => Some(Obstacle::ReferenceStore),
            INVOKEDYNAMIC if pool.dynamic(read_operand())?.name.starts_with("makeConcat") => {
                Some(Obstacle::Concatenation)
            }
            INVOKEVIRTUAL | INVOKESPECIAL if is_result => {
                let name = pool.member(read_operand())?.name;
                matches!(&*name, "<init>" | "toString").then_some(Obstacle::NewObjectResult)
            }
            _ => None,
        };
        if obstacle.is_some() {
            // A throw is most often an error path, and explains the least.
            found = found.filter(|first| *first != Obstacle::Throws).or(obstacle);
            continue;
        }
        let offsets = match (instruction, code[bci]) {
            (Instruction::Tableswitch { default, offsets, .. }, _) => {
                [offsets, &[*default][..]].concat()
            }
            (Instruction::Lookupswitch { default, pairs }, _) => {
                pairs.iter().map(|(_, offset)| *offset).chain([*default]).collect()
            }
            (Instruction::GotoW(offset), _) => vec![*offset],
            (_, IFEQ..=JSR | IFNULL | IFNONNULL) => vec![read_operand().cast_signed().into()],
            _ => Vec::new(),
        };
        worklist.extend(offsets.iter().map(|&offset| bci.wrapping_add_signed(offset as isize)));
        worklist.extend(
            next_bci.filter(|_| !matches!(code[bci], GOTO | GOTO_W | TABLESWITCH | LOOKUPSWITCH)),
        );
    }
    Ok(found.or(Some(Obstacle::Throws)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_callee(code: &[u8]) -> Option<Obstacle> {
        check_bytecode(code, &ConstantPool::parse(1, &[]).unwrap(), false).unwrap()
    }

    #[test]
    fn a_method_fails_only_if_every_path_has_a_side_exit() {
        let branch_over_lock = [ICONST_0, IFEQ, 0, 5, ACONST_NULL, MONITORENTER, RETURN];
        assert_eq!(check_callee(&branch_over_lock), None);
        let throw_or_lock =
            [ICONST_0, IFEQ, 0, 5, ACONST_NULL, ATHROW, ACONST_NULL, MONITORENTER, RETURN];
        assert_eq!(check_callee(&throw_or_lock), Some(Obstacle::Lock));
        assert_eq!(check_callee(&[GOTO, 0, 0, RETURN]), Some(Obstacle::Throws));
    }
}
