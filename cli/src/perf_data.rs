//! The counters that HotSpot publishes in a shared file, as `jps` and `jstat` read them.

use std::{fs, path::Path};

const MAGIC: [u8; 4] = [0xca, 0xfe, 0xc0, 0xc0];
/// HotSpot's own bound on `PerfDataMemorySize`.
const SIZE_LIMIT: u64 = 2 << 20;

// Offsets in the file's header, then in an entry's.
const FIRST_ENTRY: usize = 24;
const ENTRY_COUNT: usize = 28;
const NAME: usize = 4;
const VALUE: usize = 16;

pub struct PerfData(Vec<u8>);

impl PerfData {
    pub fn read(path: &Path) -> Option<PerfData> {
        fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= SIZE_LIMIT)?;
        fs::read(path).ok().filter(|bytes| bytes.starts_with(&MAGIC)).map(PerfData)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        str::from_utf8(until_nul(self.value(name)?)).ok()
    }

    pub fn number(&self, name: &str) -> Option<i64> {
        Some(i64::from_ne_bytes(*self.value(name)?.first_chunk()?))
    }

    fn value(&self, name: &str) -> Option<&[u8]> {
        let mut rest = self.0.get(word(&self.0, FIRST_ENTRY)?..)?;
        for _ in 0..word(&self.0, ENTRY_COUNT)? {
            let (entry, later) = rest.split_at_checked(word(rest, 0)?)?;
            if until_nul(entry.get(word(entry, NAME)?..)?) == name.as_bytes() {
                return entry.get(word(entry, VALUE)?..);
            }
            rest = later;
        }
        None
    }
}

fn word(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_ne_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}

fn until_nul(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap_or(bytes)
}
