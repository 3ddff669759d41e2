//! Splitting a list of options, and reading each kind of value.

use super::error::ValueError;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// What follows an option's `=`, if anything does.
#[derive(Clone, Copy)]
pub struct Value<'a>(Option<&'a str>);

/// Splits at commas, except inside a quoted value or a glob's braces.
pub fn split_options(list: &str) -> impl Iterator<Item = (&str, Value<'_>)> {
    let (mut braces, mut quote, mut previous) = (0u32, None, ' ');
    let is_separator = move |letter: char| {
        match letter {
            '"' | '\'' if quote == Some(letter) => quote = None,
            '"' | '\'' if quote.is_none() && previous == '=' => quote = Some(letter),
            '{' => braces += 1,
            '}' => braces = braces.saturating_sub(1),
            _ => {}
        }
        previous = letter;
        letter == ',' && braces == 0 && quote.is_none()
    };
    unquote(list).split(is_separator).map(str::trim).filter(|option| !option.is_empty()).map(
        |option| match option.split_once('=') {
            Some((name, value)) => (name.trim(), Value(Some(unquote(value)))),
            None => (option, Value(None)),
        },
    )
}

fn unquote(text: &str) -> &str {
    let text = text.trim();
    ['"', '\'']
        .into_iter()
        .find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(text)
}

pub fn find_nearest<'a>(misspelled: &str, known: impl Iterator<Item = &'a str>) -> &'a str {
    let similarity = |name: &str| strsim::jaro_winkler(&misspelled.to_lowercase(), name);
    known.max_by(|a, b| similarity(a).total_cmp(&similarity(b))).unwrap_or_default()
}

impl<'a> Value<'a> {
    /// Reads no value, `on` and its synonyms as `enabled`, and the synonyms of `off` as `off`.
    pub fn resolve_boolean(self, enabled: &'a str) -> Value<'a> {
        let is_any = |words: [&str; 4]| words.iter().any(|word| self.is(word));
        if self.0.is_none() || is_any(["on", "true", "yes", "1"]) {
            Value(Some(enabled))
        } else if is_any(["off", "false", "no", "0"]) {
            Value(Some("off"))
        } else {
            self
        }
    }

    pub fn is(self, word: &str) -> bool {
        self.0.is_some_and(|text| text.eq_ignore_ascii_case(word))
    }

    pub fn parse_text(self) -> Result<&'a str, ValueError> {
        self.0.filter(|text| !text.is_empty()).ok_or(ValueError::Missing)
    }

    pub fn parse_choice<T: Copy>(self, choices: &[(&'static str, T)]) -> Result<T, ValueError> {
        if let Some(&(_, chosen)) = choices.iter().find(|(name, _)| self.is(name)) {
            return Ok(chosen);
        }
        let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
        let nearest = find_nearest(self.0.unwrap_or_default(), names.iter().copied());
        Err(ValueError::UnknownChoice { nearest, choices: names })
    }

    pub fn parse_switch(self) -> Result<bool, ValueError> {
        self.resolve_boolean("on").parse_choice(&[("on", true), ("off", false)])
    }

    /// A bare number is seconds.
    pub fn parse_duration(self) -> Result<Duration, ValueError> {
        const MAX_DURATION: Duration = Duration::from_secs(10 * 365 * 24 * 3600);
        let text = if self.is("off") { "0" } else { self.parse_text()? };
        let seconds =
            text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let duration = seconds
            .or_else(|| humantime::parse_duration(text).ok())
            .filter(|&duration| duration <= MAX_DURATION);
        duration.ok_or(ValueError::Duration)
    }

    /// In bytes, or with a binary unit as in the JVM's own options.
    pub fn parse_size(self) -> Result<usize, ValueError> {
        let text = self.parse_text()?.to_lowercase();
        let text = text.trim_end_matches('b').trim_end_matches('i');
        let mut units = [('k', 10), ('m', 20), ('g', 30)].into_iter();
        let scaled = units.find_map(|(unit, shift)| Some((text.strip_suffix(unit)?, shift)));
        let (number, shift) = scaled.unwrap_or((text, 0));
        let bytes = number.trim().parse::<usize>().ok().and_then(|it| it.checked_mul(1 << shift));
        bytes.ok_or(ValueError::Size)
    }

    /// Absolute. No shell expands a `~` in the middle of an argument, so this does.
    pub fn parse_path(self) -> Result<PathBuf, ValueError> {
        let path = Path::new(self.parse_text()?);
        let in_home =
            path.strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        Ok(std::path::absolute(in_home.as_deref().unwrap_or(path))?)
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.map_or(Ok(()), |text| write!(formatter, "={text}"))
    }
}
