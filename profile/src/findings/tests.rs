//! The rules on synthetic profiles of ten seconds.

use crate::*;

const SECOND: u64 = 1_000_000_000;

fn build_site(id: u32, kind: Kind, fallback_ns: u64) -> Site {
    Site {
        id,
        kind,
        name: format!("call{id}"),
        file: Some("App.src".into()),
        line: Some(id),
        calls: 50_000,
        self_ns: fallback_ns,
        total_ns: fallback_ns,
        linked_ns: SECOND,
        split: Some(Split { dispatch_ns: fallback_ns, fallback_ns, ..Split::default() }),
        receivers: vec![Receiver { type_name: "Row".into(), count: 50_000 }],
        ..Site::default()
    }
}

fn build_profile(sites: Vec<Site>) -> Profile {
    let process = Process { profiled_ns: 10 * SECOND, mode: Mode::Sample, ..Process::default() };
    let mut profile = Profile { process, sites, ..Profile::default() };
    add_stack(&mut profile, 99, &[], 5 * SECOND, 10 * SECOND);
    profile
}

/// Adds a stack of the application's `line` and the runtime's `callees`, each `CLASS::METHOD`.
fn add_stack(profile: &mut Profile, line: u32, callees: &[&str], running_ns: u64, last_ns: u64) {
    let own = Frame { file: Some("App.src".into()), line: Some(line), ..Frame::default() };
    let callees =
        callees.iter().filter_map(|name| name.split_once("::")).map(|(class, method)| Frame {
            class: class.into(),
            method: method.into(),
            owner: Owner::Runtime,
            ..Frame::default()
        });
    let (samples, mut parent) = (&mut profile.samples, None);
    for frame in [own].into_iter().chain(callees) {
        let index = samples.nodes.len() as u32;
        samples.frames.push(frame);
        samples.nodes.push(StackNode { parent, frame: index, ..StackNode::default() });
        parent = Some(index);
    }
    let leaf = samples.nodes.last_mut().unwrap();
    (leaf.running_ns, leaf.last_ns) = (running_ns, last_ns);
}

fn add_invalidation(profile: &mut Profile, line: u32, at_ns: u64) {
    profile.invalidations.push(Invalidation {
        count: 1,
        kind: Kind::Groovy,
        culprit: Some(format!("App.run(App.src:{line})")),
        first_ns: at_ns,
        last_ns: at_ns,
        ..Invalidation::default()
    });
}

fn list_headlines(profile: &mut Profile) -> Vec<String> {
    profile.analyze();
    profile.findings.iter().map(Finding::headline).collect()
}

#[test]
fn one_invalidation_is_charged_with_the_sites_that_had_linked_before_it() {
    let build_victim = |id| Site { relinks: 1, ..build_site(id, Kind::Groovy, SECOND / 2) };
    let mut profile = build_profile((1..=4).map(build_victim).collect());
    add_invalidation(&mut profile, 20, SECOND / 2);
    assert_eq!(list_headlines(&mut profile), ["slow-path at App.src:1"]);
    assert!(profile.findings[0].message.contains("The cause is unknown"));
    add_invalidation(&mut profile, 30, 3 * SECOND);
    assert_eq!(list_headlines(&mut profile), ["invalidation-storm at App.src:30"]);
    assert_eq!(profile.findings[0].cost_ns, 2 * SECOND);
    assert!(profile.findings[0].advice.contains("`optimize`"));
}

#[test]
fn only_a_spread_call_is_told_to_write_its_arguments_out() {
    let mut sites: Vec<Site> = (1..=3).map(|id| build_site(id, Kind::Groovy, SECOND)).collect();
    (sites[0].spreads_arguments, sites[0].relinks) = (true, 1);
    sites[1].receivers[0].type_name = "groovy.xml.slurpersupport.Attributes".into();
    let mut profile = build_profile(sites);
    profile.analyze();
    let mentions = |text: &str| {
        let findings = profile.findings.iter().filter(|finding| finding.advice.contains(text));
        findings.map(|finding| finding.site).collect::<Vec<_>>()
    };
    assert_eq!((mentions("arguments out"), mentions("XmlParser")), (vec![Some(1)], vec![Some(2)]));
}

#[test]
fn many_small_sites_with_one_cause_give_one_finding() {
    let build_spread =
        |id| Site { spreads_arguments: true, ..build_site(id, Kind::Groovy, SECOND / 50) };
    assert!(list_headlines(&mut build_profile((1..=2).map(build_spread).collect())).is_empty());
    let mut profile = build_profile((1..=50).map(build_spread).collect());
    assert_eq!(list_headlines(&mut profile), ["slow-path at App.src:1"]);
    assert_eq!(profile.findings[0].cost_ns, SECOND);
}

#[test]
fn a_summed_row_raises_no_finding() {
    let site = Site { unloaded: 500, relinks: 5000, ..build_site(1, Kind::Jruby, SECOND) };
    assert!(list_headlines(&mut build_profile(vec![site])).is_empty());
}

#[test]
fn a_relinking_integer_site_is_not_blamed_on_a_redefinition() {
    let mut site = Site { relinks: 1002, ..build_site(4, Kind::Jruby, SECOND) };
    site.receivers[0].type_name = "Integer".into();
    let mut profile = build_profile(vec![site]);
    assert_eq!(list_headlines(&mut profile), ["relink-storm at App.src:4"]);
    assert!(profile.findings[0].message.contains("small and large integers"));
}

#[test]
fn a_creation_must_be_recent_and_confirmed_by_a_count() {
    let factory = ["java.lang.invoke.LambdaMetafactory::metafactory"];
    for (last_ns, loaded_classes, expected_count) in
        [(10 * SECOND, 9000, 1), (SECOND, 9000, 0), (10 * SECOND, 10, 0)]
    {
        let mut profile = build_profile(Vec::new());
        add_stack(&mut profile, 12, &factory, 3 * SECOND, last_ns);
        profile.timeline.loaded_classes = vec![9000, loaded_classes];
        let expected = vec!["repeated-creation at App.src:12"; expected_count];
        assert_eq!(list_headlines(&mut profile), expected);
    }
}

#[test]
fn the_same_advice_is_given_once() {
    let mut profile = build_profile(Vec::new());
    for line in [12, 13] {
        let factory = ["java.lang.invoke.LambdaMetafactory::metafactory"];
        add_stack(&mut profile, line, &factory, 3 * SECOND, 10 * SECOND);
    }
    profile.timeline.loaded_classes = vec![9000; 2];
    profile.analyze();
    assert_eq!(profile.findings[1].advice, "The same as for repeated-creation at App.src:12.");
}

#[test]
fn warm_up_depends_on_the_tier_of_the_hot_methods() {
    for (tier, compile_share, expected_count) in [(3, 30, 1), (3, 10, 0), (4, 90, 0)] {
        let site = Site { split: None, ..build_site(1, Kind::Jruby, SECOND) };
        let mut profile = build_profile(vec![site]);
        let method = HotMethod { file: Some("App.src".into()), tier, ..HotMethod::default() };
        profile.process.jit = Some(Jit { methods: vec![method], ..Jit::default() });
        profile.timeline.bucket_ns = SECOND / 2;
        profile.timeline.compile_ns = vec![SECOND / 200 * compile_share; 20];
        assert_eq!(list_headlines(&mut profile), vec!["still-warming at the JIT"; expected_count]);
    }
}

#[test]
fn the_first_screen_names_the_line_above_time_outside_any_site() {
    let mut profile = build_profile(Vec::new());
    add_stack(&mut profile, 21, &["a.Engine::eval", "a.Global::init"], 15 * SECOND, SECOND);
    let sentences = profile.describe_accounting(&profile.totals());
    assert!(
        sentences[0].contains("75% in (App.src:21) → Engine.eval → Global.init"),
        "{sentences:?}"
    );
}

#[test]
fn an_optimized_site_does_not_overflow_the_runtime_cache() {
    for (kind, expected_count) in [(OptimizationKind::None, 1), (OptimizationKind::Pic, 0)] {
        let mut site = build_site(1, Kind::Groovy, SECOND);
        site.split = Some(Split { dispatch_ns: SECOND, ..Split::default() });
        site.cache_limit = Some(CacheLimit { entries: 4, ..CacheLimit::default() });
        (site.distinct_receivers, site.optimization.kind) = (Some(6), kind);
        let expected = vec!["cache-overflow at App.src:1"; expected_count];
        assert_eq!(list_headlines(&mut build_profile(vec![site])), expected);
    }
}
