//! HotSpot's `-XX` flags.

use super::vm_structs::{field_offset, read, read_name, static_address, type_size};
use std::ffi::CStr;

fn value_address(name: &CStr) -> Option<usize> {
    let (name_field, value_field) =
        (field_offset(c"JVMFlag", c"_name")?, field_offset(c"JVMFlag", c"_addr")?);
    let size = type_size(c"JVMFlag")?;
    // SAFETY: `flags` points at `numFlags` entries, which last as long as the JVM.
    unsafe {
        let first: usize = read(static_address(c"JVMFlag", c"flags")?);
        let count: usize = read(static_address(c"JVMFlag", c"numFlags")?);
        let flag = (0..count)
            .map(|index| first + index * size)
            .find(|flag| read_name(flag + name_field) == Some(name));
        Some(read(flag? + value_field))
    }
}

pub fn flag_is_on(name: &CStr) -> bool {
    // SAFETY: every flag has at least one byte.
    value_address(name).is_some_and(|address| unsafe { read::<u8>(address) } != 0)
}

/// The value of the string flag `name`, or `None` if it is unset or this JVM has no such flag.
pub fn get_text_flag(name: &CStr) -> Option<&'static CStr> {
    // SAFETY: a string flag holds null or a string that lasts as long as the JVM.
    unsafe { read_name(value_address(name)?) }
}

/// Whether any JVMTI agent has acquired the capabilities for breakpoints or local variables.
pub fn has_debugger_agent() -> bool {
    // SAFETY: the field is a boolean.
    static_address(c"JvmtiExport", c"_can_access_local_variables")
        .is_some_and(|address| unsafe { read::<u8>(address) } != 0)
}

/// Whether the flags keep the optimizing compiler, which is tier 4, from running.
pub fn is_quick_compiler_only() -> bool {
    // SAFETY: the flag is a little-endian integer of at least 32 bits.
    let last_tier = value_address(c"TieredStopAtLevel").map(|at| unsafe { read::<i32>(at) });
    flag_is_on(c"TieredCompilation") && last_tier.is_some_and(|tier| tier < 4)
}

/// Makes the compilers record which inlined method each instruction came from, and not only at
/// safepoints. Without that, a stack taken from a signal lacks the inlined callees.
pub fn record_inlined_frames() {
    if let Some(address) = value_address(c"DebugNonSafepoints") {
        // SAFETY: the flag is a boolean, which each compilation reads once as it begins.
        unsafe { (address as *mut u8).write_volatile(1) };
    }
}
