//! Finds each site again in a program that has been edited.
//!
//! Lines and bytecode indexes shift, so sites are matched by method and operation, and several
//! alike in one method by their order.

use crate::Site;
use crate::metrics::base_name;
use crate::names::{normalize_name, normalize_numbered_name};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// A site before and after. One that is new or gone lacks one side.
pub(super) type Pair<'a> = (Option<&'a Site>, Option<&'a Site>);

/// Groups with more possible pairs than this are matched in plain order.
const ALIGNMENT_LIMIT: usize = 250_000;

pub(super) fn pairs<'a>(before: Vec<&'a Site>, after: Vec<&'a Site>) -> Vec<Pair<'a>> {
    type Holder = for<'s> fn(&'s Site) -> (Cow<'s, str>, &'s str);
    let by_class: Holder = |site| (normalize_numbered_name(&site.class), &site.descriptor);
    // A Ruby class is named after its directory, and a descriptor changes with a new parameter.
    let by_file: Holder =
        |site| (normalize_name(base_name(site.file.as_ref().unwrap_or(&site.class))), "");
    let mut pairs = Vec::new();
    let mut sides = [before, after];
    for holder in [by_class, by_file] {
        let mut groups: FxHashMap<_, [Vec<&Site>; 2]> = FxHashMap::default();
        groups.reserve(sides[0].len());
        for (side, sites) in sides.iter_mut().enumerate() {
            for site in sites.drain(..) {
                let method = normalize_numbered_name(&site.method);
                let key = (holder(site), method, site.kind, &site.name);
                groups.entry(key).or_default()[side].push(site);
            }
        }
        for [mut old, mut new] in groups.into_values() {
            for sites in [&mut old, &mut new] {
                sites.sort_unstable_by_key(|site| (site.line, site.bci, site.id));
            }
            for pair in align(&old, &new) {
                match pair {
                    (Some(old), None) => sides[0].push(old),
                    (None, Some(new)) => sides[1].push(new),
                    _ => pairs.push(pair),
                }
            }
        }
    }
    let [gone, new] = sides;
    pairs.extend(gone.into_iter().map(|site| (Some(site), None)));
    pairs.extend(new.into_iter().map(|site| (None, Some(site))));
    pairs
}

/// Pairs all of the shorter list with those of the longer that are most alike, keeping the order.
fn align<'a>(old: &[&'a Site], new: &[&'a Site]) -> Vec<Pair<'a>> {
    if old.len() > new.len() {
        return align(new, old).into_iter().map(|(new, old)| (old, new)).collect();
    }
    let spare = new.len() - old.len();
    if spare == 0 || old.is_empty() || old.len() * spare > ALIGNMENT_LIMIT {
        return (0..new.len()).map(|at| (old.get(at).copied(), Some(new[at]))).collect();
    }
    // least[i][skipped]: the least distance for old[i..], once `skipped` new sites were passed over.
    let mut least = vec![vec![0.0; spare + 1]; old.len() + 1];
    let paired = |least: &[Vec<f64>], i: usize, skipped: usize| {
        distance(old[i], new[i + skipped]) + least[i + 1][skipped]
    };
    for i in (0..old.len()).rev() {
        for skipped in (0..=spare).rev() {
            let passed_over = least[i].get(skipped + 1).copied().unwrap_or(f64::INFINITY);
            least[i][skipped] = paired(&least, i, skipped).min(passed_over);
        }
    }
    let mut i = 0;
    let pair = |(at, &site): (usize, &&'a Site)| {
        let is_paired = i < old.len() && paired(&least, i, at - i) <= least[i][at - i];
        let partner = is_paired.then(|| old[i]);
        i += usize::from(is_paired);
        (partner, Some(site))
    };
    new.iter().enumerate().map(pair).collect()
}

/// What a site does tells more than where it is, since a new site often takes an old one's line.
fn distance(a: &Site, b: &Site) -> f64 {
    let orders = |a: u64, b: u64| ((a as f64).ln_1p() - (b as f64).ln_1p()).abs();
    let main_receiver = |site: &'_ Site| site.receivers.first().map(|r| r.type_name.clone());
    let differs = |differs: bool, weight: f64| if differs { weight } else { 0.0 };
    differs(main_receiver(a) != main_receiver(b), 2.0)
        + differs(a.argument_types != b.argument_types, 1.0)
        + orders(a.calls, b.calls)
        + differs(a.bci != b.bci, 0.2)
        + 0.05 * f64::from(a.line.unwrap_or(0).abs_diff(b.line.unwrap_or(0))).ln_1p()
}
