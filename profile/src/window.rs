//! What happened between two snapshots of one JVM.

use crate::units::{share, sum};
use crate::{
    Frame, Invalidation, Profile, Receiver, Samples, Site, SiteKey, Split, State, Timeline,
    UNLOADED_CLASSES,
};
use rustc_hash::FxHashMap;

impl Profile {
    /// This profile less an earlier snapshot of the same JVM, with findings of its own.
    ///
    /// Type sets and depths cannot be subtracted: a site that ran in the window keeps all of them.
    pub fn since(mut self, earlier: &Profile) -> Profile {
        // Only a reset turns the clock back, and then all that is here came after it.
        if self.process.profiled_ns < earlier.process.profiled_ns {
            return self;
        }
        let start_ns = earlier.process.profiled_ns;
        self.process.profiled_ns -= start_ns;
        subtract_sites(&mut self.sites, &earlier.sites, start_ns);
        subtract_invalidations(&mut self.invalidations, &earlier.invalidations, start_ns);
        self.timeline.subtract(&earlier.timeline, start_ns);
        self.samples.subtract(&earlier.samples);
        self.samples.nodes.iter_mut().for_each(|node| subtract(&mut node.last_ns, start_ns));
        self.analyze();
        self
    }
}

fn subtract(value: &mut u64, earlier: u64) {
    *value = value.saturating_sub(earlier);
}

fn subtract_sites(sites: &mut [Site], earlier: &[Site], start_ns: u64) {
    let by_id: FxHashMap<u32, usize> = sites.iter().map(|site| site.id).zip(0..).collect();
    // A site whose class was unloaded meanwhile has taken its counts into the row of its place.
    let folded = sites.iter().zip(0..).filter(|(site, _)| site.unloaded > 0);
    let by_key: FxHashMap<SiteKey, usize> =
        folded.map(|(site, index)| (SiteKey::of(site), index)).collect();
    let placeless = sites.iter().position(|site| &*site.class == UNLOADED_CLASSES);
    for old in earlier {
        let own = by_id.get(&old.id).or_else(|| by_key.get(&SiteKey::of(old)));
        if let Some(index) = own.copied().or(placeless) {
            sites[index].subtract(old);
        }
    }
    for site in sites {
        subtract(&mut site.linked_ns, start_ns);
        site.last_relink_ns =
            site.last_relink_ns.filter(|_| site.relinks > 0).map(|ns| ns.saturating_sub(start_ns));
    }
}

impl Site {
    fn subtract(&mut self, old: &Site) {
        let all_calls = self.calls;
        subtract(&mut self.calls, old.calls);
        subtract(&mut self.total_ns, old.total_ns);
        subtract(&mut self.self_ns, old.self_ns);
        subtract(&mut self.throws, old.throws);
        subtract(&mut self.nonlocal_returns, old.nonlocal_returns);
        subtract(&mut self.link_ns, old.link_ns);
        subtract(&mut self.relinks, old.relinks);
        subtract(&mut self.optimization.saved_ns, old.optimization.saved_ns);
        subtract(&mut self.optimization.predicted_saved_ns, old.optimization.predicted_saved_ns);
        self.self_ns = self.self_ns.min(self.total_ns);
        if let Some(split) = &mut self.split {
            split.subtract(&old.split.clone().unwrap_or_default(), self.total_ns);
        }
        for (field, samples) in &mut self.estimated {
            subtract(samples, old.estimated.get(field).copied().unwrap_or(0));
        }
        if let (Some(mean), Some(old_mean)) = (&mut self.mean_label, old.mean_label) {
            let labels = *mean * all_calls as f64 - old_mean * old.calls as f64;
            *mean = (labels / self.calls.max(1) as f64).clamp(0.0, self.labels.len() as f64);
        }
        if let (Some(cache), Some(old)) = (&mut self.optimization.cache, &old.optimization.cache) {
            subtract(&mut cache.hits, old.hits);
            subtract(&mut cache.misses, old.misses);
            subtract(&mut cache.invalidations, old.invalidations);
        }
        if let (Some(stub), Some(old)) = (&mut self.optimization.stub, &old.optimization.stub) {
            subtract(&mut stub.native_calls, old.native_calls);
            subtract(&mut stub.exits, old.exits);
        }
        self.subtract_receivers(old);
    }

    fn subtract_receivers(&mut self, old: &Site) {
        if self.calls == 0 && !self.calls_lower_bound {
            (self.state, self.max_depth) = (State::Uncalled, 0);
            (self.distinct_receivers, self.new_receiver_share, self.mean_label) =
                (None, None, None);
            self.receivers.clear();
            self.argument_types.clear();
            return self.result_types.clear();
        }
        let mut recent = self.receivers.clone();
        // Ruby's singleton classes share a name, so each earlier row is used once.
        let mut unused: Vec<&Receiver> = old.receivers.iter().collect();
        for receiver in &mut recent {
            let same = unused.iter().position(|old| old.type_name == receiver.type_name);
            subtract(&mut receiver.count, same.map_or(0, |same| unused.remove(same).count));
        }
        // Where no sample fell into the window, the shares of the whole run are the best guess.
        if recent.iter().any(|receiver| receiver.count > 0) {
            self.receivers = recent;
        }
        let counted = sum(self.receivers.iter().map(|receiver| receiver.count));
        if counted != self.calls {
            for receiver in &mut self.receivers {
                receiver.count =
                    (share(receiver.count, counted) * self.calls as f64).round() as u64;
            }
        }
        self.receivers.retain(|receiver| receiver.count > 0);
        if !self.receivers.is_empty() && !self.has_unnamed_receivers() {
            (self.distinct_receivers, self.new_receiver_share) = (None, None);
            self.state = State::NoReceiver;
        }
        self.recompute_state();
    }
}

impl Split {
    /// The parts are estimates, so they are cut to fit the total.
    fn subtract(&mut self, old: &Split, total_ns: u64) {
        let part = |now: u64, old: u64, most: u64| now.saturating_sub(old).min(most);
        self.waiting_ns = part(self.waiting_ns, old.waiting_ns, total_ns);
        self.dispatch_ns = part(self.dispatch_ns, old.dispatch_ns, total_ns - self.waiting_ns);
        self.running_ns = total_ns - self.waiting_ns - self.dispatch_ns;
        self.fallback_ns = part(self.fallback_ns, old.fallback_ns, self.dispatch_ns);
        self.self_waiting_ns = part(self.self_waiting_ns, old.self_waiting_ns, self.waiting_ns);
    }
}

fn subtract_invalidations(groups: &mut Vec<Invalidation>, earlier: &[Invalidation], start_ns: u64) {
    let earlier: FxHashMap<_, _> =
        earlier.iter().map(|old| ((old.kind, &old.stack), old)).collect();
    groups.retain_mut(|group| {
        if let Some(old) = earlier.get(&(group.kind, &group.stack)).copied() {
            let old_stacks = old.sampled.unwrap_or(old.count);
            group.sampled = group.sampled.map(|stacks| stacks.saturating_sub(old_stacks));
            // A scaled count drifts even when its line no longer runs.
            let has_run = group.last_ns > old.last_ns;
            group.count = if has_run { group.count.saturating_sub(old.count) } else { 0 };
        }
        subtract(&mut group.first_ns, start_ns);
        subtract(&mut group.last_ns, start_ns);
        group.count > 0
    });
    groups.sort_by_key(|group| std::cmp::Reverse(group.count));
}

impl Timeline {
    fn subtract(&mut self, earlier: &Timeline, start_ns: u64) {
        let mut old = Timeline { bucket_ns: self.bucket_ns, ..Timeline::default() };
        old.absorb(earlier.clone());
        let past = start_ns.checked_div(self.bucket_ns).unwrap_or(0) as usize;
        let subtract_series = |values: &mut Vec<u64>, old: &[u64]| {
            values.iter_mut().zip(old).for_each(|(value, old)| subtract(value, *old));
            values.drain(..past.min(values.len()));
        };
        for (values, old) in self.series_mut().into_iter().zip(old.series_mut()) {
            subtract_series(values, old);
        }
        self.relinks_by_site.retain_mut(|series| {
            let old = old.relinks_by_site.iter().find(|old| old.has_same_site(series));
            subtract_series(&mut series.relinks, old.map_or(&[], |old| &old.relinks));
            series.relinks.iter().any(|&count| count > 0)
        });
    }
}

impl Samples {
    fn subtract(&mut self, earlier: &Samples) {
        subtract(&mut self.count, earlier.count);
        subtract(&mut self.cpu_ns, earlier.cpu_ns);
        // A class that is loaded again gives equal frames. The first node of a path stands for all.
        let mut first_of: FxHashMap<(Option<usize>, Option<&Frame>), usize> = FxHashMap::default();
        let mut firsts: Vec<usize> = Vec::with_capacity(self.nodes.len());
        for index in 0..self.nodes.len() {
            let step = (self.parent(index).map(|parent| firsts[parent]), self.stack(index).next());
            firsts.push(*first_of.entry(step).or_insert(index));
        }
        // A node that has been pruned since has left its time with its nearest caller that stayed.
        let mut heirs: Vec<(Option<usize>, bool)> = Vec::with_capacity(earlier.nodes.len());
        let mut debts = vec![[0u64; 3]; self.nodes.len()];
        for (index, old) in earlier.nodes.iter().enumerate() {
            let (caller, stayed) =
                earlier.parent(index).map_or((None, true), |parent| heirs[parent]);
            let counterpart =
                first_of.get(&(caller, earlier.stack(index).next())).filter(|_| stayed);
            let heir = counterpart.copied().or(caller);
            heirs.push((heir, counterpart.is_some()));
            if let Some(heir) = heir {
                add(&mut debts[heir], [old.running_ns, old.dispatch_ns, old.waiting_ns]);
            }
        }
        let mut times = vec![[0u64; 3]; self.nodes.len()];
        for index in (0..self.nodes.len()).rev() {
            let (parent, node) = (self.parent(index), &mut self.nodes[index]);
            add(&mut times[firsts[index]], [node.running_ns, node.dispatch_ns, node.waiting_ns]);
            let less = |a: [u64; 3], b: [u64; 3]| [0, 1, 2].map(|at| a[at].saturating_sub(b[at]));
            [node.running_ns, node.dispatch_ns, node.waiting_ns] = less(times[index], debts[index]);
            // One that was pruned and has grown again cannot pay all.
            let unpaid = less(debts[index], times[index]);
            if let Some(parent) = parent {
                add(&mut debts[firsts[parent]], unpaid);
            }
        }
    }
}

fn add(times: &mut [u64; 3], more: [u64; 3]) {
    times.iter_mut().zip(more).for_each(|(time, more)| *time = time.saturating_add(more));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::StackNode;

    /// Each node is its parent, its method and its time.
    fn tree(nodes: &[(Option<u32>, &str, u64)]) -> Samples {
        let mut samples = Samples::default();
        for (&(parent, method, running_ns), frame) in nodes.iter().zip(0..) {
            samples.frames.push(Frame { method: method.into(), ..Frame::default() });
            samples.nodes.push(StackNode { parent, frame, running_ns, ..StackNode::default() });
        }
        samples
    }

    fn times_since(earlier: Samples, mut now: Samples) -> Vec<u64> {
        now.subtract(&earlier);
        now.nodes.iter().map(|node| node.running_ns).collect()
    }

    #[test]
    fn equal_frames_of_a_reloaded_class_lose_their_earlier_time_together() {
        let twice =
            |second| tree(&[(None, "main", 1), (Some(0), "run", 50), (Some(0), "run", second)]);
        assert_eq!(times_since(twice(5), twice(8)), [0, 3, 0]);
    }

    #[test]
    fn a_pruned_node_is_subtracted_from_the_caller_that_took_its_time() {
        let earlier = tree(&[(None, "main", 1), (Some(0), "gone", 20), (Some(0), "back", 30)]);
        let now = tree(&[(None, "main", 1 + 20 + 30 + 9), (Some(0), "back", 4)]);
        assert_eq!(times_since(earlier, now), [13, 0]);
    }

    #[test]
    fn a_site_that_has_lost_its_place_is_subtracted_from_the_row_without_one() {
        let earlier = [Site { id: 1, class: "Script".into(), calls: 100, ..Site::default() }];
        let class = UNLOADED_CLASSES.into();
        let mut sites = [Site { id: 2, class, unloaded: 9, calls: 130, ..Site::default() }];
        subtract_sites(&mut sites, &earlier, 0);
        assert_eq!(sites[0].calls, 30);
    }
}
