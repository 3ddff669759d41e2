use super::*;
use proptest::prelude::*;

const TICK: Duration = Duration::from_millis(20);
const WINDOW: u32 = 256;
const MAX_KNOWN_ENTRIES: usize = 256;
const CACHES: EnabledOptimizations =
    EnabledOptimizations { caches: true, dispatch_table: false, stubs: false };
const TABLES: EnabledOptimizations = EnabledOptimizations { dispatch_table: true, ..CACHES };
const STUBS: EnabledOptimizations = EnabledOptimizations { caches: false, stubs: true, ..CACHES };

/// A site that is called with types in fixed proportions, and polled whenever it is due.
struct Simulation {
    policy: InlineCachePolicy,
    now: Duration,
    cost: u32,
    is_runtime_cache_effective: bool,
    known: Vec<EntryId>,
    random: fastrand::Rng,
    /// Those that deoptimize.
    changes: u32,
}

impl Simulation {
    fn new(enabled: EnabledOptimizations, cost: u32) -> Self {
        let mut policy = InlineCachePolicy::new(enabled, false);
        policy.handle_event(Duration::ZERO, Event::PollRequest);
        let (now, random) = (Duration::ZERO, fastrand::Rng::with_seed(1));
        Self {
            policy,
            now,
            cost,
            is_runtime_cache_effective: false,
            known: Vec::new(),
            random,
            changes: 0,
        }
    }

    fn send(&mut self, event: Event) {
        let before = self.policy.mode().clone();
        self.policy.handle_event(self.now, event);
        self.changes += u32::from(match (&before, self.policy.mode()) {
            (DispatchMode::Cache { layout, .. }, _) if !layout.hashed.is_empty() => {
                !layout.has_same_code(self.policy.layout())
            }
            (before, after) => before != after,
        });
    }

    /// Each call picks one element of `mix`.
    fn run(&mut self, mix: &[EntryId], seconds: f64, is_invalidated: bool) {
        let end = self.now + Duration::from_secs_f64(seconds);
        while self.now < end {
            self.now += TICK;
            if self.policy.next_deadline().is_some_and(|due| due <= self.now) {
                let observation = Observation { is_invalidated, ..self.sample(mix) };
                self.send(Event::Observed(observation));
            }
        }
    }

    fn sample(&mut self, mix: &[EntryId]) -> Observation {
        let calls: Vec<EntryId> =
            (0..WINDOW).map(|_| mix[self.random.usize(..mix.len())]).collect();
        if self.known.len() == MAX_KNOWN_ENTRIES {
            self.known.retain(|id| self.policy.layout().contains(*id) || calls.contains(id));
        }
        for id in &calls {
            if self.known.len() < MAX_KNOWN_ENTRIES && !self.known.contains(id) {
                self.known.push(*id);
            }
        }
        let sample = |id: &EntryId| EntrySample {
            id: *id,
            call_count: calls.iter().filter(|call| *call == id).count() as u32,
            cost: Some(self.cost),
            has_callee: true,
        };
        Observation {
            entries: self.known.iter().map(sample).collect(),
            unknown_call_count: calls.iter().filter(|id| !self.known.contains(id)).count() as u32,
            is_runtime_cache_effective: self.is_runtime_cache_effective,
            ..Observation::default()
        }
    }

    fn sorted_entries(&self) -> Vec<EntryId> {
        let mut entries = Vec::from_iter(self.policy.layout().iter());
        entries.sort_unstable();
        entries
    }
}

fn simulate_warm_up(enabled: EnabledOptimizations, cost: u32, mix: &[EntryId]) -> Simulation {
    let mut site = Simulation::new(enabled, cost);
    site.run(mix, 0.5, false);
    site
}

#[test]
fn a_cold_site_is_never_polled() {
    let policy = InlineCachePolicy::new(CACHES, false);
    assert_eq!(
        (policy.state(), policy.mode(), policy.next_deadline()),
        (CacheState::Cold, &DispatchMode::Profiling, None)
    );
}

#[test]
fn entries_come_most_frequent_first_and_then_stay() {
    let mix = [1, 2, 2, 2, 3, 3, 3, 3, 3, 3];
    let mut site = simulate_warm_up(CACHES, 12, &mix);
    site.run(&mix, 600.0, false);
    assert_eq!(
        site.policy.mode(),
        &DispatchMode::Cache {
            layout: Layout { inline: vec![3, 2, 1], hashed: vec![] },
            counts_hits: false
        }
    );
    assert_eq!((site.policy.state(), site.changes), (CacheState::Polymorphic, 2));
}

#[test]
fn misses_widen_a_monomorphic_cache() {
    let mut site = simulate_warm_up(CACHES, 12, &[1]);
    assert_eq!(site.policy.state(), CacheState::Monomorphic);
    site.run(&[1, 1, 1, 2], 2.0, false);
    assert_eq!(site.policy.layout().inline.as_slice(), [1, 2]);
}

#[test]
fn a_megamorphic_site_keeps_its_dominant_types_or_goes_back() {
    let even: Vec<EntryId> = (0..100).collect();
    assert_eq!(
        simulate_warm_up(CACHES, 100, &even).policy.state(),
        CacheState::Disabled(DisableReason::Megamorphic)
    );
    let skewed = simulate_warm_up(CACHES, 12, &[even, vec![7; 900]].concat());
    assert_eq!(
        (skewed.policy.state(), skewed.policy.layout().inline.as_slice()[0]),
        (CacheState::Megamorphic, 7)
    );
}

#[test]
fn a_table_takes_every_type_and_grows_without_deoptimization() {
    let mut site = simulate_warm_up(TABLES, 100, &Vec::from_iter(0..40));
    assert_eq!((site.sorted_entries(), site.changes), (Vec::from_iter(0..40), 1));
    site.run(&Vec::from_iter(0..120), 10.0, false);
    assert_eq!((site.policy.layout().hashed.len(), site.changes), (120, 1));
}

#[test]
fn a_dominant_type_is_tested_before_the_table() {
    let site = simulate_warm_up(TABLES, 100, &[Vec::from_iter(0..20), vec![7; 30]].concat());
    let layout = site.policy.layout();
    assert_eq!((&layout.inline[..], layout.hashed.len()), (&[7][..], 19));
}

#[test]
fn a_table_is_preferred_to_a_full_chain_that_gains_about_as_much() {
    let site = simulate_warm_up(TABLES, 30, &Vec::from_iter(0..10));
    assert_eq!(site.policy.layout().hashed.len(), 10);
}

#[test]
fn a_table_is_not_installed_for_a_cheap_lookup() {
    let site = simulate_warm_up(TABLES, 12, &Vec::from_iter(0..40));
    assert_eq!(site.policy.state(), CacheState::Disabled(DisableReason::Megamorphic));
}

#[test]
fn a_table_outlives_the_invalidation_of_some_entries() {
    let mut site = simulate_warm_up(TABLES, 100, &Vec::from_iter(0..40));
    for first in 1..20 {
        site.known.remove(0);
        site.run(&Vec::from_iter(site.known.iter().copied().chain([100 + first])), 1.0, true);
    }
    assert_eq!((site.policy.layout().hashed.len(), site.changes), (40, 1));
}

#[test]
fn a_site_follows_its_phases() {
    let mut site = simulate_warm_up(CACHES, 100, &(0..100).collect::<Vec<_>>());
    for first in [200, 300, 400] {
        let phase: Vec<EntryId> = (first..first + 8).collect();
        site.run(&phase, 20.0, false);
        assert_eq!(site.sorted_entries(), phase);
    }
}

#[test]
fn alternating_phases_end_up_in_one_cache() {
    let mut site = Simulation::new(CACHES, 100);
    for phase in 0..200 {
        site.run(&[phase % 4], 1.0, false);
    }
    assert_eq!(site.sorted_entries(), [0, 1, 2, 3]);
    assert!(site.changes < 25, "{} changes", site.changes);
}

#[test]
fn a_cheap_lookup_is_left_alone() {
    assert_eq!(
        simulate_warm_up(CACHES, 2, &[1, 2]).policy.state(),
        CacheState::Disabled(DisableReason::NoGain)
    );
}

#[test]
fn a_site_that_never_gains_is_seldom_profiled() {
    let mut site = simulate_warm_up(CACHES, 2, &[1, 2]);
    site.run(&[1, 2], 240.0, false);
    assert_eq!(site.changes, 5);
}

#[test]
fn a_runtime_cache_is_used_until_it_fails() {
    let mut site = Simulation::new(CACHES, 100);
    site.is_runtime_cache_effective = true;
    site.run(&[1], 30.0, false);
    assert_eq!(
        (site.policy.state(), site.changes),
        (CacheState::Disabled(DisableReason::RuntimeCacheHit), 1)
    );
    site.is_runtime_cache_effective = false;
    site.run(&[1, 2], 1.0, false);
    assert_eq!(site.sorted_entries(), [1, 2]);
}

#[test]
fn an_invalidated_site_learns_again_and_an_unstable_one_settles() {
    let mut site = simulate_warm_up(CACHES, 100, &[1, 2]);
    site.send(Event::Observed(Observation { is_invalidated: true, ..Observation::default() }));
    assert_eq!(
        (site.policy.take_statistics().invalidations, site.policy.mode()),
        (1, &DispatchMode::Profiling)
    );
    site.run(&[3, 4], 0.5, false);
    assert_eq!(site.sorted_entries(), [3, 4]);
    site.run(&[3, 4], 600.0, true);
    assert_eq!(site.policy.state(), CacheState::Disabled(DisableReason::Unstable));
    assert!(site.changes < 20, "{} changes", site.changes);
}

#[test]
fn a_stub_holds_its_entry_until_it_is_rejected() {
    let mut site = simulate_warm_up(STUBS, 0, &[5]);
    assert_eq!(
        (site.policy.stub_entry(), site.policy.layout().inline.as_slice()),
        (Some(5), &[5][..])
    );
    site.run(&[6], 5.0, false);
    assert_eq!(
        (site.policy.stub_entry(), site.policy.layout().inline.as_slice()),
        (Some(6), &[6][..])
    );
    site.send(Event::StubRejected);
    assert_eq!((site.policy.mode(), site.policy.next_deadline()), (&DispatchMode::Original, None));
}

#[test]
fn a_rejected_stub_leaves_a_cache_that_pays() {
    let mut site = simulate_warm_up(EnabledOptimizations { stubs: true, ..CACHES }, 12, &[5]);
    site.send(Event::StubRejected);
    assert_eq!(
        (site.policy.stub_entry(), site.policy.layout().inline.as_slice(), site.changes),
        (None, &[5][..], 2)
    );
}

fn any_event() -> impl Strategy<Value = Event> {
    let sample = (0..400_u32, proptest::option::weighted(0.9, 0..120_u32), any::<bool>());
    let entries = proptest::collection::btree_map(0..12_u32, sample, 0..12);
    let observed = (entries, 0..50_u32, proptest::bool::weighted(0.05), any::<(bool, bool)>())
        .prop_map(
            |(
                entries,
                unknown_call_count,
                is_invalidated,
                (is_runtime_cache_effective, has_idle_timeout),
            )| {
                let sample =
                    |(id, (calls, cost, callee)): (_, (_, Option<u32>, bool))| EntrySample {
                        id,
                        call_count: calls,
                        cost,
                        has_callee: callee && cost.is_some(),
                    };
                let entries = entries.into_iter().map(sample).collect();
                Event::Observed(Observation {
                    entries,
                    unknown_call_count,
                    is_invalidated,
                    is_runtime_cache_effective,
                    has_idle_timeout,
                })
            },
        );
    prop_oneof![20 => observed, 3 => Just(Event::PollRequest), 1 => Just(Event::StubRejected)]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(5), cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn a_layout_holds_only_what_the_site_knows(
        (caches, dispatch_table, stubs) in any::<(bool, bool, bool)>(),
        events in proptest::collection::vec((0..700_u64, any_event()), 0..100),
    ) {
        let mut policy = InlineCachePolicy::new(EnabledOptimizations { caches, dispatch_table, stubs }, false);
        let mut now = Duration::ZERO;
        for (pause, event) in events {
            now += Duration::from_millis(pause);
            policy.handle_event(now, event.clone());
            let entries = Vec::from_iter(policy.layout().iter());
            let max_count = if caches { MAX_INLINE_ENTRIES } else { 1 };
            prop_assert!(policy.layout().inline.len() <= max_count && (dispatch_table || policy.layout().hashed.is_empty()));
            prop_assert!(entries.iter().enumerate().all(|(at, id)| !entries[..at].contains(id)));
            prop_assert!(policy.stub_entry().is_none_or(|id| stubs && entries.contains(&id)));
            let (Event::Observed(observation), DispatchMode::Cache { .. }) = (event, policy.mode()) else { continue };
            prop_assert!(!entries.is_empty());
            prop_assert!(entries.iter().all(|id| observation.entries.iter().any(|sample| sample.id == *id)));
            let max_interval = if observation.has_idle_timeout { IDLE_POLL_INTERVAL } else { MAX_POLL_INTERVAL };
            prop_assert!(policy.next_deadline().is_some_and(|due| due <= now + max_interval));
        }
    }

    #[test]
    fn any_site_settles(seed in any::<u64>(), cost in 1..120_u32, dispatch_table in any::<bool>()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut site = Simulation::new(EnabledOptimizations { dispatch_table, ..CACHES }, cost);
        while site.now < Duration::from_secs(120) {
            let first = random.u32(..40);
            let mix: Vec<EntryId> = (first..first + random.u32(1..14)).collect();
            site.run(&mix, random.f64() * 0.5, random.u8(..10) == 0);
        }
        prop_assert!(site.changes <= 50, "{} changes", site.changes);
    }
}
