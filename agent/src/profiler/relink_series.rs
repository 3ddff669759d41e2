//! Which sites are behind the timeline's relinks.

use crate::sites::Site;
use indyscope_profile::RelinkSeries;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// How many sites one interval can name. The relinks of further ones are only in the timeline's total.
const MAX_PENDING_SITES: usize = 512;
/// Past twice this, only the series with the most relinks are kept.
const RETAINED_SERIES: usize = 256;
const REPORTED_SERIES: usize = 32;

/// A site's name and short location, which the sites of a reloaded script share.
type SeriesKey = (String, String);

#[derive(Default)]
pub struct RelinkRecorder {
    /// The relinks that are in no bucket yet, by site id.
    pending: FxHashMap<u32, (SeriesKey, u64)>,
    series: FxHashMap<SeriesKey, Vec<u64>>,
}

impl RelinkRecorder {
    /// Counts one relink of `site`.
    pub fn record(&mut self, site: &Site) {
        if let Some((_, count)) = self.pending.get_mut(&site.id) {
            *count += 1;
        } else if self.pending.len() < MAX_PENDING_SITES {
            let location = &site.location;
            let row = indyscope_profile::Site {
                class: location.class.to_string(),
                method: location.method.to_string(),
                bci: location.bci,
                file: location.file.as_deref().map(String::from),
                line: location.line,
                ..Default::default()
            };
            let key = (site.descriptor.name.to_string(), row.short_location());
            self.pending.insert(site.id, (key, 1));
        }
    }

    /// Adds the pending relinks to the bucket `index`.
    pub fn flush_pending(&mut self, index: usize) {
        for (_, (key, count)) in self.pending.drain() {
            let buckets = self.series.entry(key).or_default();
            buckets.resize(buckets.len().max(index + 1), 0);
            buckets[index] += count;
        }
        if self.series.len() > 2 * RETAINED_SERIES {
            let retained = self.rank_series(RETAINED_SERIES).into_iter();
            self.series = retained.map(|each| ((each.name, each.location), each.relinks)).collect();
        }
    }

    /// Drops the relinks that happened while profiling was off.
    pub fn discard_pending(&mut self) {
        self.pending.clear();
    }

    /// Joins each pair of buckets.
    pub fn double_bucket_length(&mut self) {
        for buckets in self.series.values_mut() {
            *buckets = buckets.chunks(2).map(|pair| pair.iter().sum()).collect();
        }
    }

    /// Returns the series for a profile, the most relinks first.
    pub fn build_series(&self) -> Vec<RelinkSeries> {
        self.rank_series(REPORTED_SERIES)
    }

    fn rank_series(&self, max_count: usize) -> Vec<RelinkSeries> {
        let mut ranked: Vec<_> = self.series.iter().collect();
        ranked.sort_by_cached_key(|&(key, buckets)| (Reverse(buckets.iter().sum::<u64>()), key));
        let build = |((name, location), buckets): (&SeriesKey, &Vec<u64>)| RelinkSeries {
            name: name.clone(),
            location: location.clone(),
            relinks: buckets.clone(),
        };
        ranked.into_iter().take(max_count).map(build).collect()
    }
}

#[test]
fn a_storm_keeps_its_series_among_many_sites_that_relink_once() {
    let mut recorder = RelinkRecorder::default();
    for index in 0..2000 {
        recorder.pending.insert(0, (("storm".into(), "A.rb:1".into()), 2));
        recorder.pending.insert(1, (("once".into(), format!("B.rb:{index}")), 1));
        recorder.flush_pending(index / 500);
    }
    assert!(recorder.series.len() <= 2 * RETAINED_SERIES);
    recorder.double_bucket_length();
    let series = recorder.build_series();
    assert_eq!((&*series[0].name, &*series[0].relinks), ("storm", &[2000, 2000][..]));
}
