//! The tables in which HotSpot tells debuggers where its fields are.

use std::ffi::{CStr, c_char};

/// The address of something that `libjvm` exports.
pub(super) fn symbol(name: &CStr) -> Option<usize> {
    // SAFETY: both calls only look up names. The second finds a `libjvm` that a host program loaded privately.
    let address = unsafe {
        let mut address = libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr());
        if address.is_null() {
            let library = libc::dlopen(c"libjvm.so".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
            if !library.is_null() {
                address = libc::dlsym(library, name.as_ptr());
            }
        }
        address
    };
    (!address.is_null()).then_some(address as usize)
}

/// # Safety
/// `address` holds a `T` of HotSpot's.
pub(super) unsafe fn read<T: Copy>(address: usize) -> T {
    // SAFETY: as the caller promises. Volatile, since the JVM may be writing.
    unsafe { (address as *const T).read_volatile() }
}

/// # Safety
/// `address` holds null or a pointer to a string that lives as long as the JVM.
pub(super) unsafe fn read_name(address: usize) -> Option<&'static CStr> {
    // SAFETY: as the caller promises.
    unsafe { read::<*const c_char>(address).as_ref().map(|start| CStr::from_ptr(start)) }
}

fn exported(name: &CStr) -> Option<usize> {
    // SAFETY: every `gHotSpotVM...` variable is a pointer or a 64-bit number.
    symbol(name).map(|address| unsafe { read(address) })
}

/// The rows of a table, which ends at a row without a type name.
fn rows(
    table: &CStr,
    stride: &CStr,
    type_name: &CStr,
) -> Option<impl Iterator<Item = (usize, &'static CStr)> + use<>> {
    let (table, stride, type_name) = (exported(table)?, exported(stride)?, exported(type_name)?);
    // SAFETY: the rows up to and including the last one exist.
    Some(
        (table..)
            .step_by(stride)
            .map_while(move |row| Some((row, unsafe { read_name(row + type_name) }?))),
    )
}

fn field_column(type_name: &CStr, field: &CStr, column: &CStr) -> Option<usize> {
    let (name_column, column) =
        (exported(c"gHotSpotVMStructEntryFieldNameOffset")?, exported(column)?);
    let mut rows = rows(
        c"gHotSpotVMStructs",
        c"gHotSpotVMStructEntryArrayStride",
        c"gHotSpotVMStructEntryTypeNameOffset",
    )?;
    // SAFETY: both columns lie within a row.
    unsafe {
        let (row, _) = rows.find(|&(row, owner)| {
            owner == type_name && read_name(row + name_column) == Some(field)
        })?;
        Some(read(row + column))
    }
}

pub(super) fn field_offset(type_name: &CStr, field: &CStr) -> Option<usize> {
    field_column(type_name, field, c"gHotSpotVMStructEntryOffsetOffset")
}

pub(super) fn static_address(type_name: &CStr, field: &CStr) -> Option<usize> {
    field_column(type_name, field, c"gHotSpotVMStructEntryAddressOffset")
}

pub(super) fn type_size(type_name: &CStr) -> Option<usize> {
    let column = exported(c"gHotSpotVMTypeEntrySizeOffset")?;
    let mut rows = rows(
        c"gHotSpotVMTypes",
        c"gHotSpotVMTypeEntryArrayStride",
        c"gHotSpotVMTypeEntryTypeNameOffset",
    )?;
    // SAFETY: the column lies within a row.
    rows.find(|&(_, name)| name == type_name).map(|(row, _)| unsafe { read(row + column) })
}
