//! A profile as the agent takes it and as JSON stores it.
//!
//! Stored profiles must keep opening: add fields with defaults, and never change a field's meaning.

use litemap::LiteMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::collections::BTreeMap;

/// The version of the JSON format that this build writes.
pub const FORMAT: u32 = 1;

/// How many types a type set names before it counts the rest as [`OTHER_TYPES`].
pub const TYPE_SET_LIMIT: usize = 8;

/// Stands for every type that a full type set had no room for.
pub const OTHER_TYPES: &str = "other";

/// The class of the one row for unloaded sites that found no room for a row of their place.
pub const UNLOADED_CLASSES: &str = "(unloaded classes)";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub format: u32,
    pub process: Process,
    /// Why the profile may lack sites or metrics. Every report shows these first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    pub sites: Vec<Site>,
    #[serde(default)]
    pub invalidations: Vec<Invalidation>,
    #[serde(default)]
    pub findings: Vec<Finding>,
    #[serde(default)]
    pub timeline: Timeline,
    #[serde(default)]
    pub samples: Samples,
    /// Why a hot method cannot get a native stub, by `CLASS::METHOD`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub stub_obstacles: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Process {
    pub host: String,
    pub pid: u32,
    pub jvm: String,
    /// The main class or jar.
    pub command: String,
    /// Versions by runtime name.
    pub runtimes: BTreeMap<String, String>,
    /// The current values of the flags that advice may name, such as `groovy.indy.callsite.cache.size`.
    pub settings: BTreeMap<String, String>,
    /// RFC 3339, in UTC.
    pub started: String,
    /// How long profiling was on.
    pub profiled_ns: u64,
    /// The last mode that was not `off`, if there was one.
    pub mode: Mode,
    /// The one-time cost of starting the agent.
    pub agent_start_ns: u64,
    pub jit: Option<Jit>,
    /// How many profiles were merged into this one. Their `profiled_ns` add up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merged: Option<u32>,
    /// Whether this is an interim profile, written while the JVM went on running.
    #[serde(skip_serializing_if = "is_default")]
    pub partial: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    #[default]
    Off,
    Adaptive,
    Sample,
    Exact,
}

/// The state of the JVM's compilers when the profile was taken.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Jit {
    pub code_cache_bytes: u64,
    /// The most that was ever in use.
    pub code_cache_used_bytes: u64,
    /// Whether the code cache has ever grown to its limit.
    pub code_cache_filled: bool,
    /// Whether the flags keep the optimizing compiler off, so that there is no warm-up to wait for.
    pub quick_compiler_only: bool,
    /// The methods with the most sampled time, the hottest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub methods: Vec<HotMethod>,
}

/// What the JIT compilers have done with one method.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HotMethod {
    /// As in [`Frame`]. `line` is the one with the most time.
    pub class: String,
    pub method: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub bytecode_bytes: u32,
    /// The level of its own code or its loops' when the profile was taken: 0 for the interpreter,
    /// 1 to 3 for C1, 4 for C2. Callers may have inlined it at another level.
    pub tier: u8,
    /// How often its optimized code was discarded since the JVM started.
    pub deoptimizations: u32,
    /// Whether HotSpot refuses to compile it because of its size.
    #[serde(skip_serializing_if = "is_default")]
    pub too_large: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Site {
    pub id: u32,
    pub class: String,
    pub method: String,
    /// Tells overloads apart.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub descriptor: String,
    pub bci: u32,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The jar, gem, directory or module that the class came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    pub kind: Kind,
    pub name: String,
    pub bootstrap: String,
    /// Recorded on request, since they may hold the program's string constants.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bootstrap_arguments: Vec<String>,
    /// A runtime's own machinery, which the default view leaves out.
    #[serde(skip_serializing_if = "is_default")]
    pub plumbing: bool,
    /// Why the site runs without a probe.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unwrapped: Option<String>,
    /// How many sites of unloaded classes this row sums up.
    #[serde(skip_serializing_if = "is_default")]
    pub unloaded: u64,

    /// An estimate if `estimated` has the key `calls`.
    pub calls: u64,
    /// Whether `calls` is only a lower bound.
    #[serde(skip_serializing_if = "is_default")]
    pub calls_lower_bound: bool,
    /// Wall time inside the call, with recursion counted once.
    pub total_ns: u64,
    /// The part of `total_ns` spent in no other site.
    pub self_ns: u64,
    /// How the site's stack samples divide, where it has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub split: Option<Split>,
    pub max_depth: u32,
    pub throws: u64,
    /// Exits by an exception that is the language's way to return or jump. Not part of `throws`.
    #[serde(skip_serializing_if = "is_default")]
    pub nonlocal_returns: u64,
    pub link_ns: u64,
    /// Profiled time when it linked.
    #[serde(skip_serializing_if = "is_default")]
    pub linked_ns: u64,
    /// It linked while profiling was off or before a reset, so some of its calls are not counted.
    #[serde(skip_serializing_if = "is_default")]
    pub linked_unprofiled: bool,
    pub relinks: u64,
    /// Profiled time at the last change of target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_relink_ns: Option<u64>,

    pub state: State,
    /// Most frequent first.
    #[serde(deserialize_with = "without_spare_room")]
    pub receivers: Vec<Receiver>,
    /// How many distinct receiver types were seen, where there are more than `receivers` names. A lower bound.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distinct_receivers: Option<u64>,
    /// Of the observed calls whose receiver type did not fit the table, the share whose type was new.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_receiver_share: Option<f64>,
    #[serde(deserialize_with = "without_spare_room")]
    pub argument_types: Vec<Vec<String>>,
    #[serde(deserialize_with = "without_spare_room")]
    pub result_types: Vec<String>,
    /// How many targets the runtime itself caches at this site.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_limit: Option<CacheLimit>,
    /// Whether the call spreads a list into its arguments, as Groovy's `f(*list)` does.
    #[serde(skip_serializing_if = "is_default")]
    pub spreads_arguments: bool,
    /// A pattern switch's labels, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    /// The mean index of the label that a pattern switch matched.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_label: Option<f64>,
    /// The types seen in a record's components of general type.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub components: Vec<Component>,

    /// Each field that comes from samples, with how many.
    #[serde(serialize_with = "as_object")]
    pub estimated: LiteMap<String, u64>,
    pub optimization: Optimization,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Lambda,
    LambdaBody,
    Concat,
    Switch,
    Record,
    Groovy,
    Jruby,
    Nashorn,
    Rhino,
    Painless,
    Promoted,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    #[default]
    Uncalled,
    NoReceiver,
    Monomorphic,
    Polymorphic,
    Megamorphic,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Receiver {
    #[serde(rename = "type")]
    pub type_name: String,
    pub count: u64,
}

/// A site's `total_ns` by activity. The three add up to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Split {
    /// In this site's own lookup.
    pub dispatch_ns: u64,
    pub running_ns: u64,
    pub waiting_ns: u64,
    /// The part of `dispatch_ns` spent in the runtime's fallback, where it selects a method anew.
    /// The site's first calls, which always do, are left out.
    pub fallback_ns: u64,
    /// The part of `self_ns` spent waiting.
    pub self_waiting_ns: u64,
    /// Whether no adapter can tell this runtime's dispatch from its work. `dispatch_ns` is then 0.
    #[serde(skip_serializing_if = "is_default")]
    pub dispatch_unknown: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CacheLimit {
    pub entries: u32,
    /// The key in [`Process::settings`] that raises it.
    pub setting: Option<String>,
    /// Whether the cache's key holds the argument types too.
    pub by_arguments: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Component {
    pub name: String,
    pub types: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Optimization {
    pub kind: OptimizationKind,
    pub reason: String,
    /// A stable identifier of `reason`, in kebab case.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason_code: String,
    /// The estimated time that the cache or stub saved.
    #[serde(skip_serializing_if = "is_default")]
    pub saved_ns: u64,
    /// The time that `optimize` would have saved, estimated in a profile taken without it.
    #[serde(skip_serializing_if = "is_default")]
    pub predicted_saved_ns: u64,
    /// Whether `optimize=pic` could cache this site, in a profile taken without it.
    #[serde(skip_serializing_if = "is_default")]
    pub cacheable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache: Option<CacheReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stub: Option<StubReport>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OptimizationKind {
    #[default]
    None,
    Pic,
    Native,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CacheReport {
    /// The guarded types of each entry, most frequent first.
    pub entries: Vec<String>,
    pub hits: u64,
    pub misses: u64,
    pub invalidations: u64,
}

/// Names a stub's constants and never holds their values, which may be secrets.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StubReport {
    pub method: String,
    pub constants: Vec<String>,
    pub versions: u32,
    pub code_bytes: u64,
    pub compile_ns: u64,
    /// The original's time over the stub's, on live calls.
    pub gain: Option<f64>,
    pub break_even_calls: Option<u64>,
    pub native_calls: u64,
    pub exits: u64,
}

/// The `SwitchPoint` invalidations that one stack caused.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Invalidation {
    pub count: u64,
    /// Innermost first, with method-handle plumbing folded away.
    pub stack: Vec<String>,
    /// The innermost frame outside the JDK and the language's runtime.
    pub culprit: Option<String>,
    /// The culprit's jar or gem, if it is a library's.
    pub library: Option<String>,
    /// The innermost frame of the application itself, where the culprit is a library's.
    pub application_frame: Option<String>,
    /// The runtime whose switch points these were.
    pub kind: Kind,
    /// How many stacks were taken, where `count` is scaled from fewer.
    pub sampled: Option<u64>,
    /// Profiled time at the first and the last of them.
    pub first_ns: u64,
    pub last_ns: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Finding {
    pub rule: String,
    pub site: Option<u32>,
    pub message: String,
    pub place: String,
    pub advice: String,
    pub cost_ns: u64,
    /// In how many of the merged profiles it was found. The message is the costliest one's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seen_in: Option<u32>,
}

/// Events over profiled time, in buckets of equal length.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Timeline {
    pub bucket_ns: u64,
    pub relinks: Vec<u64>,
    pub invalidations: Vec<u64>,
    /// Time that the JIT compilers spent compiling.
    pub compile_ns: Vec<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub loaded_classes: Vec<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unloaded_classes: Vec<u64>,
    /// The growth of the peak of used metaspace, which the JVM measures at each collection.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub metaspace_bytes: Vec<u64>,
    /// The parts of `relinks` of the sites that relinked most, the largest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub relinks_by_site: Vec<RelinkSeries>,
}

/// The relinks of the sites with one name and location.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RelinkSeries {
    pub name: String,
    /// As in [`Site::short_location`].
    pub location: String,
    /// A count for each bucket, without the trailing zeros.
    pub relinks: Vec<u64>,
}

impl RelinkSeries {
    pub(crate) fn has_same_site(&self, other: &RelinkSeries) -> bool {
        (&self.name, &self.location) == (&other.name, &other.location)
    }
}

impl Timeline {
    /// Returns every series, in the order of the fields.
    pub fn series_mut(&mut self) -> [&mut Vec<u64>; 6] {
        [
            &mut self.relinks,
            &mut self.invalidations,
            &mut self.compile_ns,
            &mut self.loaded_classes,
            &mut self.unloaded_classes,
            &mut self.metaspace_bytes,
        ]
    }
}

/// The sampled stacks as a tree, with method-handle plumbing folded away.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Samples {
    pub count: u64,
    /// The processor time of the sampled threads, with the JVM's pauses. It is less than their
    /// running time where they waited for a processor.
    #[serde(skip_serializing_if = "is_default")]
    pub cpu_ns: u64,
    pub frames: Vec<Frame>,
    /// Parents come before their children.
    pub nodes: Vec<StackNode>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Frame {
    pub class: String,
    /// As the language's user knows it.
    pub method: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub owner: Owner,
    /// The site that this frame is calling through.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub site: Option<u32>,
    /// Set on a synthetic frame, below which all frames belong to dispatch by this mechanism.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mechanism: Option<Mechanism>,
}

/// What a runtime does while it dispatches a call. Of nested mechanisms, the last listed counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mechanism {
    /// Lambda forms: guards and argument conversions.
    MethodHandles,
    /// A pattern switch's tests of its labels.
    TypeTests,
    /// A lookup in the runtime's cache of the site.
    CacheLookup,
    Reflection,
    /// A search of a metaclass or a method table.
    MethodLookup,
    /// A closure's call, and the search of its owner and delegate.
    ClosureResolution,
    MethodMissing,
    /// A search of Ruby's active refinements.
    Refinements,
    /// The selection of a target after a cache miss or an invalidation.
    Reselection,
    /// The construction of an exception that reports a failed lookup.
    Exceptions,
    /// Not recorded, or not known to this release.
    #[serde(other)]
    Unknown,
}

/// Whose code a frame runs.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum Owner {
    #[default]
    Application,
    Library,
    Runtime,
    Jdk,
}

/// One stack, with the time of the samples that ended in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StackNode {
    pub parent: Option<u32>,
    pub frame: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub running_ns: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub dispatch_ns: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub waiting_ns: u64,
    /// Profiled time at the last of those samples.
    #[serde(skip_serializing_if = "is_default")]
    pub last_ns: u64,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Most of a site's lists have one entry, and a growing `Vec` makes room for four.
fn without_spare_room<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    input: D,
) -> Result<Vec<T>, D::Error> {
    Box::<[T]>::deserialize(input).map(Vec::from)
}

/// An empty `LiteMap` would write itself as a list.
fn as_object<S: Serializer>(map: &LiteMap<String, u64>, output: S) -> Result<S::Ok, S::Error> {
    output.collect_map(map.iter())
}
