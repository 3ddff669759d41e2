//! What every report derives from the model: names, places and totals.

use crate::units::{duration, percent, share, sum};
use crate::{
    Accuracy, Finding, Frame, Invalidation, Kind, OTHER_TYPES, Process, Profile, Site, State,
};

impl Site {
    /// `Cart.groovy:12`, or the method and bytecode index of a class without line numbers.
    pub fn location(&self) -> String {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => format!("{file}:{line}"),
            _ => format!("{}.{}@{}", self.class, self.method, self.bci),
        }
    }

    /// The place without directories or package, for tables.
    pub fn short_location(&self) -> String {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => format!("{}:{line}", base_name(file)),
            _ => format!("{}.{}@{}", short_type(&self.class), self.method, self.bci),
        }
    }

    /// Whether `FILE:LINE` names this site's line. The file's directories may be left out.
    pub fn is_at(&self, place: &str) -> bool {
        let Some((file, line)) = place.rsplit_once(':') else { return false };
        self.line.is_some_and(|own| line.parse() == Ok(own))
            && self.source_path().is_some_and(|path| std::path::Path::new(&path).ends_with(file))
    }

    /// The source file with its directories, which for a JVM language are its package.
    pub(crate) fn source_path(&self) -> Option<String> {
        let file = self.file.as_ref()?;
        let has_package = !file.contains('/') && !self.kind.has_generated_classes();
        Some(match self.class.split('/').next()?.rsplit_once('.') {
            Some((package, _)) if has_package => format!("{}/{file}", package.replace('.', "/")),
            _ => file.clone(),
        })
    }

    /// Self time without waiting: what sites are ranked by.
    pub fn busy_self_ns(&self) -> u64 {
        self.self_ns.saturating_sub(self.split.as_ref().map_or(0, |split| split.self_waiting_ns))
    }

    /// Total time without waiting.
    pub fn busy_total_ns(&self) -> u64 {
        self.total_ns.saturating_sub(self.waiting_ns())
    }

    pub fn waiting_ns(&self) -> u64 {
        self.split.as_ref().map_or(0, |split| split.waiting_ns)
    }

    pub fn dispatch_ns(&self) -> u64 {
        self.split.as_ref().map_or(0, |split| split.dispatch_ns)
    }

    /// Whether samples measured `dispatch_ns`, so that 0 means none.
    pub fn is_dispatch_known(&self) -> bool {
        self.split.as_ref().is_some_and(|split| !split.dispatch_unknown)
    }

    pub fn fallback_ns(&self) -> u64 {
        self.split.as_ref().map_or(0, |split| split.fallback_ns)
    }

    /// How many receiver types the site has seen, at least.
    pub fn receiver_count(&self) -> u64 {
        self.distinct_receivers.unwrap_or(0).max(self.receivers.len() as u64)
    }

    pub(crate) fn has_unnamed_receivers(&self) -> bool {
        self.receivers.iter().any(|receiver| receiver.type_name == OTHER_TYPES)
    }

    /// Each receiver's name and its share of the calls.
    pub fn receiver_shares(&self) -> impl Iterator<Item = (&str, f64)> {
        let all = sum(self.receivers.iter().map(|receiver| receiver.count));
        self.receivers
            .iter()
            .map(move |receiver| (&*receiver.type_name, share(receiver.count, all)))
    }

    /// `Book 70%, Pen 30%`. Namesakes, such as Ruby's singleton classes, are added up.
    pub fn receiver_summary(&self) -> String {
        const NAMED: usize = 4;
        if let [only] = &self.receivers[..] {
            return short_type(&only.type_name).into();
        }
        let mut shares: Vec<(&str, f64, usize)> = Vec::new();
        for (name, share) in self.receiver_shares() {
            match shares.iter_mut().find(|(known, ..)| *known == name) {
                Some((_, sum, types)) => (*sum, *types) = (*sum + share, *types + 1),
                None => shares.push((name, share, 1)),
            }
        }
        let describe = |&(name, share, types): &(&str, f64, usize)| match types {
            1 => format!("{} {}", short_type(name), percent(share)),
            _ => format!("{types}×{} {}", short_type(name), percent(share)),
        };
        let mut parts: Vec<String> = shares.iter().take(NAMED).map(describe).collect();
        if shares.len() > NAMED {
            parts.push("…".into());
        }
        parts.join(", ")
    }

    /// `mono`, `poly 3`, `mega 12+`.
    pub fn short_state(&self) -> String {
        let open_ended = self.has_unnamed_receivers();
        match self.state {
            State::Uncalled => "uncalled".into(),
            State::NoReceiver => "-".into(),
            State::Monomorphic => "mono".into(),
            State::Polymorphic => format!("poly {}", self.receiver_count()),
            State::Megamorphic => {
                format!("mega {}{}", self.receiver_count(), if open_ended { "+" } else { "" })
            }
        }
    }

    pub fn is_polymorphic(&self) -> bool {
        self.state >= State::Polymorphic
    }
}

impl Frame {
    /// `com.acme.Cart.total`; a Ruby or JavaScript method may stand without a class.
    pub fn name(&self) -> String {
        if self.class.is_empty() {
            self.method.clone()
        } else {
            format!("{}.{}", self.class, self.method)
        }
    }

    /// `Cart.total`.
    pub(crate) fn short_name(&self) -> String {
        match short_type(&self.class) {
            "" => self.method.clone(),
            class => format!("{class}.{}", self.method),
        }
    }

    /// `Cart.groovy:12`, or the label of a frame without a line.
    pub(crate) fn location(&self) -> String {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => format!("{file}:{line}"),
            _ => self.label(),
        }
    }

    /// `com.acme.Cart.total(Cart.groovy:12)`, as in a stack trace.
    pub fn label(&self) -> String {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => format!("{}({file}:{line})", self.name()),
            (Some(file), None) => format!("{}({file})", self.name()),
            (None, _) => self.name(),
        }
    }
}

impl Invalidation {
    /// The frame to blame.
    pub fn blamed_frame(&self) -> &str {
        match (&self.culprit, self.kind) {
            (Some(culprit), _) => culprit,
            // The interpreter's frames do not tell which Ruby method they run.
            (None, Kind::Jruby) => "JRuby itself, or interpreted Ruby",
            (None, Kind::Groovy) => "Groovy itself",
            (None, Kind::Nashorn) => "Nashorn itself",
            (None, _) => self.stack.first().map_or("an unknown stack", String::as_str),
        }
    }

    /// That frame's `FILE:LINE`.
    pub(crate) fn location(&self) -> &str {
        parse_location(self.blamed_frame())
    }
}

impl Finding {
    /// `cache-overflow at Cart.groovy:12`.
    pub fn headline(&self) -> String {
        match base_name(&self.place) {
            "" => self.rule.clone(),
            place => format!("{} at {place}", self.rule),
        }
    }

    /// `about 1.20 s, in 3 of 10 profiles`.
    pub(crate) fn weight(&self, process: &Process) -> String {
        let cost = (self.cost_ns > 0).then(|| format!("about {}", duration(self.cost_ns)));
        let spread = self.seen_in.zip(process.merged);
        let spread = spread.map(|(some, all)| format!("in {some} of {all} profiles"));
        cost.into_iter().chain(spread).collect::<Vec<_>>().join(", ")
    }
}

/// Sums over a whole profile.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Totals {
    pub calls: u64,
    pub call_accuracy: Accuracy,
    /// All threads' time without waiting, dispatch included.
    pub running_ns: u64,
    pub dispatch_ns: u64,
    pub link_ns: u64,
    pub relinks: u64,
    pub invalidations: u64,
    /// The time that caches and stubs saved.
    pub saved_ns: u64,
    /// The time that `optimize` would have saved.
    pub predicted_saved_ns: u64,
}

impl Profile {
    pub fn totals(&self) -> Totals {
        let over_sites = |metric: fn(&Site) -> u64| sum(self.sites.iter().map(metric));
        let nodes = &self.samples.nodes;
        // A short run has few samples or none, while its sites were timed call by call.
        let running_ns =
            sum(nodes.iter().map(|node| node.busy_ns())).max(over_sites(Site::busy_self_ns));
        let dispatch_ns = if nodes.is_empty() {
            over_sites(Site::dispatch_ns)
        } else {
            sum(nodes.iter().map(|node| node.dispatch_ns))
        };
        Totals {
            calls: over_sites(|site| site.calls),
            call_accuracy: self.sites.iter().map(Site::call_accuracy).max().unwrap_or_default(),
            saved_ns: over_sites(|site| site.optimization.saved_ns),
            predicted_saved_ns: over_sites(|site| site.optimization.predicted_saved_ns),
            running_ns: running_ns.max(dispatch_ns),
            dispatch_ns,
            link_ns: over_sites(|site| site.link_ns),
            relinks: over_sites(|site| site.relinks),
            invalidations: sum(self.invalidations.iter().map(|group| group.count)),
        }
    }

    pub fn site(&self, id: u32) -> Option<&Site> {
        self.sites.iter().find(|site| site.id == id)
    }
}

/// The `Cart.groovy:12` of a frame's label, or all of a label without a line.
pub(crate) fn parse_location(label: &str) -> &str {
    let place = label.strip_suffix(')').and_then(|label| Some(label.split_once('(')?.1));
    place.filter(|place| place.ends_with(|c: char| c.is_ascii_digit())).unwrap_or(label)
}

/// A frame's label without its file's directories.
pub(crate) fn short_label(label: &str) -> String {
    match label.split_once('(') {
        Some((name, place)) => format!("{name}({}", base_name(place)),
        None => label.into(),
    }
}

pub(crate) fn base_name(path: &str) -> &str {
    path.rsplit('/').find(|part| !part.is_empty()).unwrap_or(path)
}

/// A Java class's name without its package. Any other name, such as a shape's or
/// `Class<a.B>`, stays whole.
pub(crate) fn short_type(name: &str) -> &str {
    let is_package = |prefix: &str| prefix.chars().all(|c| c.is_alphanumeric() || "._".contains(c));
    match name.rsplit_once('.') {
        Some((package, class)) if is_package(package) && !class.is_empty() => class,
        _ => name,
    }
}
