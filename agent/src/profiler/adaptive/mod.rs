//! `profile=adaptive`: takes the filters out of optimized code where they tell nothing new.
//!
//! A hot site with short calls and one receiver type is *suspended*. In optimized code it then only
//! checks that type and increments the counter of its basic block; the interpreter and C1 keep the
//! filters. Suspending recompiles nothing by itself, since most sites get there before C2 does.

mod basic_blocks;
mod policy;

use super::sampler::{Sampler, SiteSampleTable};
use crate::context::Context;
use crate::shim::bindings::{site as java_site, suspension};
use crate::sites::Site;
use crate::sites::counters::BlockCounter;
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::{Result, hotspot};
use indyscope_profile::{Kind, Mode};
use parking_lot::Mutex;
use policy::{RecompileSchedule, SampledPeriod, SitePolicy};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

const SAMPLE_REVIEW_INTERVAL: Duration = Duration::from_millis(500);
/// How many sites that ran before `start` are recompiled at one review of the samples.
const MAX_CHOSEN_SITES: usize = 2;

pub struct AdaptiveController {
    context: &'static Context,
    created_at: Instant,
    new_hot_sites: Mutex<Vec<Weak<Site>>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    hot_sites: Vec<HotSite>,
    schedule: RecompileSchedule,
    reviewed_samples: SiteSampleTable,
    samples_reviewed_at: Duration,
    /// The ids of the sites that the samples have chosen since profiling started.
    chosen_site_ids: FxHashSet<u32>,
}

struct HotSite {
    site: Weak<Site>,
    policy: SitePolicy,
    /// False once it is known that no guard could notice a change of its types.
    can_suspend: bool,
}

impl AdaptiveController {
    pub fn new(context: &'static Context) -> Self {
        let (new_hot_sites, state) = Default::default();
        Self { context, created_at: Instant::now(), new_hot_sites, state }
    }

    /// Includes `site`, which has just got a slot, in the reviews.
    pub fn add_hot_site(&self, site: &Site) {
        let site = self.context.registry.find_shared(site);
        self.new_hot_sites.lock().extend(site.as_ref().map(Arc::downgrade));
    }

    /// Lets the samples choose every site again, after a `start`.
    pub fn forget_chosen_sites(&self) {
        self.state.lock().chosen_site_ids.clear();
    }

    /// Ends every suspension, and with `is_reset` forgets the sites. After a new epoch that deoptimizes little.
    pub fn resume_all_sites(&self, env: &mut Env, is_reset: bool) -> Result<()> {
        let mut state = self.state.lock();
        for site in state.hot_sites.iter().filter_map(|hot| hot.site.upgrade()) {
            resume_site(env, &site)?;
        }
        if is_reset {
            *state = State::default();
            self.new_hot_sites.lock().clear();
        }
        Ok(())
    }

    /// Suspends, resumes and recompiles sites. The caller keeps the mode from changing meanwhile.
    pub fn review_sites(&self, env: &mut Env, sampler: &Sampler) -> Result<()> {
        let (mut state, now) = (self.state.lock(), self.created_at.elapsed());
        let new_sites = std::mem::take(&mut *self.new_hot_sites.lock());
        state.hot_sites.retain(|hot| hot.site.strong_count() > 0);
        state.hot_sites.extend(new_sites.into_iter().map(|site| HotSite {
            site,
            policy: SitePolicy::default(),
            can_suspend: true,
        }));
        let mode = self.context.registry.probes().mode;
        if mode == Mode::Adaptive {
            if now >= state.samples_reviewed_at + SAMPLE_REVIEW_INTERVAL {
                self.review_samples(env, &mut state, sampler.get_site_samples(), now)?;
            }
            let candidates = find_candidates(env, &mut state.hot_sites, now)?;
            self.suspend_sites(env, candidates)?;
        }
        if matches!(mode, Mode::Adaptive | Mode::Off) {
            recompile_stale_code(env, &mut state, mode, now)?;
        }
        Ok(())
    }

    fn review_samples(
        &self,
        env: &mut Env,
        state: &mut State,
        samples: SiteSampleTable,
        now: Duration,
    ) -> Result<()> {
        let before = std::mem::replace(&mut state.reviewed_samples, samples);
        let samples = &state.reviewed_samples;
        let running_ns = samples.running_ns.saturating_sub(before.running_ns);
        let get_period = |(&id, totals)| {
            let earlier = before.by_site_id.get(&id).copied().unwrap_or_default();
            (id, SampledPeriod::between(&earlier, totals, running_ns))
        };
        let periods = samples.by_site_id.iter().map(get_period);
        let mut periods: FxHashMap<u32, SampledPeriod> =
            periods.filter(|(_, period)| period.has_enough_samples()).collect();
        state.samples_reviewed_at = now;
        for hot in &mut state.hot_sites {
            match hot.site.upgrade().and_then(|site| Some((periods.get(&site.id)?, site))) {
                Some((period, site)) => {
                    let counts = (site.counters.calls(), site.counters.get_estimated_count());
                    hot.policy.review_samples(period, counts, now);
                }
                None => hot.policy.skip_samples(),
            }
        }
        periods.retain(|id, period| {
            period.justifies_recompiling() && !state.chosen_site_ids.contains(id)
        });
        self.choose_unobserved_sites(env, &mut state.chosen_site_ids, periods)
    }

    /// Of the sites with `periods`, recompiles the costliest whose optimized code predates `start`.
    fn choose_unobserved_sites(
        &self,
        env: &mut Env,
        chosen_site_ids: &mut FxHashSet<u32>,
        periods: FxHashMap<u32, SampledPeriod>,
    ) -> Result<()> {
        let mut sites = Vec::new();
        if !periods.is_empty() {
            let registry = &self.context.registry;
            registry
                .for_each(|site| sites.extend(periods.get(&site.id).map(|&p| (p, site.clone()))));
        }
        // Lower tiers may have observed a site well enough already.
        sites.retain(|(_, site)| {
            let is_unobserved =
                site.counters.is_lower_bound() && site.counters.get_slot().is_none();
            chosen_site_ids.extend((!is_unobserved).then_some(site.id));
            is_unobserved
        });
        sites.sort_by_key(|(period, _)| {
            std::cmp::Reverse((period.dispatch_ns, period.exclusive_ns))
        });
        for (_, site) in sites.iter().take(MAX_CHOSEN_SITES) {
            chosen_site_ids.insert(site.id);
            site.with_java(env, java_site::deoptimize)?;
        }
        Ok(())
    }

    /// Suspends `sites`, with one counter for those that share a basic block.
    fn suspend_sites(&self, env: &mut Env, mut sites: Vec<Arc<Site>>) -> Result<()> {
        let get_instruction = |site: &Site| site.location.instruction;
        sites.sort_by_key(|site| (get_instruction(site).method, get_instruction(site).bci));
        for sites in sites.chunk_by(|a, b| get_instruction(a).method == get_instruction(b).method) {
            let method = get_instruction(&sites[0]).method;
            // A reference to a site keeps its class, and so the method's id, alive.
            let jvmti = self.context.jvm.jvmti;
            let code = match sites {
                [first, _, ..] => {
                    first.with_java(env, |_, _| Ok(jvmti.method_code(method).ok()))?
                }
                _ => None,
            };
            let block_starts = code.and_then(|(_, code)| basic_blocks::find_block_starts(&code));
            let get_block = |site: &Site| {
                let bci = get_instruction(site).bci as usize;
                Some(block_starts.as_ref()?.partition_point(|&start| start <= bci))
            };
            // The counts differ where exceptions leave the block, or an instruction has linked twice.
            // A lower bound must not gain another site's calls.
            let run_together = |a: &Arc<Site>, b: &Arc<Site>| {
                let [first, second] = [a, b].map(|site| site.counters.calls());
                get_block(a).is_some_and(|block| Some(block) == get_block(b))
                    && first.abs_diff(second) < first / 8
                    && !(a.counters.is_lower_bound() || b.counters.is_lower_bound())
            };
            for block in sites.chunk_by(run_together) {
                let counter = self.context.registry.counter_tables.blocks.allocate_counter();
                counter.map_or(Ok(()), |counter| suspend_block(env, block, Arc::new(counter)))?;
            }
        }
        Ok(())
    }
}

/// The first of `sites` increments `counter` for all of them.
fn suspend_block(env: &mut Env, sites: &[Arc<Site>], counter: Arc<BlockCounter>) -> Result<()> {
    sites[0].with_java(env, |env, first| {
        sites.iter().try_for_each(|site| {
            site.counters.set_block_counter(Some(counter.clone()));
            let address = counter.get_address() as i64;
            site.with_java(env, |env, java| suspension::suspend(env, java, first, address))
        })
    })
}

fn resume_site(env: &mut Env, site: &Site) -> Result<()> {
    if site.counters.get_block_address().is_some() {
        site.with_java(env, suspension::resume)?;
        site.counters.set_block_counter(None);
    }
    Ok(())
}

/// Resumes the basic blocks in which a site needs its filters, and returns the sites to suspend.
fn find_candidates(
    env: &mut Env,
    hot_sites: &mut [HotSite],
    now: Duration,
) -> Result<Vec<Arc<Site>>> {
    let (mut suitable, mut resumed_blocks) = (Vec::new(), FxHashSet::default());
    for hot in hot_sites.iter_mut().filter(|hot| hot.can_suspend) {
        let Some(site) = hot.site.upgrade().filter(|site| site.counters.is_enabled()) else {
            continue;
        };
        let summary = site.counters.summarize();
        let mut should_suspend = hot.policy.should_suspend(&summary, now);
        if let Some(block) = site.counters.get_block_address() {
            // Code without filters makes no sampled call, so one shows that the guards may have failed.
            if should_suspend
                && site.counters.take_was_sampled()
                && !site.with_java(env, suspension::is_suspended)?
            {
                hot.policy.handle_guard_failure(now);
                should_suspend = false;
            }
            resumed_blocks.extend((!should_suspend).then_some(block));
        } else if should_suspend {
            // The mean label of a switch may change while its receiver's type does not.
            hot.can_suspend = site.descriptor.kind != Kind::Switch
                && site.with_java(env, suspension::can_suspend)?;
        }
        suitable.extend((should_suspend && hot.can_suspend).then_some(site));
    }
    if !resumed_blocks.is_empty() {
        for site in hot_sites.iter().filter_map(|hot| hot.site.upgrade()) {
            if site
                .counters
                .get_block_address()
                .is_some_and(|block| resumed_blocks.contains(&block))
            {
                resume_site(env, &site)?;
            }
        }
    }
    suitable.retain(|site| site.counters.get_block_address().is_none());
    Ok(suitable)
}

fn recompile_stale_code(env: &mut Env, state: &mut State, mode: Mode, now: Duration) -> Result<()> {
    let sites = || state.hot_sites.iter().filter_map(|hot| hot.site.upgrade());
    let stale_count = sites().map(|site| site.counters.get_stale_count()).sum();
    // Without the counter the compilers count as idle, and the periods grow with time.
    let unknown_compile_time = now / 4;
    let compile_time =
        hotspot::compile_time_ns().map_or(unknown_compile_time, Duration::from_nanos);
    let batch = state.schedule.end_period(stale_count, mode != Mode::Off, compile_time, now);
    let Some(min_stale_count) = batch else { return Ok(()) };
    let mut site_count = 0;
    for site in sites().filter(|site| site.counters.take_stale_count() >= min_stale_count) {
        site.with_java(env, java_site::deoptimize)?;
        site_count += 1;
    }
    if site_count > 0 {
        tracing::debug!("deoptimized {site_count} sites whose filters counted {stale_count} calls");
    }
    Ok(())
}
