//! The parts of a snapshot that a live view needs, at a small part of its cost.

use super::Reporter;
use super::times::Times;
use indyscope_control::Activity;
use indyscope_jvm_glue::jni::Env;
use indyscope_profile::Site as Row;
use rustc_hash::FxHashSet;

impl Reporter {
    /// The totals of every site that has been called.
    pub fn get_activity(&self, env: &mut Env) -> Vec<Activity> {
        let unloaded = self.unloaded.lock();
        let (mut called, mut sampled) = (Vec::<Activity>::new(), Vec::new());
        self.context.registry.for_each(|site| {
            if called.last().is_none_or(|linkage| linkage.site != site.id) {
                let earlier = unloaded.linkages.get(&site.id);
                let (calls, total_ns) = earlier.map_or((0, 0), |row| (row.calls, row.total_ns));
                called.push(Activity { site: site.id, calls, total_ns });
            }
            if let Some(sum) = called.last_mut() {
                sum.calls += site.counters.calls();
                sum.total_ns += site.counters.total_ns();
            }
            sampled.extend(site.counters.get_stack_sampled_since().map(|_| site.clone()));
        });
        let times = Times::now(env, self, &sampled);
        called.iter_mut().for_each(|activity| {
            activity.total_ns += times.total_ns(activity.site, activity.calls)
        });
        called.retain(|activity| activity.calls > 0 || activity.total_ns > 0);
        called
    }

    pub fn get_rows(&self, env: &mut Env, ids: &FxHashSet<u32>) -> Vec<Row> {
        let unloaded = self.unloaded.lock();
        let mut sites = Vec::new();
        self.context
            .registry
            .for_each(|site| sites.extend(ids.contains(&site.id).then(|| site.clone())));
        self.complete_rows(env, &sites, &unloaded)
    }
}
