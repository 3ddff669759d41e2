//! The profile as it stands.

use super::Reporter;
use super::rows;
use super::runtime_diagnostics;
use super::times::Times;
use super::unloaded::{UnloadedSiteTotals, merge_linkages};
use crate::context::Subsystem;
use crate::optimizer::stub::Screening;
use crate::options::Globs;
use crate::sites::Site;
use crate::support::clock;
use crate::support::get_host_name;
use indyscope_jvm_glue::hotspot;
use indyscope_jvm_glue::jni::Env;
use indyscope_profile::{FORMAT, Jit, MIN_CANDIDATE_SHARE, Mode, Process, Profile, Site as Row};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

impl Reporter {
    /// Checks the bytecode of the methods that `report --suggest` may list.
    fn add_stub_obstacles(&self, profile: &mut Profile) {
        let graph = self.profiler.sampler.build_call_graph();
        let mut screening = Screening::new(self.context.jvm.jvmti, &graph);
        for (id, method) in graph.list_hot_methods(MIN_CANDIDATE_SHARE) {
            let obstacle = screening.find_obstacle(id).map(|obstacle| obstacle.to_string());
            profile.stub_obstacles.extend(obstacle.map(|text| (method.format_name(), text)));
        }
    }

    /// The profile so far, with its findings.
    pub fn take_snapshot(&self, env: &mut Env) -> Profile {
        let last_mode = self.profiler.lock_last_mode();
        let mode = *last_mode;
        self.collect_unloaded_sites(env);
        let unloaded = self.unloaded.lock();
        let mut sites = self.context.registry.sites();
        // Where plumbing carries no probe, its rows would claim that it was never called.
        let covers_plumbing = self.context.options.plumbing || mode == Mode::Exact;
        sites.retain(|site| {
            covers_plumbing || !site.descriptor.is_runtime_internal || site.counters.was_called()
        });
        let mut rows = self.complete_rows(env, &sites, &unloaded);
        rows.extend(unloaded.by_location.values().cloned());
        rows.sort_unstable_by_key(|row| row.id);
        let process = Process { mode, ..self.describe_process() };
        let mut notes = runtime_diagnostics::notes(env, self.context, &rows);
        let filters =
            [&self.context.options.scope.include, &self.context.registry.probes().include_filter];
        notes.extend(filters.into_iter().flat_map(Globs::list_unmatched).map(|glob| {
            format!("include={glob} matched no class or source file that has a call site.")
        }));
        let mut profile =
            Profile { format: FORMAT, process, notes, sites: rows, ..Profile::default() };
        // Still under the lock, since the stacks name the rows that unloaded sites were folded into.
        for source in [self.profiler as &dyn Subsystem, self.optimizer, self.call_rewriter] {
            source.snapshot(env, &mut profile);
        }
        self.add_stub_obstacles(&mut profile);
        drop(unloaded);
        self.context.metadata.copy_to(&mut profile);
        profile.analyze();
        profile
    }

    /// One row per id. Duplicate linkages must be next to each other, as the registry lists them.
    pub(super) fn complete_rows(
        &self,
        env: &mut Env,
        sites: &[Arc<Site>],
        unloaded: &UnloadedSiteTotals,
    ) -> Vec<Row> {
        let row = |linkages: &[Arc<Site>]| {
            merge_linkages(
                linkages
                    .iter()
                    .map(|linkage| rows::build_row(self.optimizer, linkage))
                    .chain(unloaded.linkages.get(&linkages[0].id).cloned()),
            )
        };
        let mut rows: Vec<Row> = sites.chunk_by(|a, b| a.id == b.id).filter_map(row).collect();
        let times = Times::now(env, self, sites);
        rows.iter_mut().for_each(|row| times.complete(row));
        rows
    }

    pub fn describe_process(&self) -> Process {
        let property = |name| self.context.jvm.jvmti.property(name).unwrap_or_default();
        Process {
            host: get_host_name(),
            pid: std::process::id(),
            jvm: property("java.vm.version").split(['+', '-']).next().unwrap_or_default().into(),
            // The program's arguments may hold secrets.
            command: property("sun.java.command").split(' ').next().unwrap_or_default().into(),
            started: humantime::format_rfc3339_seconds(self.context.started).to_string(),
            profiled_ns: clock::profiled_ns(),
            agent_start_ns: self.context.start_ns.load(Relaxed),
            jit: hotspot::code_cache().map(|cache| Jit {
                code_cache_bytes: cache.reserved_bytes,
                code_cache_used_bytes: cache.committed_bytes,
                code_cache_filled: cache.reached_limit,
                quick_compiler_only: hotspot::is_quick_compiler_only(),
                methods: Vec::new(),
            }),
            ..Process::default()
        }
    }
}
