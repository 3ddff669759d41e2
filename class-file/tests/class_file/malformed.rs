//! Damaged classes give errors, and never a panic.

use crate::{compiled_classes, guard_all_calls, seeded};
use indyscope_class_file::{
    Class, ConstantPool, MethodDescriptor, Result, call_rewriting, decode, patch,
};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::cell::Cell;

/// Bytes to write over a class's own.
#[derive(Clone, Debug)]
struct Change {
    place: Index,
    /// Else it is in the methods, where it gets past the parser and reaches the rewriter.
    anywhere: bool,
    bytes: Vec<u8>,
}

fn any_change() -> impl Strategy<Value = Change> {
    let edge = || prop::sample::select(vec![0, 1, 0x7f, 0x80, 0xff]);
    // Switches and `wide`, whose lengths depend on their operands.
    let irregular = prop::sample::select(vec![0xaa, 0xab, 0xc4]);
    let bytes = prop_oneof![
        3 => any::<u8>().prop_map(|byte| vec![byte]),
        3 => (0..8u8).prop_map(|byte| vec![byte]),
        2 => prop::collection::vec(edge(), 1..5),
        1 => (irregular, prop::collection::vec(edge(), 0..16))
            .prop_map(|(opcode, operands)| [vec![opcode], operands].concat()),
    ];
    (any::<Index>(), prop::bool::weighted(0.3), bytes).prop_map(|(place, anywhere, bytes)| Change {
        place,
        anywhere,
        bytes,
    })
}

fn damage(class: &[u8], changes: &[Change]) -> Vec<u8> {
    let parsed = Class::parse(class).unwrap();
    let bodies: Vec<&[u8]> =
        parsed.methods.iter().flat_map(|it| &it.attributes).map(|it| it.body).collect();
    let mut damaged = class.to_vec();
    for Change { place, anywhere, bytes } in changes {
        let part = if *anywhere || bodies.is_empty() { class } else { place.get(&bodies) };
        // The index has chosen the part already, so scramble it.
        let offset = place.index(1 << 30).wrapping_mul(31) % part.len().max(1);
        let at = part.as_ptr().addr() - class.as_ptr().addr() + offset;
        damaged[at..].iter_mut().zip(bytes).for_each(|(old, new)| *old = *new);
    }
    damaged
}

fn read_everything(bytes: &[u8]) -> Result<()> {
    let class = Class::parse(bytes)?;
    let pool = &class.pool;
    for (index, _) in pool.iter() {
        let _ = (pool.string(index), pool.member(index));
        let _ = (pool.method_handle(index), pool.dynamic(index));
    }
    let _ = (class.bootstrap_methods(), class.source_file());
    for method in &class.methods {
        let _ = (method.annotations(pool), method.parameter_annotations(pool));
        let _ = MethodDescriptor::parse(&method.descriptor).map(|it| it.result.java_name());
        if let Some(code) = method.code(pool)? {
            call_rewriting::restore_calls(&mut code.bytecode.to_vec(), pool)?;
        }
    }
    Ok(())
}

fn try_damaged_classes(config: Config) {
    let (classes, cases) = (compiled_classes(), config.cases);
    let (rewritten, refused) = (Cell::new(0), Cell::new(0));
    let inputs = (any::<Index>(), prop::collection::vec(any_change(), 1..4));
    let outcome = TestRunner::new(config).run(&inputs, |(class, changes)| {
        let damaged = damage(classes[class.index(classes.len())], &changes);
        let _ = read_everything(&damaged);
        let _ = patch::repoint_method(&damaged, "java/lang/Object", "<init>", "Other");
        let _ = patch::make_call_static(&damaged, "java/lang/Class", "getName", "Other");
        let _ = patch::rename_utf8(&damaged, "Code", "Other");
        match guard_all_calls(&damaged).map(|result| result.bytes) {
            Ok(Some(bytes)) => {
                prop_assert!(Class::parse(&bytes).is_ok());
                rewritten.update(|count| count + 1);
            }
            Ok(None) => {}
            Err(_) => refused.update(|count| count + 1),
        }
        Ok(())
    });
    outcome.unwrap();
    let (rewritten, refused) = (rewritten.get(), refused.get());
    println!("of {cases} damaged classes, {rewritten} were rewritten and {refused} refused");
    assert!(rewritten.min(refused) > cases / 10);
}

#[test]
fn a_damaged_class_is_rejected_or_rewritten_into_a_readable_one() {
    try_damaged_classes(seeded(4000));
}

/// `INDYSCOPE_TEST_SIZE=1000000 cargo test --workspace --test class_file -- --ignored fuzz`
#[test]
#[ignore = "long, and new inputs on each run"]
fn fuzz() {
    let cases = std::env::var("INDYSCOPE_TEST_SIZE").map_or(200_000, |size| size.parse().unwrap());
    try_damaged_classes(Config { rng_seed: RngSeed::Random, ..seeded(cases) });
}

#[test]
fn a_class_cut_short_anywhere_is_rejected() {
    let class = compiled_classes()[0];
    assert!((0..class.len()).all(|length| Class::parse(&class[..length]).is_err()));
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn noise_decodes_to_rising_indexes_or_to_an_error(
        bytes in prop::collection::vec(0..0xcau8, 0..40),
        count in 0..9u16,
    ) {
        let _ = ConstantPool::parse(count, &bytes);
        if let Ok(instructions) = decode(&bytes) {
            prop_assert!(instructions.is_sorted_by(|a, b| a.0 < b.0));
        }
    }
}
