//! What there is to say about a site beyond the table's metrics, for the terminal and the page alike.

use crate::units::{bytes, duration, exact, percent, plural, share};
use crate::{CacheReport, Frame, HotMethod, OptimizationKind, Process, Site, StubReport};

/// A label and its text.
pub(crate) type Fact = (&'static str, String);

impl Site {
    /// Leaves out what the site does not have.
    pub(crate) fn facts(&self, process: &Process) -> Vec<Fact> {
        let counted = |count: u64| if count == 0 { String::new() } else { exact(count) };
        let mut facts = vec![
            ("Loaded from", self.origin.clone().unwrap_or_default()),
            ("Bootstrap", self.bootstrap.clone()),
            ("Bootstrap arguments", self.bootstrap_arguments.join(", ")),
            ("Unwatched", self.unwrapped.clone().unwrap_or_default()),
            ("Unloaded copies", counted(self.unloaded)),
            ("Non-local returns", counted(self.nonlocal_returns)),
            ("Labels", self.labels.join(", ")),
        ];
        facts.extend(self.mean_label.map(|mean| ("Mean label", format!("{:.1}", mean + 1.0))));
        if self.fallback_ns() > 0 {
            facts.push(("In fallback", duration(self.fallback_ns())));
        }
        if let Some(limit) = &self.cache_limit {
            let setting =
                limit.setting.as_ref().map(|name| format!(" ({})", process.setting(name)));
            let entries = plural(limit.entries.into(), "target");
            facts.push(("Runtime's cache", entries + &setting.unwrap_or_default()));
        }
        facts.extend(process.find_hot_method(self).map(|hot| ("Compiled code", hot.describe())));
        facts.push(("Optimization", self.optimization_summary()));
        let time =
            |ns: u64| if ns == 0 { String::new() } else { format!("about {}", duration(ns)) };
        facts.push(("Time saved", time(self.optimization.saved_ns)));
        facts.push(("Predicted saving", time(self.optimization.predicted_saved_ns)));
        facts.extend(self.optimization.cache.iter().flat_map(CacheReport::facts));
        facts.extend(self.optimization.stub.iter().flat_map(StubReport::facts));
        let estimates = self.estimated.iter().map(|(field, samples)| format!("{field} {samples}"));
        facts.push(("Samples behind", estimates.collect::<Vec<_>>().join(", ")));
        facts.retain(|(_, text)| !text.is_empty());
        facts
    }

    /// The type sets, each with its label.
    pub(crate) fn type_sets(&self) -> impl Iterator<Item = (String, String)> {
        let arguments = self.argument_types.iter().enumerate();
        let arguments = arguments.map(|(index, types)| (format!("Argument {index}"), types));
        let components =
            self.components.iter().map(|c| (format!("Component {}", c.name), &c.types));
        (arguments.chain([("Result".into(), &self.result_types)]).chain(components))
            .filter(|(_, types)| !types.is_empty())
            .map(|(label, types)| (label, types.join(", ")))
    }

    /// What the agent did to the site, or why nothing.
    pub fn optimization_summary(&self) -> String {
        let optimization = &self.optimization;
        let outcome = match optimization.kind {
            OptimizationKind::Pic => "inline cache",
            OptimizationKind::Native => "native stub",
            OptimizationKind::None if optimization.cacheable => "optimize=pic could cache it",
            OptimizationKind::None if optimization.reason.is_empty() => "",
            OptimizationKind::None => "none",
        };
        if optimization.reason.is_empty() {
            outcome.into()
        } else {
            format!("{outcome}: {}", optimization.reason)
        }
    }
}

impl HotMethod {
    /// The level of C2's code.
    pub(crate) const OPTIMIZED_TIER: u8 = 4;

    /// Whether `frame` runs this method.
    pub(crate) fn is_run_by(&self, frame: &Frame) -> bool {
        (&self.method, &self.class, &self.file) == (&frame.method, &frame.class, &frame.file)
    }

    /// `C2, deoptimized 3 times`.
    fn describe(&self) -> String {
        let tier = match self.tier {
            0 if self.too_large => "none, since the method is too large",
            0 => "none of its own",
            1..Self::OPTIMIZED_TIER => "C1",
            _ => "C2",
        };
        match self.deoptimizations {
            0 => tier.into(),
            count => format!("{tier}, deoptimized {}", plural(count.into(), "time")),
        }
    }
}

impl Process {
    /// Returns the method that holds `site`, if it is among the hottest.
    fn find_hot_method(&self, site: &Site) -> Option<&HotMethod> {
        let mut methods = self.jit.as_ref()?.methods.iter();
        methods.find(|hot| hot.method == site.method && hot.is_run_by(&site.frame()))
    }

    /// Returns the JDK's feature release, such as 21, or None if it is unknown.
    pub(crate) fn parse_jdk_release(&self) -> Option<u32> {
        self.jvm.split('.').next()?.parse().ok()
    }

    /// `name=value`, or the name alone where the value is unknown.
    pub(crate) fn setting(&self, name: &str) -> String {
        self.settings.get(name).map_or(name.into(), |value| format!("{name}={value}"))
    }
}

impl CacheReport {
    pub(crate) fn hit_rate(&self) -> Option<String> {
        let calls = self.hits.saturating_add(self.misses);
        (calls > 0).then(|| percent(share(self.hits, calls)))
    }

    fn facts(&self) -> [Fact; 3] {
        let (hits, misses) = (exact(self.hits), exact(self.misses));
        let rate = self.hit_rate().map(|rate| format!("{rate} ({hits} hit, {misses} missed)"));
        [
            ("Cache entries", self.entries.join("; ")),
            ("Cache hit rate", rate.unwrap_or_default()),
            ("Cache invalidations", exact(self.invalidations)),
        ]
    }
}

impl StubReport {
    fn facts(&self) -> Vec<Fact> {
        let mut facts =
            vec![("Stub of", self.method.clone()), ("Constants", self.constants.join(", "))];
        if self.code_bytes > 0 {
            let (size, time) = (bytes(self.code_bytes), duration(self.compile_ns));
            let versions = plural(self.versions.into(), "version");
            facts.push(("Stub code", format!("{size} in {versions}, compiled in {time}")));
            let (calls, exits) = (exact(self.native_calls), plural(self.exits, "exit"));
            facts.push(("Native calls", format!("{calls}, with {exits} to the original")));
        }
        facts.extend(self.gain.map(|gain| ("Measured gain", format!("{gain:.2}x"))));
        facts.extend(
            self.break_even_calls.map(|calls| ("Breaks even after", plural(calls, "call"))),
        );
        facts
    }
}
