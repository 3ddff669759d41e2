use crate::{class_running, instructions_of_run};
use indyscope_class_file::opcode::*;
use indyscope_class_file::patch::{make_call_static, rename_utf8, repoint_method};
use indyscope_class_file::{Class, Error, Instruction};

fn sample() -> Vec<u8> {
    class_running(|code| {
        code.invoke(INVOKESTATIC, "Old", "first", "()LOld;").invoke(
            INVOKEVIRTUAL,
            "Old",
            "second",
            "()V",
        );
    })
}

fn calls(bytes: &[u8]) -> Vec<String> {
    let class = Class::parse(bytes).unwrap();
    let describe = |(_, instruction)| {
        let (kind, index) = match instruction {
            Instruction::Invokestatic(index) => ("static", index),
            Instruction::Invokevirtual(index) => ("virtual", index),
            _ => return None,
        };
        let callee = class.pool.member(index).unwrap();
        Some(format!("{kind} {}.{}{}", callee.owner, callee.name, callee.descriptor))
    };
    instructions_of_run(&class).into_iter().filter_map(describe).collect()
}

#[test]
fn only_the_named_method_changes_its_class() {
    let patched = repoint_method(&sample(), "Old", "first", "New").unwrap();
    assert_eq!(calls(&patched), ["static New.first()LOld;", "virtual Old.second()V"]);
}

#[test]
fn a_virtual_call_becomes_static() {
    let patched = make_call_static(&sample(), "Old", "second", "New").unwrap();
    assert_eq!(calls(&patched), ["static Old.first()LOld;", "static New.second(LOld;)V"]);
}

#[test]
fn only_whole_texts_are_renamed() {
    let patched = rename_utf8(&sample(), "Old", "Newer").unwrap();
    assert_eq!(calls(&patched), ["static Newer.first()LOld;", "virtual Newer.second()V"]);
}

#[test]
fn a_method_that_is_never_called_is_an_error() {
    for patch in [repoint_method, make_call_static] {
        assert_eq!(
            patch(&sample(), "Old", "third", "New"),
            Err(Error::NoSuchReference("Old.third".into()))
        );
    }
}
