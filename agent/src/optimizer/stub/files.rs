//! The perf map, and the file of Cranelift IR.

use crate::context::Context;
use indyscope_specializer::Stub;
use std::fs::{OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

const PRIVATE_MODE: u32 = 0o600;

/// Appends `stub` under `name` to each file that the options ask for.
pub fn write_stub_files(context: &Context, stub: &Stub, name: &str) {
    let (options, name) = (&context.options.stubs, name.escape_debug());
    if options.perf_map {
        // `perf` looks nowhere else, whatever TMPDIR says.
        let path = format!("/tmp/perf-{}.map", std::process::id());
        let line = format!("{:x} {:x} indyscope::{name}\n", stub.entry(), stub.code_bytes());
        if let Err(cause) = append(path.as_ref(), &line) {
            tracing::info!("cannot write the perf map {path}: {cause}");
        }
    }
    if let (Some(path), Some(ir)) = (&options.ir_file, &stub.ir)
        && let Err(cause) = append(path, &format!("; {name}\n{ir}\n"))
    {
        let message = format!("cannot write the stubs' IR to {}: {cause}", path.display());
        tracing::warn!("{message}");
    }
}

/// Follows no link, and waits for no pipe's reader. Setting the mode fails on another user's file.
fn append(path: &Path, text: &str) -> io::Result<()> {
    let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
    let mut file = OpenOptions::new()
        .append(true)
        .create(true)
        .mode(PRIVATE_MODE)
        .custom_flags(flags)
        .open(path)?;
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    file.set_permissions(Permissions::from_mode(PRIVATE_MODE))?;
    file.write_all(text.as_bytes())
}
