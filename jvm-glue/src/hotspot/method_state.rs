//! What the JIT compilers have done with a method.
//!
//! The JVM may free these structures at any moment. They are therefore read through
//! `/proc/self/mem`, where a stale address gives an error or a wrong number, and never a fault.

use super::flags::flag_is_on;
use super::vm_structs::field_offset;
use crate::MethodId;
use std::fs::File;
use std::os::unix::fs::FileExt;

/// HotSpot's `HugeMethodLimit`, which a product build fixes.
const HUGE_METHOD_BYTES: u32 = 8000;
/// Bounds the walk of a list that may change meanwhile.
const MAX_OSR_METHODS: usize = 256;

#[derive(Clone, Copy, Debug)]
pub struct MethodState {
    pub bytecode_bytes: u32,
    /// The highest compilation level of the method's code and its loops' (OSR), or 0 for none.
    pub tier: u8,
    /// How often its C2 code was made not entrant.
    pub deoptimizations: u32,
    pub is_too_large: bool,
}

/// The offsets of HotSpot's fields, and a handle on this process's memory.
pub struct MethodStateReader {
    memory: File,
    refuses_huge_methods: bool,
    code: usize,
    method_data: usize,
    const_method: usize,
    code_size: usize,
    constants: usize,
    pool_holder: usize,
    osr_head: usize,
    osr_link: usize,
    compiled_method: usize,
    level: usize,
    decompile_count: usize,
}

impl MethodStateReader {
    /// Returns None where the JVM or the platform lacks a part.
    pub fn open() -> Option<MethodStateReader> {
        Some(MethodStateReader {
            memory: File::open("/proc/self/mem").ok()?,
            refuses_huge_methods: flag_is_on(c"DontCompileHugeMethods"),
            code: field_offset(c"Method", c"_code")?,
            method_data: field_offset(c"Method", c"_method_data")?,
            const_method: field_offset(c"Method", c"_constMethod")?,
            code_size: field_offset(c"ConstMethod", c"_code_size")?,
            constants: field_offset(c"ConstMethod", c"_constants")?,
            pool_holder: field_offset(c"ConstantPool", c"_pool_holder")?,
            osr_head: field_offset(c"InstanceKlass", c"_osr_nmethods_head")?,
            osr_link: field_offset(c"nmethod", c"_osr_link")?,
            compiled_method: field_offset(c"CompiledMethod", c"_method")
                .or_else(|| field_offset(c"nmethod", c"_method"))?,
            level: field_offset(c"nmethod", c"_comp_level")?,
            decompile_count: field_offset(c"MethodData", c"_compiler_counters._nof_decompiles")
                .or_else(|| field_offset(c"MethodData", c"_nof_decompiles"))?,
        })
    }

    /// Returns the state of the method `id`, or None once its class has unloaded.
    pub fn read_state(&self, id: MethodId) -> Option<MethodState> {
        // Up to JDK 25, an id points at a cell that holds the method's address, or null.
        let method = self.read_pointer(id.raw() as usize, 0)?;
        let const_method = self.read_pointer(method, self.const_method)?;
        let bytecode_bytes = u16::from_ne_bytes(self.read(const_method, self.code_size)?).into();
        let holder =
            self.read_pointer(self.read_pointer(const_method, self.constants)?, self.pool_holder)?;
        let first_osr = self.read_pointer(holder, self.osr_head);
        let osr_code =
            std::iter::successors(first_osr, |&code| self.read_pointer(code, self.osr_link))
                .take(MAX_OSR_METHODS)
                .filter(|&code| self.read_pointer(code, self.compiled_method) == Some(method));
        let all_code = osr_code.chain(self.read_pointer(method, self.code));
        // The level is a little-endian integer whose width depends on the JDK.
        let levels = all_code.filter_map(|code| self.read(code, self.level)).map(|[level]| level);
        let tier = levels.filter(|&level| level <= 4).max().unwrap_or(0);
        let method_data = self.read_pointer(method, self.method_data);
        let decompile_count = method_data.and_then(|data| self.read(data, self.decompile_count));
        Some(MethodState {
            bytecode_bytes,
            tier,
            deoptimizations: decompile_count.map_or(0, u32::from_ne_bytes),
            is_too_large: self.refuses_huge_methods
                && bytecode_bytes > HUGE_METHOD_BYTES
                && tier == 0,
        })
    }

    /// Returns how often the method `id` was invoked, and how many backward branches it took, before
    /// the optimizing compiler's code took over. `release` is the JDK's feature release.
    pub fn read_counts(&self, id: MethodId, release: u32) -> Option<[u64; 2]> {
        let method = self.read_pointer(id.raw() as usize, 0)?;
        // Each structure has the two counters side by side. `MethodData` exports only a later field.
        let structures = [
            (
                field_offset(c"Method", c"_method_counters")?,
                field_offset(c"MethodCounters", c"_invocation_counter")?,
            ),
            (
                self.method_data,
                field_offset(c"MethodData", c"_tenure_traps")? - 4 * size_of::<u32>(),
            ),
        ];
        let flag_bits = if release < 15 { 3 } else { 1 };
        Some([0, size_of::<u32>()].map(|counter| {
            let counts = structures.iter().filter_map(|&(pointer, first)| {
                self.read(self.read_pointer(method, pointer)?, first + counter)
            });
            counts.map(|bytes| u64::from(u32::from_ne_bytes(bytes) >> flag_bits)).sum()
        }))
    }

    fn read<const N: usize>(&self, base: usize, offset: usize) -> Option<[u8; N]> {
        let mut bytes = [0; N];
        self.memory.read_exact_at(&mut bytes, base.checked_add(offset)? as u64).ok()?;
        Some(bytes)
    }

    /// Returns None for null.
    fn read_pointer(&self, base: usize, offset: usize) -> Option<usize> {
        self.read(base, offset).map(usize::from_ne_bytes).filter(|&address| address != 0)
    }
}
