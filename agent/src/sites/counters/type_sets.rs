//! The names of a site's types and the counts of its receivers, by the indices of `IndyscopeTypes`.

use crate::shim::bindings::types;
use crate::support::interner::Name;
use indyscope_profile::{OTHER_TYPES, TYPE_SET_LIMIT};
use parking_lot::Mutex;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// More than a profile names, so that the most frequent receivers need not be the first seen.
const NAMED_RECEIVERS: usize = types::NAMED_RECEIVERS as usize;
const _: () = assert!(types::NAMED_TYPES as usize == TYPE_SET_LIMIT);
/// After the named receivers come the others seen before, and then the others that were new.
const RECEIVER_COUNTS: usize = NAMED_RECEIVERS + 2;

#[derive(Default)]
pub struct TypeSets {
    names: Mutex<Vec<Entry>>,
    first_receiver: AtomicU64,
    later_receivers: OnceLock<Box<[AtomicU64]>>,
}

#[derive(Clone)]
struct Entry {
    position: u16,
    index: u8,
    name: Name,
}

impl TypeSets {
    /// Names the type at `index` in the set of the argument or result at `position`.
    pub fn set_name(&self, position: u16, index: u8, name: Name) {
        let mut names = self.names.lock();
        names.retain(|entry| (entry.position, entry.index) != (position, index));
        names.reserve_exact(1);
        names.push(Entry { position, index, name });
    }

    pub fn count_receiver(&self, index: usize, calls: u64) {
        let later = || {
            self.later_receivers
                .get_or_init(|| (1..RECEIVER_COUNTS).map(|_| AtomicU64::new(0)).collect())
        };
        let count = if index == 0 { Some(&self.first_receiver) } else { later().get(index - 1) };
        count.map(|count| count.fetch_add(calls, Relaxed));
    }

    /// How many receiver types have been counted, with all that have no name as one or two.
    pub fn get_receiver_count(&self) -> usize {
        self.counts().take_while(|count| count.load(Relaxed) > 0).count()
    }

    pub fn has_many_receivers(&self) -> bool {
        self.counts().nth(1).is_some_and(|count| count.load(Relaxed) > 0)
    }

    fn counts(&self) -> impl Iterator<Item = &AtomicU64> {
        std::iter::once(&self.first_receiver)
            .chain(self.later_receivers.get().into_iter().flatten())
    }

    pub fn clear(&self) {
        *self.names.lock() = Vec::new();
        self.counts().for_each(|count| count.store(0, Relaxed));
    }

    /// The `estimated_count` calls that passed no filter had the first receiver type.
    pub fn read(&self, estimated_count: u64) -> Types {
        // Counts first: a type is named before it is counted.
        let mut receiver_calls: Vec<u64> = self.counts().map(|count| count.load(Relaxed)).collect();
        receiver_calls[0] += estimated_count;
        Types { names: self.names.lock().clone(), receiver_calls }
    }
}

/// A site's types at one moment.
pub struct Types {
    names: Vec<Entry>,
    receiver_calls: Vec<u64>,
}

impl Types {
    /// In the order first seen, and ending in [`OTHER_TYPES`] if there were too many.
    pub fn at(&self, position: usize) -> Vec<String> {
        let mut names = Vec::new();
        for entry in self.names.iter().filter(|entry| usize::from(entry.position) == position) {
            let name =
                if usize::from(entry.index) < TYPE_SET_LIMIT { &entry.name } else { OTHER_TYPES };
            if !names.iter().any(|known| known == name) {
                names.push(name.to_owned());
            }
        }
        names
    }

    /// The receivers that have a name, with the calls that they stand for. Two classes may share a name.
    pub fn named_receivers(&self, position: usize) -> impl Iterator<Item = (&str, u64)> {
        let at_position =
            self.names.iter().filter(move |entry| usize::from(entry.position) == position);
        let named = at_position.filter(|entry| usize::from(entry.index) < NAMED_RECEIVERS);
        named
            .map(|entry| (&*entry.name, self.calls_at(entry.index.into())))
            .filter(|&(_, calls)| calls > 0)
    }

    /// The calls whose receiver found no room, and those among them whose type was new.
    pub fn other_receivers(&self) -> (u64, u64) {
        let new = self.calls_at(NAMED_RECEIVERS + 1);
        (self.calls_at(NAMED_RECEIVERS) + new, new)
    }

    fn calls_at(&self, index: usize) -> u64 {
        self.receiver_calls.get(index).copied().unwrap_or(0)
    }
}
