//! Which sites a view shows, and in what order.

use crate::{Kind, Profile, Site, State};
use rustc_hash::FxHashSet;
use std::cmp::Reverse;

/// A metric to rank by, largest first. The times leave out waiting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SortKey {
    #[default]
    SelfTime,
    Total,
    Dispatch,
    Waiting,
    Calls,
    Receivers,
    Relinks,
    Link,
    Throws,
    Depth,
}

impl SortKey {
    pub const ALL: [SortKey; 10] = [
        SortKey::SelfTime,
        SortKey::Total,
        SortKey::Dispatch,
        SortKey::Waiting,
        SortKey::Calls,
        SortKey::Receivers,
        SortKey::Relinks,
        SortKey::Link,
        SortKey::Throws,
        SortKey::Depth,
    ];

    pub fn name(self) -> &'static str {
        match self {
            SortKey::SelfTime => "self",
            SortKey::Total => "total",
            SortKey::Dispatch => "dispatch",
            SortKey::Waiting => "waiting",
            SortKey::Calls => "calls",
            SortKey::Receivers => "receivers",
            SortKey::Relinks => "relinks",
            SortKey::Link => "link",
            SortKey::Throws => "throws",
            SortKey::Depth => "depth",
        }
    }

    pub fn of(self, site: &Site) -> u64 {
        match self {
            SortKey::SelfTime => site.busy_self_ns(),
            SortKey::Total => site.busy_total_ns(),
            SortKey::Dispatch => site.dispatch_ns(),
            SortKey::Waiting => site.waiting_ns(),
            SortKey::Calls => site.calls,
            SortKey::Receivers => site.receiver_count(),
            SortKey::Relinks => site.relinks,
            SortKey::Link => site.link_ns,
            SortKey::Throws => site.throws,
            SortKey::Depth => site.max_depth.into(),
        }
    }

    pub fn is_time(self) -> bool {
        use SortKey::*;
        matches!(self, SelfTime | Total | Dispatch | Waiting | Link)
    }
}

/// The default shows everything but plumbing, by self time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    pub sort: SortKey,
    /// Words that must each occur in a site's name, place, class, method, origin or receivers, in
    /// any case. `*` separates words as a space does, so that a glob works too.
    pub filter: String,
    /// Empty for any.
    pub kinds: Vec<Kind>,
    /// Empty for any.
    pub states: Vec<State>,
    /// Whether to show the runtimes' own machinery.
    pub plumbing: bool,
}

impl Selection {
    /// The chosen sites, largest first.
    pub fn ranked<'a>(&self, profile: &'a Profile) -> Vec<&'a Site> {
        let is_chosen = self.predicate();
        let mut sites: Vec<&Site> = profile.sites.iter().filter(|site| is_chosen(site)).collect();
        sites.sort_by_cached_key(|site| (Reverse((self.sort.of(site), site.calls)), site.id));
        sites
    }

    /// Whether the user asked for less than the default view.
    pub fn is_narrowed(&self) -> bool {
        !(self.filter.is_empty() && self.kinds.is_empty() && self.states.is_empty())
    }

    pub fn predicate(&self) -> impl Fn(&Site) -> bool {
        let words: Vec<String> = self.filter.split([' ', '*']).map(str::to_lowercase).collect();
        move |site| {
            (self.plumbing || !site.plumbing)
                && (self.kinds.is_empty() || self.kinds.contains(&site.kind))
                && (self.states.is_empty() || self.states.contains(&site.state))
                && (self.filter.is_empty() || {
                    let text = searchable_text(site);
                    words.iter().all(|word| text.contains(word))
                })
        }
    }
}

impl Profile {
    /// Drops the sites that the user has filtered out, with the stacks that pass through none of
    /// the rest. Plumbing stays, since a file is more than one view.
    pub fn narrow(&mut self, selection: &Selection) {
        if !selection.is_narrowed() {
            return;
        }
        let all = self.sites.len();
        // It no longer corresponds to the stacks that remain.
        self.samples.cpu_ns = 0;
        self.sites.retain(Selection { plumbing: true, ..selection.clone() }.predicate());
        let kept: FxHashSet<u32> = self.sites.iter().map(|site| site.id).collect();
        self.findings.retain(|finding| finding.site.is_none_or(|id| kept.contains(&id)));
        for index in 0..self.samples.nodes.len() {
            let mut sites = self.samples.stack(index).filter_map(|frame| frame.site);
            let is_kept = sites.any(|id| kept.contains(&id));
            drop(sites);
            if !is_kept {
                let node = &mut self.samples.nodes[index];
                (node.running_ns, node.dispatch_ns, node.waiting_ns) = (0, 0, 0);
            }
        }
        self.notes.push(format!("A filter kept {} of {all} sites, and their stacks.", kept.len()));
    }
}

fn searchable_text(site: &Site) -> String {
    let origin = site.origin.as_deref().unwrap_or("");
    let mut text =
        format!("{} {} {}.{} {origin}", site.name, site.location(), site.class, site.method);
    for receiver in &site.receivers {
        text.push(' ');
        text.push_str(&receiver.type_name);
    }
    text.to_lowercase()
}
