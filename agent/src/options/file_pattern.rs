//! The names of the files that the option `file` asks for.

use super::error::{OptionError, ValueError};
use crate::support::get_host_name;
use indyscope_profile::{Format, check_writable};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

/// A path in which `%p` is the process id, `%h` the host, `%t` the time and `%%` a percent sign.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FilePattern {
    pattern: String,
    format: Format,
    /// It is left out if it cannot be written at start.
    pub is_optional: bool,
}

impl FilePattern {
    pub fn new(path: PathBuf) -> Result<FilePattern, ValueError> {
        let format = Format::of_path(&path)?;
        Ok(FilePattern { pattern: path.to_string_lossy().into_owned(), format, is_optional: false })
    }

    pub fn check_writable(&self) -> Result<(), OptionError> {
        check_writable(&self.path(SystemTime::now(), None)).map_err(OptionError::UnwritableFile)
    }

    /// The same pattern with `suffix` before its extension.
    pub fn with_suffix(&self, suffix: &str) -> FilePattern {
        let mut file = self.clone();
        file.pattern.insert_str(self.pattern.len() - self.format.extension().len(), suffix);
        file
    }

    /// Whether `other` names the same file, optional or not.
    pub fn is_same_file(&self, other: &FilePattern) -> bool {
        self.pattern == other.pattern
    }

    /// The file of the period that began at `start`. Periods of a `window` never share one.
    pub fn path(&self, start: SystemTime, window: Option<Duration>) -> PathBuf {
        if window.is_some() && !self.pattern.split("%%").any(|part| part.contains("%t")) {
            return self.with_suffix("-%t").path(start, window);
        }
        let time = match window {
            Some(window) if window.as_secs() == 0 => humantime::format_rfc3339_millis(start),
            _ => humantime::format_rfc3339_seconds(start),
        };
        // Colons trouble `scp`, `tar` and some file systems.
        let (time, pid, host) =
            (time.to_string().replace(':', "-"), std::process::id().to_string(), get_host_name());
        let expand =
            |part: &str| part.replace("%p", &pid).replace("%t", &time).replace("%h", &host);
        self.pattern.split("%%").map(expand).collect::<Vec<_>>().join("%").into()
    }
}

#[test]
fn each_period_and_process_has_its_own_file() {
    let path = |pattern: &str, window| {
        FilePattern::new(pattern.into()).unwrap().path(SystemTime::UNIX_EPOCH, window)
    };
    let minute = Some(Duration::from_secs(60));
    assert_eq!(
        path("/a/%p-100%%p.json", None),
        PathBuf::from(format!("/a/{}-100%p.json", std::process::id()))
    );
    assert_eq!(path("/a/b.pb.gz", minute), PathBuf::from("/a/b-1970-01-01T00-00-00Z.pb.gz"));
    assert_eq!(path("/a/%t.txt", minute), PathBuf::from("/a/1970-01-01T00-00-00Z.txt"));
    assert_eq!(
        path("/a/%t.txt", Some(Duration::from_millis(200))),
        PathBuf::from("/a/1970-01-01T00-00-00.000Z.txt")
    );
}
