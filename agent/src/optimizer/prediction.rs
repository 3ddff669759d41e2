//! For a profile taken without caches: the sites that `optimize=pic` would speed up, and by how much.

use super::Optimizer;
use super::inline_cache::policy::MAX_INLINE_ENTRIES;
use super::reason::Reason;
use crate::shim::bindings::optimizer as java;
use crate::sites::Site;
use indyscope_jvm_glue::Result;
use indyscope_jvm_glue::jni::Env;
use indyscope_profile::{Kind, OTHER_TYPES, Site as Row};

/// A site with fewer calls is not listed, unless its calls are slow.
const MIN_CALL_COUNT: u64 = 10_000;
/// A site with fewer calls never gets a cache.
const MIN_SLOW_CALL_COUNT: u64 = 2_000;
/// A switch that matches an earlier label is as quick as a cache.
const MIN_MEAN_LABEL: f64 = 6.0;
/// What a cached call still spends on dispatch.
const CACHED_DISPATCH_NS: u64 = 5;
/// A runtime's fast path takes less than this, even in code that is not yet fully compiled.
const SLOW_DISPATCH_NS: u64 = 25;

impl Optimizer {
    /// Sets `cacheable` and `predicted_saved_ns` of `row`, or else the reason why `site` cannot be cached.
    pub(super) fn predict_gain(&self, env: &mut Env, site: &Site, row: &mut Row) -> Result<()> {
        let dispatch_ns = row.split.as_ref().map_or(0, |split| split.dispatch_ns);
        let is_slow =
            row.calls >= MIN_SLOW_CALL_COUNT && dispatch_ns / row.calls >= SLOW_DISPATCH_NS;
        if Reason::find_exclusion(site).is_some()
            || !(is_slow && row.cache_limit.is_some() || has_varying_types(row))
        {
            return Ok(());
        }
        let Some(peer) = site.java(env)? else { return Ok(()) };
        self.context.shim.define(env, "inline_cache")?;
        let report = &mut row.optimization;
        match Reason::decode_bailout(java::find_bailout(env, &peer)?) {
            None => {
                report.cacheable = true;
                report.predicted_saved_ns =
                    dispatch_ns.saturating_sub(row.calls * CACHED_DISPATCH_NS);
            }
            Some(bailout) if report.reason.is_empty() => {
                (report.reason_code, report.reason) = (bailout.code().into(), bailout.to_string());
            }
            Some(_) => {}
        }
        Ok(())
    }
}

/// Whether `row` is hot, and has several types, few enough of which take most of its calls.
fn has_varying_types(row: &Row) -> bool {
    let named = row.receivers.iter().filter(|receiver| receiver.type_name != OTHER_TYPES);
    let inline_call_count: u64 = named.take(MAX_INLINE_ENTRIES).map(|it| it.count).sum();
    let fits_inline = inline_call_count >= row.calls / 2;
    // More would overflow the dispatch table.
    let fits_table = row.new_receiver_share.is_none_or(|share| share < 0.5);
    let are_few = |types: &[String]| types.len() > 1 && types.iter().all(|it| it != OTHER_TYPES);
    let varies = match row.kind {
        Kind::Switch => row.mean_label.is_some_and(|label| label >= MIN_MEAN_LABEL),
        Kind::Record => row.components.iter().any(|component| are_few(&component.types)),
        _ if row.cache_limit.is_some() => {
            fits_table
                && (row.receivers.len() > 1 || row.argument_types.iter().any(|it| are_few(it)))
        }
        _ => fits_inline && row.receivers.len() > 1,
    };
    row.calls >= MIN_CALL_COUNT && varies
}
