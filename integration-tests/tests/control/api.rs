//! The Java API, from the jar that the command hands out.

use crate::*;

fn program() -> Program {
    Program::java("UsesApi.java").classpath_entry(get_api_jar())
}

fn assert_profiled_itself(outcome: &Outcome) {
    assert_eq!(outcome.printed("mode"), "EXACT");
    assert_eq!(outcome.printed("first"), "[100, concat, UsesApi.java, 12, [java.lang.String]]");
    assert!(outcome.printed("second").starts_with("[7, "), "{outcome}");
    assert_has(outcome.printed("refused"), "api.doc");
    let dumped = Profile::read(outcome.directory().join("api.json"));
    assert_eq!((calls(&dumped, "wörk"), dumped.sites().calls()), (7, 7));
}

#[test]
fn a_program_profiles_a_part_of_itself() {
    let program = program();
    for jdk in jdks() {
        let outcome = program.on(jdk).agent("profile=off").run();
        assert_eq!((outcome.printed("available"), &*outcome.stderr), ("true", ""));
        assert_profiled_itself(&outcome);
    }
}

#[test]
fn a_plugin_that_used_the_api_can_unload() {
    let program = Program::java("PluginHost.java").classpath_entry(get_api_jar());
    for jdk in jdks() {
        let outcome = program.on(jdk).agent("profile=off").run();
        assert_eq!((outcome.printed("mode"), outcome.printed("unloaded")), ("SAMPLE", "true"));
    }
}

#[test]
fn without_the_agent_nothing_happens() {
    let program = program();
    for jdk in jdks() {
        let outcome = program.on(jdk).run();
        let expected = "available false\nlater false\nmode OFF\ndumped false\n";
        assert_eq!((&*outcome.stdout, &*outcome.stderr), (expected, ""));
    }
}

#[test]
fn the_api_comes_alive_when_the_agent_is_attached() {
    let program = program();
    for jdk in jdks() {
        let mut waiting = Service(program.on(jdk).spawn());
        assert_eq!(waiting.0.line(), "available false");
        waiting.run("attach");
        assert_profiled_itself(&waiting.0.finish().succeeded());
    }
}

#[test]
fn start_and_stop_take_effect_in_code_that_graal_has_compiled() {
    let Some(jdk) = jdk(25) else { return };
    let graal_jars = jars(&["org.graalvm.compiler:compiler:25.0.1"]);
    let (compiler, libraries): (Vec<_>, Vec<_>) =
        graal_jars.iter().partition(|jar| jar.ends_with("compiler-25.0.1.jar"));
    let launch = Program::java("Compiled.java").classpath_entry(get_api_jar()).on(jdk);
    let launch = launch
        .jvm_args(["-XX:+UnlockExperimentalVMOptions", "-XX:+EnableJVMCI", "-XX:+UseJVMCICompiler"])
        .jvm_args(["-XX:-UseJVMCINativeLibrary", "-Xbatch", "-XX:+PrintCompilation"])
        .jvm_args(["-XX:CompileCommand=compileonly,Compiled::addOffset", "-XX:-TieredCompilation"])
        .jvm_args(["-XX:CompileCommand=compileonly,java.lang.invoke.*::*", "--upgrade-module-path"])
        .jvm_arg(compiler[0])
        .jvm_arg("--module-path")
        .jvm_arg(std::env::join_paths(libraries).unwrap());
    let outcome = launch.agent("profile=off").run();
    assert_has(&outcome.stdout, "Compiled::addOffset (");
    assert_has(&outcome.stdout, "calls 150000\n");
}
