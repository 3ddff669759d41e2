//! Where a profile from a live JVM goes.

use anyhow::Result;
use indyscope_control::Dump;
use indyscope_profile::{Format, Profile, check_writable, save_with, text};
use std::{
    io::{self, BufWriter, IsTerminal, Write},
    path::{Path, PathBuf},
};

#[derive(clap::Args)]
pub struct Output {
    /// Write the profile here, in the format that the extension names; repeatable. `-` is stdout:
    /// JSON, or text on a terminal
    #[arg(short = 'o', long = "output", value_name = "OUT")]
    pub files: Vec<PathBuf>,
}

impl Output {
    /// Fails before the profile is taken rather than after.
    pub fn check(&self) -> Result<()> {
        let mut files = self.files.iter().filter(|file| !is_stdout(file));
        Ok(files.try_for_each(|file| check_writable(file))?)
    }

    /// Without a file, shows the summary.
    pub fn deliver(&self, profile: &Profile) -> Result<()> {
        if self.files.is_empty() {
            print_summary(profile)?;
        }
        for file in &self.files {
            match format_of(file)? {
                Format::Text if is_stdout(file) => print_summary(profile)?,
                format => put(file, |out| indyscope_profile::write(profile, format, out))?,
            }
        }
        Ok(())
    }

    /// Where only JSON is requested, spares a large profile the parsing.
    pub fn deliver_dump(&self, dump: &Dump) -> Result<()> {
        let is_json = |file: &PathBuf| format_of(file).is_ok_and(|format| format == Format::Json);
        if self.files.is_empty() || !self.files.iter().all(is_json) {
            return self.deliver(&dump.parse()?);
        }
        self.files.iter().try_for_each(|file| put(file, |out| out.write_all(&dump.json)))
    }
}

fn is_stdout(file: &Path) -> bool {
    file.as_os_str() == "-"
}

fn format_of(file: &Path) -> Result<Format> {
    Ok(match is_stdout(file) {
        true if io::stdout().is_terminal() => Format::Text,
        true => Format::Json,
        false => Format::of_path(file)?,
    })
}

fn put(file: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    if is_stdout(file) {
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        return Ok(contents(&mut out).and_then(|()| out.flush())?);
    }
    save_with(file, contents)?;
    eprintln!("indyscope: wrote {}", file.display());
    Ok(())
}

fn print_summary(profile: &Profile) -> io::Result<()> {
    io::stdout().write_all(text::summary(profile, &text::Style::for_stdout()).as_bytes())
}
