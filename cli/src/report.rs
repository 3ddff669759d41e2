//! `indyscope report`: shows one profile, or several merged.

use crate::reporting::{CHECK_FAILED, Destination, SiteFilter, one_of, read};
use anyhow::{bail, ensure};
use clap::builder::PossibleValuesParser;
use indyscope_profile::text::{self, escape_control_chars};
use indyscope_profile::{
    Format, GroupBy, Merger, Profile, Selection, Site, SortKey, Sources, State, rule_names, write,
    write_html, write_json,
};
use std::path::PathBuf;
use std::process::ExitCode;

const ANY_RULE: &str = "any";

#[derive(clap::Args)]
pub struct Args {
    /// JSON profiles, plain or gzipped; `-` is stdin. Several are merged by place
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    destination: Destination,
    /// What to rank by; self and total time leave out waiting
    #[arg(long, value_name = "KEY", value_parser = one_of(&SortKey::ALL, SortKey::name), default_value = "self", ignore_case = true)]
    sort: SortKey,
    #[command(flatten)]
    filter: SiteFilter,
    /// Only sites in these states
    #[arg(long, value_parser = one_of(&State::ALL, State::name), value_delimiter = ',', ignore_case = true)]
    state: Vec<State>,
    /// Show sites in full, by id, by FILE:LINE or by name
    #[arg(long, group = "view")]
    site: Option<String>,
    /// Add the sites up in groups
    #[arg(long, value_parser = one_of(&GroupBy::ALL, GroupBy::name), group = "view", ignore_case = true)]
    by: Option<GroupBy>,
    /// List hot ordinary methods, each with the agent option that specializes it
    #[arg(long, group = "view")]
    suggest: bool,
    /// Show source lines from this directory; repeatable
    #[arg(long, value_name = "DIR")]
    source: Vec<PathBuf>,
    /// Exit with 3 if there is a finding of one of these rules
    #[arg(long, value_name = "RULE", value_parser = PossibleValuesParser::new(rule_names().chain([ANY_RULE])), value_delimiter = ',')]
    fail_on: Vec<String>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let format = self.destination.format()?;
        let is_whole = self.site.is_none() && self.by.is_none() && !self.suggest;
        ensure!(
            is_whole || matches!(format, Format::Text | Format::Json),
            "--site, --by and --suggest write text or JSON, not {}",
            format.name()
        );
        self.destination.reject_overwriting_inputs(&self.files)?;
        let sources = Sources::open(&self.source)?;
        let mut profile = merge_profiles(self.files.iter().map(|file| read(file)))?;
        let failures = failures(&profile, &self.fail_on);
        let selection =
            Selection { sort: self.sort, states: self.state.clone(), ..self.filter.selection() };
        if is_whole && format != Format::Text {
            profile.narrow(&selection);
            self.destination.write(|out| match format {
                Format::Html => write_html(&profile, &sources, out),
                _ => write(&profile, format, out),
            })?;
        } else {
            show(&self, format, &profile, &selection, &sources)?;
        }
        // Freeing 100,000 sites one by one would take a tenth of the whole run.
        std::mem::forget(profile);
        failures
            .iter()
            .for_each(|failure| eprintln!("indyscope: found {}", escape_control_chars(failure)));
        Ok(if failures.is_empty() { ExitCode::SUCCESS } else { CHECK_FAILED.into() })
    }
}

/// Adds `profiles` up, one at a time. A single profile is returned unchanged.
pub fn merge_profiles(
    mut profiles: impl ExactSizeIterator<Item = anyhow::Result<Profile>>,
) -> anyhow::Result<Profile> {
    if profiles.len() == 1
        && let Some(only) = profiles.next()
    {
        return only;
    }
    let mut merger = Merger::default();
    for profile in profiles {
        merger.add(profile?);
    }
    Ok(merger.finish())
}

fn failures(profile: &Profile, rules: &[String]) -> Vec<String> {
    let is_forbidden = |found: &str| rules.iter().any(|rule| rule == found || rule == ANY_RULE);
    let forbidden = profile.findings.iter().filter(|finding| is_forbidden(&finding.rule));
    forbidden.map(|finding| finding.headline()).collect()
}

fn show(
    args: &Args,
    format: Format,
    profile: &Profile,
    selection: &Selection,
    sources: &Sources,
) -> anyhow::Result<()> {
    let destination = &args.destination;
    let (rows, style) = (args.filter.rows(), &destination.style());
    let as_json = format == Format::Json;
    let text = if let Some(requested) = &args.site {
        let sites = find_sites(profile, selection, requested)?;
        if as_json {
            return destination.write(|out| write_json(&sites, out));
        }
        text::sites(profile, &sites, sources, rows, style)
    } else if let Some(by) = args.by {
        let groups = by.groups(&selection.ranked(profile), selection.sort);
        if as_json {
            return destination.write(|out| write_json(&groups, out));
        }
        text::groups(profile, by, &groups, rows, style)
    } else if args.suggest {
        if as_json {
            return destination.write(|out| write_json(&profile.candidates(), out));
        }
        text::suggestions(profile, rows, style)
    } else {
        text::report(profile, selection, sources, rows, style)
    };
    destination.write(|out| out.write_all(text.as_bytes()))
}

fn find_sites<'a>(
    profile: &'a Profile,
    selection: &Selection,
    requested: &str,
) -> anyhow::Result<Vec<&'a Site>> {
    if let Some(site) =
        requested.trim_start_matches('#').parse().ok().and_then(|id| profile.site(id))
    {
        return Ok(vec![site]);
    }
    let mut sites = selection.ranked(profile);
    sites.retain(|site| {
        site.name == requested || site.short_location() == requested || site.is_at(requested)
    });
    if sites.is_empty() {
        bail!("no site has the id, FILE:LINE or name {requested:?}; --filter finds parts of names");
    }
    Ok(sites)
}
