//! What belongs to whole processes, added up.

use super::{add, combine};
use crate::units::sum;
use crate::{Mode, Process, Timeline};
use std::cmp::Reverse;

/// How many differing values, such as hosts, are named.
const LIST_LIMIT: usize = 3;
/// How many sites keep their own series of relinks.
const MAX_RELINK_SERIES: usize = 128;

impl Process {
    pub(super) fn absorb(&mut self, other: Process) {
        list(&mut self.host, &other.host);
        list(&mut self.jvm, &other.jvm);
        list(&mut self.command, &other.command);
        let maps = [(&mut self.runtimes, other.runtimes), (&mut self.settings, other.settings)];
        for (known, more) in maps {
            for (name, value) in more {
                list(known.entry(name).or_default(), &value);
            }
        }
        if self.pid != other.pid {
            self.pid = 0;
        }
        if self.started.is_empty() || (!other.started.is_empty() && other.started < self.started) {
            self.started = other.started;
        }
        // The less precise mode describes the sum.
        if self.mode == Mode::Off
            || other.mode == Mode::Adaptive
            || (self.mode, other.mode) == (Mode::Exact, Mode::Sample)
        {
            self.mode = other.mode;
        }
        self.partial |= other.partial;
        add(&mut self.profiled_ns, other.profiled_ns);
        add(&mut self.agent_start_ns, other.agent_start_ns);
        combine(&mut self.jit, other.jit, |jit, other| {
            add(&mut jit.code_cache_bytes, other.code_cache_bytes);
            add(&mut jit.code_cache_used_bytes, other.code_cache_used_bytes);
            jit.code_cache_filled |= other.code_cache_filled;
            // Each JVM compiles on its own.
            jit.methods.clear();
            jit.quick_compiler_only &= other.quick_compiler_only;
        });
    }
}

/// Adds a value to `web-1 | web-2`.
fn list(values: &mut String, value: &str) {
    const SEPARATOR: &str = " | ";
    if value.is_empty() || values.split(SEPARATOR).any(|known| known == value) {
        return;
    }
    match values.split(SEPARATOR).count() {
        _ if values.is_empty() => values.push_str(value),
        ..LIST_LIMIT => values.extend([SEPARATOR, value]),
        LIST_LIMIT => values.extend([SEPARATOR, "…"]),
        _ => {}
    }
}

impl Timeline {
    /// Lines both up at their starts, in the longer of their buckets.
    pub(crate) fn absorb(&mut self, mut other: Timeline) {
        if other.bucket_ns > self.bucket_ns {
            std::mem::swap(self, &mut other);
        }
        let other_bucket_ns = other.bucket_ns;
        let bucket_ns = self.bucket_ns;
        let add_series = |sums: &mut Vec<u64>, values: &[u64]| {
            for (index, &value) in (0..).zip(values) {
                let start = index * u128::from(other_bucket_ns);
                let bucket = start.checked_div(bucket_ns.into()).unwrap_or(0) as usize;
                sums.resize(sums.len().max(bucket + 1), 0);
                add(&mut sums[bucket], value);
            }
        };
        for (sums, values) in self.series_mut().into_iter().zip(other.series_mut()) {
            add_series(sums, values);
        }
        let known = &mut self.relinks_by_site;
        for mut series in other.relinks_by_site.into_iter().take(MAX_RELINK_SERIES) {
            let values = std::mem::take(&mut series.relinks);
            let index = known.iter().position(|each| each.has_same_site(&series));
            let index = index.unwrap_or_else(|| {
                known.push(series);
                known.len() - 1
            });
            add_series(&mut known[index].relinks, &values);
        }
        known.sort_by_cached_key(|series| Reverse(sum(series.relinks.iter().copied())));
        known.truncate(MAX_RELINK_SERIES);
    }
}
