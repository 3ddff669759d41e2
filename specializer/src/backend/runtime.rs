//! The helpers that stubs call on their slow paths: to suspend, to resume, and to buffer stores.
//!
//! Most take a stub's [`Frame`], its [`Layout`] and a word. Afterwards the stub continues at the
//! poll that [`Frame::poll`] names, or with 0 there returns the helper's result.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use crate::copying::{CopyBuffer, CopyLayout};
use crate::{HeapArrays, Primitive, status};

/// A call is suspended at the first clock read that is this long after its slice's first.
const SLICE: Duration = Duration::from_micros(100);
/// Each input has these words in the frame: the address that the stub uses, the length, and the
/// address on the Java heap.
pub(super) const WORDS_PER_INPUT: usize = 3;

/// The head of a stub's stack slot. After it come the inputs' words, and then the state: the
/// scratch arrays and the live values.
#[repr(C)]
pub(super) struct Frame {
    /// Counted from 1.
    pub poll: u64,
    /// In nanoseconds; 0 until the first clock read.
    pub slice_start: u64,
    pub slice_count: u64,
    /// Initialized while [`Layout::copies`] has arrays and the call is running.
    buffer: MaybeUninit<CopyBuffer>,
}

pub(super) struct Layout {
    pub input_count: usize,
    pub state_offset: usize,
    pub state_bytes: usize,
    /// The arrays whose stores the stub itself buffers.
    pub copies: CopyLayout,
    /// For each poll, whether the call returns `timeout_status` there after `max_slices` slices.
    pub can_time_out: Vec<bool>,
    pub max_slices: u64,
    pub timeout_status: u64,
    /// The side exit that a call takes if a helper panics.
    pub panic_status: u64,
}

struct SuspendedCall {
    poll: u64,
    slice_count: u64,
    state: Box<[MaybeUninit<u8>]>,
    buffer: Option<CopyBuffer>,
}

enum Continuation {
    Running(SuspendedCall),
    Finished(u64),
}

/// The address of a function that a stub may call. Only `helpers!` makes one from Rust code.
#[derive(Clone, Copy)]
pub(super) struct Helper(*const ());

impl Helper {
    /// For the `address` of one of the JVM's [math routines](crate::MathRoutine).
    pub fn math_routine(address: usize) -> Self {
        Self(address as *const ())
    }

    pub fn address(self) -> i64 {
        self.0 as i64
    }
}

/// Defines helpers. Stubs have no unwind information, so each names its result after a panic.
macro_rules! helpers {
    ($($(#[$doc:meta])* $name:ident($($parameter:ident: $type:ty),*) -> $result:ty $body:block else $fallback:block)*) => {$(
        $(#[$doc])*
        pub(super) const $name: Helper = {
            unsafe extern "C" fn helper($($parameter: $type),*) -> $result {
                catch_unwind(AssertUnwindSafe(|| $body)).unwrap_or_else(|_| $fallback)
            }
            Helper(helper as *const ())
        };
    )*};
}

helpers! {
    /// Copies the buffered arrays. Returns 0, or the status of a side exit.
    COPY_IN(frame: *mut Frame, layout: &Layout, _word: u64) -> u64 {
        // SAFETY: only stubs call helpers, with their own frame and layout.
        unsafe { Call::new(frame, layout).copy_in() }
    } else { layout.panic_status }

    /// Writes the buffered stores back, and returns `result`.
    COMMIT(frame: *mut Frame, layout: &Layout, result: u64) -> u64 {
        // SAFETY: only stubs call helpers, with their own frame and layout.
        unsafe { Call::new(frame, layout).commit() };
        result
    } else { result }

    /// Discards the buffered stores, and returns `status`.
    DISCARD(frame: *mut Frame, layout: &Layout, status: u64) -> u64 {
        // SAFETY: only stubs call helpers, with their own frame and layout.
        drop(unsafe { Call::new(frame, layout).take_buffer() });
        status
    } else { status }

    /// The fuel has run out, and the stub has saved its state.
    PAUSE(frame: *mut Frame, layout: &Layout, _word: u64) -> u64 {
        // SAFETY: only stubs call helpers, with their own frame and layout.
        unsafe { Call::new(frame, layout).pause() }
    } else { layout.panic_status }

    RESUME(frame: *mut Frame, layout: &Layout, token: u64) -> u64 {
        // SAFETY: only stubs call helpers, with their own frame, layout and token.
        unsafe { Call::new(frame, layout).resume(token) }
    } else { layout.panic_status }

    /// Makes a token for a `result` that looks like a status.
    ESCAPE(result: u64) -> u64 {
        status::make_token(Continuation::Finished(result), status::ESCAPED)
    } else { result }

    /// For a stub whose only tokens come from [`ESCAPE`].
    UNESCAPE(token: u64) -> u64 {
        // SAFETY: a token is used once.
        match unsafe { status::take_token(token) } {
            Continuation::Finished(result) => result,
            Continuation::Running(_) => token,
        }
    } else { token }

    CLEAR(start: *mut u8, bytes: usize) -> u64 {
        // SAFETY: stubs pass a scratch array of their own frame.
        unsafe { start.write_bytes(0, bytes) };
        0
    } else { 0 }

    FLOAT_REMAINDER(a: f32, b: f32) -> f32 { a % b } else { f32::NAN }

    DOUBLE_REMAINDER(a: f64, b: f64) -> f64 { a % b } else { f64::NAN }
}

/// A running stub's frame, for the duration of one helper call.
struct Call<'a> {
    layout: &'a Layout,
    frame: &'a mut Frame,
    words: *mut u64,
    state: &'a mut [MaybeUninit<u8>],
}

impl<'a> Call<'a> {
    /// # Safety
    /// `frame` is the stack slot of a running stub with this `layout`.
    unsafe fn new(frame: *mut Frame, layout: &'a Layout) -> Self {
        // SAFETY: the slot has the head, the inputs' words and the state, in this order.
        unsafe {
            let (words, state) = (frame.add(1).cast(), frame.byte_add(layout.state_offset).cast());
            let state = std::slice::from_raw_parts_mut(state, layout.state_bytes);
            Self { layout, frame: &mut *frame, words, state }
        }
    }

    /// The stub's entry fills in only those of the buffered arrays, and no others are read.
    fn input_words(&mut self) -> &mut [u64] {
        // SAFETY: see `new`.
        unsafe {
            std::slice::from_raw_parts_mut(self.words, WORDS_PER_INPUT * self.layout.input_count)
        }
    }

    fn heap(&self) -> PinnedArrays<'a> {
        PinnedArrays { copies: &self.layout.copies, words: self.words }
    }

    /// # Safety
    /// The buffer has not been taken since `copy_in` or `resume`.
    unsafe fn take_buffer(&mut self) -> Option<CopyBuffer> {
        // SAFETY: as the caller promises.
        (!self.layout.copies.arrays.is_empty())
            .then(|| unsafe { self.frame.buffer.assume_init_read() })
    }

    unsafe fn copy_in(mut self) -> u64 {
        let (copies, mut heap) = (&self.layout.copies, self.heap());
        // SAFETY: the stub's entry has stored the arrays' lengths and addresses.
        let Some(buffer) = (unsafe { copies.copy_in(self.input_words(), &mut heap) }) else {
            return copies.overflow_status;
        };
        self.frame.buffer.write(buffer);
        0
    }

    unsafe fn commit(mut self) {
        let (copies, mut heap) = (&self.layout.copies, self.heap());
        // SAFETY: the words are bound to the buffer, and the stub returns next.
        unsafe {
            copies.commit(self.input_words(), &mut heap);
            self.take_buffer();
        }
    }

    unsafe fn pause(mut self) -> u64 {
        static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
        // Until it is set again the stub returns, as it must after a panic.
        let poll = std::mem::take(&mut self.frame.poll);
        let now = EPOCH.elapsed().as_nanos() as u64 + 1;
        if self.frame.slice_start == 0 {
            self.frame.slice_start = now;
        }
        if now.saturating_sub(self.frame.slice_start) < SLICE.as_nanos() as u64 {
            self.frame.poll = poll;
            return 0;
        }
        // SAFETY: the stub returns next.
        let (buffer, slice_count) = (unsafe { self.take_buffer() }, self.frame.slice_count + 1);
        if slice_count >= self.layout.max_slices && self.layout.can_time_out[poll as usize - 1] {
            return self.layout.timeout_status;
        }
        let call = SuspendedCall { poll, slice_count, state: (&*self.state).into(), buffer };
        status::make_token(Continuation::Running(call), status::SUSPENDED)
    }

    unsafe fn resume(mut self, token: u64) -> u64 {
        self.frame.poll = 0;
        // SAFETY: a token is used once.
        let call = match unsafe { status::take_token(token) } {
            Continuation::Running(call) => call,
            Continuation::Finished(result) => return result,
        };
        self.state.copy_from_slice(&call.state);
        if let Some(mut buffer) = call.buffer {
            self.layout.copies.bind_addresses(&mut buffer, self.input_words());
            self.frame.buffer.write(buffer);
        }
        (self.frame.poll, self.frame.slice_count) = (call.poll, call.slice_count);
        0
    }
}

/// The arrays whose addresses the caller passed, which do not move during a slice.
struct PinnedArrays<'a> {
    copies: &'a CopyLayout,
    words: *const u64,
}

impl PinnedArrays<'_> {
    fn address(&self, ordinal: usize) -> *mut u8 {
        // SAFETY: the stub's entry has stored the heap address in the input's last word.
        unsafe {
            *self.words.add(self.copies.arrays[ordinal].word + WORDS_PER_INPUT - 1) as *mut u8
        }
    }
}

impl HeapArrays for PinnedArrays<'_> {
    unsafe fn read(
        &mut self,
        ordinal: usize,
        element: Primitive,
        length: usize,
        destination: *mut u8,
    ) {
        // SAFETY: as the caller promises.
        unsafe { copy_elements(self.address(ordinal), destination, element, length) }
    }

    unsafe fn write(
        &mut self,
        ordinal: usize,
        element: Primitive,
        range: Range<usize>,
        source: *const u8,
    ) {
        // SAFETY: as the caller promises.
        unsafe {
            let destination = self.address(ordinal).add(range.start * element.size());
            copy_elements(source, destination, element, range.len())
        }
    }
}

/// Copies `count` elements. Unlike `memcpy` it never splits one, which a racing thread could see.
unsafe fn copy_elements(source: *const u8, destination: *mut u8, element: Primitive, count: usize) {
    unsafe fn copy<T>(source: *const u8, destination: *mut u8, count: usize) {
        for index in 0..count {
            // SAFETY: both point at `count` aligned elements.
            unsafe {
                destination
                    .cast::<T>()
                    .add(index)
                    .write_volatile(source.cast::<T>().add(index).read_volatile())
            }
        }
    }
    // SAFETY: both point at `count` aligned elements, in different allocations.
    unsafe {
        match element.size() {
            1 => destination.copy_from_nonoverlapping(source, count),
            2 => copy::<u16>(source, destination, count),
            4 => copy::<u32>(source, destination, count),
            _ => copy::<u64>(source, destination, count),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    helpers! {
        DIVIDE(a: u64, b: u64) -> u64 { a / b } else { u64::MAX }
    }

    #[test]
    fn a_helper_that_panics_returns_its_fallback() {
        // SAFETY: this is the helper's signature.
        let divide: extern "C" fn(u64, u64) -> u64 = unsafe { std::mem::transmute(DIVIDE.0) };
        assert_eq!([divide(6, 2), divide(6, 0)], [3, u64::MAX]);
    }
}
