use crate::{class_running, compiled_classes, guard_all_calls, instructions_of_run, seeded};
use indyscope_class_file::call_rewriting::{
    Bailout, Substitution, find_candidates, null_message, restore_calls, substitute_calls,
};
use indyscope_class_file::opcode::*;
use indyscope_class_file::{
    Attribute, Class, ClassWriter, Code, Constant, Error, Instruction, Member, access, decode,
};
use proptest::prelude::*;

fn calling(count: usize) -> Vec<u8> {
    class_running(|code| {
        (0..count).for_each(|_| _ = code.invoke(INVOKESTATIC, "Other", "work", "()V"))
    })
}

fn get_only_bailout(class: &[u8]) -> Bailout {
    let mut result = guard_all_calls(class).unwrap();
    assert_eq!((result.bytes, result.bailouts.len()), (None, 1));
    result.bailouts.remove(0).1
}

/// Each ordinary call's callee, with its line and the handlers that cover it.
fn locate_calls(code: &Code) -> Vec<(u16, Option<u16>, Vec<u16>)> {
    let table = &Attribute::find(&code.attributes, "LineNumberTable").unwrap()[2..];
    let lines = table
        .chunks(4)
        .map(|entry| [0, 2].map(|at| u16::from_be_bytes([entry[at], entry[at + 1]])));
    let locate = |(bci, instruction): (usize, Instruction)| {
        let (Instruction::Invokestatic(index)
        | Instruction::Invokevirtual(index)
        | Instruction::Invokespecial(index)
        | Instruction::Invokeinterface { index, .. }) = instruction
        else {
            return None;
        };
        let line = lines
            .clone()
            .filter(|[start, _]| usize::from(*start) <= bci)
            .max()
            .map(|[_, line]| line);
        let covering = code.handlers.iter().filter(|it| (it.start..it.end).contains(&(bci as u16)));
        Some((index, line, covering.map(|handler| handler.catch_type).collect()))
    };
    decode(code.bytecode).unwrap().into_iter().filter_map(locate).collect()
}

#[test]
fn keeps_members_lines_and_handlers_and_always_gives_the_same_bytes() {
    let signature =
        |member: &Member| (member.access, member.name.to_string(), member.descriptor.to_string());
    let mut rewritten = 0;
    for bytes in compiled_classes() {
        let result = guard_all_calls(bytes).unwrap();
        assert_eq!(result.bailouts, []);
        assert_eq!(result.bytes, guard_all_calls(bytes).unwrap().bytes);
        let Some(new_bytes) = result.bytes else { continue };
        assert_eq!(guard_all_calls(&new_bytes).unwrap().bytes, None, "rewritten twice");

        let (old, new) = (Class::parse(bytes).unwrap(), Class::parse(&new_bytes).unwrap());
        assert!(old.fields.iter().map(signature).eq(new.fields.iter().map(signature)));
        assert!(old.methods.iter().map(signature).eq(new.methods.iter().map(signature)));
        for (before, after) in old.methods.iter().zip(&new.methods) {
            let [before, after] =
                [before, after].map(|it| it.code(&new.pool).unwrap().as_ref().map(locate_calls));
            assert_eq!(before, after, "{}", old.name);
        }
        rewritten += 1;
    }
    assert!(rewritten > 10, "only {rewritten} classes had a call");
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn a_branch_still_skips_the_same_calls(calls in prop::collection::vec((0..5usize, any::<bool>()), 1..12)) {
        let bytes = class_running(|code| {
            for (position, &(arguments, is_skipped)) in calls.iter().enumerate() {
                let after = code.label();
                if is_skipped {
                    code.push_int(0).branch(IFEQ, after);
                }
                (0..=arguments).for_each(|_| _ = code.op(ACONST_NULL));
                let descriptor = format!("({})V", "[I".repeat(arguments));
                code.invoke(INVOKEVIRTUAL, "Other", &position.to_string(), &descriptor);
                code.bind(after).frame(&[], &[]);
            }
        });
        let expected = calls.iter().enumerate().filter(|(_, (_, is_skipped))| !is_skipped);
        let expected: Vec<String> = expected.map(|(position, _)| position.to_string()).collect();
        prop_assert_eq!(list_restored_calls(&guard_all_calls(&bytes).unwrap().bytes.unwrap()), expected);
    }

    #[test]
    fn a_message_without_a_rewritten_result_is_left_alone(message in r"(indyscope\$result\$)?(\PC{0,3}|[0-9a-f]z\$)") {
        prop_assume!(!message.ends_with("$$"));
        prop_assert_eq!(null_message::restore(&message), message.as_str());
    }
}

/// Follows the code with every condition false.
fn list_restored_calls(bytes: &[u8]) -> Vec<String> {
    let class = Class::parse(bytes).unwrap();
    let mut bytecode = class.methods[0].code(&class.pool).unwrap().unwrap().bytecode.to_vec();
    restore_calls(&mut bytecode, &class.pool).unwrap();
    let (mut names, mut resume_at) = (Vec::new(), 0);
    for (bci, instruction) in decode(&bytecode).unwrap() {
        match instruction {
            _ if bci < resume_at => {}
            Instruction::Ifeq(offset) | Instruction::Goto(offset) => {
                resume_at = bci + offset as usize
            }
            Instruction::Invokevirtual(index) => {
                names.push(class.pool.member(index).unwrap().name.to_string())
            }
            Instruction::Invokedynamic(_) => panic!("a site is left at {bci}"),
            _ => {}
        }
    }
    names
}

#[test]
fn a_site_has_its_methods_name_and_takes_the_receiver_first() {
    let bytes = class_running(|code| {
        code.op(ACONST_NULL).push_long(1).invoke(INVOKEINTERFACE, "a/Shape", "scale", "(J)V");
    });
    let rewritten = guard_all_calls(&bytes).unwrap().bytes.unwrap();
    let class = Class::parse(&rewritten).unwrap();
    let site =
        instructions_of_run(&class).into_iter().rev().find_map(
            |(_, instruction)| match instruction {
                Instruction::Invokedynamic(index) => class.pool.dynamic(index).ok(),
                _ => None,
            },
        );
    let site = site.unwrap();
    assert_eq!((&*site.name, &*site.descriptor), ("scale", "(La/Shape;J)V"));
    let flags = class.bootstrap_methods().unwrap()[usize::from(site.bootstrap)].arguments[3];
    assert_eq!(class.pool.get(flags), Constant::Integer(2));
}

#[test]
fn a_class_from_before_java_7_is_not_rewritten() {
    let mut bytes = calling(1);
    bytes[7] = 50;
    assert_eq!(guard_all_calls(&bytes).unwrap_err(), Bailout::TooOld(50));
}

#[test]
fn a_method_that_would_grow_too_large_is_left_alone() {
    assert!(guard_all_calls(&calling(400)).unwrap().bytes.is_some());
    assert_eq!(get_only_bailout(&calling(500)), Bailout::HugeMethod);
    assert!(matches!(get_only_bailout(&calling(4000)), Bailout::Class(Error::TooLarge(_))));
}

#[test]
fn a_class_whose_pool_would_overflow_is_not_rewritten() {
    let mut class = ClassWriter::new(0, "Sample", "java/lang/Object");
    (0..65_510).for_each(|number| class.field(0, &format!("field{number}"), "I"));
    let mut code = class.method(access::STATIC, "run", "()V");
    code.invoke(INVOKESTATIC, "Other", "work", "()V").op(RETURN);
    code.finish(0, 0).unwrap();
    let bailout = guard_all_calls(&class.finish().unwrap()).unwrap_err();
    assert_eq!(bailout, Error::TooLarge("over 65,534 constants").into());
}

#[test]
fn a_call_with_too_many_arguments_is_left_alone() {
    let bytes = class_running(|code| {
        (0..255).for_each(|_| _ = code.push_int(0));
        code.invoke(INVOKESTATIC, "Other", "wide", &format!("({})V", "I".repeat(255)));
    });
    assert_eq!(get_only_bailout(&bytes), Bailout::TooManyArguments("wide".into()));
}

fn substitute_static_calls(bytes: &[u8]) -> Option<Vec<u8>> {
    let class = Class::parse(bytes).unwrap();
    let callees: Vec<u16> = find_candidates(&class.pool).iter().map(|(index, _)| *index).collect();
    let (bootstrap_class, bootstrap_method) = ("Bootstraps", "link");
    let substitution =
        Substitution { callees: &callees, bootstrap_class, bootstrap_method, name_prefix: "" };
    substitute_calls(bytes, &class, &substitution).unwrap()
}

#[test]
fn a_substituted_call_is_named_after_its_literal_and_can_be_restored() {
    let bytes = class_running(|code| {
        code.push_string("total").class_op(CHECKCAST, "java/lang/String");
        for _ in 0..2 {
            code.invoke(INVOKESTATIC, "a/Helper", "set", "(Ljava/lang/String;)V");
        }
    });
    let rewritten = substitute_static_calls(&bytes).unwrap();
    let class = Class::parse(&rewritten).unwrap();
    let list_callees = |bytecode: &[u8]| -> Vec<String> {
        let get_name = |(_, instruction)| match instruction {
            Instruction::Invokedynamic(index) => Some(class.pool.dynamic(index).unwrap().name),
            Instruction::Invokestatic(index) => Some(class.pool.member(index).unwrap().name),
            _ => None,
        };
        decode(bytecode).unwrap().into_iter().filter_map(get_name).map(String::from).collect()
    };
    let mut bytecode = class.methods[0].code(&class.pool).unwrap().unwrap().bytecode.to_vec();
    assert_eq!(list_callees(&bytecode), ["a|Helper:set:total", "a|Helper:set:"]);
    restore_calls(&mut bytecode, &class.pool).unwrap();
    assert_eq!(list_callees(&bytecode), ["set", "set"]);
}

#[test]
fn substitution_takes_no_method_past_a_limit_of_the_compilers() {
    // The code is 3 bytes a call before and 5 after, plus the return.
    for (call_count, is_rewritten) in [(64, true), (65, false), (109, true), (1600, false)] {
        let rewritten = substitute_static_calls(&calling(call_count));
        assert_eq!(rewritten.is_some(), is_rewritten, "{call_count} calls");
    }
}
