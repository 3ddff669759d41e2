//! Picks the sites that a live view shows, so that its cost hardly grows with the program.

use crate::{
    handler::{Handler, Outcome},
    message::{Activity, Row, TopUpdate},
};
use indyscope_profile::Selection;
use rustc_hash::{FxHashMap, FxHashSet};
use std::{cmp::Reverse, time::Instant};

/// How many sites an update takes from the head of each order.
const ROWS_PER_ORDER: usize = 100;
/// How many sites are in memory in full at once.
const BATCH: usize = 5000;

pub(crate) struct Subscription {
    selection: Selection,
    /// Each site's figures in the last update, or none if it is not shown. That is asked only once,
    /// since it takes the site in full.
    previous: FxHashMap<u32, Option<Activity>>,
    previous_time: Option<Instant>,
}

struct Change {
    now: Activity,
    calls: u64,
    ns: u64,
}

impl Subscription {
    pub(crate) fn new(filter: String) -> Self {
        let selection = Selection { filter, ..Selection::default() };
        Self { selection, previous: FxHashMap::default(), previous_time: None }
    }

    pub(crate) fn next_update(&mut self, handler: &impl Handler) -> Outcome<TopUpdate> {
        let activity = handler.activity()?;
        let now = Instant::now();
        let interval = self.previous_time.replace(now).map(|then| now - then);
        let mut changes = Vec::with_capacity(activity.len());
        let mut unknown = Vec::new();
        for site in activity {
            match self.previous.get_mut(&site.site) {
                Some(Some(before)) => {
                    changes.push(Change::since(std::mem::replace(before, site), site))
                }
                Some(None) => {}
                None => unknown.push(site),
            }
        }
        for site in self.select_shown_sites(&unknown, handler)? {
            // The first update has no rates.
            changes.push(Change::since(interval.map_or(site, |_| Activity::default()), site));
        }

        type Order = fn(&Change) -> (u64, u64);
        let orders: [Order; 4] = [
            |change| (change.ns, change.now.total_ns),
            |change| (change.calls, change.now.calls),
            |change| (change.now.total_ns, 0),
            |change| (change.now.calls, 0),
        ];
        let mut chosen = FxHashMap::default();
        for order in orders {
            if changes.len() > ROWS_PER_ORDER {
                changes.select_nth_unstable_by_key(ROWS_PER_ORDER, |change| Reverse(order(change)));
            }
            let head = changes.iter().take(ROWS_PER_ORDER);
            chosen.extend(head.map(|change| (change.now.site, (change.calls, change.ns))));
        }

        let rows = handler.sites(chosen.keys().copied().collect())?.into_iter().map(|site| {
            let (recent_calls, recent_ns) = chosen.get(&site.id).copied().unwrap_or_default();
            Row { site, recent_calls, recent_ns }
        });
        Ok(TopUpdate {
            status: handler.status()?,
            interval_ns: interval.map_or(0, |interval| interval.as_nanos() as u64),
            rows: rows.collect(),
        })
    }

    /// Returns those of these new sites that are shown.
    fn select_shown_sites(
        &mut self,
        sites: &[Activity],
        handler: &impl Handler,
    ) -> Outcome<Vec<Activity>> {
        let is_shown = self.selection.predicate();
        let mut admitted = Vec::new();
        for batch in sites.chunks(BATCH) {
            let rows = handler.sites(batch.iter().map(|site| site.site).collect())?;
            let shown: FxHashSet<u32> =
                rows.iter().filter(|row| is_shown(row)).map(|row| row.id).collect();
            for &site in batch {
                let kept = shown.contains(&site.site).then_some(site);
                self.previous.insert(site.site, kept);
                admitted.extend(kept);
            }
        }
        Ok(admitted)
    }
}

impl Change {
    fn since(before: Activity, now: Activity) -> Change {
        // Counts fall only when they were reset, and then all of them are new.
        let before = if before.calls <= now.calls { before } else { Activity::default() };
        Change {
            now,
            calls: now.calls - before.calls,
            ns: now.total_ns.saturating_sub(before.total_ns),
        }
    }
}
