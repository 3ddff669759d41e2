//! The gzipped protocol buffer that `go tool pprof` reads. The tags are those of `profile.proto`.

use crate::{Accuracy, Profile};
use flate2::{Compression, write::GzEncoder};
use prost::Message;
use rustc_hash::FxHashMap;
use std::io::{self, Write};
use std::time::UNIX_EPOCH;

#[derive(Message)]
struct Pprof {
    #[prost(message, repeated, tag = 1)]
    sample_types: Vec<ValueType>,
    #[prost(message, repeated, tag = 2)]
    samples: Vec<Sample>,
    #[prost(message, repeated, tag = 4)]
    locations: Vec<Location>,
    #[prost(message, repeated, tag = 5)]
    functions: Vec<Function>,
    #[prost(string, repeated, tag = 6)]
    strings: Vec<String>,
    #[prost(int64, tag = 9)]
    time_nanos: i64,
    #[prost(int64, tag = 10)]
    duration_nanos: i64,
    #[prost(int64, repeated, tag = 13)]
    comments: Vec<i64>,
    #[prost(int64, tag = 14)]
    default_sample_type: i64,
}

#[derive(Message)]
struct ValueType {
    #[prost(int64, tag = 1)]
    name: i64,
    #[prost(int64, tag = 2)]
    unit: i64,
}

#[derive(Message)]
struct Sample {
    /// Innermost first.
    #[prost(uint64, repeated, tag = 1)]
    locations: Vec<u64>,
    #[prost(int64, repeated, tag = 2)]
    values: Vec<i64>,
    #[prost(message, repeated, tag = 3)]
    labels: Vec<Label>,
}

#[derive(Message)]
struct Label {
    #[prost(int64, tag = 1)]
    key: i64,
    #[prost(int64, tag = 2)]
    text: i64,
}

#[derive(Message)]
struct Location {
    #[prost(uint64, tag = 1)]
    id: u64,
    #[prost(message, repeated, tag = 4)]
    lines: Vec<Line>,
}

#[derive(Message)]
struct Line {
    #[prost(uint64, tag = 1)]
    function: u64,
    #[prost(int64, tag = 2)]
    line: i64,
}

#[derive(Message)]
struct Function {
    #[prost(uint64, tag = 1)]
    id: u64,
    #[prost(int64, tag = 2)]
    name: i64,
    #[prost(int64, tag = 4)]
    file: i64,
}

const SAMPLE_TYPES: [(&str, &str); 4] = [
    ("running", "nanoseconds"),
    ("dispatch", "nanoseconds"),
    ("waiting", "nanoseconds"),
    ("calls", "count"),
];

pub fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let mut builder = Builder::default();
    builder.string("");
    builder.describe(profile);
    builder.add_stacks(profile);
    builder.add_calls(profile);
    let mut gzip = GzEncoder::new(out, Compression::fast());
    gzip.write_all(&builder.pprof.encode_to_vec())?;
    gzip.try_finish()
}

#[derive(Default)]
struct Builder {
    pprof: Pprof,
    strings: FxHashMap<String, i64>,
    functions: FxHashMap<(i64, i64), u64>,
}

impl Builder {
    fn describe(&mut self, profile: &Profile) {
        let types = SAMPLE_TYPES
            .map(|(name, unit)| ValueType { name: self.string(name), unit: self.string(unit) });
        self.pprof.default_sample_type = types[0].name;
        self.pprof.sample_types = types.into();
        self.pprof.comments = profile.notes.iter().map(|note| self.string(note)).collect();
        self.pprof.duration_nanos = signed(profile.process.profiled_ns);
        let started = humantime::parse_rfc3339_weak(&profile.process.started).ok();
        let since_epoch = started.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        self.pprof.time_nanos = since_epoch.map_or(0, |time| signed(time.as_nanos()));
    }

    fn add_stacks(&mut self, profile: &Profile) {
        let samples = profile.stacks();
        let locations: Vec<u64> = (samples.frames.iter())
            .map(|frame| self.location(&frame.name(), frame.file.as_deref(), frame.line))
            .collect();
        for (index, node) in samples.nodes.iter().enumerate() {
            if node.busy_ns() > 0 || node.waiting_ns > 0 {
                let stack = samples.frame_indexes(index).map(|frame| locations[frame]).collect();
                let values =
                    [node.busy_ns(), node.dispatch_ns, node.waiting_ns, 0].map(signed).into();
                self.pprof.samples.push(Sample { locations: stack, values, labels: Vec::new() });
            }
        }
    }

    /// Counts have no stacks, so each stands under the method that holds its site.
    fn add_calls(&mut self, profile: &Profile) {
        for site in profile.sites.iter().filter(|site| site.calls > 0) {
            let stack = [site.name.clone(), site.frame().name()]
                .map(|name| self.location(&name, site.file.as_deref(), site.line));
            let accuracy = match site.call_accuracy() {
                Accuracy::Exact => None,
                Accuracy::Estimate => Some("estimate"),
                Accuracy::LowerBound => Some("lower-bound"),
            };
            let label =
                accuracy.map(|text| Label { key: self.string("calls"), text: self.string(text) });
            let (values, labels) = (vec![0, 0, 0, signed(site.calls)], Vec::from_iter(label));
            self.pprof.samples.push(Sample { locations: stack.into(), values, labels });
        }
    }

    fn location(&mut self, name: &str, file: Option<&str>, line: Option<u32>) -> u64 {
        let (name, file) = (self.string(name), self.string(file.unwrap_or("")));
        let function = *self.functions.entry((name, file)).or_insert_with(|| {
            let id = self.pprof.functions.len() as u64 + 1;
            self.pprof.functions.push(Function { id, name, file });
            id
        });
        let id = self.pprof.locations.len() as u64 + 1;
        let lines = vec![Line { function, line: line.unwrap_or(0).into() }];
        self.pprof.locations.push(Location { id, lines });
        id
    }

    /// pprof prints strings as they are, so they are made safe for a terminal here.
    fn string(&mut self, text: &str) -> i64 {
        if let Some(&index) = self.strings.get(text) {
            return index;
        }
        let index = self.pprof.strings.len() as i64;
        self.pprof.strings.push(crate::text::escape_control_chars(text).into_owned());
        self.strings.insert(text.into(), index);
        index
    }
}

fn signed(value: impl TryInto<i64>) -> i64 {
    value.try_into().unwrap_or(i64::MAX)
}
