use indyscope_integration_tests::{
    DifferentialRun, Jdk, Launch, Profile, Program, beside, jdks, newest_jdk,
};

fn launch_script(jdk: &'static Jdk) -> Launch {
    let script = beside("total.painless");
    Program::java("Scripts.java").with_painless().on(jdk).arg(&script).marked_in([script])
}

#[test]
fn sites_have_the_scripts_name_lines_and_operations() {
    let mut run = DifferentialRun::start(launch_script(newest_jdk()), "profile=exact");
    run.step("1 2");
    let profile = run.profile();
    assert_eq!(profile["process"]["runtimes"]["painless"], "2.19.6");
    let call = profile.sites().kind("painless").marked("call").one();
    assert_eq!((call.text("name"), call.text("file")), ("isEmpty()", "total.painless"));
    assert_eq!((call.text("method"), call.calls()), ("<script>", 5000));
    let load = profile.sites().marked("load").named("price").one();
    assert_eq!(load.receivers(), [("java.util.HashMap", load.calls())]);
    assert_eq!(profile.sites().marked("concat").kind("concat").calls(), 1);
    run.finish();
}

#[test]
fn megamorphic_sites_get_caches_that_change_no_result_or_error() {
    for jdk in jdks().into_iter().filter(|jdk| [11, 25].contains(&jdk.version)) {
        let mut run = DifferentialRun::start(launch_script(jdk), "optimize");
        let get_optimization = |profile: &Profile, name| {
            profile.sites().kind("painless").named(name).one()["optimization"].clone()
        };
        let has_hits = |profile: &Profile| {
            get_optimization(profile, "size()")["cache"]["hits"].as_u64() > Some(0)
        };
        let profile = run.repeat_until("1 8", "a cache", has_hits);
        assert_eq!(get_optimization(&profile, "price")["reason_code"], "runtime-cache");
        for seed in 0..20 {
            run.step(&format!("{seed} {}", 1 + seed % 12));
        }
        assert!(run.step("2 8 null").contains("NullPointerException"));
        assert!(run.step("2 8 text").contains("[java.lang.String, size/0] not found"));
        run.finish();
    }
}
