//! The benchmark, what is shown of a stub and what never is, and its memory.

use crate::{
    STUBS, get_constants, get_metric, get_optimization, get_reason, is_native, through_indy,
};
use indyscope_integration_tests::{DifferentialRun, jdk, jdks, newest_jdk, wait_until};
use std::fs;
use std::os::unix::fs::PermissionsExt;

const KEY: i64 = 7_310_593_858_020_254_331;
const PASSWORD: &str = "correct-horse-battery";

#[test]
fn values_reach_the_private_ir_file_and_nothing_else() {
    let secrets = [format!("-Dkey={KEY}"), format!("-Dpassword={PASSWORD}")];
    let launch = through_indy("Assorted", newest_jdk()).jvm_args(secrets);
    let mut run = DifferentialRun::start(
        launch,
        &format!("{STUBS},profile=exact,perf-map=on,stub-ir=stubs.ir,log=trace"),
    );
    let profile = run.repeat_until("mix", "a stub and a bailout", |profile| {
        is_native(profile, "runMix")
            && get_reason(profile, "runText").contains("Assorted.runText at bytecode")
    });
    assert_eq!(
        get_constants(&profile, "runMix"),
        r#"["parameter 1 (long)","parameter 2 (java.lang.String)"]"#
    );

    let jvm = run.agent();
    let perf_map = format!("/tmp/perf-{}.map", jvm.pid());
    let symbols = fs::read_to_string(&perf_map).expect("a perf map");
    fs::remove_file(perf_map).unwrap();
    let symbol =
        symbols.lines().find(|line| line.contains("Assorted.runMix")).expect("the stub's name");
    let [start, length] = [0, 1].map(|at| parse_hex(symbol.split(' ').nth(at).unwrap()));
    assert_eq!(length, get_metric(&profile, "runMix", "code_bytes"));
    assert_eq!(read_permissions(jvm.pid(), start), "r-xp");

    let ir_file = jvm.directory().join("stubs.ir");
    assert_eq!(fs::metadata(&ir_file).unwrap().permissions().mode() & 0o777, 0o600);
    let reveals = |text: &str| {
        let text = text.replace('_', "");
        [KEY.to_string(), format!("{KEY:x}"), PASSWORD.into()]
            .iter()
            .any(|secret| text.contains(secret))
    };
    assert!(reveals(&fs::read_to_string(ir_file).unwrap()));
    for text in [profile.to_string(), jvm.stderr(), symbols] {
        assert!(!reveals(&text), "{text}");
    }
}

fn parse_hex(digits: &str) -> u64 {
    u64::from_str_radix(digits, 16).expect("a hexadecimal number")
}

fn read_permissions(pid: u32, address: u64) -> String {
    let maps = fs::read_to_string(format!("/proc/{pid}/maps")).unwrap();
    let holding = maps.lines().find_map(|line| {
        let [start, end, permissions, ..] = line.split(['-', ' ']).collect::<Vec<_>>()[..] else {
            return None;
        };
        (parse_hex(start)..parse_hex(end))
            .contains(&address)
            .then(|| line[line.find(permissions).unwrap()..][..4].to_owned())
    });
    holding.expect("the address is mapped")
}

#[test]
fn only_a_stub_that_is_faster_stays() {
    for jdk in [17, 25].into_iter().filter_map(jdk) {
        let mut run = DifferentialRun::start(through_indy("Assorted", jdk), "optimize=native");
        let profile = run.repeat_until("benchmarks", "both results", |profile| {
            is_native(profile, "runGuest")
                && get_reason(profile, "runTiny").starts_with("stub rejected")
                && get_reason(profile, "runTrivial").contains("too short")
        });
        let stub = &get_optimization(&profile, "runGuest")["stub"];
        assert!(stub["gain"].as_f64() > Some(1.0), "{stub}");
        for name in ["code_bytes", "compile_ns", "break_even_calls"] {
            assert!(get_metric(&profile, "runGuest", name) > 0, "{name}");
        }
        assert_eq!(get_optimization(&profile, "runTiny")["kind"], "none");
        let codes = ["runGuest", "runTrivial"]
            .map(|site| get_optimization(&profile, site)["reason_code"].clone());
        assert_eq!(codes, ["specialized", "method-too-short"]);
        run.repeat_until("benchmarks", "saved time", |profile| {
            get_optimization(profile, "runGuest")["saved_ns"].as_u64() > Some(0)
        });
        run.command("reset", &[]);
        let profile = run.profile();
        assert_eq!(get_metric(&profile, "runGuest", "native_calls"), 0);
        assert!(get_optimization(&profile, "runGuest")["saved_ns"].is_null());
        run.finish();
    }
}

#[test]
fn code_memory_is_capped() {
    let mut run = DifferentialRun::start(
        through_indy("Assorted", newest_jdk()),
        &format!("{STUBS},stub-memory=1k"),
    );
    let profile = run.repeat_until("weighted", "a bailout", |profile| {
        get_reason(profile, "runWeighted").contains("stub-memory")
    });
    assert_eq!(get_metric(&profile, "runWeighted", "native_calls"), 0);
    run.finish();
}

#[test]
fn a_stub_keeps_no_constant_alive_and_its_code_is_freed() {
    for jdk in jdks() {
        let mut run =
            DifferentialRun::start(through_indy("Assorted", jdk), &format!("{STUBS},log=debug"));
        run.repeat_until("weighted", "a stub", |profile| is_native(profile, "runWeighted"));
        assert_eq!(run.step("dropHolder"), "collected");
        wait_until("the code to be freed", || {
            run.ask_agent("collect");
            run.agent().stderr().contains("bytes of stub code; 0 are in use").then_some(())
        });
    }
}

#[test]
fn switching_off_takes_the_stubs_out() {
    let mut run = DifferentialRun::start(through_indy("Assorted", newest_jdk()), STUBS);
    run.repeat_until("weighted", "a stub", |profile| is_native(profile, "runWeighted"));
    run.command("optimize", &["off"]);
    let calls = get_metric(&run.profile(), "runWeighted", "native_calls");
    run.step("weighted");
    let profile = run.profile();
    assert!(
        !is_native(&profile, "runWeighted")
            && get_metric(&profile, "runWeighted", "native_calls") == calls
    );
    run.command("optimize", &["on"]);
    run.repeat_until("weighted", "a new stub", |profile| is_native(profile, "runWeighted"));
    run.finish();
}
