//! Source lines from the directories that the user names.
//!
//! A profile's file names are only compared with a listing of those directories, never opened, so no
//! name leads outside them.

use crate::error::{Cause, Error};
use crate::metrics::base_name;
use crate::{Finding, Profile, Site};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

const CONTEXT_LINES: u32 = 2;
const FILE_SIZE_LIMIT: u64 = 8 << 20;
/// A minified script is one enormous line.
const LINE_LIMIT: usize = 240;

type Lines = Rc<[String]>;

#[derive(Default)]
pub struct Sources {
    by_name: FxHashMap<String, Vec<SourceFile>>,
    by_requested_path: RefCell<FxHashMap<String, Option<Lines>>>,
}

struct SourceFile {
    path: PathBuf,
    /// How many parts of the path lie inside the user's directory.
    depth: usize,
}

/// A line with its neighbours.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Excerpt {
    pub first_line: u32,
    pub marked_line: u32,
    pub lines: Vec<String>,
}

impl Sources {
    pub fn open(directories: &[PathBuf]) -> Result<Sources, Error> {
        let mut sources = Sources::default();
        for directory in directories {
            let root = directory.canonicalize().and_then(|root| fs::read_dir(&root).map(|_| root));
            sources.list(&root.map_err(|error| Error::new(directory, Cause::Read(error)))?);
        }
        Ok(sources)
    }

    pub fn of_site(&self, site: &Site) -> Option<Excerpt> {
        if self.by_name.is_empty() {
            return None;
        }
        self.excerpt(&site.source_path()?, site.line?)
    }

    pub fn of_finding(&self, finding: &Finding, profile: &Profile) -> Option<Excerpt> {
        if let Some(site) = profile.sites.iter().find(|site| site.is_at(&finding.place)) {
            return self.of_site(site);
        }
        let (file, line) = finding.place.rsplit_once(':')?;
        self.excerpt(file, line.parse().ok()?)
    }

    fn list(&mut self, root: &Path) {
        let mut directories = vec![(root.to_path_buf(), 1)];
        while let Some((directory, depth)) = directories.pop() {
            for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
                let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
                match entry.file_type() {
                    _ if name.starts_with('.') => {}
                    Ok(kind) if kind.is_dir() => directories.push((path, depth + 1)),
                    Ok(kind) if kind.is_file() || is_link_within(&path, root) => {
                        let files = self.by_name.entry(name).or_default();
                        if files.iter().all(|file| file.path != path) {
                            files.push(SourceFile { path, depth });
                        }
                    }
                    _ => {}
                }
            }
        }
    }

    fn excerpt(&self, requested: &str, line: u32) -> Option<Excerpt> {
        let mut cache = self.by_requested_path.borrow_mut();
        let lines =
            cache.entry(requested.into()).or_insert_with(|| self.read(requested)).clone()?;
        let first_line = line.saturating_sub(CONTEXT_LINES).max(1);
        let last_line = lines.len().min(line as usize + CONTEXT_LINES as usize);
        (1..=lines.len()).contains(&(line as usize)).then(|| Excerpt {
            first_line,
            marked_line: line,
            lines: lines[first_line as usize - 1..last_line].to_vec(),
        })
    }

    /// The one file whose path ends most like the requested one. Showing a namesake would mislead.
    fn read(&self, requested: &str) -> Option<Lines> {
        let parts: Vec<&str> =
            requested.rsplit('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let likeness = |file: &SourceFile| {
            file.path
                .iter()
                .rev()
                .zip(&parts)
                .take_while(|(own, requested)| own == *requested)
                .count()
        };
        let files = self.by_name.get(base_name(requested))?;
        let best = files.iter().map(likeness).max()?;
        let [file] = files.iter().filter(|file| likeness(file) == best).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        fs::metadata(&file.path).ok().filter(|file| file.len() <= FILE_SIZE_LIMIT)?;
        let bytes = fs::read(&file.path).ok()?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let package =
            requested.rsplit_once('/').map_or("", |(directory, _)| directory).replace('/', ".");
        let is_it =
            best >= file.depth.min(parts.len()) || text.contains(&format!("package {package}"));
        let tidy = |line: &str| line.replace('\t', "    ").chars().take(LINE_LIMIT).collect();
        is_it.then(|| text.lines().map(tidy).collect())
    }
}

fn is_link_within(path: &Path, root: &Path) -> bool {
    path.canonicalize().is_ok_and(|target| target.starts_with(root) && target.is_file())
}
