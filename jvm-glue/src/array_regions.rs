//! Copies between primitive arrays and native memory.
//!
//! JNI critical regions would avoid the copy, but before JDK 22 they hold the GC locker, which skips
//! `System.gc()` and can starve allocating threads into `OutOfMemoryError` (JDK-8192647).

use crate::RawEnv;
use jni::sys::jobject;
use std::ops::Range;

/// Calls the one of the JNI functions that serves arrays with the descriptor `$letter`.
macro_rules! call_for_element {
    ($env:ident, $letter:ident, $array:ident, $range:ident, $buffer:ident, $($case:pat => $function:ident),*) => {
        match $letter {
            $($case => ((**$env.0).v1_1.$function)(
                $env.0, $array, $range.start as i32, $range.len() as i32, $buffer.cast(),
            ),)*
        }
    };
}

impl RawEnv {
    /// Copies `range` of `array`, whose element type has the descriptor `letter`, to `destination`.
    ///
    /// # Safety
    /// `array` has that element type and range, and `destination` has room for the elements.
    #[inline]
    pub unsafe fn read_array_region(
        self,
        array: jobject,
        letter: char,
        range: Range<usize>,
        destination: *mut u8,
    ) {
        // SAFETY: as the caller promises.
        unsafe {
            call_for_element!(self, letter, array, range, destination,
                'Z' => GetBooleanArrayRegion, 'B' => GetByteArrayRegion, 'C' => GetCharArrayRegion,
                'S' => GetShortArrayRegion, 'I' => GetIntArrayRegion, 'F' => GetFloatArrayRegion,
                'J' => GetLongArrayRegion, _ => GetDoubleArrayRegion)
        }
    }

    /// Copies from `source` to `range` of `array`, whose element type has the descriptor `letter`.
    ///
    /// # Safety
    /// `array` has that element type and range, and `source` points at that many elements.
    #[inline]
    pub unsafe fn write_array_region(
        self,
        array: jobject,
        letter: char,
        range: Range<usize>,
        source: *const u8,
    ) {
        // SAFETY: as the caller promises.
        unsafe {
            call_for_element!(self, letter, array, range, source,
                'Z' => SetBooleanArrayRegion, 'B' => SetByteArrayRegion, 'C' => SetCharArrayRegion,
                'S' => SetShortArrayRegion, 'I' => SetIntArrayRegion, 'F' => SetFloatArrayRegion,
                'J' => SetLongArrayRegion, _ => SetDoubleArrayRegion)
        }
    }
}
