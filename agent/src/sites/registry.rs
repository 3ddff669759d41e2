//! Every linked site whose class is still loaded, and which of them carry a probe.

use crate::options::Globs;
use crate::shim::bindings::site;
use crate::sites::counters::{CounterTables, Counters};
use crate::sites::{CallSiteDescriptor, Site, SourceLocation};
use crate::support::clock;
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::objects::JObject;
use indyscope_jvm_glue::{Handle, MethodId, Result, StackFrame};
use indyscope_profile::Mode;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;

/// Method, bytecode index and serial, so that duplicate linkages are adjacent.
type Key = (MethodId, i32, u64);

/// Which sites are counted, and how.
#[derive(Clone, Default)]
pub struct Probes {
    pub mode: Mode,
    /// If not empty, only the sites that match.
    pub include_filter: Globs,
    /// Whether the other modes count a runtime's plumbing too, as `exact` always does.
    pub plumbing: bool,
}

impl Probes {
    pub fn cover_plumbing(&self) -> bool {
        self.plumbing || self.mode == Mode::Exact
    }

    pub fn differ_from(&self, other: &Probes) -> bool {
        self.mode != other.mode || self.include_filter.patterns() != other.include_filter.patterns()
    }

    fn mode_for_site(&self, site: &Site) -> Mode {
        let location = &site.location;
        let matches = self.include_filter.is_empty()
            || self.include_filter.matches(&location.class, location.file.as_deref());
        if matches && (self.cover_plumbing() || !site.descriptor.is_runtime_internal) {
            self.mode
        } else {
            Mode::Off
        }
    }

    /// Returns whether it has switched `site` on or off.
    fn apply(&self, env: &mut Env, site: &Site, java: &JObject) -> Result<bool> {
        let mode = self.mode_for_site(site);
        let is_switched = site.counters.set_mode(mode);
        let probe = match mode {
            Mode::Off => site::PROBE_OFF,
            Mode::Adaptive | Mode::Sample => site::SAMPLED,
            Mode::Exact => site::EXACT,
        };
        site::set_probe(env, java, probe)?;
        site::set_stable_probe(env, java, probe)?;
        Ok(is_switched)
    }
}

pub struct Registry {
    state: Mutex<State>,
    pub counter_tables: &'static CounterTables,
    /// Rises with each new adapter, which may classify frames that were classified before.
    pub frame_rules_version: AtomicU32,
}

impl Default for Registry {
    fn default() -> Registry {
        let counter_tables = Box::leak(Box::default());
        Registry { state: Mutex::default(), counter_tables, frame_rules_version: 0.into() }
    }
}

#[derive(Default)]
struct State {
    sites: BTreeMap<Key, Arc<Site>>,
    probes: Arc<Probes>,
    last_id: u32,
    last_serial: u64,
}

fn linkages_at(instruction: StackFrame) -> RangeInclusive<Key> {
    (instruction.method, instruction.bci, 0)..=(instruction.method, instruction.bci, u64::MAX)
}

fn key_of(site: &Site) -> Key {
    (site.location.instruction.method, site.location.instruction.bci, site.serial)
}

impl Registry {
    pub fn add(
        &self,
        env: &mut Env,
        java_peer: &JObject,
        location: SourceLocation,
        descriptor: CallSiteDescriptor,
        link_ns: u64,
    ) -> Result<()> {
        let weak = env.new_weak_ref(java_peer)?;
        let mut state = self.state.lock();
        let duplicate = state
            .sites
            .range(linkages_at(location.instruction))
            .next()
            .map(|(_, duplicate)| duplicate.id);
        state.last_id += u32::from(duplicate.is_none());
        state.last_serial += 1;
        let (id, serial) = (duplicate.unwrap_or(state.last_id), state.last_serial);
        let site = Arc::new(Site {
            id,
            serial,
            location,
            descriptor,
            link_ns,
            linked_at: if clock::is_running() { clock::now() } else { 0 },
            counters: Counters::new(self.counter_tables),
            java_peer: weak,
        });
        state.sites.insert(key_of(&site), site.clone());
        if site.is_wrapped() {
            // Still under the lock, so that a change of probes cannot pass this site by.
            state.probes.apply(env, &site, java_peer)?;
            site::set_native_handle(env, java_peer, Handle::new(&*site).to_long())?;
        }
        Ok(())
    }

    /// All sites, with duplicate linkages adjacent.
    pub fn sites(&self) -> Vec<Arc<Site>> {
        self.state.lock().sites.values().cloned().collect()
    }

    /// Visits [`sites`](Self::sites) without copying them. No site can link meanwhile, so be brief.
    pub fn for_each(&self, visit: impl FnMut(&Arc<Site>)) {
        self.state.lock().sites.values().for_each(visit);
    }

    /// The sites whose serial is above the given one.
    pub fn sites_after(&self, serial: u64) -> Vec<Arc<Site>> {
        let state = self.state.lock();
        if state.last_serial <= serial {
            return Vec::new();
        }
        state.sites.values().filter(|site| site.serial > serial).cloned().collect()
    }

    pub fn len(&self) -> usize {
        self.state.lock().sites.len()
    }

    /// The site at an instruction: of duplicate linkages, the one in use.
    pub fn find_by_instruction(&self, instruction: StackFrame) -> Option<Arc<Site>> {
        let state = self.state.lock();
        let linkages = state.sites.range(linkages_at(instruction)).map(|(_, site)| site);
        linkages.max_by_key(|site| (site.counters.was_called(), site.serial)).cloned()
    }

    /// The registry's own reference to `site`.
    pub fn find_shared(&self, site: &Site) -> Option<Arc<Site>> {
        self.state.lock().sites.get(&key_of(site)).cloned()
    }

    pub fn probes(&self) -> Arc<Probes> {
        self.state.lock().probes.clone()
    }

    /// Returns the sites that `probes` have switched on or off. Optimized code keeps its old probes.
    pub fn set_probes(&self, env: &mut Env, probes: Probes) -> Result<Vec<Arc<Site>>> {
        let probes = Arc::new(probes);
        self.state.lock().probes = probes.clone();
        let mut switched_sites = Vec::new();
        for site in self.sites() {
            if site.with_java(env, |env, java| probes.apply(env, &site, java))? {
                switched_sites.push(site);
            }
        }
        Ok(switched_sites)
    }

    /// Discards all optimized code that holds a site.
    pub fn deoptimize_all_sites(&self, env: &mut Env) -> Result<()> {
        if self.len() > 0 { site::new_epoch(env) } else { Ok(()) }
    }

    /// Lets `change` write each `IndyscopeSite`'s stable fields, then discards the code that has folded them in.
    pub fn change_sites(
        &self,
        env: &mut Env,
        change: impl Fn(&mut Env, &Site, &JObject) -> Result<()>,
    ) -> Result<()> {
        for site in self.sites() {
            site.with_java(env, |env, java| change(env, &site, java))?;
        }
        self.deoptimize_all_sites(env)
    }

    /// Takes out the sites that have been collected.
    pub fn remove_dead(&self, env: &Env) -> Vec<Arc<Site>> {
        let mut dead = self.sites();
        dead.retain(|site| site.java_peer.is_garbage_collected(env).unwrap_or(false));
        for site in &dead {
            self.state.lock().sites.remove(&key_of(site));
        }
        dead
    }
}
