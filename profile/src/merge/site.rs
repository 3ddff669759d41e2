//! Two records of one site, added up.

use super::{add, combine};
use crate::names::normalize_in_place;
use crate::units::{share, sum};
use crate::{OTHER_TYPES, Optimization, Receiver, Site, State, TYPE_SET_LIMIT};

/// More receivers are kept than one profile names, so that a fleet's most frequent ones stay.
const RECEIVER_LIMIT: usize = 32;

impl Site {
    /// Adds another record of the same [`SiteKey`](crate::SiteKey) to this one, which keeps its id.
    pub fn absorb(&mut self, mut other: Site) {
        self.normalize_type_names();
        other.normalize_type_names();
        self.add(other);
        self.recompute_state();
    }

    pub(super) fn normalize_type_names(&mut self) {
        let receivers = self.receivers.iter_mut().map(|receiver| &mut receiver.type_name);
        let components = self.components.iter_mut().flat_map(|component| &mut component.types);
        let arguments = self.argument_types.iter_mut().flatten();
        let types = receivers.chain(components).chain(arguments).chain(&mut self.result_types);
        types.for_each(normalize_in_place);
    }

    pub(super) fn add(&mut self, other: Site) {
        if self.class != other.class || self.method != other.method || self.file != other.file {
            [&mut self.class, &mut self.method]
                .into_iter()
                .chain(&mut self.file)
                .for_each(normalize_in_place);
        }
        let weight = share(other.calls, self.calls.saturating_add(other.calls));
        let weigh = |mean: &mut f64, more: f64| *mean += (more - *mean) * weight;
        combine(&mut self.mean_label, other.mean_label, weigh);
        combine(&mut self.new_receiver_share, other.new_receiver_share, weigh);
        self.absorb_metrics(&other);
        self.absorb_types(&other);
        self.optimization.absorb(other.optimization);
        self.unwrapped = self.unwrapped.take().or(other.unwrapped);
        self.cache_limit = self.cache_limit.take().or(other.cache_limit);
        for (field, samples) in other.estimated {
            add(self.estimated.entry(field).or_default(), samples);
        }
    }

    /// Orders the receivers, and sets the state by all of them.
    pub(crate) fn recompute_state(&mut self) {
        self.receivers.sort_by_key(|receiver| {
            (receiver.type_name == OTHER_TYPES, std::cmp::Reverse(receiver.count))
        });
        if !self.receivers.is_empty() {
            self.state = self.state.max(State::of_receivers(self.receiver_count()));
        }
    }

    fn absorb_metrics(&mut self, other: &Site) {
        // A profile without a split knows of no dispatch or waiting: its time counts as running.
        combine(&mut self.split, other.split.clone(), |split, more| {
            add(&mut split.dispatch_ns, more.dispatch_ns);
            add(&mut split.waiting_ns, more.waiting_ns);
            add(&mut split.fallback_ns, more.fallback_ns);
            add(&mut split.self_waiting_ns, more.self_waiting_ns);
            split.dispatch_unknown |= more.dispatch_unknown;
        });
        add(&mut self.calls, other.calls);
        add(&mut self.total_ns, other.total_ns);
        add(&mut self.self_ns, other.self_ns);
        add(&mut self.throws, other.throws);
        add(&mut self.nonlocal_returns, other.nonlocal_returns);
        add(&mut self.link_ns, other.link_ns);
        add(&mut self.relinks, other.relinks);
        add(&mut self.unloaded, other.unloaded);
        self.calls_lower_bound |= other.calls_lower_bound;
        self.linked_unprofiled |= other.linked_unprofiled;
        self.linked_ns = self.linked_ns.min(other.linked_ns);
        self.max_depth = self.max_depth.max(other.max_depth);
        self.last_relink_ns = self.last_relink_ns.max(other.last_relink_ns);
        if let Some(split) = &mut self.split {
            split.running_ns =
                self.total_ns.saturating_sub(sum([split.dispatch_ns, split.waiting_ns]));
        }
    }

    fn absorb_types(&mut self, other: &Site) {
        self.state = self.state.max(other.state);
        self.distinct_receivers = self.distinct_receivers.max(other.distinct_receivers);
        add_receivers(&mut self.receivers, &other.receivers);
        let arguments = self.argument_types.len().max(other.argument_types.len());
        self.argument_types.resize(arguments, Vec::new());
        for (types, more) in self.argument_types.iter_mut().zip(&other.argument_types) {
            add_types(types, more);
        }
        add_types(&mut self.result_types, &other.result_types);
        for more in &other.components {
            match self.components.iter_mut().find(|component| component.name == more.name) {
                Some(component) => add_types(&mut component.types, &more.types),
                None => self.components.push(more.clone()),
            }
        }
    }
}

fn add_receivers(receivers: &mut Vec<Receiver>, more: &[Receiver]) {
    for (index, receiver) in more.iter().enumerate() {
        // Two lambdas of one class have one stable name. They stay two, matched by their rank.
        let name = &*receiver.type_name;
        let rank =
            more.iter().take(index.min(RECEIVER_LIMIT)).filter(|r| r.type_name == name).count();
        let position = |name: &str, rank| {
            (0..receivers.len()).filter(|&at| receivers[at].type_name == name).nth(rank)
        };
        let (known, name) = match position(name, rank) {
            None if receivers.len() >= RECEIVER_LIMIT => (position(OTHER_TYPES, 0), OTHER_TYPES),
            known => (known, name),
        };
        match known {
            Some(known) => add(&mut receivers[known].count, receiver.count),
            None => receivers.push(Receiver { type_name: name.into(), count: receiver.count }),
        }
    }
}

fn add_types(types: &mut Vec<String>, more: &[String]) {
    for name in more {
        if !types.contains(name) && types.last().is_none_or(|last| last != OTHER_TYPES) {
            types.push(if types.len() < TYPE_SET_LIMIT {
                name.clone()
            } else {
                OTHER_TYPES.into()
            });
        }
    }
}

impl Optimization {
    fn absorb(&mut self, other: Optimization) {
        if other.kind > self.kind || self.reason.is_empty() {
            (self.kind, self.reason) = (self.kind.max(other.kind), other.reason);
            self.reason_code = other.reason_code;
        }
        add(&mut self.saved_ns, other.saved_ns);
        add(&mut self.predicted_saved_ns, other.predicted_saved_ns);
        self.cacheable |= other.cacheable;
        combine(&mut self.cache, other.cache, |cache, more| {
            add_types(&mut cache.entries, &more.entries);
            add(&mut cache.hits, more.hits);
            add(&mut cache.misses, more.misses);
            add(&mut cache.invalidations, more.invalidations);
        });
        combine(&mut self.stub, other.stub, |stub, more| {
            let weight = share(more.native_calls, sum([stub.native_calls, more.native_calls]));
            combine(&mut stub.gain, more.gain, |gain, more| *gain += (more - *gain) * weight);
            stub.versions = stub.versions.saturating_add(more.versions);
            stub.break_even_calls = stub.break_even_calls.max(more.break_even_calls);
            add(&mut stub.code_bytes, more.code_bytes);
            add(&mut stub.compile_ns, more.compile_ns);
            add(&mut stub.native_calls, more.native_calls);
            add(&mut stub.exits, more.exits);
        });
    }
}
