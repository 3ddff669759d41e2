//! Reads a JSON profile, and says what is wrong with a file that is none.

use crate::error::{Cause, Error};
use crate::{FORMAT, Profile};
use flate2::read::MultiGzDecoder;
use serde::{Deserialize, de::IgnoredAny};
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

/// The most bytes of JSON that a profile may have.
pub const SIZE_LIMIT: u64 = 512 << 20;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Reads a profile from a file, which may be gzipped.
pub fn load(path: &Path) -> Result<Profile, Error> {
    let bytes = read(path).map_err(|cause| Error::new(path, cause))?;
    parse(&bytes, path)
}

/// Reads a profile from JSON in memory. Errors call it `name`.
pub fn parse(bytes: &[u8], name: &Path) -> Result<Profile, Error> {
    decode(bytes).map_err(|cause| Error::new(name, cause))
}

fn read(path: &Path) -> Result<Vec<u8>, Cause> {
    let file = File::open(path).map_err(Cause::Read)?;
    let size = file.metadata().map_err(Cause::Read)?.len();
    if size > SIZE_LIMIT {
        return Err(Cause::TooLarge);
    }
    let mut file = BufReader::new(file);
    let mut bytes = Vec::with_capacity(size as usize);
    let outcome = if file.fill_buf().map_err(Cause::Read)?.starts_with(&GZIP_MAGIC) {
        MultiGzDecoder::new(file).take(SIZE_LIMIT + 1).read_to_end(&mut bytes)
    } else {
        file.take(SIZE_LIMIT + 1).read_to_end(&mut bytes)
    };
    match outcome {
        Ok(length) if length as u64 > SIZE_LIMIT => Err(Cause::TooLarge),
        Ok(_) => Ok(bytes),
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(Cause::CutOff),
        Err(error) => Err(Cause::Read(error)),
    }
}

fn decode(bytes: &[u8]) -> Result<Profile, Cause> {
    let (json, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let json = spell_out_lone_surrogates(&json);
    let profile: Profile = serde_json::from_str(&json).map_err(|error| diagnose(&json, error))?;
    match profile.format {
        0 => Err(Cause::Foreign("there is no format 0".into())),
        format if format > FORMAT => Err(Cause::Newer(format.into())),
        _ if malformed => Err(Cause::Damaged("its text is not UTF-8; save it as UTF-8".into())),
        _ if !profile.samples.is_well_formed() => {
            Err(Cause::Damaged("a stack sample refers to a missing frame or caller".into()))
        }
        _ => Ok(profile),
    }
}

fn diagnose(json: &str, error: serde_json::Error) -> Cause {
    #[derive(Deserialize)]
    struct Outline {
        format: u64,
        sites: Option<IgnoredAny>,
    }
    let start = json.trim_start();
    if start.is_empty() {
        return Cause::Empty;
    }
    if !start.starts_with('{') {
        return Cause::Foreign(
            "it is no JSON object, and only .json profiles can be read back".into(),
        );
    }
    match serde_json::from_str::<Outline>(json) {
        Ok(outline) if outline.format > FORMAT.into() => Cause::Newer(outline.format),
        Ok(Outline { sites: None, .. }) => Cause::Foreign("it has no \"sites\"".into()),
        Ok(_) => Cause::Damaged(error.to_string()),
        Err(error) if error.is_eof() => Cause::CutOff,
        Err(error) if error.is_data() => Cause::Foreign("it has no \"format\" number".into()),
        Err(error) => Cause::Damaged(error.to_string()),
    }
}

/// Java names may hold half of a surrogate pair, and so may JSON, but a Rust string may not.
/// Doubling the backslash keeps such an escape as visible text.
fn spell_out_lone_surrogates(json: &str) -> Cow<'_, str> {
    let unit_at = |at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut spelled = String::new();
    let (mut copied, mut escape_end) = (0, 0);
    for (at, _) in json.match_indices('\\') {
        if at < escape_end {
            continue;
        }
        escape_end = at + 2;
        match (unit_at(at), unit_at(at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => escape_end = at + 12,
            (Some(0xD800..=0xDFFF), _) => {
                spelled.push_str(&json[copied..=at]);
                copied = at;
            }
            _ => {}
        }
    }
    if spelled.is_empty() { json.into() } else { (spelled + &json[copied..]).into() }
}
