use crate::{assert_blames, assert_note, assert_steps_aside, quick};
use indyscope_integration_tests::{JRuby, Program, jdk};

#[test]
fn jruby_9_3() {
    check(JRuby::V9_3, 11);
}

#[test]
fn jruby_9_4() {
    check(JRuby::V9_4, 17);
}

#[test]
fn jruby_10() {
    check(JRuby::V10, 21);
}

fn check(jruby: JRuby, jdk: u32) {
    let Some(launch) = quick(&Program::jruby(jruby, "shop.rb"), jdk) else { return };
    let profile = launch.same_behaviour("profile=exact").profile();
    let site = |mark, name| profile.sites().kind("jruby").visible().marked(mark).named(name).one();
    assert_eq!(profile["process"]["runtimes"]["jruby"], jruby.version());
    assert_note(&profile, "interprets");

    let call = site("call", "price");
    let mut receivers = call.receivers();
    receivers.sort();
    assert_eq!(
        receivers,
        [("#<Class:#<Pen>>", 100), ("Pen", 100), ("Shop::Book", 200), ("Shop::Comic", 100)]
    );
    assert_eq!(call.result_types(), ["Integer"]);
    assert_eq!(call["method"], "block in <main>");
    assert_eq!(call["cache_limit"]["entries"], 6);

    let variable = site("variable", "@cents");
    assert_eq!(variable.receivers(), [("Shop::Book", 200), ("Shop::Comic", 100)]);
    assert_eq!(variable["method"], "price");
    assert_eq!(site("super", "super").receivers(), [("Shop::Comic", 100)]);
    assert_eq!(site("self", "new").receivers(), [("#<Class:Pen>", 101)]);
    assert_eq!(site("class method", "make").receivers(), [("#<Class:Pen>", 100)]);
    assert_eq!(site("literal operand", "+").receivers(), [("Integer", 800)]);
    assert_eq!(site("accented", "größe").calls(), 100);

    let leaving = site("return", "each_item");
    let summing_block = format!("block at shop.rb:{}", call.number("line") - 1);
    let leaving_block = format!("block at shop.rb:{}", leaving["line"]);
    assert_eq!(
        site("yield", "yield").receivers(),
        [(&*summing_block, 500), (&*leaving_block, 400)]
    );
    assert_eq!((leaving.number("nonlocal_returns"), leaving.number("throws")), (100, 0));
    assert_eq!(site("raise", "raise")["throws"], 1);

    let on_line = profile.sites().marked("raise");
    let mut visible: Vec<_> = on_line.clone().visible().iter().map(|it| it.text("name")).collect();
    visible.sort();
    assert_eq!(visible, ["ArgumentError", "raise"]);
    assert!(!on_line.with("plumbing", true).is_empty(), "the literal has a site too");
    assert_blames(&profile, "shop.rb", "invalidation");
}

#[test]
fn says_when_invokedynamic_is_off() {
    let launch = quick(&Program::jruby(JRuby::V9_4, "shop.rb"), 17).unwrap();
    let run = launch.jvm_arg("-Djruby.compile.invokedynamic=false").agent("").run();
    assert_note(&run.profile(), "-Xcompile.invokedynamic=true");
}

#[test]
fn says_when_all_code_is_interpreted() {
    let program = Program::jruby(JRuby::V9_4, "shop.rb").runtime_arg("-X-C");
    assert_note(&quick(&program, 17).unwrap().agent("").run().profile(), "all be interpreted");
}

#[test]
fn steps_aside_from_jruby_9_2() {
    let program = Program::class("org.jruby.Main").library("org.jruby:jruby-complete:9.2.21.0");
    let Some(jdk) = jdk(11) else { return };
    let launch = program.on(jdk).jvm_arg("-Djruby.compile.invokedynamic=true");
    let run = launch.args(["--disable-gems", "-e", "puts 'a'.size"]).agent("").run();
    assert_eq!(run.stdout, "1\n");
    assert_steps_aside(&run.profile(), "jruby", "9.2.21.0");
}
