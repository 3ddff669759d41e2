//! Switches profiling at a client's request: until further notice, or for one `start --for`.

use super::{Commands, ControlServer};
use crate::options::Globs;
use crate::sites::registry::Probes;
use crate::support::baseline::Baseline;
use indyscope_control::Selection;
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::{Error, Result};
use indyscope_profile::{Mode, Profile};
use std::sync::Arc;
use std::time::SystemTime;

#[derive(Default)]
pub struct State {
    is_recording: bool,
    /// What the timed recording restores at its end. A `start` or `stop` in the meantime clears it.
    previous_probes: Option<Arc<Probes>>,
}

/// A period of profiling with a profile of its own. There is one at a time.
pub struct TimedRecording {
    baseline: Baseline,
    started: SystemTime,
}

pub fn parse_globs(patterns: &[String]) -> Result<Globs> {
    let mut globs = Globs::default();
    for pattern in patterns {
        globs.add(pattern).map_err(|cause| Error::Other(format!("glob `{pattern}`: {cause}")))?;
    }
    Ok(globs)
}

impl ControlServer {
    pub fn is_recording(&self) -> bool {
        self.recording.lock().is_recording
    }

    pub(super) fn set_profiling(
        &self,
        env: &mut Env,
        commands: &dyn Commands,
        mode: Mode,
        include: &[String],
    ) -> Result<()> {
        let include_filter = parse_globs(include)?;
        self.recording.lock().previous_probes = None;
        commands.set_profiling(env, mode, include_filter)
    }

    pub(super) fn begin_recording(
        &self,
        env: &mut Env,
        commands: &dyn Commands,
        selection: &Selection,
    ) -> Result<TimedRecording> {
        if self.is_recording() {
            return Err(Error::other("a `start --for` is already running; wait for it or end it"));
        }
        let (globs, previous) = (parse_globs(&selection.include)?, self.context.registry.probes());
        // The recording must hold no call that only the previous probes would count.
        let baseline = (previous.mode == Mode::Off).then(|| commands.take_snapshot(env));
        commands.set_profiling(env, selection.mode(), globs)?;
        let baseline = Baseline::new(baseline.unwrap_or_else(|| commands.take_snapshot(env)));
        *self.recording.lock() = State { is_recording: true, previous_probes: Some(previous) };
        Ok(TimedRecording { baseline, started: SystemTime::now() })
    }

    pub(super) fn end_recording(
        &self,
        env: &mut Env,
        commands: &dyn Commands,
        recording: TimedRecording,
    ) -> Result<Profile> {
        let previous = std::mem::take(&mut *self.recording.lock()).previous_probes;
        if previous.as_ref().is_some_and(|probes| probes.mode == Mode::Off) {
            commands.set_profiling(env, Mode::Off, Globs::default())?;
        }
        let profile = commands.take_snapshot(env);
        if let Some(probes) = previous {
            commands.set_profiling(env, probes.mode, probes.include_filter.clone())?;
        }
        let mut profile = recording.baseline.subtract_from(profile);
        profile.process.started = humantime::format_rfc3339_seconds(recording.started).to_string();
        Ok(profile)
    }
}
