//! The thread that does the subsystems' periodic work, and starts profiling after `delay`.

use super::Agent;
use super::auto_specialization::AutoSpecializer;
use crate::options::Globs;
use crate::support::interner;
use indyscope_jvm_glue::Result;
use indyscope_jvm_glue::jni::Env;
use indyscope_profile::Mode;
use std::time::{Duration, Instant};

const TICK_INTERVAL: Duration = Duration::from_millis(100);
const SWEEP_INTERVAL: Duration = Duration::from_secs(2);

pub fn run(agent: &'static Agent) {
    let (context, now) = (agent.context, Instant::now());
    let delay = Some(context.options.delay).filter(|delay| !delay.is_zero());
    let start_at = delay.map(|delay| now + delay);
    if context.options.is_specialize_auto && !context.options.optimize.native {
        tracing::warn!("specialize=auto does nothing until `optimize` is on with native stubs");
    }
    let auto_specializer = context.options.is_specialize_auto.then(|| AutoSpecializer::new(now));
    let mut schedule = Schedule { start_at, auto_specializer, sweep_at: now + SWEEP_INTERVAL };
    loop {
        let until_start = schedule.start_at.map(|at| at.saturating_duration_since(Instant::now()));
        let sleep = until_start.unwrap_or(TICK_INTERVAL).min(TICK_INTERVAL);
        let Ok(()) = context.threads.sleep(sleep) else { return };
        if let Err(cause) = context.jvm.jvmti.with_env(|env| schedule.tick(env, agent)) {
            tracing::debug!("periodic maintenance failed: {cause}");
        }
    }
}

struct Schedule {
    /// When the option `delay` is over.
    start_at: Option<Instant>,
    sweep_at: Instant,
    auto_specializer: Option<AutoSpecializer>,
}

impl Schedule {
    fn tick(&mut self, env: &mut Env, agent: &Agent) -> Result<()> {
        let (context, now) = (agent.context, Instant::now());
        // A `start --for` restores the mode that it found, so the delayed start waits for its end.
        if agent.control.is_recording() {
            self.start_at = self.start_at.map(|at| at.max(now + TICK_INTERVAL));
        }
        // A mode that an operator has chosen meanwhile takes precedence.
        if self.start_at.take_if(|at| *at <= now).is_some()
            && context.registry.probes().mode == Mode::Off
        {
            agent.profiler.set_mode(env, context.options.profile, Globs::default())?;
        }
        let is_sweep = self.sweep_at <= now;
        for subsystem in agent.list_subsystems() {
            subsystem.maintain(env, is_sweep);
        }
        if let Some(specializer) = &mut self.auto_specializer {
            specializer.run_round(env, agent, now);
        }
        if is_sweep {
            self.sweep_at = now + SWEEP_INTERVAL;
            interner::remove_unreferenced();
        }
        Ok(())
    }
}
