//! Sites added up by file, class, name or kind.

use crate::names::normalize_name;
use crate::{Accuracy, Site, SortKey};
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::borrow::Cow;
use std::cmp::Reverse;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupBy {
    File,
    Class,
    Name,
    Kind,
    Origin,
}

impl GroupBy {
    pub const ALL: [GroupBy; 5] =
        [GroupBy::File, GroupBy::Class, GroupBy::Name, GroupBy::Kind, GroupBy::Origin];

    pub fn name(self) -> &'static str {
        match self {
            GroupBy::File => "file",
            GroupBy::Class => "class",
            GroupBy::Name => "name",
            GroupBy::Kind => "kind",
            GroupBy::Origin => "origin",
        }
    }

    fn key(self, site: &Site) -> Cow<'_, str> {
        match self {
            GroupBy::File => match site.source_path() {
                Some(path) => normalize_name(&path).into_owned().into(),
                None => "(unknown)".into(),
            },
            GroupBy::Class => normalize_name(&site.class),
            GroupBy::Name => site.name.as_str().into(),
            GroupBy::Kind => site.kind.name().into(),
            GroupBy::Origin => site.origin.as_deref().unwrap_or("(unknown)").into(),
        }
    }

    /// The groups of these sites, largest first.
    pub fn groups(self, sites: &[&Site], sort: SortKey) -> Vec<Group> {
        let mut groups: FxHashMap<Cow<str>, (u64, Group)> = FxHashMap::default();
        for site in sites {
            let (rank, group) = groups.entry(self.key(site)).or_default();
            *rank = match sort {
                SortKey::Depth | SortKey::Receivers => sort.of(site).max(*rank),
                _ => sort.of(site).saturating_add(*rank),
            };
            group.include(site);
        }
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_by_cached_key(|(key, (rank, group))| {
            (Reverse((*rank, group.calls)), key.clone())
        });
        groups.into_iter().map(|(key, (_, group))| Group { key: key.into(), ..group }).collect()
    }
}

/// It has no total time: sites call each other, so their totals overlap.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Group {
    pub key: String,
    pub sites: u64,
    pub polymorphic_sites: u64,
    pub calls: u64,
    pub call_accuracy: Accuracy,
    /// Without waiting.
    pub self_ns: u64,
    pub dispatch_ns: u64,
    pub link_ns: u64,
    pub relinks: u64,
}

impl Group {
    fn include(&mut self, site: &Site) {
        self.call_accuracy = self.call_accuracy.max(site.call_accuracy());
        for (sum, more) in [
            (&mut self.sites, 1),
            (&mut self.polymorphic_sites, site.is_polymorphic().into()),
            (&mut self.calls, site.calls),
            (&mut self.self_ns, site.busy_self_ns()),
            (&mut self.dispatch_ns, site.dispatch_ns()),
            (&mut self.link_ns, site.link_ns),
            (&mut self.relinks, site.relinks),
        ] {
            *sum = sum.saturating_add(more);
        }
    }
}
