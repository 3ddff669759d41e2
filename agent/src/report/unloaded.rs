//! The rows of sites that have been collected, so that totals stay true in bounded memory.

use super::Reporter;
use super::{rows, times};
use indyscope_jvm_glue::jni::Env;
use indyscope_profile::{Site as Row, SiteKey, UNLOADED_CLASSES};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// Sites of further locations share one row.
const MAX_LOCATIONS: usize = 2000;

#[derive(Default)]
pub struct UnloadedSiteTotals {
    /// By id, those whose instruction has linked again and is still in use.
    pub linkages: FxHashMap<u32, Row>,
    /// Those of unloaded classes.
    pub by_location: FxHashMap<SiteKey, Row>,
}

impl Reporter {
    pub(super) fn collect_unloaded_sites(&self, env: &mut Env) {
        let mut unloaded = self.unloaded.lock();
        let mut new_ids = FxHashMap::default();
        for linkages in self.context.registry.remove_dead(env).chunk_by(|a, b| a.id == b.id) {
            let site = &linkages[0];
            let Some(mut row) = merge_linkages(
                linkages
                    .iter()
                    .map(|linkage| rows::build_row(self.optimizer, linkage))
                    .chain(unloaded.linkages.remove(&site.id)),
            ) else {
                continue;
            };
            if self
                .context
                .registry
                .find_by_instruction(site.location.instruction)
                .is_some_and(|linkage| linkage.id == site.id)
            {
                unloaded.linkages.insert(site.id, row);
                continue;
            }
            if let Some(samples) = self.profiler.sampler.take_site_samples(site.id) {
                times::add_samples(&mut row, &samples);
            }
            if !row.plumbing || row.calls > 0 {
                new_ids.insert(site.id, unloaded.fold(Row { unloaded: 1, ..row }));
            }
        }
        if !new_ids.is_empty() {
            self.profiler.sampler.rename_sites(&new_ids);
        }
    }
}

/// The rows of duplicate linkages as one. A linkage that lost the race to link adds nothing.
pub fn merge_linkages(linkages: impl Iterator<Item = Row>) -> Option<Row> {
    linkages.reduce(|mut row, linkage| {
        match (row.calls + row.relinks, linkage.calls + linkage.relinks) {
            (_, 0) => {}
            (0, _) => row = linkage,
            _ => row.absorb(linkage),
        }
        row
    })
}

impl UnloadedSiteTotals {
    /// Returns the id of the row that now holds the site.
    fn fold(&mut self, mut row: Row) -> u32 {
        if self.by_location.len() >= MAX_LOCATIONS
            && !self.by_location.contains_key(&SiteKey::of(&row))
        {
            row = strip_location(row);
        }
        match self.by_location.entry(SiteKey::of(&row)) {
            Entry::Vacant(entry) => entry.insert(row).id,
            Entry::Occupied(mut entry) => {
                entry.get_mut().absorb(row);
                entry.get().id
            }
        }
    }
}

fn strip_location(row: Row) -> Row {
    let Row {
        id,
        unloaded,
        calls,
        total_ns,
        self_ns,
        split,
        max_depth,
        throws,
        nonlocal_returns,
        link_ns,
        relinks,
        estimated,
        ..
    } = row;
    let state = if calls > 0 { indyscope_profile::State::NoReceiver } else { Default::default() };
    let (class, name) = (UNLOADED_CLASSES.into(), "(various)".into());
    Row {
        id,
        class,
        name,
        unloaded,
        calls,
        total_ns,
        self_ns,
        split,
        max_depth,
        throws,
        nonlocal_returns,
        link_ns,
        relinks,
        estimated,
        state,
        ..Row::default()
    }
}
