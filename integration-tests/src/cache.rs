//! Results that are slow to make, kept under `target` and shared by threads and processes.

use crate::paths::build_directory;
use std::{
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
};

/// The directory that `fill` has filled for this key, now or in an earlier run.
pub fn cached(name: &str, key: impl Hash, fill: impl FnOnce(&Path)) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    let cache = build_directory().with_file_name("test-cache");
    let directory = cache.join(format!("{name}-{:016x}", hasher.finish()));
    fs::create_dir_all(&cache).expect("create the cache directory");

    let lock = File::create(directory.with_added_extension("lock")).expect("create the lock file");
    lock.lock().expect("lock the cache entry");
    let done = directory.with_added_extension("done");
    if !done.exists() {
        // An interrupted run may have left half of it.
        let _ = fs::remove_dir_all(&directory);
        fs::create_dir(&directory).expect("create the cache entry");
        fill(&directory);
        File::create(done).expect("mark the cache entry");
    }
    directory
}
