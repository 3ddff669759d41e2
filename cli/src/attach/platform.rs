//! Whether the agent library fits a JVM's processor and C library.

use crate::jvm::Jvm;
use anyhow::{Result, bail};
use std::{fs, io::Read};

/// What an ELF program or library is built for.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Platform {
    machine: u16,
    is_64_bit: bool,
    /// The minor version of glibc 2 that it needs or offers. None is another C library.
    glibc: Option<u32>,
}

/// Passes where there is no ELF or `/proc` to go by, since the JVM's own loader checks again.
pub fn check(jvm: &Jvm, library: &[u8]) -> Result<()> {
    let mut header = Vec::new();
    let _ =
        fs::File::open(jvm.process.entry("exe")).and_then(|f| f.take(64).read_to_end(&mut header));
    let (Some(agent), Some(mut target)) = (Platform::of(library), Platform::of(&header)) else {
        return Ok(());
    };
    let libc = jvm.library("libc.so.6").or_else(|| jvm.library("libc-2."));
    target.glibc = libc.and_then(|libc| {
        fs::read(jvm.process.resolve(libc)).map_or(agent.glibc, |bytes| newest_glibc(&bytes))
    });
    if let Some(mismatch) = agent.mismatch(target) {
        bail!("JVM {} {mismatch}; build indyscope for it, or use --library", jvm.process.pid);
    }
    Ok(())
}

impl Platform {
    fn of(file: &[u8]) -> Option<Platform> {
        let header: &[u8; 20] =
            file.first_chunk().filter(|header| header.starts_with(b"\x7fELF"))?;
        let machine = u16::from_le_bytes([header[18], header[19]]);
        Some(Platform { machine, is_64_bit: header[4] == 2, glibc: newest_glibc(file) })
    }

    fn mismatch(self, target: Platform) -> Option<String> {
        let (theirs, ours) = if self.processor() != target.processor() {
            (target.processor(), self.processor())
        } else if self.glibc.is_some() != target.glibc.is_some() || self.glibc > target.glibc {
            (target.c_library(), self.c_library())
        } else {
            return None;
        };
        Some(format!("runs on {theirs}, but this agent needs {ours}"))
    }

    fn processor(self) -> String {
        match (self.machine, self.is_64_bit) {
            (62, true) => "x86-64".into(),
            (183, true) => "AArch64".into(),
            (machine, true) => format!("ELF machine {machine}"),
            (machine, false) => format!("32-bit ELF machine {machine}"),
        }
    }

    fn c_library(self) -> String {
        self.glibc.map_or("musl".into(), |minor| format!("glibc 2.{minor}"))
    }
}

/// A library lists the symbol versions that it needs, and glibc those that it has, as C strings.
fn newest_glibc(file: &[u8]) -> Option<u32> {
    let versions = file.split(|&byte| byte == 0).filter_map(|text| text.strip_prefix(b"GLIBC_2."));
    versions.filter_map(|rest| str::from_utf8(rest).ok()?.split('.').next()?.parse().ok()).max()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_what_does_not_fit() {
        let glibc = newest_glibc(b"\0GLIBC_2.2.5\0GLIBC_2.28\0GLIBC_2.9\0GLIBC_PRIVATE\0");
        let agent = Platform { machine: 62, is_64_bit: true, glibc };
        let verdict = |target| agent.mismatch(target).unwrap_or_default();
        assert_eq!(verdict(Platform { glibc: Some(36), ..agent }), "");
        assert_eq!(
            verdict(Platform { glibc: Some(17), ..agent }),
            "runs on glibc 2.17, but this agent needs glibc 2.28"
        );
        assert!(verdict(Platform { glibc: None, ..agent }).starts_with("runs on musl"));
        assert!(verdict(Platform { machine: 183, ..agent }).starts_with("runs on AArch64"));
    }

    #[test]
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    fn reads_the_embedded_agent() {
        let agent = Platform::of(crate::embedded::agent().bytes).unwrap();
        assert!(agent.is_64_bit && agent.glibc >= Some(17), "{agent:?}");
    }
}
