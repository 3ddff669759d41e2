//! Private copies of array inputs. Other threads see none of a stub's stores to a copy, so a side
//! exit just discards it. After a result, exactly the elements that were stored are written back.
//!
//! The copy of a written array is preceded by its dirty map: a store to element `i` also sets the
//! byte at `address - 1 - i` to 1.

use std::cell::Cell;
use std::ops::Range;

use crate::{Primitive, status};

/// A thread keeps a buffer of up to this size for its next call.
const MAX_CACHED_BYTES: usize = 256 << 10;
const ALIGNMENT: usize = size_of::<u64>();

thread_local!(static CACHED_BUFFER: Cell<Vec<u64>> = const { Cell::new(Vec::new()) });

/// Access to the arrays on the Java heap. `ordinal` counts the arrays that are copied, in the order
/// of the inputs.
pub trait HeapArrays {
    /// Copies the first `length` elements of array `ordinal` to `destination`.
    ///
    /// # Safety
    /// The array has `length` elements of type `element`, and `destination` has room for them.
    unsafe fn read(
        &mut self,
        ordinal: usize,
        element: Primitive,
        length: usize,
        destination: *mut u8,
    );

    /// Stores the elements at `source` in `range` of array `ordinal`, and in no other element.
    ///
    /// # Safety
    /// `range` is within the array, and `source` points at that many elements of type `element`.
    unsafe fn write(
        &mut self,
        ordinal: usize,
        element: Primitive,
        range: Range<usize>,
        source: *const u8,
    );
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WriteBack {
    Never,
    DirtyElements,
    /// The caller allocated the array for this call, so it starts zeroed and no other thread sees it.
    AllElements,
}

#[derive(Clone, Copy)]
pub(crate) struct CopiedArray {
    /// Its index among the stub's inputs.
    pub input: usize,
    /// The index of the word that takes its address. The next word holds its length.
    pub word: usize,
    pub element: Primitive,
    pub is_read: bool,
    pub write_back: WriteBack,
}

impl CopiedArray {
    /// A new array that is not allocated yet has length -1.
    fn length(&self, words: &[u64]) -> usize {
        (words[self.word + 1] as i32).max(0) as usize
    }

    /// The sizes in bytes of the dirty map and of the elements, each padded.
    fn extent(&self, words: &[u64]) -> (usize, usize) {
        let length = self.length(words);
        let dirty_bytes = if self.write_back == WriteBack::DirtyElements { length } else { 0 };
        let element_bytes = length * self.element.size();
        (dirty_bytes.next_multiple_of(ALIGNMENT), element_bytes.next_multiple_of(ALIGNMENT))
    }
}

/// The memory of one call's copies, in the spare capacity of a vector.
pub(crate) struct CopyBuffer(Vec<u64>);

impl CopyBuffer {
    #[inline]
    fn acquire(bytes: usize) -> Option<Self> {
        let mut words = CACHED_BUFFER.try_with(Cell::take).unwrap_or_default();
        words.try_reserve_exact(bytes / ALIGNMENT).ok()?;
        Some(Self(words))
    }
}

impl Drop for CopyBuffer {
    #[inline]
    fn drop(&mut self) {
        if self.0.capacity() * ALIGNMENT <= MAX_CACHED_BYTES {
            // A thread can still run Java after its destructors have begun.
            _ = CACHED_BUFFER.try_with(|cached| cached.set(std::mem::take(&mut self.0)));
        }
    }
}

/// The arrays that a call copies.
#[derive(Clone, Default)]
pub(crate) struct CopyLayout {
    pub arrays: Vec<CopiedArray>,
    /// A call whose copies would be larger returns `overflow_status`, a side exit.
    pub max_bytes: usize,
    pub overflow_status: u64,
}

impl CopyLayout {
    /// Makes the copies and puts their addresses in `words`. `None` if they are too large.
    ///
    /// # Safety
    /// `words` holds the lengths of the arrays in `heap`.
    #[inline]
    pub unsafe fn copy_in(
        &self,
        words: &mut [u64],
        heap: &mut impl HeapArrays,
    ) -> Option<CopyBuffer> {
        let extents = self.arrays.iter().map(|array| array.extent(words));
        let bytes: usize =
            extents.map(|(dirty_bytes, element_bytes)| dirty_bytes + element_bytes).sum();
        let mut buffer = (bytes <= self.max_bytes).then(|| CopyBuffer::acquire(bytes))??;
        self.bind_addresses(&mut buffer, words);
        for (ordinal, array) in self.arrays.iter().enumerate() {
            let (address, length) = (words[array.word] as *mut u8, array.length(words));
            let (dirty_bytes, element_bytes) = array.extent(words);
            // SAFETY: `bind_addresses` has reserved this extent around `address`.
            unsafe {
                match array.write_back {
                    WriteBack::Never => {}
                    WriteBack::DirtyElements => {
                        address.sub(dirty_bytes).write_bytes(0, dirty_bytes)
                    }
                    WriteBack::AllElements => address.write_bytes(0, element_bytes),
                }
                if array.is_read && length > 0 {
                    heap.read(ordinal, array.element, length, address);
                }
            }
        }
        Some(buffer)
    }

    /// Puts the address of each copy in `words`, whose lengths are those that `buffer` was made for.
    #[inline]
    pub fn bind_addresses(&self, buffer: &mut CopyBuffer, words: &mut [u64]) {
        let mut next = buffer.0.as_mut_ptr() as usize;
        for array in &self.arrays {
            let (dirty_bytes, element_bytes) = array.extent(words);
            words[array.word] = (next + dirty_bytes) as u64;
            next += dirty_bytes + element_bytes;
        }
    }

    /// Writes the call's stores back to `heap`.
    ///
    /// # Safety
    /// `words` is bound to a live buffer that [`Self::copy_in`] made for the arrays in `heap`.
    #[inline]
    pub unsafe fn commit(&self, words: &[u64], heap: &mut impl HeapArrays) {
        for (ordinal, array) in self.arrays.iter().enumerate() {
            let (address, length) = (words[array.word] as *const u8, array.length(words));
            // SAFETY: `range` is within the array, and those elements of the copy are initialized.
            let mut write = |range: Range<usize>| unsafe {
                let source = address.add(range.start * array.element.size());
                heap.write(ordinal, array.element, range, source)
            };
            match array.write_back {
                WriteBack::AllElements if length > 0 => write(0..length),
                WriteBack::DirtyElements => {
                    // SAFETY: `copy_in` has zeroed the dirty map, which ends at `address`.
                    let map = unsafe { std::slice::from_raw_parts(address.sub(length), length) };
                    dirty_ranges(map).for_each(write);
                }
                _ => {}
            }
        }
    }
}

/// The ranges of elements that a dirty `map` marks, from the last to the first.
fn dirty_ranges(map: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut rest = map;
    std::iter::from_fn(move || {
        let dirty = skip_bytes(rest, 0);
        rest = skip_bytes(dirty, 1);
        (!dirty.is_empty()).then_some(rest.len()..dirty.len())
    })
}

/// `bytes` without its leading run of `value`.
fn skip_bytes(mut bytes: &[u8], value: u8) -> &[u8] {
    while let Some((chunk, rest)) = bytes.split_first_chunk::<16>() {
        let difference = u128::from_le_bytes(*chunk) ^ u128::from_le_bytes([value; 16]);
        if difference != 0 {
            return &bytes[difference.trailing_zeros() as usize / 8..];
        }
        bytes = rest;
    }
    &bytes[bytes.iter().take_while(|&&byte| byte == value).count()..]
}

/// Calls a stub of [`Convention::Words`](crate::Convention::Words) .
#[derive(Clone)]
pub struct CopyingCaller {
    pub(crate) entry: usize,
    pub(crate) layout: CopyLayout,
}

/// A suspended call, with the stub's own continuation token.
struct SuspendedCall {
    token: u64,
    buffer: CopyBuffer,
}

impl CopyingCaller {
    /// The same caller, for calls in which the read-only array `input` is already a copy.
    pub fn without_input(&self, input: usize) -> Self {
        let mut caller = self.clone();
        caller.layout.arrays.retain(|array| array.input != input);
        caller
    }

    /// Runs one slice of the stub and returns its [`status`] word. `words` holds the inputs, with
    /// any value for the addresses of the arrays in `heap`.
    ///
    /// # Safety
    /// The stub is alive and its assumptions hold. `token` is 0, or the last word that this caller
    /// returned for the same inputs.
    #[inline]
    pub unsafe fn call(&self, token: u64, words: &mut [u64], heap: &mut impl HeapArrays) -> u64 {
        // SAFETY: as the caller promises.
        unsafe {
            let stub: extern "C" fn(u64, *const u64) -> u64 = std::mem::transmute(self.entry);
            if self.layout.arrays.is_empty() || status::kind(token) == Some(status::ESCAPED) {
                return stub(token, words.as_ptr());
            }
            let call = if token == 0 {
                let Some(buffer) = self.layout.copy_in(words, heap) else {
                    return self.layout.overflow_status;
                };
                SuspendedCall { token, buffer }
            } else {
                let mut call: SuspendedCall = status::take_token(token);
                self.layout.bind_addresses(&mut call.buffer, words);
                call
            };
            let word = stub(call.token, words.as_ptr());
            match status::kind(word) {
                None | Some(status::ESCAPED) => self.layout.commit(words, heap),
                Some(status::SUSPENDED) => {
                    return status::make_token(
                        SuspendedCall { token: word, ..call },
                        status::SUSPENDED,
                    );
                }
                Some(_) => {}
            }
            word
        }
    }
}

#[cfg(test)]
mod tests {
    use super::dirty_ranges;

    #[test]
    fn dirty_ranges_cover_exactly_the_marked_elements() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let runs = (0..rng.usize(..6)).map(|_| vec![rng.u8(..2); rng.usize(..40)]);
            let map = runs.collect::<Vec<_>>().concat();
            let expected = (0..map.len()).rev().filter(|index| map[map.len() - 1 - index] == 1);
            assert!(dirty_ranges(&map).flat_map(Iterator::rev).eq(expected), "{map:?}");
        }
    }
}
