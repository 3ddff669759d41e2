//! Where `report` and `diff` put their output, and the arguments that they share.

use anyhow::ensure;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indyscope_profile::text::Style;
use indyscope_profile::{Format, Kind, Profile, Selection, load, save_with};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// The exit code of a failed check, apart from 1 for an error and 2 for wrong arguments.
pub const CHECK_FAILED: u8 = 3;

#[derive(clap::Args)]
pub struct Destination {
    /// Write to this file, in the format of its extension: .json, .txt, .html, .pb.gz or .collapsed
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The format, for stdout or a file of any name
    #[arg(long, value_parser = one_of(&Format::ALL, Format::name), ignore_case = true)]
    format: Option<Format>,
}

impl Destination {
    fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }

    pub fn format(&self) -> anyhow::Result<Format> {
        Ok(match (self.format, self.file()) {
            (Some(format), _) => format,
            (None, Some(path)) => Format::of_path(path)?,
            (None, None) => Format::Text,
        })
    }

    pub fn style(&self) -> Style {
        if self.file().is_some() { Style::plain() } else { Style::for_stdout() }
    }

    /// A profile may have taken hours to record, so no report replaces one that it was made from.
    pub fn reject_overwriting_inputs(&self, inputs: &[PathBuf]) -> anyhow::Result<()> {
        let Some(output) = self.file().and_then(|path| path.canonicalize().ok()) else {
            return Ok(());
        };
        ensure!(
            !inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == output)),
            "{output:?} is both an input and the output; choose another name for the output"
        );
        Ok(())
    }

    pub fn write(
        &self,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        if let Some(path) = self.file() {
            return Ok(save_with(path, contents)?);
        }
        let mut out = BufWriter::new(io::stdout().lock());
        match contents(&mut out).and_then(|()| out.flush()) {
            // A check's exit code must survive `| head`.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            outcome => Ok(outcome?),
        }
    }
}

#[derive(clap::Args)]
pub struct SiteFilter {
    /// Only sites with each of these words in their name, place, class, method, jar or receivers
    #[arg(long, value_name = "WORDS")]
    filter: Option<String>,
    /// Only sites of these kinds
    #[arg(long, value_parser = one_of(&Kind::ALL, Kind::name), value_delimiter = ',', ignore_case = true)]
    kind: Vec<Kind>,
    /// Also show the runtimes' plumbing: literals, arity checks, thread polls
    #[arg(long)]
    all: bool,
    /// How many rows to show; 0 for all
    #[arg(short = 'n', long, value_name = "N", visible_alias = "limit", default_value_t = 20)]
    top: usize,
}

impl SiteFilter {
    pub fn selection(&self) -> Selection {
        let filter = self.filter.clone().unwrap_or_default();
        Selection { filter, kinds: self.kind.clone(), plumbing: self.all, ..Selection::default() }
    }

    pub fn rows(&self) -> usize {
        if self.top == 0 { usize::MAX } else { self.top }
    }
}

/// Reads a profile, or stdin for `-`, and makes its findings if it was saved without them.
pub fn read(path: &Path) -> anyhow::Result<Profile> {
    let mut profile = load(if path == Path::new("-") { Path::new("/dev/stdin") } else { path })?;
    if profile.findings.is_empty() && profile.process.merged.is_none() {
        profile.analyze();
    }
    Ok(profile)
}

/// Parses one of these values by its name, and lists them in the help and the completions.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    values: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(values.iter().copied().map(name)).try_map(move |text| {
        values
            .iter()
            .copied()
            .find(|&value| name(value).eq_ignore_ascii_case(&text))
            .ok_or("unknown")
    })
}
