//! Calls a stub through JNI, for JDKs whose downcalls cannot take arrays on the heap. The stub gets
//! copies of the arrays, so the collector is never locked out.

use indyscope_jvm_glue::RawEnv;
use indyscope_jvm_glue::jni::sys::jobject;
use indyscope_specializer::{CopyingCaller, HeapArrays, Input, Primitive, Stub, status};
use std::ops::Range;

/// A method of `IndyscopeStubs` that takes its operands one by one.
#[derive(Clone, Copy)]
pub struct TrampolineSignature {
    pub method: &'static str,
    pub arrays: usize,
    pub words: usize,
}

pub const SIZES: [TrampolineSignature; 3] = [
    TrampolineSignature { method: "callTiny", arrays: 0, words: 4 },
    TrampolineSignature { method: "callSmall", arrays: 2, words: 6 },
    TrampolineSignature { method: "callMedium", arrays: 4, words: 16 },
];

/// It also takes the contents of one short array, which is much faster than a copy by JNI.
pub const COPYING: TrampolineSignature =
    TrampolineSignature { method: "callCopying", arrays: 1, words: 10 };
pub const COPIED_BYTES: usize = 64;

impl TrampolineSignature {
    pub fn fits(self, arrays: usize, words: usize) -> bool {
        arrays <= self.arrays && words <= self.words
    }
}

/// What the JNI methods need to call one stub.
pub struct JniTrampoline {
    caller: CopyingCaller,
    pub array_count: usize,
    inline_array: Option<InlineArray>,
}

/// The read-only array whose contents [`COPYING`] can take.
struct InlineArray {
    input: usize,
    /// The index of the word that takes its address.
    word: usize,
    caller: CopyingCaller,
}

/// The array arguments of a running JNI method.
struct JniArrays<'a>(RawEnv, &'a [jobject]);

impl HeapArrays for JniArrays<'_> {
    #[inline]
    unsafe fn read(
        &mut self,
        ordinal: usize,
        element: Primitive,
        length: usize,
        destination: *mut u8,
    ) {
        // SAFETY: as the caller promises.
        unsafe {
            self.0.read_array_region(self.1[ordinal], element.letter(), 0..length, destination)
        }
    }

    #[inline]
    unsafe fn write(
        &mut self,
        ordinal: usize,
        element: Primitive,
        range: Range<usize>,
        source: *const u8,
    ) {
        // SAFETY: as the caller promises.
        unsafe { self.0.write_array_region(self.1[ordinal], element.letter(), range, source) }
    }
}

impl JniTrampoline {
    pub fn new(stub: &Stub) -> Self {
        let caller = stub.copying_caller();
        let array_count = stub.inputs.iter().filter(|input| input.is_array()).count();
        let first_word =
            |input: usize| input + stub.inputs[..input].iter().filter(|it| it.is_array()).count();
        let inline_array = stub
            .inputs
            .iter()
            .position(|input| matches!(input, Input::Array { written: false, .. }))
            .filter(|_| COPYING.fits(array_count - 1, first_word(stub.inputs.len())))
            .map(|input| InlineArray {
                input,
                word: first_word(input),
                caller: caller.without_input(input),
            });
        Self { caller, array_count, inline_array }
    }

    /// The index of the input that [`COPYING`] can take.
    pub fn copied_input(&self) -> Option<usize> {
        self.inline_array.as_ref().map(|array| array.input)
    }

    /// Runs one slice of the stub, and returns its status word.
    ///
    /// # Safety
    /// The stub has `Convention::Words`, its assumptions hold, `arrays` and `words` are its inputs,
    /// and `token` is 0 or the previous result for them.
    #[inline(always)]
    pub unsafe fn call(
        &self,
        env: RawEnv,
        token: u64,
        arrays: &[jobject],
        words: &mut [u64],
    ) -> u64 {
        // SAFETY: as the caller promises.
        unsafe { self.caller.call(token, words, &mut JniArrays(env, arrays)) }
    }

    /// # Safety
    /// As for [`Self::call`], with all of [`Self::copied_input`] in `contents` and not in `arrays`.
    #[inline(always)]
    pub unsafe fn call_with_contents(
        &self,
        env: RawEnv,
        token: u64,
        contents: &[u64],
        arrays: &[jobject],
        words: &mut [u64],
    ) -> u64 {
        let Some(inline) = &self.inline_array else { return not_entered(token) };
        words[inline.word] = contents.as_ptr() as u64;
        // SAFETY: as the caller promises.
        unsafe { inline.caller.call(token, words, &mut JniArrays(env, arrays)) }
    }
}

/// A call that has not begun goes to the original, and a suspended one tries again.
pub fn not_entered(token: u64) -> u64 {
    if token == 0 { status::TAG << 48 | 0xfffc | status::EXIT } else { token }
}
