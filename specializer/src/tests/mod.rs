//! Golden tests of the passes, with no JVM. Each file in `golden/` holds the IR before and after
//! one pass. `INDYSCOPE_UPDATE_GOLDEN=1` rewrites the files.

mod fake_host;

use std::path::Path;

use fake_host::FakeHost;
use indyscope_class_file::opcode::*;
use indyscope_class_file::{MethodWriter, Type};

use crate::eval::{Residual, evaluate};
use crate::ir::{BlockId, Function, Op, Terminator, ValueId};
use crate::metadata::MetadataCache;
use crate::passes::{self, Violation};

fn evaluate_method(mut host: FakeHost) -> Residual {
    let request = host.create_request();
    let mut metadata = MetadataCache::new(&mut host);
    let method =
        metadata.declared_method(request.class, &request.name, &request.descriptor).unwrap();
    evaluate(&mut metadata, &request, &method).unwrap()
}

/// Compares the first change that `pass` makes to the method of `host` with the golden file.
fn check_golden(pass: &str, host: FakeHost) {
    let Residual { mut function, optimistic_exit, predication_exit, .. } = evaluate_method(host);
    let (mut before, mut actual) = (function.to_string(), None);
    for (name, run) in passes::build_pipeline(optimistic_exit, predication_exit) {
        run(&mut function);
        let after = function.to_string();
        if name == pass && after != before {
            actual.get_or_insert(format!("; before\n{before}\n; after\n{after}"));
        }
        before = after;
    }
    let actual = actual.unwrap_or_else(|| panic!("{pass} changes nothing in\n{before}"));
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("src/tests/golden/{pass}.ir"));
    if std::env::var_os("INDYSCOPE_UPDATE_GOLDEN").is_some() {
        std::fs::write(&file, &actual).unwrap();
    }
    assert!(
        std::fs::read_to_string(&file).unwrap() == actual,
        "{} differs from\n{actual}",
        file.display()
    );
}

fn load_ints(code: &mut MethodWriter, slots: &[u16]) {
    slots.iter().for_each(|&slot| _ = code.load(Type::Int, slot));
}

/// `int run(int a, int b) { if (a < b) return a + 1; return b; }`
fn assemble_choice() -> FakeHost {
    FakeHost::new("(II)I", |code| {
        let otherwise = code.label();
        load_ints(code, &[0, 1]);
        code.branch(IF_ICMPGE, otherwise).load(Type::Int, 0).push_int(1).op(IADD).op(IRETURN);
        code.bind(otherwise).load(Type::Int, 1).op(IRETURN);
    })
}

/// `void run(int[] out, int count, int x) { for (int i = 0; i < count; i++) out[i] = x + x; }`
fn assemble_fill() -> FakeHost {
    FakeHost::new("([III)V", |code| {
        let [head, done] = [code.label(), code.label()];
        code.push_int(0).store(Type::Int, 3).bind(head);
        load_ints(code, &[3, 1]);
        code.branch(IF_ICMPGE, done).load(Type::OBJECT, 0);
        load_ints(code, &[3, 2, 2]);
        code.op(IADD).op(IASTORE).load(Type::Int, 3).push_int(1).op(IADD).store(Type::Int, 3);
        code.branch(GOTO, head).bind(done).op(RETURN);
    })
}

/// `int run(int[] a, int i) { return a[i] + a[i + 1] + a[i]; }`
fn assemble_neighbours() -> FakeHost {
    FakeHost::new("([II)I", |code| {
        for offset in [0, 1, 0] {
            code.load(Type::OBJECT, 0).load(Type::Int, 1).push_int(offset).op(IADD).op(IALOAD);
        }
        code.op(IADD).op(IADD).op(IRETURN);
    })
}

#[test]
fn unify_returns_joins_all_returns() {
    check_golden("unify_returns", assemble_choice());
}

#[test]
fn simplify_cfg_removes_empty_blocks() {
    check_golden("simplify_cfg", assemble_fill());
}

#[test]
fn gvn_shares_loads_and_merges_bounds_checks() {
    check_golden("gvn", assemble_neighbours());
}

#[test]
fn if_conversion_replaces_a_branch_by_a_select() {
    check_golden("if_conversion", assemble_choice());
}

#[test]
fn predication_moves_a_bounds_check_ahead_of_its_loop() {
    check_golden("predication", assemble_fill());
}

#[test]
fn expand_bounds_leaves_one_comparison() {
    check_golden("expand_bounds", assemble_neighbours());
}

#[test]
fn licm_hoists_an_invariant_sum() {
    check_golden("licm", assemble_fill());
}

#[test]
fn fall_throughs_stay_in_the_loop() {
    check_golden("choose_fall_throughs", assemble_fill());
}

#[test]
fn the_verifier_rejects_each_broken_invariant() {
    let verify_after = |damage: fn(&mut Function, BlockId)| {
        let mut function = evaluate_method(assemble_fill()).function;
        let is_store = |&value: &ValueId| matches!(function.graph[value].op, Op::Store { .. });
        let body =
            function.blocks.iter().position(|block| block.body.iter().any(is_store)).unwrap();
        damage(&mut function, BlockId::new(body));
        passes::verify(&function)
    };
    assert_eq!(verify_after(|_, _| {}), Ok(()));
    let result = verify_after(|function, body| function.blocks[body].body.reverse());
    assert!(matches!(result, Err(Violation::UndominatedUse(_))), "{result:?}");
    let result = verify_after(|function, body| function.blocks[body].body.extend_from_within(..1));
    assert!(matches!(result, Err(Violation::DuplicateDefinition(_))), "{result:?}");
    let result = verify_after(|function, body| function.blocks[body].end = Terminator::Unreachable);
    assert_eq!(result, Err(Violation::MissingTerminator));
    let result =
        verify_after(|function, body| function.blocks[body].end.targets_mut()[0] = BlockId::ENTRY);
    assert_eq!(result, Err(Violation::EntryHasPredecessor));
    let result = verify_after(|Function { graph, blocks }, body| {
        blocks[body].end.operands_mut()[0] = graph.constant(crate::ir::ValueType::F64, 0)
    });
    assert_eq!(result, Err(Violation::ArgumentMismatch));
    let result = verify_after(|Function { graph, blocks }, body| {
        let store = *blocks[body]
            .body
            .iter()
            .find(|&&value| matches!(graph[value].op, Op::Store { .. }))
            .unwrap();
        graph.replace(store, crate::ir::Node { args: [ValueId::NONE; 3], ..graph[store] })
    });
    assert!(matches!(result, Err(Violation::OperandType(_))), "{result:?}");
}
