//! What `optimize` gains on Painless, and what it costs on Rhino.

use crate::{Bench, Table, Target, Workload, program_file};
use indyscope_integration_tests::{Program, newest_jdk, workspace};

pub fn run(bench: &Bench) {
    let title =
        format!("Scripts: speed with `optimize` over speed without the agent, on {}", newest_jdk());
    let mut table = Table::new(&title, &["Work", "Round without", "Speed-up", "Target"]);
    let host = workspace().join("integration-tests/tests/runtimes/Scripts.java");
    let painless =
        Program::java(program_file("scripts/PainlessRounds.java")).source(host).with_painless();
    let script = program_file("scripts/score.painless").display().to_string();
    let mut rows = Vec::from([(2, 0.97), (8, 2.0), (12, 2.0)].map(|(class_count, target)| {
        let workload = Workload::new(format!("Painless: {class_count} classes"), painless.clone());
        (workload, vec![script.clone(), class_count.to_string()], target)
    }));
    let rhino = Program::rhino("1.9.1", program_file("caches/shapes.js"));
    rows.push((Workload::new("Rhino: 4 shapes", rhino), Vec::new(), 0.97));
    for (workload, arguments, target) in rows.iter().filter(|row| bench.is_selected(&row.0.name)) {
        let baseline = workload.on(newest_jdk()).args(arguments);
        let results = bench.with_and_without(workload, &baseline, &["profile=off,optimize"]);
        let gain = results[0].times.over(&results[1].times);
        let verdict = Target::AtLeast(*target).format_verdict(gain.value);
        table.row(&[&workload.name, &results[0].times, &gain, &verdict]);
    }
}
