//! The state of the JIT compilers, read without `java.management`, which a runtime image may lack.

use super::vm_structs::{field_offset, read, static_address};
use std::ffi::CStr;
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, Default)]
pub struct CodeCache {
    pub reserved_bytes: u64,
    /// The JVM commits memory as the cache grows and never gives it back, so this is the high-water mark.
    pub committed_bytes: u64,
    /// Whether the heaps that hold compiled methods have all grown to their limit.
    pub reached_limit: bool,
}

pub fn code_cache() -> Option<CodeCache> {
    let length = field_offset(c"GrowableArrayBase", c"_len")
        .or_else(|| field_offset(c"GenericGrowableArray", c"_len"))?;
    let (data, memory) =
        (field_offset(c"GrowableArray<int>", c"_data")?, field_offset(c"CodeHeap", c"_memory")?);
    let space = |field| field_offset(c"VirtualSpace", field).map(|offset| memory + offset);
    let (low, high, limit) = (space(c"_low")?, space(c"_high")?, space(c"_high_boundary")?);
    // SAFETY: the array and its heaps are made when the JVM starts and stay.
    let heaps: Vec<(u64, u64)> = unsafe {
        let heaps: usize = read(static_address(c"CodeCache", c"_heaps")?);
        let (count, first): (i32, usize) = (read(heaps + length), read(heaps + data));
        let sizes = |heap: usize| {
            let start: u64 = read(heap + low);
            (read::<u64>(heap + high) - start, read::<u64>(heap + limit) - start)
        };
        (0..count as usize).map(|index| sizes(read(first + index * size_of::<usize>()))).collect()
    };
    // A segmented cache has a heap for the JVM's own stubs, which need not fill for compiling to stop.
    let method_heaps = heaps.len().saturating_sub(1).max(1);
    Some(CodeCache {
        reserved_bytes: heaps.iter().map(|&(_, reserved)| reserved).sum(),
        committed_bytes: heaps.iter().map(|&(committed, _)| committed).sum(),
        reached_limit: heaps
            .iter()
            .filter(|&&(committed, reserved)| committed >= reserved / 100 * 98)
            .count()
            >= method_heaps,
    })
}

/// The time that the compilers have taken so far. Unknown under `-XX:-UsePerfData` and `-Xint`.
pub fn compile_time_ns() -> Option<u64> {
    static COUNTER: OnceLock<Option<usize>> = OnceLock::new();
    // SAFETY: the counter is 64 bits wide, and the JVM keeps its memory mapped until the process ends.
    COUNTER
        .get_or_init(|| performance_counter(c"java.ci.totalTime"))
        .map(|address| unsafe { read(address) })
}

/// The time that the JVM has spent in safepoints so far. Unknown under `-XX:-UsePerfData`.
pub fn safepoint_time_ns() -> Option<u64> {
    static COUNTER: OnceLock<Option<usize>> = OnceLock::new();
    // SAFETY: the counter is 64 bits wide, and the JVM keeps its memory mapped until the process ends.
    COUNTER
        .get_or_init(|| performance_counter(c"sun.rt.safepointTime"))
        .map(|address| unsafe { read(address) })
}

/// Returns the number of classes loaded and unloaded so far, and the bytes of metaspace in use at
/// the last collection. Each is 0 under `-XX:-UsePerfData`.
pub fn read_class_counters() -> [u64; 3] {
    static COUNTERS: OnceLock<[Option<usize>; 3]> = OnceLock::new();
    let names = [c"java.cls.loadedClasses", c"java.cls.unloadedClasses", c"sun.gc.metaspace.used"];
    // SAFETY: the counters are 64 bits wide, and the JVM keeps them mapped until the process ends.
    let read_counter = |address: Option<usize>| address.map_or(0, |at| unsafe { read(at) });
    COUNTERS.get_or_init(|| names.map(performance_counter)).map(read_counter)
}

/// Finds one of the counters that `jstat` shows.
fn performance_counter(name: &CStr) -> Option<usize> {
    let header = |field| field_offset(c"PerfDataPrologue", field);
    let entry_field = |field| field_offset(c"PerfDataEntry", field);
    let (length, name_offset, data_offset) =
        (entry_field(c"entry_length")?, entry_field(c"name_offset")?, entry_field(c"data_offset")?);
    // SAFETY: the prologue counts only finished entries, and each holds the offsets of its own parts.
    unsafe {
        let prologue = Some(read::<usize>(static_address(c"PerfMemory", c"_prologue")?))
            .filter(|&start| start != 0)?;
        let beyond = |base: usize, field: usize| base + read::<i32>(base + field) as usize;
        let count: i32 = read(prologue + header(c"num_entries")?);
        let mut entry = beyond(prologue, header(c"entry_offset")?);
        for _ in 0..count {
            if CStr::from_ptr(beyond(entry, name_offset) as *const _) == name {
                return Some(beyond(entry, data_offset));
            }
            entry = beyond(entry, length);
        }
    }
    None
}

static CODE_BOUNDS: OnceLock<std::ops::Range<usize>> = OnceLock::new();

/// Looks up what [`holds_compiled_code`] needs, which a signal handler cannot do.
pub(super) fn find_code_bounds() {
    // SAFETY: both variables are pointers that the JVM sets when it starts.
    let bound =
        |field| static_address(c"CodeCache", field).map_or(0, |address| unsafe { read(address) });
    CODE_BOUNDS.get_or_init(|| bound(c"_low_bound")..bound(c"_high_bound"));
}

pub(super) fn holds_compiled_code(address: usize) -> bool {
    CODE_BOUNDS.get().is_some_and(|bounds| bounds.contains(&address))
}
