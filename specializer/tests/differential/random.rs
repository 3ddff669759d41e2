//! Random methods with random inputs, and the same methods with damaged bytecode.

use std::collections::BTreeMap;
use std::ops::Range;

use indyscope_integration_tests::{newest_jdk, test_size};
use indyscope_specializer::{Bailout, Convention, Host, Options};

use crate::caller::Caller;
use crate::comparison::Comparison;
use crate::generator;
use crate::jvm::Jvm;

const BATCH: u64 = 200;
const CALLS: usize = 6;

fn compile(jvm: &mut Jvm, seeds: Range<u64>) {
    let directory = jvm.process.directory().join(seeds.start.to_string());
    let methods: String = seeds.map(generator::method).collect();
    std::fs::create_dir_all(&directory).unwrap();
    let file = directory.join("Generated.java");
    std::fs::write(&file, format!("class Generated {{\n{}\n{methods}}}\n", generator::HELPERS))
        .unwrap();
    assert_eq!(jvm.ask(&format!("compile {}", file.display())), "0", "{}", jvm.process.stderr());
}

fn comparison(jvm: &mut Jvm, seed: u64) -> Comparison<'_> {
    let options = Options {
        lazy: seed % 5 == 1,
        scalar_elements: if seed % 3 == 1 { 4 } else { 0 },
        convention: if seed % 4 < 2 { Convention::Words } else { Convention::PinnedWords },
        keep_ir: true,
        ..Options::default()
    };
    Comparison {
        records_stores: true,
        ..Comparison::new(jvm, &format!("generated m{seed} {seed}"), options)
    }
}

/// Calls `test` for each seed, from `INDYSCOPE_TEST_SEED` on.
fn for_each_seed(count: u64, mut test: impl FnMut(&mut Jvm, u64)) {
    let first = std::env::var("INDYSCOPE_TEST_SEED")
        .map_or(0, |seed| seed.parse().expect("a whole number"));
    let seeds: Vec<u64> = (first..first + count).collect();
    // The oracle never forgets a class.
    for seeds in seeds.chunks(25 * BATCH as usize) {
        let mut jvm = Jvm::start(newest_jdk());
        for batch in seeds.chunks(BATCH as usize) {
            compile(&mut jvm, batch[0]..batch[0] + batch.len() as u64);
            batch.iter().for_each(|&seed| test(&mut jvm, seed));
        }
    }
}

fn compare(count: u64) {
    let (mut methods, mut calls, mut native, mut guards, mut threw) = (0, 0, 0, 0, 0);
    let mut storing = 0;
    let mut reasons = BTreeMap::<String, u64>::new();
    for_each_seed(count, |jvm, seed| {
        let mut comparison = comparison(jvm, seed);
        comparison.warm_up();
        for _ in 0..CALLS {
            if let Err(mismatch) = comparison.call() {
                let ir = comparison
                    .stub
                    .and_then(Result::ok)
                    .and_then(|stub| stub.ir)
                    .unwrap_or_default();
                panic!("{ir}\n{}\nseed {seed}: {mismatch}", generator::method(seed));
            }
        }
        let statistics = comparison.statistics;
        storing += statistics.storing;
        methods += u64::from(statistics.native > 0);
        (calls, native, guards, threw) = (
            calls + statistics.calls,
            native + statistics.native,
            guards + statistics.failed_guards,
            threw + statistics.threw,
        );
        let bailout =
            comparison.stub.and_then(Result::err).map(|bailout| format!("refused: {bailout}"));
        for reason in statistics.exits.iter().chain(&bailout) {
            *reasons.entry(reason.split(" in Generated").next().unwrap().into()).or_default() += 1;
        }
    });
    println!(
        "{methods} of {count} methods and {native} of {calls} calls ran natively, {storing} of them with watched stores; {guards} calls failed a guard, {threw} threw"
    );
    reasons.iter().for_each(|(reason, times)| println!("{times:8} {reason}"));
    assert!(
        count < 100 || (methods * 10 > count * 8 && native * 2 > calls && storing * 8 > calls),
        "too few ran natively"
    );
}

#[test]
fn random_methods_agree_with_the_jvm() {
    compare(400);
}

#[test]
#[ignore = "takes about 45 minutes"]
fn many_random_methods_agree_with_the_jvm() {
    compare(test_size(100_000));
}

/// Whatever is accepted also runs: it must not crash, hang or write outside its arrays.
fn damage(count: u64) {
    let (mut malformed, mut ran) = (0, 0);
    for_each_seed(count, |jvm, seed| {
        let mut comparison = comparison(jvm, seed);
        comparison.next_arguments();
        let request = &comparison.request;
        let intact = comparison
            .jvm
            .declared_method(request.class, &request.name, &request.descriptor)
            .unwrap();
        let mut rng = fastrand::Rng::with_seed(seed);
        for _ in 0..20 {
            let mut method = intact.clone();
            for _ in 0..rng.usize(1..3) {
                let (at, other) = (rng.usize(..method.code.len()), rng.usize(..method.code.len()));
                match rng.u32(..20) {
                    0 => method.code.truncate(at + 1),
                    1 => method.max_locals = rng.u16(..40),
                    2..6 => method.code[at] = rng.u8(..),
                    6..10 => method.code.swap(at, other),
                    _ => method.code[at] = method.code[at].wrapping_add_signed(rng.i8(-4..=4)),
                }
            }
            comparison.jvm.replaced = Some((comparison.request.name.clone(), method));
            comparison.compile();
            match comparison.stub.as_ref().unwrap() {
                Err(bailout @ Bailout::Backend(_)) => panic!("seed {seed}: {bailout}"),
                Err(bailout) => malformed += u64::from(matches!(bailout, Bailout::Malformed(_))),
                Ok(stub) => {
                    let mut caller = Caller {
                        jvm: comparison.jvm,
                        arguments: &comparison.arguments,
                        convention: comparison.request.options.convention,
                    };
                    if stub.assumptions.iter().all(|assumption| caller.holds(assumption)) {
                        caller.run(stub, 3, |_| false);
                        ran += 1;
                    }
                }
            }
        }
    });
    println!(
        "of {} damaged methods, {malformed} were refused as malformed and {ran} ran",
        20 * count
    );
    assert!(malformed > count && ran > count);
}

#[test]
fn damaged_bytecode_is_refused_or_runs_safely() {
    damage(100);
}

#[test]
#[ignore = "takes over ten minutes"]
fn much_damaged_bytecode_is_refused_or_runs_safely() {
    damage(test_size(10_000));
}
