//! Exact call counts without atomic instructions or shared cache lines.
//!
//! A hot site has a *slot*, and each platform thread that calls it has a *countdown* for that slot:
//! 16 bits of initial count, the low 32 bits of the owner's thread id, and 16 bits of calls left.
//! Only the owner writes a countdown, and virtual threads use their carrier's.
//!
//! Slots come in *chunks*, and a thread gets a *block* of countdowns for a chunk when it first needs
//! one. `IndyscopeFilter` finds the block in the chunk's *directory*, which is indexed by thread id
//! and holds offsets from the *null block*. That block and slot 0 hold no countdown, so a thread
//! without a block and a site without a slot have every call sampled.

use super::map_words;
use crate::shim::bindings::filter;
use indyscope_jvm_glue::hotspot::OsThread;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::*};
use std::time::{Duration, Instant};

const DIRECTORY_SIZE: usize = filter::DIRECTORY_SIZE as usize;
const CHUNK_SIZE: usize = filter::CHUNK_SIZE as usize;
const CHUNK_COUNT: usize = 8;
const SLOT_COUNT: usize = CHUNK_COUNT * CHUNK_SIZE;
/// The word of each block that holds the id of its owner. Slots start after it.
const OWNER_INDEX: usize = 1;

/// A thread that was about to write a countdown when its slot was freed has long done so after this.
const QUARANTINE: Duration = Duration::from_secs(10);

type Block = &'static [AtomicU64];

#[derive(Default)]
pub struct ThreadCounterTable {
    memory: OnceLock<Option<Memory>>,
    allocations: Mutex<Allocations>,
}

struct Memory {
    null_block: Block,
    directories: &'static [AtomicU64],
    /// Per slot, the calls of the countdowns that have been replaced.
    flushed_counts: &'static [AtomicU64],
}

#[derive(Default)]
struct Allocations {
    /// Per chunk and owner, the block and the index of its directory entry.
    blocks: [FxHashMap<OsThread, (Block, usize)>; CHUNK_COUNT],
    /// Never unmapped, since a thread whose directory entry collides may still read them.
    free_blocks: Vec<Block>,
    last_slot: usize,
    free_slots: VecDeque<(u16, Instant)>,
}

fn count_calls(countdown: u64) -> u64 {
    (countdown >> 48).saturating_sub(countdown & 0xffff)
}

/// Empties `word` without dirtying a page that was never written.
fn take_word(word: &AtomicU64) -> u64 {
    if word.load(Relaxed) == 0 { 0 } else { word.swap(0, Relaxed) }
}

/// The chunk of `slot`, and its index in a block.
fn split_slot(slot: u16) -> (usize, usize) {
    (usize::from(slot) / CHUNK_SIZE, usize::from(slot) % CHUNK_SIZE)
}

impl ThreadCounterTable {
    fn get_memory(&self) -> Option<&Memory> {
        let map_memory = || {
            let words = map_words(CHUNK_SIZE + CHUNK_COUNT * DIRECTORY_SIZE + SLOT_COUNT)?;
            let (null_block, rest) = words.split_at(CHUNK_SIZE);
            let (directories, flushed_counts) = rest.split_at(CHUNK_COUNT * DIRECTORY_SIZE);
            Some(Memory { null_block, directories, flushed_counts })
        };
        self.memory.get_or_init(map_memory).as_ref()
    }

    /// The address of the null block, which the directories follow. `None` without address space.
    pub fn get_address(&self) -> Option<usize> {
        Some(self.get_memory()?.null_block.as_ptr().expose_provenance())
    }

    /// Returns a slot with no calls in it, or `None` while all are taken.
    pub fn allocate_slot(&self) -> Option<u16> {
        let (memory, mut allocations) = (self.get_memory()?, self.allocations.lock());
        let reusable = allocations.free_slots.pop_front_if(|(_, at)| at.elapsed() > QUARANTINE);
        if let Some((slot, _)) = reusable {
            let (chunk, index) = split_slot(slot);
            allocations.blocks[chunk].values().for_each(|(block, _)| _ = take_word(&block[index]));
            take_word(&memory.flushed_counts[usize::from(slot)]);
            return Some(slot);
        }
        let mut slots = allocations.last_slot + 1..SLOT_COUNT;
        allocations.last_slot = slots.find(|slot| slot % CHUNK_SIZE > OWNER_INDEX)?;
        Some(allocations.last_slot as u16)
    }

    pub fn free_slot(&self, slot: u16) {
        self.allocations.lock().free_slots.push_back((slot, Instant::now()));
    }

    /// Flushes this thread's countdown for `slot`, and restarts it at `interval`. Returns the number
    /// of calls flushed, or 0 if this thread, whose id is `carrier_id`, can have no block.
    pub fn reset_countdown(&self, slot: u16, carrier_id: u64, interval: u16) -> u64 {
        let (chunk, index) = split_slot(slot);
        let Some(memory) = self.get_memory() else { return 0 };
        let Some(block) = self.find_own_block(memory, chunk, carrier_id) else { return 0 };
        let call_count = count_calls(block[index].load(Relaxed));
        let owner = u64::from(carrier_id as u32) << filter::OWNER_SHIFT;
        // The countdown goes first, so that a reader may miss these calls for a moment but never sees them twice.
        block[index].store(u64::from(interval) << 48 | owner | u64::from(interval), Relaxed);
        memory.flushed_counts[usize::from(slot)].fetch_add(call_count, Release);
        call_count
    }

    fn find_own_block(&self, memory: &Memory, chunk: usize, carrier_id: u64) -> Option<Block> {
        let entry_index = chunk * DIRECTORY_SIZE + carrier_id as usize % DIRECTORY_SIZE;
        let offset = memory.directories[entry_index].load(Acquire) as usize;
        if offset == 0 {
            return self.allocate_block(memory, chunk, entry_index, carrier_id);
        }
        let address = memory.null_block.as_ptr().addr().wrapping_add(offset);
        // SAFETY: `allocate_block` made the offset from a block, and blocks are never unmapped.
        let block: Block = unsafe {
            std::slice::from_raw_parts(std::ptr::with_exposed_provenance(address), CHUNK_SIZE)
        };
        // Another live thread may have the entry. That is rare, and costs only speed.
        (block[OWNER_INDEX].load(Relaxed) == carrier_id).then_some(block)
    }

    #[cold]
    fn allocate_block(
        &self,
        memory: &Memory,
        chunk: usize,
        entry_index: usize,
        carrier_id: u64,
    ) -> Option<Block> {
        let (entry, mut allocations) = (&memory.directories[entry_index], self.allocations.lock());
        if entry.load(Relaxed) != 0 {
            return None;
        }
        // The operating system has reused the id of a thread that ended without an event.
        allocations.free_own_block(memory, chunk);
        let block = allocations.free_blocks.pop().or_else(|| map_words(CHUNK_SIZE))?;
        block[OWNER_INDEX].store(carrier_id, Relaxed);
        let offset =
            block.as_ptr().expose_provenance().wrapping_sub(memory.null_block.as_ptr().addr());
        entry.store(offset as u64, Release);
        allocations.blocks[chunk].insert(OsThread::current(), (block, entry_index));
        Some(block)
    }

    /// Flushes all countdowns of this thread, which is ending, and frees its blocks.
    pub fn free_own_blocks(&self) {
        if let Some(Some(memory)) = self.memory.get() {
            let mut allocations = self.allocations.lock();
            let last_chunk = allocations.last_slot / CHUNK_SIZE;
            (0..=last_chunk).for_each(|chunk| allocations.free_own_block(memory, chunk));
        }
    }

    /// A lower bound of [`Self::get_call_count`] that takes no lock.
    pub fn get_flushed_count(&self, slot: u16) -> u64 {
        self.get_memory().map_or(0, |memory| memory.flushed_counts[usize::from(slot)].load(Acquire))
    }

    /// The calls that the countdowns of `slot` have counted. Sampled calls are not among them.
    pub fn get_call_count(&self, slot: u16) -> u64 {
        let ((chunk, index), allocations) = (split_slot(slot), self.allocations.lock());
        let flushed_count = self.get_flushed_count(slot);
        let blocks = allocations.blocks[chunk].values();
        flushed_count
            + blocks.map(|(block, _)| count_calls(block[index].load(Relaxed))).sum::<u64>()
    }
}

impl Allocations {
    fn free_own_block(&mut self, memory: &Memory, chunk: usize) {
        let Some((block, entry_index)) = self.blocks[chunk].remove(&OsThread::current()) else {
            return;
        };
        block[OWNER_INDEX].store(0, Relaxed);
        let flushed_counts = &memory.flushed_counts[..=self.last_slot][chunk * CHUNK_SIZE..];
        for (countdown, flushed_count) in block.iter().zip(flushed_counts) {
            if let call_count @ 1.. = count_calls(take_word(countdown)) {
                flushed_count.fetch_add(call_count, Release);
            }
        }
        memory.directories[entry_index].store(0, Relaxed);
        self.free_blocks.push(block);
    }
}

#[test]
fn every_chunk_keeps_the_calls_of_a_thread_that_ends() {
    let table = ThreadCounterTable::default();
    let slots: Vec<u16> = std::iter::from_fn(|| table.allocate_slot()).collect();
    assert_eq!(slots.len(), SLOT_COUNT - CHUNK_COUNT * (OWNER_INDEX + 1));
    let (memory, carrier_id) = (table.get_memory().unwrap(), 7);
    for &slot in &slots {
        let (chunk, index) = split_slot(slot);
        table.reset_countdown(slot, carrier_id, 100);
        table.find_own_block(memory, chunk, carrier_id).unwrap()[index].fetch_sub(3, Relaxed);
    }
    assert!(table.find_own_block(memory, 0, carrier_id + DIRECTORY_SIZE as u64).is_none());
    assert!(slots.iter().all(|&slot| table.get_call_count(slot) == 3));
    table.free_own_blocks();
    assert!(slots.iter().all(|&slot| table.get_flushed_count(slot) == 3));
}
