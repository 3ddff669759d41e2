//! The data of the site table: its columns, which the page parses when it loads, and each site's
//! details, which it parses when that row is opened.

use super::text_table::TextTable;
use crate::breakdown::Breakdown;
use crate::units::{share, sum};
use crate::{Mechanism, Optimization, OptimizationKind, Profile, Site, Sources};
use serde::ser::{Serialize, SerializeMap, Serializer};

const MAX_CALLER_STACKS: usize = 5;

/// Serializes as `SiteColumns` of `data.js`: one array for each field, with one entry for each site.
pub(super) struct Columns<'a> {
    pub sites: &'a [Site],
    pub texts: &'a TextTable,
}

/// A column's name, and the function that returns a site's value in it.
type NumericColumn<'a> = (&'static str, &'a dyn Fn(&Site) -> u64);

/// Serializes the results of a function of each site, without collecting them.
struct Column<'a, F>(&'a [Site], F);

impl<T: Serialize, F: Fn(&Site) -> T> Serialize for Column<'_, F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(&self.1))
    }
}

impl Serialize for Columns<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Columns { sites, texts } = *self;
        let columns: [NumericColumn; 19] = [
            ("id", &|site| site.id.into()),
            ("name", &|site| texts.intern(&site.name).into()),
            ("location", &|site| texts.intern(&site.short_location()).into()),
            ("kind", &|site| texts.intern(site.kind.name()).into()),
            ("isInternal", &|site| site.plumbing.into()),
            ("selfNs", &Site::busy_self_ns),
            ("totalNs", &Site::busy_total_ns),
            ("dispatchNs", &Site::dispatch_ns),
            ("isDispatchKnown", &|site| site.is_dispatch_known().into()),
            ("calls", &|site| site.calls),
            ("callPrefix", &|site| texts.intern(site.call_accuracy().prefix()).into()),
            ("relinks", &|site| site.relinks),
            ("linkNs", &|site| site.link_ns),
            ("state", &|site| site.state as u64),
            ("stateName", &|site| texts.intern(&site.short_state()).into()),
            ("receiverCount", &Site::receiver_count),
            ("savedNs", &|site| site.optimization.saved_ns),
            ("predictedSavedNs", &|site| site.optimization.predicted_saved_ns),
            ("outcome", &|site| texts.intern(get_outcome(&site.optimization)).into()),
        ];
        let mut map = serializer.serialize_map(None)?;
        for (name, get_value) in columns {
            map.serialize_entry(name, &Column(sites, get_value))?;
        }
        let list_receivers = |site: &Site| -> Vec<_> {
            let receivers = site.receivers.iter();
            receivers
                .flat_map(|entry| [texts.intern(&entry.type_name).into(), entry.count])
                .collect()
        };
        map.serialize_entry("receivers", &Column(sites, list_receivers))?;
        let explain = |Site { optimization, .. }: &Site| {
            let measurement = describe_measurement(optimization).unwrap_or_default();
            let parts = [&optimization.reason, &optimization.reason_code, &measurement];
            parts.iter().any(|part| !part.is_empty()).then(|| parts.map(|part| texts.intern(part)))
        };
        map.serialize_entry("explanation", &Column(sites, explain))?;
        map.end()
    }
}

/// Returns the key of `OUTCOMES` in `optimizer.js`, or "" if the optimizer reports nothing.
fn get_outcome(optimization: &Optimization) -> &'static str {
    match optimization.kind {
        OptimizationKind::Pic => "cache",
        OptimizationKind::Native => "stub",
        OptimizationKind::None if optimization.cacheable => "candidate",
        OptimizationKind::None if optimization.reason.is_empty() => "",
        OptimizationKind::None => "unchanged",
    }
}

/// Returns a stub's measured speed-up or a cache's hit rate.
fn describe_measurement(optimization: &Optimization) -> Option<String> {
    match optimization.kind {
        OptimizationKind::Native => {
            Some(format!("{:.1}x as fast", optimization.stub.as_ref()?.gain?))
        }
        OptimizationKind::Pic => Some(format!("{} hits", optimization.cache.as_ref()?.hit_rate()?)),
        OptimizationKind::None => None,
    }
}

/// Returns each site's `SiteDetails` of `data.js`, in the order of `profile.sites`.
pub(super) fn list_details<'a>(
    profile: &'a Profile,
    breakdown: &Breakdown,
    sources: &'a Sources,
    texts: &'a TextTable,
) -> impl Iterator<Item = impl Serialize + use<>> + use<'a> {
    let callers = profile.samples.callers(|_| true);
    let mechanisms = breakdown.rank_mechanisms_by_site();
    profile.sites.iter().map(move |site| {
        let intern_pair = |label: &str, text: &str| (texts.intern(label), texts.intern(text));
        let stacks = callers.get(&site.id).map_or(&[][..], Vec::as_slice);
        let total_ns = sum(stacks.iter().map(|(_, ns)| *ns));
        let stacks = stacks.iter().take(MAX_CALLER_STACKS).map(|(stack, ns)| {
            let labels: Vec<_> = stack.iter().map(|frame| texts.intern(&frame.label())).collect();
            (share(*ns, total_ns) as f32, labels)
        });
        let facts = site.facts(&profile.process);
        (
            [&site.class, &site.method, site.file.as_deref().unwrap_or("")]
                .map(|t| texts.intern(t)),
            [site.waiting_ns(), site.throws, site.max_depth.into()],
            Vec::from_iter(site.type_sets().map(|(label, text)| intern_pair(&label, &text))),
            Vec::from_iter(facts.iter().map(|(label, text)| intern_pair(label, text))),
            intern_mechanisms(mechanisms.get(&site.id).map_or(&[], Vec::as_slice), texts),
            Vec::from_iter(stacks),
            sources.of_site(site).map(|excerpt| texts.intern_excerpt(excerpt)),
        )
    })
}

/// Returns the label and the time of each of `times`, or nothing if no mechanism is known.
pub(super) fn intern_mechanisms(times: &[(Mechanism, u64)], texts: &TextTable) -> Vec<(u32, u64)> {
    if times.iter().all(|&(mechanism, _)| mechanism == Mechanism::Unknown) {
        return Vec::new();
    }
    times.iter().map(|&(mechanism, ns)| (texts.intern(mechanism.label()), ns)).collect()
}
