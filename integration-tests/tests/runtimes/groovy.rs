use crate::{assert_blames, assert_note, quick};
use indyscope_integration_tests::{Groovy, Program};

#[test]
fn groovy_3() {
    check(Groovy::V3, 11, 4);
}

#[test]
fn groovy_4() {
    check(Groovy::V4, 11, 4);
}

#[test]
fn groovy_5() {
    check(Groovy::V5, 21, 8);
}

#[test]
fn groovy_6() {
    check(Groovy::V6, 25, 8);
}

fn check(groovy: Groovy, jdk: u32, cache_entries: u32) {
    let launch = quick(&Program::groovy(groovy, "shop.groovy"), jdk).unwrap();
    let profile = launch.same_behaviour("profile=exact").profile();
    let site = |mark, name| profile.sites().kind("groovy").marked(mark).named(name).one();
    assert_eq!(profile["process"]["runtimes"]["groovy"], groovy.version());
    assert_eq!(profile.notes(), [""; 0]);

    let call = site("call", "price");
    assert_eq!(call.receivers(), [("Book", 300), ("Pen", 100)]);
    assert_eq!(call.result_types(), ["java.lang.Integer", "java.math.BigDecimal"]);
    assert_eq!(call["state"], "polymorphic");
    assert_eq!(call["cache_limit"]["entries"], cache_entries);
    let setting = call["cache_limit"]["setting"].as_str().unwrap();
    assert_eq!(profile["process"]["settings"][setting], cache_entries.to_string());

    assert_eq!(site("property", "title").receivers(), [("Book", 300), ("Pen", 100)]);
    assert_eq!(site("operator", "plus").argument_types(1), call.result_types());
    // From Groovy 5 on, the code tests for null before the site.
    let saw_null = site("safe", "price").receivers().contains(&("null", 200));
    assert_eq!(saw_null, matches!(groovy, Groovy::V3 | Groovy::V4));
    assert_eq!(site("constructor", "new").calls(), 400);
    assert!(site("constructor", "new").receivers()[0].0.starts_with("Class<"));
    assert_eq!(site("cast", "cast to String").calls(), 400);
    assert_eq!(site("recursion", "depth")["max_depth"], 20);
    assert_eq!(site("throws", "price")["throws"], 1);
    assert_blames(&profile, "shop.groovy", "invalidation");
}

#[test]
fn says_when_code_was_compiled_without_invokedynamic() {
    let launch = quick(&Program::groovy(Groovy::V4, "classic.groovy"), 17).unwrap();
    let launch = launch.jvm_arg("-Dgroovy.indy.callsite.cache.size=5");
    let profile = launch.agent("").run().profile();
    assert_note(&profile, "compiled without invokedynamic");
    assert_eq!(profile.sites().named("evaluate").one()["cache_limit"]["entries"], 5);
}

#[test]
fn says_when_all_code_is_compiled_statically() {
    let program = Program::java("Embedding.java").library(Groovy::V5.artifact("groovy"));
    let run = quick(&program, 17).unwrap().arg("groovy.lang.GroovySystem").agent("").run();
    assert_note(&run.profile(), "@CompileStatic");
}
