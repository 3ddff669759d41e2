//! A callee's specializations, and which of them to add, replace or evict for the sampled misses.

use super::assumption_diff::{AssumptionDiff, diff_assumptions};
use super::compilation::{CompileRequest, CompiledStub, Compiler};
use super::java::{SampledArgument, StubSiteRefs};
use super::policy::CompileOutcome;
use super::policy::constants::{self, ArgumentKind, Choice, Column};
use super::reason::StubReason;
use super::target::Target;
use indyscope_specializer::{AccessPath, Argument, Input, TakenExit, status};
use rustc_hash::{FxHashMap, FxHashSet};
use std::time::Duration;

/// A specialization that was in use for less than this has not repaid the deoptimization it caused.
const MIN_USEFUL_LIFETIME: Duration = Duration::from_secs(1);
/// A path that invalidates this many short-lived specializations in a row is demoted to dynamic.
const MAX_INVALIDATIONS: usize = 3;
/// A new specialization evicts one only if it would take this many times its calls.
const EVICTION_MARGIN: f64 = 1.5;
const MAX_TAKEN_EXITS: usize = 4096;

pub struct Specialization {
    pub number: u32,
    pub compiled: CompiledStub,
    /// For each argument that is constant, the key of its value.
    pub keys: Vec<Option<i64>>,
    calls: u64,
    exits: u64,
    /// The `compiled_exit_count` exits that this stub covers, and then those taken since.
    taken_exits: Vec<TakenExit>,
    compiled_exit_count: usize,
    created_at: Duration,
    last_used_at: Duration,
    /// Its calls, with exponential decay.
    recent_calls: f64,
    is_penalized: bool,
}

/// What the specializations have done since they were last polled.
#[derive(Default)]
pub struct Activity {
    pub calls: u64,
    pub exits: u64,
    pub last_exit: Option<String>,
    pub has_lost_specialization: bool,
}

#[derive(Default)]
pub struct Specializations {
    /// In the order in which a call tries them.
    pub all: Vec<Specialization>,
    pub compile_time: Duration,
    last_number: u32,
    invalidation_counts: FxHashMap<AccessPath, usize>,
    dynamic_paths: FxHashSet<AccessPath>,
    last_poll_at: Duration,
    /// The calls that no specialization took, with exponential decay.
    recent_misses: f64,
}

impl Specialization {
    fn matches_call(&self, call: &[SampledArgument]) -> bool {
        self.keys.iter().zip(call).all(|(key, argument)| key.is_none_or(|key| key == argument.key))
    }

    fn is_short_lived(&self) -> bool {
        self.last_used_at < self.created_at + MIN_USEFUL_LIFETIME
    }

    /// Its recent calls, or 0 if it has had none from time `since` on.
    fn eviction_score(&self, since: Duration) -> f64 {
        if self.last_used_at < since { 0.0 } else { self.recent_calls }
    }

    pub fn can_extend(&self) -> bool {
        self.taken_exits.len() > self.compiled_exit_count
    }
}

impl Specializations {
    /// Reads the counters, and drops each specialization that has lost a constant to the collector.
    pub fn poll(
        &mut self,
        java: StubSiteRefs,
        new_misses: u64,
        now: Duration,
    ) -> indyscope_jvm_glue::Result<Activity> {
        let mut activity = Activity::default();
        let decay = (-(now - std::mem::replace(&mut self.last_poll_at, now)).as_secs_f64()).exp();
        self.recent_misses = self.recent_misses * decay + new_misses as f64;
        let mut lost_numbers = Vec::new();
        for one in &mut self.all {
            let counters = java.poll_specialization(one.number)?;
            // A racing thread can set a count back.
            let new_calls = counters.calls.saturating_sub(one.calls);
            let new_exits = counters.exits.saturating_sub(one.exits);
            (one.calls, one.exits) = (one.calls + new_calls, one.exits + new_exits);
            activity.calls += new_calls;
            activity.exits += new_exits;
            one.recent_calls = one.recent_calls * decay + new_calls as f64;
            if new_calls > 0 {
                one.last_used_at = now;
            }
            lost_numbers.extend(counters.has_lost_constant.then_some(one.number));

            let stub = &one.compiled.code.stub;
            for word in counters.exit_words {
                activity.last_exit =
                    stub.exits.get(status::index(word)).map(|exit| exit.reason.clone());
                let is_new = |exit: &TakenExit| {
                    one.taken_exits.len() < MAX_TAKEN_EXITS && !one.taken_exits.contains(exit)
                };
                let exit =
                    stub.taken_exit(word).filter(|_| status::kind(word) == Some(status::EXIT));
                let exit = exit.filter(is_new);
                one.taken_exits.extend(exit);
            }
        }
        self.all.retain(|one| !lost_numbers.contains(&one.number));
        activity.has_lost_specialization = !lost_numbers.is_empty();
        Ok(activity)
    }

    /// Returns which arguments of the sampled calls are constant, and one call of each tuple.
    pub fn choose_constants(
        &self,
        java: StubSiteRefs,
        target: &Target,
        sample_count: usize,
    ) -> indyscope_jvm_glue::Result<Choice> {
        let mut columns = Vec::new();
        for (index, parameter) in target.arguments.iter().enumerate() {
            // The misses are a biased sample: what varied in all calls may look constant in them.
            let is_dynamic = self.dynamic_paths.contains(&AccessPath::Argument(index))
                || !self.all.is_empty() && self.all.iter().all(|one| one.keys[index].is_none());
            let kind = match parameter.primitive {
                _ if parameter.has_static_annotation => ArgumentKind::Annotated,
                _ if is_dynamic => ArgumentKind::Dynamic,
                None => ArgumentKind::Reference,
                Some(_) => ArgumentKind::Number,
            };
            columns.push(Column { kind, groups: java.group_samples(index, sample_count)? });
        }
        Ok(constants::choose_constants(
            &columns,
            sample_count,
            target.annotations.max_specializations,
        ))
    }

    /// Compiles for the sample at `index`, which stands for `share` of the misses from `since` to `now`.
    pub fn compile_for_sample(
        &mut self,
        compiler: &mut Compiler,
        is_constant: &[bool],
        (index, share): (usize, f64),
        [since, now]: [Duration; 2],
    ) -> Result<CompileOutcome, StubReason> {
        let call = compiler.java.read_sample(compiler.target, index)?;
        let limit = compiler.target.annotations.max_specializations;
        let mut recent_calls = share * self.recent_misses;
        let mut keys = match self.all.iter().find(|one| one.matches_call(&call)) {
            Some(one) if one.created_at == now => return Ok(CompileOutcome::Unchanged),
            Some(one) => one.keys.clone(),
            None if !self.has_capacity(limit, recent_calls, since) => {
                return Ok(CompileOutcome::Unchanged);
            }
            None => self.choose_constant_keys(compiler.target, is_constant, &call, since),
        };
        let mut taken_exits: Vec<TakenExit> = Vec::new();
        for exit in self.all.iter().filter(|one| one.keys == keys).flat_map(|one| &one.taken_exits)
        {
            taken_exits.extend((!taken_exits.contains(exit)).then_some(exit));
        }
        let arguments = keys.iter().zip(&call).map(|(key, sampled)| match key {
            Some(_) => Argument::Constant(sampled.value),
            None => Argument::Dynamic(sampled.value),
        });
        let dynamic_paths = self.dynamic_paths.iter().cloned().collect();
        let mut request =
            CompileRequest { arguments: arguments.collect(), dynamic_paths, taken_exits };
        let mut compiled = compiler.compile_stub(&request)?;
        // What an output held before the call is no constant of the stub's.
        for input in &compiled.code.stub.inputs {
            if let Input::Array { path: AccessPath::Argument(index), written: true, .. } = input {
                keys[*index] = None;
            }
        }
        let (obsolete_numbers, outcome) = self.find_superseded(&keys, &compiled);
        if outcome == CompileOutcome::Unchanged
            || obsolete_numbers.is_empty() && !self.has_capacity(limit, recent_calls, since)
        {
            return Ok(CompileOutcome::Unchanged);
        }
        if self.dynamic_paths.len() > request.dynamic_paths.len() {
            request.dynamic_paths = self.dynamic_paths.iter().cloned().collect();
            compiled = compiler.compile_stub(&request)?;
        }
        let replaced = self.all.extract_if(.., |one| obsolete_numbers.contains(&one.number));
        recent_calls += replaced.map(|one| one.recent_calls).sum::<f64>();
        self.last_number += 1;
        compiler.define_entry_class(&compiled, self.last_number)?;
        self.compile_time += compiled.compile_time;
        self.all.sort_by(|one, other| {
            other.eviction_score(since).total_cmp(&one.eviction_score(since))
        });
        self.all.truncate(limit - 1);
        self.all.push(Specialization {
            number: self.last_number,
            compiled,
            keys,
            calls: 0,
            exits: 0,
            compiled_exit_count: request.taken_exits.len(),
            taken_exits: request.taken_exits,
            created_at: now,
            last_used_at: now,
            recent_calls,
            is_penalized: false,
        });
        // A specialization with fewer constants would take the calls of one with more.
        self.all.sort_by_key(|one| one.keys.iter().filter(|key| key.is_none()).count());
        Ok(outcome)
    }

    fn has_capacity(&self, limit: usize, expected_calls: f64, since: Duration) -> bool {
        self.all.len() < limit
            || self
                .all
                .iter()
                .any(|one| EVICTION_MARGIN * one.eviction_score(since) < expected_calls)
    }

    /// Returns the constant-argument keys for `call`, which matches no existing specialization.
    /// For each specialization unused since `since`, counts an invalidation against each argument
    /// whose key differs.
    fn choose_constant_keys(
        &mut self,
        target: &Target,
        is_constant: &[bool],
        call: &[SampledArgument],
        since: Duration,
    ) -> Vec<Option<i64>> {
        let mut invalidations = Vec::new();
        for one in self.all.iter_mut().filter(|one| one.last_used_at <= since && !one.is_penalized)
        {
            one.is_penalized = true;
            let differs =
                |index: &usize| one.keys[*index].is_some_and(|key| key != call[*index].key);
            invalidations
                .extend((0..call.len()).filter(differs).map(|index| (index, one.is_short_lived())));
        }
        for (index, was_short_lived) in invalidations {
            let parameter = &target.arguments[index];
            // A program may alternate between as many objects as there are specializations.
            let allowance = match parameter.primitive {
                None => target.annotations.max_specializations,
                Some(_) => 1,
            };
            if !parameter.has_static_annotation {
                let limit = MAX_INVALIDATIONS + allowance;
                self.record_invalidation(AccessPath::Argument(index), was_short_lived, limit);
            }
        }
        let has_key = |index: usize| {
            is_constant[index] && !self.dynamic_paths.contains(&AccessPath::Argument(index))
        };
        (0..call.len()).map(|index| has_key(index).then_some(call[index].key)).collect()
    }

    /// Returns the numbers of the specializations that `compiled` makes obsolete, and how it differs.
    fn find_superseded(
        &mut self,
        keys: &[Option<i64>],
        compiled: &CompiledStub,
    ) -> (Vec<u32>, CompileOutcome) {
        let (mut numbers, mut invalidations) = (Vec::new(), Vec::new());
        let (mut outcome, new) = (CompileOutcome::Added, &compiled.code.stub);
        for one in self.all.iter().filter(|one| one.keys == keys) {
            let old = &one.compiled.code.stub;
            let AssumptionDiff::ChangedData(paths) =
                diff_assumptions(&old.assumptions, &new.assumptions)
            else {
                continue;
            };
            let is_equivalent = old.assumptions.len() == new.assumptions.len()
                && old.exits == new.exits
                && one.compiled.guards.class_guards == compiled.guards.class_guards;
            if paths.is_empty() && one.can_extend() {
                outcome = outcome.min(CompileOutcome::Extended);
            } else if paths.is_empty() && is_equivalent {
                outcome = CompileOutcome::Unchanged;
            }
            numbers.push(one.number);
            invalidations.extend(paths.into_iter().map(|path| (path, one.is_short_lived())));
        }
        for (path, was_short_lived) in invalidations {
            self.record_invalidation(path, was_short_lived, MAX_INVALIDATIONS);
        }
        (numbers, outcome)
    }

    fn record_invalidation(&mut self, path: AccessPath, was_short_lived: bool, limit: usize) {
        let count = self.invalidation_counts.entry(path.clone()).or_default();
        *count = if was_short_lived { *count + 1 } else { 0 };
        if *count >= limit {
            self.dynamic_paths.insert(path);
        }
    }
}
