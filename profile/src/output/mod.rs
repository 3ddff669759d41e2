//! The file formats.

mod collapsed;
mod html;
mod json;
mod pprof;

pub use html::write as write_html;
pub use json::write as write_json;

use crate::error::{Cause, Error};
use crate::{Profile, Sources, text};
use std::io::{self, Write};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    Text,
    Html,
    Pprof,
    Collapsed,
}

impl Format {
    pub const ALL: [Format; 5] =
        [Format::Json, Format::Text, Format::Html, Format::Pprof, Format::Collapsed];

    /// The format that a file's name asks for.
    pub fn of_path(path: &Path) -> Result<Format, Error> {
        let name = path.to_string_lossy().to_ascii_lowercase();
        let format = Format::ALL.into_iter().find(|format| name.ends_with(format.extension()));
        format.ok_or_else(|| Error::new(path, Cause::UnknownExtension))
    }

    /// With its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Format::Json => ".json",
            Format::Text => ".txt",
            Format::Html => ".html",
            Format::Pprof => ".pb.gz",
            Format::Collapsed => ".collapsed",
        }
    }

    /// As `--format` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Format::Json => "json",
            Format::Text => "text",
            Format::Html => "html",
            Format::Pprof => "pprof",
            Format::Collapsed => "collapsed",
        }
    }
}

/// Makes many small writes, so `out` should be buffered.
pub fn write(profile: &Profile, format: Format, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Json => json::write(profile, out),
        Format::Text => out.write_all(text::summary(profile, &text::Style::plain()).as_bytes()),
        Format::Html => html::write(profile, &Sources::default(), out),
        Format::Pprof => pprof::write(profile, out),
        Format::Collapsed => collapsed::write(profile, out),
    }
}
