use crate::{class_running, compiled_classes, instructions_of_run, seeded};
use indyscope_class_file::opcode::*;
use indyscope_class_file::{
    Class, Constant, ConstantPool, Error, Instruction, MethodDescriptor, Type, decode,
};
use proptest::prelude::*;

const FIELD_TYPE: &str = r"\[{0,2}([ZBCSIJFD]|L[a-zé$/()]{1,8};)";

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_descriptor_is_written_as_it_was_read(
        parameters in prop::collection::vec(FIELD_TYPE, 0..6),
        result in prop_oneof![FIELD_TYPE, "V"],
    ) {
        let text = format!("({}){result}", parameters.concat());
        let parsed = MethodDescriptor::parse(&text).unwrap();
        prop_assert_eq!(parsed.parameters.iter().map(Type::to_string).collect::<Vec<_>>(), parameters);
        prop_assert_eq!(parsed.to_string(), text);
    }

    #[test]
    fn a_string_is_read_as_java_sees_it(text in any::<String>()) {
        let bytes = class_running(|code| _ = code.push_string(&text));
        let class = Class::parse(&bytes).unwrap();
        let Instruction::LdcW(index) = instructions_of_run(&class)[0].1 else { panic!("no ldc_w") };
        prop_assert_eq!(class.pool.string(index).unwrap(), text.encode_utf16().collect::<Vec<_>>());
    }

    #[test]
    fn any_int_can_be_pushed(value in prop_oneof![-2..7, -40_000..40_000, any::<i32>()]) {
        let bytes = class_running(|code| _ = code.push_int(value));
        let class = Class::parse(&bytes).unwrap();
        let first_opcode = class.methods[0].code(&class.pool).unwrap().unwrap().bytecode[0];
        let pushed = match instructions_of_run(&class)[0].1 {
            Instruction::Bipush(byte) => Constant::Integer(byte.into()),
            Instruction::Sipush(short) => Constant::Integer(short.into()),
            Instruction::LdcW(index) => class.pool.get(index),
            _ => Constant::Integer(i32::from(first_opcode) - i32::from(ICONST_0)),
        };
        prop_assert_eq!(pushed, Constant::Integer(value));
    }
}

#[test]
fn what_is_not_a_descriptor_is_rejected() {
    for text in ["", "I", "(", "()", "(V)V", "([V)V", "(L;)V", "(La)V", "()II", "(é)V"] {
        assert_eq!(MethodDescriptor::parse(text), Err(Error::BadDescriptor(text.into())));
    }
}

#[test]
fn a_pool_may_hold_dynamic_constants_modules_and_packages() {
    let entries = [
        &[1, 0, 1, b'x'][..],
        &[5, 0, 0, 0, 0, 0, 0, 0, 9],
        &[17, 0, 0, 0, 1],
        &[19, 0, 1],
        &[20, 0, 1],
    ];
    let bytes = entries.concat();
    let pool = ConstantPool::parse(7, &bytes).unwrap();
    let expected = [
        Constant::Long(9),
        Constant::Unusable,
        Constant::Dynamic { bootstrap: 0, name_and_type: 1 },
        Constant::Module(1),
        Constant::Package(1),
    ];
    assert_eq!([2, 3, 4, 5, 6].map(|index| pool.get(index)), expected);
}

#[test]
fn a_bad_instruction_is_named_by_its_index() {
    assert_eq!(decode(&[NOP, NOP, 0xfe]), Err(Error::BadInstruction(2)));
    assert_eq!(decode(&[NOP, SIPUSH, 0]), Err(Error::BadInstruction(1)));
    let backward_table =
        [[TABLESWITCH, 0, 0, 0], [0; 4], i32::MAX.to_be_bytes(), i32::MIN.to_be_bytes()];
    assert_eq!(decode(backward_table.as_flattened()), Err(Error::BadInstruction(0)));
}

#[test]
fn reads_the_source_file_and_annotations_that_javac_wrote() {
    let classes: Vec<_> =
        compiled_classes().into_iter().map(|bytes| Class::parse(bytes).unwrap()).collect();
    let guard = classes.iter().find(|class| class.name.ends_with("/IndyscopeCallGuard")).unwrap();
    assert_eq!(guard.source_file().unwrap(), "IndyscopeCallGuard.java");
    let annotations = guard.method("initializes", "()Z").unwrap().annotations(&guard.pool).unwrap();
    assert_eq!(annotations[0].descriptor, "Ljdk/internal/vm/annotation/ForceInline;");
}

#[test]
fn a_class_past_the_formats_limits_is_not_written() {
    let mut class = indyscope_class_file::ClassWriter::new(0, "Sample", "java/lang/Object");
    class.field(0, &"x".repeat(70_000), "I");
    assert!(matches!(class.finish(), Err(Error::TooLarge(_))));
}
