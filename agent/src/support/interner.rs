//! One copy of each name, since the sites of a class share most of theirs.

use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::sync::Arc;

pub type Name = Arc<str>;

/// Static because a name is a plain value, which any layer makes without a context.
static NAMES: Mutex<FxHashSet<Name>> = Mutex::new(FxHashSet::with_hasher(FxBuildHasher));

pub fn intern(text: impl AsRef<str>) -> Name {
    let mut names = NAMES.lock();
    names.get(text.as_ref()).cloned().unwrap_or_else(|| {
        let name = Name::from(text.as_ref());
        names.insert(name.clone());
        name
    })
}

pub fn remove_unreferenced() {
    NAMES.lock().retain(|name| Arc::strong_count(name) > 1);
}
