//! Writes files so that a reader sees the old contents or the new, and never a part.

use crate::error::{Cause, Error};
use crate::{Format, Profile, write};
use std::fs::{self, OpenOptions, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Writes the profile in the format that the file's name asks for.
pub fn save(profile: &Profile, path: &Path) -> Result<(), Error> {
    let format = Format::of_path(path)?;
    save_with(path, |out| write(profile, format, out))
}

/// Replaces the file by what `contents` writes. On any failure the old file stays.
pub fn save_with(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    replace(path, contents).map_err(|error| Error::new(path, Cause::Write(error)))
}

/// Tells early whether [`save`] could write there, and leaves no file behind.
pub fn check_writable(path: &Path) -> Result<(), Error> {
    Format::of_path(path)?;
    draft_for(&through_links(path)).map(drop).map_err(|error| Error::new(path, Cause::Write(error)))
}

fn replace(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let fill = |file: &fs::File| {
        let mut out = BufWriter::with_capacity(64 << 10, file);
        contents(&mut out)?;
        out.flush()
    };
    let path = through_links(path);
    match draft_for(&path)? {
        Some(draft) => {
            fill(draft.as_file())?;
            draft.persist(&path).map(drop).map_err(|failure| failure.error)
        }
        None => fill(&OpenOptions::new().write(true).open(&path)?),
    }
}

/// A symbolic link stays one, and its target is replaced.
fn through_links(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}

/// A temporary file beside `path`, or none for a pipe or device, which must be written in place.
fn draft_for(path: &Path) -> io::Result<Option<NamedTempFile>> {
    let existing = match fs::metadata(path) {
        Ok(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(old) if !old.is_file() => return Ok(None),
        Ok(old) => Some(old.permissions()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let directory = path.parent().filter(|directory| !directory.as_os_str().is_empty());
    let draft = tempfile::Builder::new()
        .prefix(".indyscope-")
        .permissions(existing.unwrap_or_else(|| Permissions::from_mode(0o666)))
        .tempfile_in(directory.unwrap_or(Path::new(".")))
        // The library's own message would name the temporary file.
        .map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => io::Error::other("its directory does not exist"),
            kind => kind.into(),
        })?;
    Ok(Some(draft))
}
