//! Known answers for the language adapters.

mod groovy;
mod jruby;
mod nashorn;
mod painless;
mod rhino;

use indyscope_integration_tests::{Launch, Profile, Program, Site};

/// Starts sooner, which is all the speed that these programs need.
fn quick(program: &Program, preferred_jdk: u32) -> Option<Launch> {
    Some(program.on(program.jdk_near(preferred_jdk)?).jvm_arg("-XX:TieredStopAtLevel=1"))
}

#[track_caller]
fn assert_note(profile: &Profile, text: &str) {
    assert!(profile.notes().iter().any(|note| note.contains(text)), "{:?}", profile.notes());
}

/// Some invalidation is blamed on the line of this marked site.
#[track_caller]
fn assert_blames(profile: &Profile, file: &str, mark: &str) {
    let place = format!("{file}:{})", profile.sites().marked(mark)[0]["line"]);
    let invalidations = profile["invalidations"].as_array().unwrap();
    let culprits: Vec<_> = invalidations.iter().filter_map(|it| it["culprit"].as_str()).collect();
    assert!(culprits.iter().any(|culprit| culprit.ends_with(&place)), "{place}: {culprits:#?}");
}

#[track_caller]
fn assert_steps_aside(profile: &Profile, runtime: &str, version: &str) {
    assert_eq!(profile["process"]["runtimes"][runtime], version);
    let errors = profile.notes().into_iter().filter(|note| note.contains("does not recognise"));
    assert_eq!(errors.filter(|note| note.contains(version)).count(), 1, "{:?}", profile.notes());
    assert!(profile.sites().kind(runtime).is_empty());
    let of_runtime = |site: &Site| site.text("bootstrap").contains(runtime);
    assert!(profile.sites().kind("other").filter(runtime, of_runtime).calls() > 0);
}
