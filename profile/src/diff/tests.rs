use super::*;
use crate::{Process, Samples, StackNode};
use fastrand::Rng;

const RUN_NS: f64 = 5e9;
/// What the sampler takes in five seconds of one thread.
const SAMPLE_COUNT: usize = 970;
const PAIR_COUNT: usize = 400;

fn draw_factor(random: &mut Rng, deviation: f64) -> f64 {
    let normal = (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
    (normal * deviation).exp()
}

/// Simulates a fixed amount of work, of which site N needs `costs[N]` times five seconds. The JVM's
/// speed varies by 3% and each site's by 2%, and the machine gives it 30 to 100% of a processor.
fn simulate_run(random: &mut Rng, costs: &[f64]) -> Profile {
    let speed = draw_factor(random, 0.03);
    let costs: Vec<f64> = costs.iter().map(|cost| cost * draw_factor(random, 0.02)).collect();
    let total: f64 = costs.iter().sum();
    let cpu_ns = RUN_NS * total * speed;
    let wall_ns = (cpu_ns / (0.3 + 0.7 * random.f64())) as u64;
    let mut counts = vec![0; costs.len()];
    for _ in 0..SAMPLE_COUNT {
        let mut rest = random.f64() * total;
        let index = costs.iter().position(|cost| {
            rest -= cost;
            rest <= 0.0
        });
        counts[index.unwrap_or(0)] += 1;
    }
    let build_site = |(count, id): (u64, u32)| {
        let ns = wall_ns / SAMPLE_COUNT as u64 * count;
        let mut site = Site { id, calls: 1_000_000, self_ns: ns, total_ns: ns, ..Site::default() };
        site.name = format!("call{id}");
        site.estimated.insert("self_ns".into(), count);
        site
    };
    let nodes = vec![StackNode { running_ns: wall_ns, ..StackNode::default() }];
    Profile {
        process: Process { profiled_ns: wall_ns, ..Process::default() },
        sites: counts.into_iter().zip(0..).map(build_site).collect(),
        samples: Samples { cpu_ns: cpu_ns as u64, nodes, ..Samples::default() },
        ..Profile::default()
    }
}

/// Returns the share of simulated pairs that fail `--fail-on-regression 10`.
fn measure_failure_rate(before: &[f64], after: &[f64]) -> f64 {
    let mut random = Rng::with_seed(1);
    let failures = (0..PAIR_COUNT).filter(|_| {
        let [before, after] = [before, after].map(|costs| simulate_run(&mut random, costs));
        let diff = Diff::new(&before, &after, &Selection::default());
        diff.overall.exceeds(10.0) || diff.regressions(10.0).next().is_some()
    });
    failures.count() as f64 / PAIR_COUNT as f64
}

#[test]
fn at_most_one_pair_of_100_identical_runs_fails() {
    for costs in [&[1.0][..], &[0.8, 0.1, 0.1], &[0.25; 4], &[0.04; 25]] {
        let rate = measure_failure_rate(costs, costs);
        assert!(rate <= 0.01, "{rate} of the pairs failed with costs {costs:?}");
    }
}

#[test]
fn a_regression_of_30_percent_fails_95_times_of_100() {
    for (before, after) in [
        (&[1.0][..], &[1.3][..]),
        (&[0.04; 25], &[0.052; 25]),
        (&[0.9, 0.1], &[1.17, 0.1]),
        (&[0.7, 0.3], &[0.7, 0.6]),
    ] {
        let rate = measure_failure_rate(before, after);
        assert!(rate >= 0.95, "{rate} of the pairs failed with costs {after:?}");
    }
}

fn build_profile(sites: &[(&str, u32, u64)]) -> Profile {
    let build_site = |(&(name, line, calls), id): (&(&str, u32, u64), u32)| Site {
        id,
        name: name.into(),
        file: Some("Cart.groovy".into()),
        line: Some(line),
        calls,
        ..Site::default()
    };
    Profile { sites: sites.iter().zip(0..).map(build_site).collect(), ..Profile::default() }
}

#[test]
fn a_site_inserted_between_equal_ones_is_the_new_one() {
    let before = build_profile(&[("add", 1, 10), ("add", 2, 5000), ("remove", 3, 1)]);
    let after = build_profile(&[("add", 1, 10), ("add", 2, 300), ("add", 3, 5000)]);
    let diff = Diff::new(&before, &after, &Selection::default());
    let get_line = |side: &Option<SiteMetrics>| side.as_ref().and_then(|metrics| metrics.line);
    let mut lines: Vec<_> =
        diff.sites.iter().map(|site| (get_line(&site.before), get_line(&site.after))).collect();
    lines.sort_unstable();
    assert_eq!(lines, [(None, Some(2)), (Some(1), Some(1)), (Some(2), Some(3)), (Some(3), None)]);
}
