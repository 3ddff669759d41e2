//! Each thread's calls in progress, for depth, self time and the time of calls that are still running.
//!
//! Stacks are found by Java thread id, so they follow a virtual thread from carrier to carrier.

use crate::support::clock;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

const SHARD_COUNT: usize = 256;
const BUCKET_COUNT: usize = 32;
const NONE: u32 = u32::MAX;

struct Frame {
    site_id: u32,
    /// How many calls of this site are in progress, with this one.
    depth: u32,
    /// The next frame further out whose site falls in the same bucket.
    outer_in_bucket: u32,
    /// The same, but of another site, so that a search skips a deep recursion in one step.
    other_site_in_bucket: u32,
    is_timed: bool,
    /// Whether a timed frame of the same site lies further out, and so covers this one's time.
    is_covered: bool,
    start: u64,
    /// Time in the timed calls that this one made.
    inner_ns: u64,
}

struct Stack {
    frames: Vec<Frame>,
    /// A hash table from site to its innermost frame, chained through the stack.
    innermost: [u32; BUCKET_COUNT],
}

impl Default for Stack {
    fn default() -> Stack {
        Stack { frames: Vec::new(), innermost: [NONE; BUCKET_COUNT] }
    }
}

/// Aligned so that threads do not share a cache line.
#[repr(align(128))]
struct Shard(Mutex<FxHashMap<u64, Stack>>);

pub struct ShadowStacks {
    shards: Box<[Shard]>,
}

impl Default for ShadowStacks {
    fn default() -> ShadowStacks {
        ShadowStacks { shards: (0..SHARD_COUNT).map(|_| Shard(Mutex::default())).collect() }
    }
}

pub struct PushedFrame {
    pub index: u32,
    pub depth: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CallTimes {
    pub total_ns: u64,
    pub self_ns: u64,
}

impl Frame {
    /// Its time up to `end`, and the part of it to charge to its site.
    fn times(&self, end: u64) -> (u64, CallTimes) {
        let elapsed = end.saturating_sub(self.start);
        let total_ns = if self.is_covered { 0 } else { elapsed };
        (elapsed, CallTimes { total_ns, self_ns: elapsed.saturating_sub(self.inner_ns) })
    }
}

impl Stack {
    #[inline]
    fn push(&mut self, site_id: u32, is_timed: bool, now: impl FnOnce() -> u64) -> PushedFrame {
        let bucket = &mut self.innermost[site_id as usize % BUCKET_COUNT];
        let index = self.frames.len() as u32;
        let outer_in_bucket = std::mem::replace(bucket, index);
        let at = |index: u32| self.frames.get(index as usize);
        let mut chain =
            std::iter::successors(at(outer_in_bucket), |outer| at(outer.other_site_in_bucket));
        let same_site = chain.find(|outer| outer.site_id == site_id);
        let in_run = at(outer_in_bucket).filter(|outer| outer.site_id == site_id);
        let other_site_in_bucket =
            in_run.map_or(outer_in_bucket, |outer| outer.other_site_in_bucket);
        let depth = same_site.map_or(1, |outer| outer.depth + 1);
        let is_covered = same_site.is_some_and(|outer| outer.is_timed || outer.is_covered);
        self.frames.reserve(1);
        let start = if is_timed { now() } else { 0 };
        self.frames.push(Frame {
            site_id,
            depth,
            outer_in_bucket,
            other_site_in_bucket,
            is_timed,
            is_covered,
            start,
            inner_ns: 0,
        });
        PushedFrame { index, depth }
    }

    /// Also drops what lies above `index`: calls whose exit was lost to a stack overflow.
    #[inline]
    fn pop(&mut self, index: usize, end: impl FnOnce() -> u64) -> Option<CallTimes> {
        let mut popped = None;
        while self.frames.len() > index {
            let frame = self.frames.pop()?;
            self.innermost[frame.site_id as usize % BUCKET_COUNT] = frame.outer_in_bucket;
            popped = Some(frame);
        }
        let popped = popped?;
        let times = popped.is_timed.then(|| popped.times(end()));
        if let Some(outer) = self.frames.last_mut() {
            outer.inner_ns += times.map_or(popped.inner_ns, |(elapsed, _)| elapsed);
        }
        times.map(|(_, times)| times)
    }
}

impl ShadowStacks {
    fn get_shard(&self, thread_id: u64) -> &Mutex<FxHashMap<u64, Stack>> {
        &self.shards[thread_id as usize % SHARD_COUNT].0
    }

    /// Begins a call of the site `site_id` on the thread `thread_id`.
    #[inline]
    pub(super) fn push_frame(&self, thread_id: u64, site_id: u32, is_timed: bool) -> PushedFrame {
        let mut stacks = self.get_shard(thread_id).lock();
        stacks.entry(thread_id).or_default().push(site_id, is_timed, clock::now)
    }

    /// Ends the call at `index`. It is charged only up to `end`, when its site became stack-sampled.
    #[inline]
    pub(super) fn pop_frame(
        &self,
        thread_id: u64,
        index: usize,
        end: Option<u64>,
    ) -> Option<CallTimes> {
        let mut stacks = self.get_shard(thread_id).lock();
        let times = stacks.get_mut(&thread_id)?.pop(index, || end.unwrap_or_else(clock::now));
        // An empty stack stays for the thread's next call, unless threads come and go too fast for the sweep.
        if index == 0 && stacks.len() > 4 {
            stacks.remove(&thread_id);
        }
        times
    }

    /// Frees the stacks of threads that are in no call, finished threads among them.
    pub fn remove_empty_stacks(&self) {
        for Shard(stacks) in &self.shards {
            let mut stacks = stacks.lock();
            stacks.retain(|_, stack| !stack.frames.is_empty());
            stacks.shrink_to_fit();
        }
    }

    /// Makes the calls in progress start now.
    pub fn restart_calls(&self) {
        for Shard(stacks) in &self.shards {
            let now = clock::now();
            for frame in stacks.lock().values_mut().flat_map(|stack| &mut stack.frames) {
                (frame.start, frame.inner_ns) = (now, 0);
            }
        }
    }

    /// Per site id, the time so far of its timed calls that are in progress. `get_end` returns when
    /// a site became stack-sampled.
    pub fn sum_calls_in_progress(
        &self,
        get_end: impl Fn(u32) -> Option<u64>,
    ) -> FxHashMap<u32, CallTimes> {
        let mut times = FxHashMap::<u32, CallTimes>::default();
        for Shard(stacks) in &self.shards {
            let now = clock::now();
            for stack in stacks.lock().values() {
                let mut inner_ns = 0;
                for frame in stack.frames.iter().rev() {
                    if frame.is_timed {
                        let (elapsed, so_far) = frame.times(get_end(frame.site_id).unwrap_or(now));
                        let time = times.entry(frame.site_id).or_default();
                        time.total_ns += so_far.total_ns;
                        time.self_ns += so_far.self_ns.saturating_sub(inner_ns);
                        inner_ns = elapsed;
                    } else {
                        inner_ns += frame.inner_ns;
                    }
                }
            }
        }
        times
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAME_BUCKET: u32 = 1 + BUCKET_COUNT as u32;

    #[test]
    fn recursion_is_counted_once_and_inner_calls_are_not_self_time() {
        let mut stack = Stack::default();
        assert_eq!(stack.push(1, true, || 0).depth, 1);
        assert_eq!(stack.push(SAME_BUCKET, false, || 10).depth, 1);
        assert_eq!(stack.push(1, true, || 20).depth, 2);
        assert_eq!(stack.pop(2, || 50), Some(CallTimes { total_ns: 0, self_ns: 30 }));
        assert_eq!(stack.pop(1, || 60), None);
        assert_eq!(stack.pop(0, || 100), Some(CallTimes { total_ns: 100, self_ns: 70 }));
    }

    #[test]
    fn a_lost_exit_leaves_no_wrong_depth() {
        let mut stack = Stack::default();
        for site_id in [1, 2, 2, 2] {
            stack.push(site_id, true, || 0);
        }
        stack.pop(1, || 5);
        assert_eq!(stack.push(2, true, || 6).depth, 1);
        assert_eq!(stack.push(1, true, || 7).depth, 2);
    }
}
