//! Runs each call of a case by the stub and by the JVM, and compares all that either leaves behind.

use std::collections::BTreeSet;
use std::time::Duration;

use indyscope_specializer::{
    Argument, Assumption, Bailout, ClassId, Options, Request, Stub, Value, specialize, status,
};

use crate::caller::{Caller, Outcome};
use crate::jvm::{Heap, Jvm, parse_value};

pub struct Comparison<'a> {
    pub jvm: &'a mut Jvm,
    pub request: Request,
    pub arguments: Vec<Value>,
    pub stub: Option<Result<Stub, Bailout>>,
    pub statistics: CallStatistics,
    /// How long each slice of the last call that reached the stub took.
    pub slices: Vec<Duration>,
    /// Whether the method calls `recordStore` after each store, so that the stub's can be compared.
    pub records_stores: bool,
}

#[derive(Debug, Default)]
pub struct CallStatistics {
    pub calls: u64,
    pub native: u64,
    pub threw: u64,
    /// The native calls that stored to an existing object.
    pub storing: u64,
    pub failed_guards: u64,
    pub exits: Vec<String>,
    pub compilations: u64,
}

/// Java does not say which NaN an operation gives.
fn canonical(value: Value) -> Value {
    match value {
        Value::Float(bits) if f32::from_bits(bits).is_nan() => Value::Float(f32::NAN.to_bits()),
        Value::Double(bits) if f64::from_bits(bits).is_nan() => Value::Double(f64::NAN.to_bits()),
        other => other,
    }
}

fn compare_heaps(actual: &Heap, expected: &Heap) -> Result<(), String> {
    for (id, object) in actual {
        for (key, &value) in &object.cells {
            let expected_value = expected[id].cells[key];
            if canonical(value) != canonical(expected_value) {
                return Err(format!(
                    "cell {key} of object {id} is {value:?}, not {expected_value:?}"
                ));
            }
        }
    }
    Ok(())
}

impl<'a> Comparison<'a> {
    /// `case` is the oracle's command that selects it.
    pub fn new(jvm: &'a mut Jvm, case: &str, options: Options) -> Self {
        jvm.heap.clear();
        let answer = jvm.ask(case);
        let [class, name, descriptor] = answer.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{answer}")
        };
        let request = Request {
            class: ClassId(class.parse().unwrap()),
            name: name.into(),
            descriptor: descriptor.into(),
            arguments: Vec::new(),
            dynamic_paths: Vec::new(),
            taken_exits: Vec::new(),
            options: Options { time_limit: Duration::from_secs(120), ..options },
        };
        Self {
            jvm,
            request,
            arguments: Vec::new(),
            stub: None,
            statistics: CallStatistics::default(),
            slices: Vec::new(),
            records_stores: false,
        }
    }

    pub fn stub(&self) -> &Stub {
        self.stub
            .as_ref()
            .expect("a call was made")
            .as_ref()
            .unwrap_or_else(|bailout| panic!("{} is refused: {bailout}", self.request.name))
    }

    pub fn next_arguments(&mut self) {
        let answer = self.jvm.ask("arguments");
        let words: Vec<&str> = answer.split_whitespace().collect();
        self.arguments =
            words.iter().map(|word| parse_value(word.trim_start_matches('!'))).collect();
        let kinds = words
            .iter()
            .map(|word| if word.starts_with('!') { Argument::Constant } else { Argument::Dynamic });
        self.request.arguments =
            kinds.zip(&self.arguments).map(|(kind, &value)| kind(value)).collect();
    }

    /// A call by the JVM alone, which initializes the classes on its way.
    pub fn warm_up(&mut self) {
        self.next_arguments();
        self.jvm.ask("call");
    }

    pub fn after_calls(mut self, count: usize) -> Self {
        for _ in 0..count {
            self.call().unwrap_or_else(|mismatch| panic!("{}: {mismatch}", self.request.name));
        }
        self
    }

    pub fn compile(&mut self) {
        self.statistics.compilations += 1;
        self.stub = Some(specialize(self.jvm, &self.request));
    }

    /// Like the agent, it specializes again after learning from a failed guard or an exit.
    pub fn call(&mut self) -> Result<(), String> {
        self.next_arguments();
        self.statistics.calls += 1;
        if !matches!(self.stub, Some(Ok(_))) && self.statistics.compilations < 2
            || self.stub.is_none()
        {
            self.compile();
        }
        let stub = match self.stub.as_ref().unwrap() {
            Ok(stub) => stub,
            Err(
                bailout @ (Bailout::Backend(_) | Bailout::Malformed(_) | Bailout::BadRequest(_)),
            ) => return Err(bailout.to_string()),
            Err(_) => return Ok(()),
        };
        let mut caller = Caller {
            jvm: self.jvm,
            arguments: &self.arguments,
            convention: self.request.options.convention,
        };
        if let Some(failed) = stub.assumptions.iter().find(|assumption| !caller.holds(assumption)) {
            self.statistics.failed_guards += 1;
            self.request.dynamic_paths.extend(Assumption::invalidation_source(failed).cloned());
            if failed.invalidation_source().is_some() {
                self.compile();
            }
            return Ok(());
        }
        let run = caller.run(stub, usize::MAX, |_| false);
        self.slices = run.slices;
        let before = caller.jvm.heap.clone();
        let expected = caller.jvm.ask("call");
        self.statistics.threw += u64::from(expected == "threw");
        let is_exit = matches!(run.outcome, Outcome::Exit(_));
        if is_exit || self.records_stores {
            let allowed = if is_exit { BTreeSet::new() } else { caller.jvm.recorded_stores() };
            if let Some((id, key)) = run.stores.difference(&allowed).next() {
                return Err(format!("the stub stored to cell {key} of object {id}, and must not"));
            }
            self.statistics.storing +=
                u64::from(allowed.iter().any(|(id, _)| before.contains_key(id)));
            let after = std::mem::replace(&mut caller.jvm.heap, before);
            caller.run(stub, usize::MAX, |array| !allowed.iter().any(|&(id, _)| id == array));
            caller.jvm.heap = after;
        }
        let Outcome::Exit(word) = run.outcome else {
            self.statistics.native += 1;
            return self
                .compare_results(&run.outcome, &expected)
                .and_then(|()| compare_heaps(&run.heap, &self.jvm.heap));
        };
        let reason = stub.exits[status::index(word)].reason.clone();
        let taken_exit = stub.taken_exit(word);
        self.statistics.exits.push(reason.clone());
        if let Some(taken_exit) = taken_exit {
            self.request.taken_exits.push(taken_exit);
            self.compile();
        }
        Ok(())
    }

    fn compare_results(&self, outcome: &Outcome, expected: &str) -> Result<(), String> {
        let expected_value = (expected != "threw").then(|| canonical(parse_value(expected)));
        let contents = match expected_value {
            Some(Value::Object(object)) => {
                Some(self.jvm.object(object).cells.values().copied().map(canonical))
            }
            _ => None,
        };
        let agrees = match outcome {
            Outcome::Value(value) => expected_value == Some(canonical(*value)),
            Outcome::Boxed(value) => {
                contents.is_some_and(|contents| contents.eq([canonical(*value)]))
            }
            Outcome::NewArray(values) => {
                contents.is_some_and(|contents| contents.eq(values.iter().copied().map(canonical)))
            }
            Outcome::Exit(_) | Outcome::StillRunning => false,
        };
        if agrees {
            Ok(())
        } else {
            Err(format!(
                "the stub gave {outcome:?} and the JVM {expected}, for {:?}",
                self.request.arguments
            ))
        }
    }
}
