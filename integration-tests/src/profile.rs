//! Look-ups in a JSON profile. Profiles and sites index like JSON: `site["state"]`.

use serde_json::Value;
use std::{
    fmt, fs,
    ops::Deref,
    path::{Path, PathBuf},
};

#[derive(Clone, Debug)]
pub struct Profile {
    json: Value,
    sources: Vec<PathBuf>,
}

impl Profile {
    #[track_caller]
    pub fn read(file: impl AsRef<Path>) -> Self {
        match fs::read_to_string(&file) {
            Ok(text) => Self::parse(&text),
            Err(error) => panic!("cannot read {}: {error}", file.as_ref().display()),
        }
    }

    #[track_caller]
    pub fn parse(text: &str) -> Self {
        match serde_json::from_str(text) {
            Ok(json) => Self { json, sources: Vec::new() },
            Err(error) => panic!("the profile is not JSON: {error}\n{text:.500}"),
        }
    }

    /// The files in which [`Sites::marked`] looks.
    pub fn marked_in(mut self, sources: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.sources.extend(sources.into_iter().map(Into::into));
        self
    }

    pub fn sites(&self) -> Sites<'_> {
        let sites = list(&self["sites"]).iter().map(Site).collect();
        Sites { profile: self, sites, query: String::new(), last_candidates: Vec::new() }
    }

    pub fn notes(&self) -> Vec<&str> {
        strings(&self["notes"])
    }

    /// The findings of one rule.
    pub fn findings(&self, rule: &str) -> Vec<&Value> {
        list(&self["findings"]).iter().filter(|finding| finding["rule"] == rule).collect()
    }
}

impl Deref for Profile {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.json
    }
}

/// A selection of sites, narrowed step by step. It is also a slice of them.
#[derive(Clone)]
pub struct Sites<'a> {
    profile: &'a Profile,
    sites: Vec<Site<'a>>,
    query: String,
    /// The sites that the step which left none had to choose from.
    last_candidates: Vec<Site<'a>>,
}

impl<'a> Sites<'a> {
    pub fn filter(mut self, description: &str, keep: impl Fn(&Site) -> bool) -> Self {
        if !self.sites.is_empty() {
            self.last_candidates = self.sites.clone();
        }
        self.sites.retain(keep);
        self.query = format!("{} {description}", self.query);
        self
    }

    /// Those whose JSON field has this value.
    pub fn with(self, field: &str, value: impl Into<Value>) -> Self {
        let value = value.into();
        self.filter(&format!("{field}={value}"), |site| site[field] == value)
    }

    pub fn class(self, class: &str) -> Self {
        self.with("class", class)
    }

    pub fn method(self, method: &str) -> Self {
        self.with("method", method)
    }

    pub fn kind(self, kind: &str) -> Self {
        self.with("kind", kind)
    }

    pub fn named(self, name: &str) -> Self {
        self.with("name", name)
    }

    /// Those that the default view shows.
    pub fn visible(self) -> Self {
        self.filter("visible", |site| site["plumbing"] != true)
    }

    /// Those on the source line that ends in the comment `site: MARK`.
    #[track_caller]
    pub fn marked(self, mark: &str) -> Self {
        let comment = format!("site: {mark}");
        let location = self.profile.sources.iter().find_map(|source| {
            let text = fs::read_to_string(source).ok()?;
            let index = text.lines().position(|line| line.trim_end().ends_with(&comment))?;
            Some((source.file_name()?, index + 1))
        });
        let Some((file, line)) = location else {
            panic!("no line ends in {comment:?} in {:?}", self.profile.sources)
        };
        let in_file =
            |site: &Site| site["file"].as_str().is_some_and(|own| Path::new(own).ends_with(file));
        self.filter(&format!("in {}", file.display()), in_file).with("line", line)
    }

    /// The sum of their calls.
    pub fn calls(&self) -> u64 {
        self.iter().map(|site| site.calls()).sum()
    }

    /// The only one.
    #[track_caller]
    pub fn one(&self) -> Site<'a> {
        if let [site] = self.sites[..] {
            return site;
        }
        let shown = if self.is_empty() { &self.last_candidates } else { &self.sites };
        let shown: Vec<String> = shown.iter().take(40).map(Site::summary).collect();
        panic!(
            "expected one site with{}, found {} on JVM {}; the nearest:\n{}",
            self.query,
            self.len(),
            self.profile["process"]["jvm"],
            shown.join("\n")
        )
    }
}

impl<'a> Deref for Sites<'a> {
    type Target = [Site<'a>];

    fn deref(&self) -> &Self::Target {
        &self.sites
    }
}

/// Displays as its JSON, for a failure's message.
#[derive(Clone, Copy, Debug)]
pub struct Site<'a>(&'a Value);

impl<'a> Site<'a> {
    /// A count or a time. The JSON leaves out some that are zero.
    pub fn number(&self, field: &str) -> u64 {
        self.0[field].as_u64().unwrap_or(0)
    }

    pub fn text(&self, field: &str) -> &'a str {
        self.0[field].as_str().unwrap_or_default()
    }

    pub fn calls(&self) -> u64 {
        self.number("calls")
    }

    /// Types and counts, most frequent first.
    pub fn receivers(&self) -> Vec<(&'a str, u64)> {
        let receivers = list(&self.0["receivers"]).iter().map(Site);
        receivers.map(|receiver| (receiver.text("type"), receiver.number("count"))).collect()
    }

    /// Sorted by name.
    pub fn argument_types(&self, index: usize) -> Vec<&'a str> {
        sorted(strings(&self.0["argument_types"][index]))
    }

    /// Sorted by name.
    pub fn result_types(&self) -> Vec<&'a str> {
        sorted(strings(&self.0["result_types"]))
    }

    fn summary(&self) -> String {
        let [class, method, file, kind, name] =
            ["class", "method", "file", "kind", "name"].map(|field| self.text(field));
        format!(
            "  {class}.{method} ({file}:{}) {kind} {name:?}, {} calls",
            self["line"],
            self.calls()
        )
    }
}

impl Deref for Site<'_> {
    type Target = Value;

    fn deref(&self) -> &Value {
        self.0
    }
}

impl fmt::Display for Site<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:#}", self.0)
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn strings(value: &Value) -> Vec<&str> {
    list(value).iter().filter_map(Value::as_str).collect()
}

fn sorted(mut names: Vec<&str>) -> Vec<&str> {
    names.sort_unstable();
    names
}
