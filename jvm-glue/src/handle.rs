//! Pointers that travel through Java as `long`s.

/// A reference to a Rust value, laid out as the Java `long` that holds its address. 0 is null.
///
/// As a parameter of a native method it is made by the JVM, and the Java caller must keep the value
/// alive for the call.
#[repr(transparent)]
pub struct Handle<'a, T>(Option<&'a T>);

impl<'a, T> Handle<'a, T> {
    /// Refers to `value`.
    pub fn new(value: &'a T) -> Self {
        Self(Some(value))
    }

    /// # Safety
    ///
    /// `address` is 0, or came from [`Self::to_long`] of a value that is alive for `'a`.
    pub unsafe fn from_long(address: i64) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { std::ptr::with_exposed_provenance::<T>(address as usize).as_ref() })
    }

    /// The address for Java to hold.
    pub fn to_long(&self) -> i64 {
        self.0.map_or(0, |value| std::ptr::from_ref(value).expose_provenance() as i64)
    }

    /// The value, or `None` for 0.
    pub fn get(&self) -> Option<&'a T> {
        self.0
    }
}
