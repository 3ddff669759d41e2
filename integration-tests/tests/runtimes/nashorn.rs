use crate::{assert_note, quick};
use indyscope_integration_tests::{Nashorn, Program};

#[test]
fn nashorn_core() {
    check(Nashorn::Standalone, "15.7");
}

#[test]
fn nashorn_of_jdk_11() {
    check(Nashorn::Jdk11, "11");
}

fn check(nashorn: Nashorn, version: &str) {
    // Optimistic typing would compile each function several times, with a site in each copy.
    let program = Program::nashorn(nashorn, "shop.js").runtime_arg("--optimistic-types=false");
    let Some(launch) = quick(&program, 21) else { return };
    let profile = launch.same_behaviour("profile=exact").profile();
    let site =
        |mark, name| profile.sites().kind("nashorn").visible().marked(mark).named(name).one();
    assert!(profile["process"]["runtimes"]["nashorn"].as_str().unwrap().starts_with(version));

    let lookup = site("call", "area");
    let mut shapes = lookup.receivers();
    shapes.sort();
    assert_eq!(shapes, [("{radius}", 100), ("{radius}", 200), ("{width, height}", 100)]);
    assert_eq!(lookup["method"], "sum");

    let call = site("call", "shape.area()");
    assert_eq!(call.receivers()[0], ("function circleArea (line 4)", 200));
    assert_eq!((call.calls(), call.receivers().len()), (400, 3));
    assert_eq!(site("element", "[]").receivers(), [("Array", 400)]);
    assert_eq!(site("set", "radius=").receivers(), [("{}", 1)]);
    assert_eq!(site("new", "new Circle").calls(), 1);
}

#[test]
fn a_change_of_optimistic_types_is_no_exception() {
    let program = Program::nashorn(Nashorn::Standalone, "shop.js").runtime_arg("-ot=true");
    let profile = quick(&program, 25).unwrap().same_behaviour("profile=exact").profile();
    let sites = profile.sites().kind("nashorn");
    assert!(sites.iter().any(|site| site.number("nonlocal_returns") > 0));
    let throwing = sites.filter("throws", |site| site.number("throws") > 0);
    assert_eq!(throwing.one()["name"], "circle.volume()");
}

#[test]
fn says_when_no_script_has_run() {
    let program = Program::java("Embedding.java").library(Nashorn::ARTIFACT);
    let launch = quick(&program, 17).unwrap().arg("org.openjdk.nashorn.internal.runtime.Context");
    assert_note(&launch.agent("").run().profile(), "No script may have run");
}
