//! Counts `SwitchPoint` invalidations, and groups them by the stack that caused them.
//!
//! The program's thread takes a stack and queues it; the maintenance thread names its frames. In a
//! storm only some events take one, which then stands for all since the one before, so the sum stays exact.

use super::symbols::{FrameKind, Symbols};
use crate::context::Context;
use crate::support::clock;
use indyscope_jvm_glue::StackFrame;
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::objects::JObject;
use indyscope_profile::{Invalidation, Kind, Owner};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// While there are fewer recent events than this, each takes its stack.
const SAMPLING_THRESHOLD: u64 = 8192;
const MAX_QUEUED_SAMPLES: usize = 2 * SAMPLING_THRESHOLD as usize;
const MAX_FRAMES_TAKEN: usize = 256;
const MAX_FRAMES_SHOWN: usize = 32;
const MAX_GROUPS: usize = 1000;

#[derive(Default)]
pub struct Invalidations {
    total_count: AtomicU64,
    /// How much of the total the stacks taken so far stand for.
    covered_count: AtomicU64,
    /// One event may invalidate hundreds of switch points, as when JRuby starts.
    recent_event_count: AtomicU64,
    queue: Mutex<Vec<InvalidationSample>>,
    groups: Mutex<Groups>,
}

struct InvalidationSample {
    frames: Vec<StackFrame>,
    count: u64,
    is_exact: bool,
    at_ns: u64,
}

#[derive(Default)]
struct Groups {
    symbols: Symbols,
    by_stack: FxHashMap<Vec<String>, Group>,
}

struct Group {
    row: Invalidation,
    sample_count: u64,
    is_exact: bool,
}

impl Invalidations {
    /// Counts the invalidation of `count` switch points, on the thread that made it.
    pub fn record_event(&self, context: &Context, count: u64) {
        if count == 0 || !clock::is_running() {
            return;
        }
        let total = self.total_count.fetch_add(count, Relaxed) + count;
        let recent_count = self.recent_event_count.fetch_add(1, Relaxed);
        let is_storm = recent_count >= SAMPLING_THRESHOLD;
        if is_storm && fastrand::u64(0..(recent_count / 128).min(4096)) >= count {
            return;
        }
        let Ok(mut frames) = context.jvm.jvmti.stack(&JObject::null(), MAX_FRAMES_TAKEN) else {
            return;
        };
        frames.shrink_to_fit();
        let mut queue = self.queue.lock();
        if queue.len() < MAX_QUEUED_SAMPLES {
            // Outside a storm, racing threads must not take over each other's events.
            let uncovered_count = total.saturating_sub(self.covered_count.load(Relaxed));
            let weight = if is_storm { uncovered_count } else { count };
            self.covered_count.fetch_add(weight, Relaxed);
            let (is_exact, at_ns) = (weight == count, clock::profiled_ns());
            queue.push(InvalidationSample { frames, count: weight, is_exact, at_ns });
        }
    }

    /// The invalidations that have ever happened while profiling was on.
    pub fn get_total_count(&self) -> u64 {
        self.total_count.load(Relaxed)
    }

    /// Halves the count of recent events, so that stacks are taken again once a storm has passed.
    pub fn decay_event_count(&self) {
        self.recent_event_count.update(Relaxed, Relaxed, |count| count / 2);
    }

    /// Sorts the queued stacks into their groups.
    pub fn aggregate_samples(&self, env: &mut Env, context: &Context) {
        let mut groups = self.groups.lock();
        let samples = std::mem::take(&mut *self.queue.lock());
        let mut described = FxHashMap::default();
        for InvalidationSample { frames, count, is_exact, at_ns } in samples {
            let row = described.entry(frames).or_insert_with_key(|frames| {
                describe_stack(env, context, &mut groups.symbols, frames)
            });
            let row =
                if groups.by_stack.len() < MAX_GROUPS || groups.by_stack.contains_key(&row.stack) {
                    row
                } else {
                    &Invalidation { stack: vec!["(other stacks)".into()], ..Default::default() }
                };
            let group = groups.by_stack.entry(row.stack.clone()).or_insert_with(|| Group {
                row: Invalidation { first_ns: at_ns, ..row.clone() },
                sample_count: 0,
                is_exact,
            });
            group.row.count += count;
            group.row.last_ns = group.row.last_ns.max(at_ns);
            group.sample_count += 1;
            group.is_exact &= is_exact;
        }
    }

    pub fn clear(&self) {
        let mut groups = self.groups.lock();
        self.queue.lock().clear();
        groups.by_stack.clear();
        self.covered_count.store(self.get_total_count(), Relaxed);
        self.recent_event_count.store(0, Relaxed);
    }

    /// Returns a row for each stack, the most frequent first.
    pub fn build_rows(&self, env: &mut Env, context: &Context) -> Vec<Invalidation> {
        self.aggregate_samples(env, context);
        let build_row = |group: &Group| Invalidation {
            sampled: (!group.is_exact).then_some(group.sample_count),
            ..group.row.clone()
        };
        let mut rows: Vec<_> = self.groups.lock().by_stack.values().map(build_row).collect();
        rows.sort_by(|a, b| b.count.cmp(&a.count).then_with(|| a.stack.cmp(&b.stack)));
        // The events since the last stack most likely came from where most did.
        if let Some(most_frequent) = rows.first_mut() {
            most_frequent.count +=
                self.get_total_count().saturating_sub(self.covered_count.load(Relaxed));
        }
        rows
    }
}

/// The stack down to the application's first frame. Where that was called from matters little.
fn describe_stack(
    env: &mut Env,
    context: &Context,
    symbols: &mut Symbols,
    frames: &[StackFrame],
) -> Invalidation {
    let mut row = Invalidation::default();
    for &frame in frames {
        let Some(method) = symbols.method(env, context, frame.method) else { continue };
        if row.kind == Kind::Other {
            row.kind = method.runtime;
        }
        let site = context.registry.find_by_instruction(frame);
        if method.kind != FrameKind::Code && site.is_none() {
            continue;
        }
        let label = symbols.frame(context, frame, &method, site.as_deref()).label();
        let is_source =
            row.culprit.is_none() && matches!(method.owner, Owner::Application | Owner::Library);
        if is_source {
            row.culprit = Some(label.clone());
            row.library = method.library.as_deref().map(String::from);
        }
        if is_source || method.owner == Owner::Application || row.stack.len() < MAX_FRAMES_SHOWN {
            row.stack.push(label.clone());
        }
        if method.owner == Owner::Application {
            row.application_frame = (!is_source).then_some(label);
            break;
        }
    }
    row
}
