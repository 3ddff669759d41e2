//! The arrays that a stub is called with. Each has pages of its own, so that it can be read-only.

use std::ops::Range;

use indyscope_specializer::{HeapArrays, Primitive, Value};

use crate::jvm::from_bits;

/// Around each array, where any write is a bug.
const FENCE: [u8; 64] = [0xA5; 64];

struct Pages(*mut u8, usize);

impl Pages {
    fn new(bytes: &[u8], is_read_only: bool) -> Self {
        let (writable, flags) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: the mapping is new, and as long as `bytes`.
        unsafe {
            let start = libc::mmap(std::ptr::null_mut(), bytes.len(), writable, flags, -1, 0);
            assert_ne!(start, libc::MAP_FAILED);
            start.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len());
            assert!(!is_read_only || libc::mprotect(start, bytes.len(), libc::PROT_READ) == 0);
            Self(start.cast(), bytes.len())
        }
    }

    fn bytes(&self) -> &[u8] {
        // SAFETY: this is the mapping.
        unsafe { std::slice::from_raw_parts(self.0, self.1) }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: this is the mapping.
        unsafe { libc::munmap(self.0.cast(), self.1) };
    }
}

pub struct Buffer {
    pub element: Primitive,
    pub is_read_only: bool,
    /// The elements that were written through [`HeapArrays`].
    pub written_indices: Vec<u32>,
    /// `None` until the stub asks for it.
    fenced: Option<Pages>,
}

impl Buffer {
    pub fn new(element: Primitive, bytes: Option<Vec<u8>>) -> Self {
        let fenced = bytes.map(|bytes| Pages::new(&[&FENCE, &bytes[..], &FENCE].concat(), false));
        Self { element, is_read_only: false, written_indices: Vec::new(), fenced }
    }

    pub fn zeroed(element: Primitive, length: Option<usize>) -> Self {
        Self::new(element, length.map(|length| vec![0; length * element.size()]))
    }

    fn address(&self, index: usize) -> *mut u8 {
        self.fenced.as_ref().unwrap().0.wrapping_add(FENCE.len() + index * self.element.size())
    }

    /// The address and the length. Moves the array first, as a collector may between slices.
    pub fn words(&mut self) -> [u64; 2] {
        let Some(fenced) = &mut self.fenced else { return [0, u64::MAX] };
        *fenced = Pages::new(fenced.bytes(), self.is_read_only);
        let length = (fenced.1 - 2 * FENCE.len()) / self.element.size();
        [self.address(0) as u64, length as u64]
    }

    pub fn values(&self) -> Vec<Value> {
        let fenced = self.fenced.as_ref().expect("the array was allocated").bytes();
        let inner = fenced
            .strip_prefix(&FENCE)
            .and_then(|rest| rest.strip_suffix(&FENCE))
            .expect("no write outside an array");
        let widen =
            |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        inner
            .chunks(self.element.size())
            .map(|bytes| from_bits(self.element, widen(bytes)))
            .collect()
    }
}

/// A call's inputs, of which the `Ok` ones are arrays.
pub struct Buffers<'a>(pub &'a mut [Result<Buffer, u64>]);

impl Buffers<'_> {
    fn get_array(&mut self, ordinal: usize, element: Primitive) -> &mut Buffer {
        self.0.iter_mut().flatten().nth(ordinal).filter(|array| array.element == element).unwrap()
    }
}

impl HeapArrays for Buffers<'_> {
    unsafe fn read(
        &mut self,
        ordinal: usize,
        element: Primitive,
        length: usize,
        destination: *mut u8,
    ) {
        // SAFETY: as the caller promises.
        unsafe {
            destination
                .copy_from(self.get_array(ordinal, element).address(0), length * element.size())
        }
    }

    unsafe fn write(
        &mut self,
        ordinal: usize,
        element: Primitive,
        range: Range<usize>,
        source: *const u8,
    ) {
        let array = self.get_array(ordinal, element);
        // SAFETY: as the caller promises.
        unsafe { array.address(range.start).copy_from(source, range.len() * element.size()) };
        array.written_indices.extend(range.map(|index| index as u32));
    }
}
