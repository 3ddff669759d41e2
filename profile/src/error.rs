use crate::{FORMAT, SIZE_LIMIT, text::escape_control_chars};
use std::{io, path::Path};

/// Why a file could not be read or written. Its message is one line that names the file.
#[derive(Debug, thiserror::Error)]
#[error("{path}: {cause}")]
pub struct Error {
    path: String,
    cause: Cause,
}

impl Error {
    pub(crate) fn new(path: &Path, cause: Cause) -> Error {
        Error { path: escape_control_chars(&path.to_string_lossy()).into_owned(), cause }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("unknown format; end the name in .json, .txt, .html, .pb.gz or .collapsed")]
    UnknownExtension,
    #[error("cannot read it: {0}")]
    Read(io::Error),
    #[error("cannot write it: {0}")]
    Write(io::Error),
    #[error("the file is empty")]
    Empty,
    #[error("the file is cut off before the end of the profile")]
    CutOff,
    #[error("not an indyscope profile: {}", escape_control_chars(.0))]
    Foreign(String),
    #[error("the profile is damaged: {}", escape_control_chars(.0))]
    Damaged(String),
    #[error("the profile has format {0}, newer than this indyscope's {FORMAT}; upgrade indyscope")]
    Newer(u64),
    #[error("the profile is too large; the limit is {} MiB, unpacked", SIZE_LIMIT >> 20)]
    TooLarge,
}
