//! JVMs that are set up in unusual ways.

use crate::{assert_orders_are_counted, assert_orders_are_profiled, orders, packed};
use indyscope_integration_tests::{
    Jdk, Launch, Program, Run, agent_flag, cached, jdk, jdks, jdks_from,
};
use std::path::Path;

#[test]
fn a_named_module() {
    let module = orders().source("module-info.java").classes();
    for jdk in jdks() {
        let launch = Launch::new(jdk).arg("-p").arg(&module).args(["-m", "shop/shop.Orders"]);
        assert_orders_are_profiled(&launch);
    }
}

#[test]
fn an_isolating_class_loader() {
    for jdk in jdks() {
        assert_orders_are_profiled(&Program::java("Isolated.java").on(jdk).arg(orders().classes()));
    }
}

#[test]
fn an_image_with_only_java_base() {
    let full = jdks()[0];
    let image = cached("image", full, |directory| {
        let mut jlink = full.tool("jlink");
        jlink.args(["--add-modules", "java.base", "--output"]).arg(directory.join("image")).run();
    });
    let small = Box::leak(Box::new(Jdk { version: full.version, home: image.join("image") }));
    assert_orders_are_profiled(&orders().on(small));
}

#[test]
fn a_security_manager() {
    for jdk in [11, 17].into_iter().filter_map(jdk) {
        let run = assert_orders_are_profiled(&orders().on(jdk).jvm_arg("-Djava.security.manager"));
        assert_eq!(run.profile().notes(), [""; 0]);
        let origin = run.profile().sites().class("shop.Orders")[0].text("origin").to_owned();
        assert_eq!(Path::new(&origin), orders().classes().canonicalize().unwrap());
    }
}

#[test]
fn each_way_to_execute() {
    for jdk in jdks() {
        for flag in ["-Xint", "-XX:-TieredCompilation", "-XX:-UseCompressedOops", "-Xshare:off"] {
            assert_orders_are_profiled(&orders().on(jdk).jvm_args([flag, "-Xbatch"]));
        }
    }
    if let Some(jdk) = jdk(25) {
        assert_orders_are_profiled(&orders().on(jdk).jvm_arg("-XX:+UseCompactObjectHeaders"));
    }
}

#[test]
fn every_collector() {
    for jdk in jdks() {
        for collector in ["Serial", "Parallel", "G1", "Z", "Shenandoah", "Epsilon"] {
            let flag = format!("-XX:+Use{collector}GC");
            let flags = ["-XX:+UnlockExperimentalVMOptions", &flag, "-Xmx256m", "-Xlog:disable"];
            let launch = orders().on(jdk).jvm_args(flags);
            let without = launch.try_run();
            // Vendors may leave these two out.
            if !without.status.success() && ["Z", "Shenandoah"].contains(&collector) {
                continue;
            }
            assert_orders_are_counted(&launch.same_behaviour_as(&without.succeeded(), ""));
        }
    }
}

fn from_jar(jdk: &'static Jdk) -> Launch {
    Launch::new(jdk).arg("-jar").arg(packed(&orders(), "Main-Class: shop.Orders"))
}

fn with_path(flag: &str, path: &Path) -> String {
    format!("{flag}={}", path.display())
}

#[test]
fn an_archive_of_the_programs_classes() {
    let directory = tempfile::tempdir().unwrap();
    let archive = directory.path().join("classes.jsa");
    // Such an archive builds on the JDK's own, which not every vendor ships.
    let has_base = |jdk: &&Jdk| jdk.home.join("lib/server/classes.jsa").exists();
    for jdk in jdks_from(17).into_iter().filter(has_base) {
        from_jar(jdk).jvm_arg(with_path("-XX:ArchiveClassesAtExit", &archive)).run();
        let flags = ["-Xshare:on".to_owned(), with_path("-XX:SharedArchiveFile", &archive)];
        assert_orders_are_profiled(&from_jar(jdk).jvm_args(flags));
    }
}

#[test]
fn an_aot_training_run_writes_a_usable_cache() {
    let Some(jdk) = jdk(25) else { return };
    let directory = tempfile::tempdir().unwrap();
    let cache = directory.path().join("program.aot");
    let expected = from_jar(jdk).run().stdout;
    // The variable also reaches the second JVM, which HotSpot starts to assemble the cache.
    let training = from_jar(jdk).env("JAVA_TOOL_OPTIONS", agent_flag("optimize,control=off"));
    let training = training.jvm_arg(with_path("-XX:AOTCacheOutput", &cache)).run();
    assert!(training.stdout.contains(&expected), "{training}");
    assert!(training.stderr.contains("this JVM writes an AOT cache"), "{training}");

    let launch = from_jar(jdk).jvm_arg("-XX:AOTMode=on").jvm_arg(with_path("-XX:AOTCache", &cache));
    assert_eq!(launch.run().stdout, expected);
}

#[test]
fn an_aot_cache_leaves_no_site_out_unnoticed() {
    let Some(jdk) = jdk(25) else { return };
    let directory = tempfile::tempdir().unwrap();
    let cache = directory.path().join("program.aot");
    from_jar(jdk).jvm_arg(with_path("-XX:AOTCacheOutput", &cache)).run();

    let launch = from_jar(jdk).jvm_arg("-XX:AOTMode=on").jvm_arg(with_path("-XX:AOTCache", &cache));
    let with = launch.clone().agent("").run();
    with.assert_same_as(&launch.run());
    if !with.profile().notes().iter().any(|note| note.contains("AOT cache")) {
        assert_orders_are_counted(&with);
    }
}
