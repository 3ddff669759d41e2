//! What a stub returns.
//!
//! A word whose top 16 bits are not [`TAG`] is the method's result. Otherwise its low two bits say
//! what the caller does next. A call starts with token 0:
//!
//! ```text
//! word = stub(0, inputs)
//! while word >>> 48 == TAG:
//!     EXIT:        return original(arguments)
//!     SUSPENDED:   word = stub(word, inputs)
//!     NEEDS_ARRAY: inputs[index(word)] = new T[payload(word)]; word = stub(0, inputs)
//!     ESCAPED:     word = stub(word, inputs); break
//! store the outputs; return word
//! ```

pub const TAG: u64 = 0xFFF5;
pub const KIND_MASK: u64 = 3;

/// The stub took a side exit, and the original method must run. None of its stores has become
/// visible. [`index`] is into [`Stub::exits`](crate::Stub::exits).
pub const EXIT: u64 = 0;
/// The slice is used up. Let a safepoint happen, then call again with this word as the token and
/// the same inputs. A token is good once, on any thread, and its memory is freed by using it.
pub const SUSPENDED: u64 = 1;
/// Nothing has happened yet. Allocate input [`index`] with [`payload`] elements and start again.
/// If that fails, run the original.
pub const NEEDS_ARRAY: u64 = 2;
/// The result itself starts with [`TAG`]. Call again with this word as the token to get it.
pub const ESCAPED: u64 = 3;

/// `None` for a result, else one of the four kinds.
pub fn kind(word: u64) -> Option<u64> {
    (word >> 48 == TAG).then_some(word & KIND_MASK)
}

/// Bits 2 to 15.
pub fn index(word: u64) -> usize {
    usize::from(word as u16 >> 2)
}

/// Bits 16 to 47.
pub fn payload(word: u64) -> i32 {
    (word >> 16) as i32
}

/// The status of this `kind`, with this [`index`] and no payload.
pub(crate) fn make_status(kind: u64, index: usize) -> u64 {
    TAG << 48 | (index as u64) << 2 | kind
}

/// A status of this `kind` that owns `value`. Linux hands out addresses above 48 bits only on request.
pub(crate) fn make_token<T>(value: T, kind: u64) -> u64 {
    const { assert!(align_of::<T>() as u64 > KIND_MASK) };
    TAG << 48 | Box::into_raw(Box::new(value)) as u64 | kind
}

/// # Safety
/// [`make_token`] made `token` from a `T`, and it is used once.
pub(crate) unsafe fn take_token<T>(token: u64) -> T {
    // SAFETY: as the caller promises.
    *unsafe { Box::from_raw((token & ((1 << 48) - 1 - KIND_MASK)) as *mut T) }
}
