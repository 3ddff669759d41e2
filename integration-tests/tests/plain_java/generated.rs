//! Calls and lambdas of random signatures, amid other operands, with nulls among the receivers.

use fastrand::Rng;
use indyscope_integration_tests::{Program, cached, jdks, test_size};
use std::fs;

/// Each type with an expression of it.
const VALUES: [(&str, &str); 10] = [
    ("boolean", "n > 0"),
    ("byte", "(byte) (n - 100)"),
    ("char", "(char) (n + 'a')"),
    ("int", "n * 3"),
    ("long", "n + 5_000_000_000L"),
    ("float", "n / 4f"),
    ("double", "n / 3.0"),
    ("String", "(n == 1 ? null : \"text\")"),
    ("Long", "Long.valueOf(n)"),
    ("java.util.List<String>", "java.util.List.of(\"item\")"),
];

/// The class `Generated`, with these members.
pub fn program(members: &str) -> Program {
    let source = format!("public class Generated {{\n{members}\n}}\n");
    let directory = cached("generated", &source, |directory| {
        fs::write(directory.join("Generated.java"), &source).unwrap()
    });
    Program::java(directory.join("Generated.java"))
}

fn case(random: &mut Rng, id: u64) -> String {
    let mut value = || VALUES[random.usize(..VALUES.len())];
    let (below, result) = (value(), value());
    let parameters: Vec<_> = (0..id % 7).map(|_| value()).collect();
    let list = |item: fn(usize, (&str, &str)) -> String| {
        parameters
            .iter()
            .enumerate()
            .map(|(at, &value)| item(at, value))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let declared = list(|at, (name, _)| format!("{name} p{at}"));
    let (names, arguments) = (list(|at, _| format!("p{at}")), list(|_, (_, value)| value.into()));
    let (returns, returned) = result;
    let body = format!(
        "{{ System.out.println(java.util.Arrays.asList(new Object[] {{{names}}})); return {returned}; }}"
    );
    let callee = match random.u8(..5) {
        0 => "Case",
        1 => "orNull(new Case())",
        2 => "Generated.<Shape>orNull(new Case())",
        3 => "((Shape) new Case()::call)",
        _ => "lambda",
    };
    let method = if callee == "Case" { "fixed" } else { "call" };
    let text = format!(
        "interface Shape {{ {returns} call({declared}); }}
         static final class Case implements Shape {{
             @Override public {returns} call({declared}) {body}
             static {returns} fixed({declared}) {body}
             static void run() {{
                 {0} captured = {1};
                 Shape lambda = ({names}) -> {{ System.out.println(captured); return fixed({names}); }};
                 System.out.println(new DifferentialRun({1}, {callee}.{method}({arguments})).second.toString());
             }}
         }}\n",
        below.0, below.1,
    );
    text.replace("Shape", &format!("Shape{id}")).replace("Case", &format!("Case{id}"))
}

#[test]
fn any_signature_behaves_the_same_rewritten_and_as_a_lambda() {
    let (mut random, cases) = (Rng::with_seed(7), test_size(42));
    let members: String = (0..cases).map(|id| case(&mut random, id)).collect();
    let attempt = |id| {
        format!(
            "try {{ Case{id}.run(); }} catch (NullPointerException e) {{ e.printStackTrace(); }}\n"
        )
    };
    let program = program(&format!(
        "static int n;
         static <T> T orNull(T value) {{ return n == 2 ? null : value; }}
         static final class DifferentialRun {{ final Object second; DifferentialRun(Object first, Object second) {{ this.second = second; }} }}
         {members}
         public static void main(String[] args) {{ for (n = 0; n < 3; n++) {{ {} }} }}",
        (0..cases).map(attempt).collect::<String>()
    ));
    for jdk in jdks() {
        let run = program.on(jdk).same_behaviour("specialize=*::*,lambdas=on,profile=exact");
        assert!(run.stderr.contains("NullPointerException"));
        let profile = run.profile();
        assert_eq!(profile.notes(), [""; 0]);
        assert!(profile.sites().kind("promoted").calls() > 9 * cases);
        assert!(profile.sites().kind("lambda-body").calls() > cases / 2);
    }
}
