//! For each rule, a program that triggers it and the same program fixed by the rule's advice.

use crate::{Workload, program_file};
use indyscope_integration_tests::{Groovy, JRuby, Jdk, Launch, Nashorn, Program, cached};
use std::{fs, path::PathBuf};

/// The programs read it to choose their fixed code.
const FIXED: &str = "-Dfixed=true";

pub struct FindingCase {
    pub rule: &'static str,
    pub workload: Workload,
    /// The file whose line that ends in `finding` the finding must name.
    source: Option<PathBuf>,
    baseline_flag: Option<&'static str>,
    fixed_flag: &'static str,
    fixed_program: Option<Program>,
    /// Whether it runs once from start to exit, and serves no rounds.
    pub is_one_shot: bool,
}

impl FindingCase {
    fn new(rule: &'static str, name: &str, program: Program) -> Self {
        Self {
            rule,
            workload: Workload::new(name, program).seconds(2.5, 1.0).pairs(1),
            source: None,
            baseline_flag: None,
            fixed_flag: FIXED,
            fixed_program: None,
            is_one_shot: false,
        }
    }

    fn of_file(rule: &'static str, file: &str, program: impl Fn(PathBuf) -> Program) -> Self {
        let source = program_file("findings").join(file);
        Self { source: Some(source.clone()), ..Self::new(rule, file, program(source)) }
    }

    /// The baseline run and the fixed one, without the agent.
    pub fn on(&self, jdk: &'static Jdk) -> [Launch; 2] {
        let fixed = self
            .fixed_program
            .as_ref()
            .map_or(self.workload.clone(), |program| Workload::new("", program.clone()));
        [self.workload.on(jdk).jvm_args(self.baseline_flag), fixed.on(jdk).jvm_arg(self.fixed_flag)]
    }

    /// `FILE:LINE`, for a rule that names a line.
    pub fn expected_location(&self) -> Option<String> {
        let source = self.source.as_ref()?;
        let text = fs::read_to_string(source).expect("read the program");
        let line = text.lines().position(|line| line.ends_with("finding"))? + 1;
        Some(format!("{}:{line}", source.file_name()?.display()))
    }
}

pub fn finding_cases() -> Vec<FindingCase> {
    let groovy4 = |file| Program::groovy(Groovy::V4, file);
    let groovy5 = |file| Program::groovy(Groovy::V5, file);
    let jruby = |file| Program::jruby(JRuby::V9_4, file);
    let java = |release| {
        move |file| Program::java(file).source(program_file("Rounds.java")).release(release)
    };
    vec![
        FindingCase {
            fixed_flag: "-Dgroovy.indy.callsite.cache.size=8",
            ..FindingCase::of_file("cache-overflow", "overflow.groovy", groovy4)
        },
        FindingCase {
            fixed_flag: "-Djruby.invokedynamic.maxpoly=16",
            ..FindingCase::of_file("cache-overflow", "overflow.rb", jruby)
        },
        FindingCase::of_file("cache-overflow", "arguments.groovy", groovy5),
        FindingCase::of_file("relink-storm", "Relinks.java", |_| relinks()),
        FindingCase::of_file("invalidation-storm", "metaclass.groovy", groovy5),
        FindingCase::of_file("invalidation-storm", "redefine.rb", jruby),
        FindingCase::of_file("invalidation-storm", "rare_metaclass.groovy", groovy5),
        FindingCase::of_file("swallowed-exceptions", "builder.groovy", groovy5),
        FindingCase::of_file("refined-calls", "refined.rb", jruby),
        FindingCase::of_file("unbounded-receivers", "new_classes.rb", jruby),
        FindingCase::of_file("repeated-creation", "LambdaClasses.java", java(11)),
        FindingCase::of_file("repeated-creation", "NewGlobals.java", |file| {
            java(11)(file).library(Nashorn::ARTIFACT)
        }),
        FindingCase {
            fixed_flag: "-XX:-DontCompileHugeMethods",
            ..FindingCase::new("huge-method", "a method of 12,000 bytes", huge_method())
        },
        FindingCase::of_file("slow-path", "spread.groovy", groovy5),
        FindingCase::of_file("unbounded-receivers", "extend.rb", jruby),
        FindingCase {
            fixed_program: Some(concatenations().javac_arg("-XDstringConcat=inline")),
            is_one_shot: true,
            ..FindingCase::new("link-cost", "200 concatenations", concatenations())
        },
        FindingCase::of_file("long-type-switch", "LateSwitch.java", java(21)),
        FindingCase::of_file("polluted-record", "PollutedRecord.java", java(17)),
        FindingCase {
            fixed_flag: "-XX:TieredStopAtLevel=1",
            is_one_shot: true,
            ..FindingCase::of_file("still-warming", "warming.rb", jruby)
        },
        FindingCase {
            baseline_flag: Some("-XX:ReservedCodeCacheSize=3m"),
            fixed_flag: "-XX:ReservedCodeCacheSize=240m",
            ..FindingCase::new("code-cache-full", "500 hot methods", hot_methods())
        },
    ]
}

/// Changes its site's target at each call, 1,000 times a round.
pub fn relinks() -> Program {
    Program::java(program_file("findings/Relinks.java"))
        .source(program_file("Rounds.java"))
        .library("org.ow2.asm:asm:9.8")
}

/// Each joins another sequence of types, as a program's log messages do, and runs once.
fn concatenations() -> Program {
    let values = ["text", "count", "size", "share"];
    let join =
        |shape: usize| [1, 4, 16, 64].map(|unit| values[shape / unit % 4]).join(" + \" \" + ");
    let body: String =
        (0..200).map(|shape| format!("length += ({}).length();\n", join(shape))).collect();
    let source = format!(
        "public class Messages {{ public static void main(String[] args) {{\n\
         String text = \"a\"; int count = 1; long size = 2; double share = 0.5; int length = 0;\n\
         {body}System.out.println(length); }} }}"
    );
    generated("Messages.java", &source)
}

/// More hot code than a small code cache holds.
fn hot_methods() -> Program {
    let statement = |at: usize| format!("a[n++ & 63] += a[n * {at} & 63] / (n | 1);");
    let body: String = (0..24).map(statement).collect();
    let methods =
        (0..500).map(|at| format!("static int m{at}(int[] a, int n) {{ {body} return n; }}"));
    let calls = (0..500).map(|at| format!("n = m{at}(a, n);"));
    // In a full cache the JVM cannot link, so what `Rounds` prints with is linked first.
    let source = format!(
        "public class Crowded {{ public static void main(String[] args) throws Exception {{\n\
         System.out.printf(\"start %d %x%n\", 1L, 2);\n\
         Rounds.serve(() -> {{ int[] a = new int[64]; int n = 0; {} return n + a[0]; }}); }}\n{} }}",
        calls.collect::<String>(),
        methods.collect::<String>()
    );
    generated("Crowded.java", &source).source(program_file("Rounds.java"))
}

/// A hot method above HotSpot's limit of 8,000 bytes.
fn huge_method() -> Program {
    let body: String = (0..1000).map(|index| format!("n = n * 31 + (n >> 3) + {index};")).collect();
    let source = format!(
        "public class Huge {{ static int mix(int n) {{ {body} return n; }}\n\
         public static void main(String[] args) throws Exception {{\n\
         Rounds.serve(() -> {{ int n = 1; for (int i = 0; i < 50; i++) n = mix(n); return n; }}); }} }}"
    );
    generated("Huge.java", &source).source(program_file("Rounds.java"))
}

fn generated(file: &str, source: &str) -> Program {
    let directory = cached("generated", source, |directory| {
        fs::write(directory.join(file), source).expect("write a source");
    });
    Program::java(directory.join(file))
}
