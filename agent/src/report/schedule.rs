//! When the files are written: every `interval`, at the end of each `window`, and at exit.

use super::Reporter;
use crate::context::Context;
use crate::options::Options;
use crate::support::baseline::Baseline;
use indyscope_jvm_glue::jni::Env;
use indyscope_profile::{FORMAT, Mode, Process, Profile, save, text};
use std::io::Write;
use std::time::{Duration, Instant, SystemTime};

pub struct Schedule {
    last_write: Instant,
    /// When the current period began, by both clocks.
    period_began: (Instant, SystemTime),
    /// The snapshot that ended the period before.
    baseline: Option<Baseline>,
    /// Per file, whether its last write failed, and the user has been told.
    is_failing: Vec<bool>,
    is_finished: bool,
}

impl Reporter {
    pub(super) fn write_due_files(&self, env: &mut Env) {
        let (mut schedule, options) = (self.schedule.lock(), &self.context.options);
        if schedule.is_finished || options.files.is_empty() {
            return;
        }
        let (began, began_at) = schedule.period_began;
        if let Some(window) = options.window.filter(|&window| began.elapsed() >= window) {
            let snapshot = self.take_snapshot(env);
            schedule.write_files(options, snapshot.clone());
            // After a long stall the next period starts now, in place of a row of empty ones.
            let length = if began.elapsed() < 2 * window { window } else { began.elapsed() };
            (schedule.period_began, schedule.baseline) =
                ((began + length, began_at + length), Some(Baseline::new(snapshot)));
        } else if !options.interval.is_zero() && schedule.last_write.elapsed() >= options.interval {
            let mut profile = self.take_snapshot(env);
            profile.process.partial = true;
            schedule.write_files(options, profile);
        }
    }

    /// Writes an empty partial profile to each `try-file` that does not exist yet, so that a JVM
    /// that is killed before its first interval is still on record.
    pub(super) fn write_placeholders(&self) {
        let (schedule, options) = (self.schedule.lock(), &self.context.options);
        for file in options.files.iter().filter(|file| file.is_optional) {
            let path = file.path(schedule.period_began.1, options.window);
            let process = Process { partial: true, profiled_ns: 0, ..self.describe_process() };
            let profile = Profile { format: FORMAT, process, ..Profile::default() };
            if !path.exists()
                && let Err(cause) = save(&profile, &path)
            {
                tracing::debug!("{cause}");
            }
        }
    }

    pub(super) fn write_final_profile(&self, env: &mut Env) {
        let (mut schedule, options) = (self.schedule.lock(), &self.context.options);
        if std::mem::replace(&mut schedule.is_finished, true) {
            return;
        }
        if !options.files.is_empty() {
            schedule.write_files(options, self.take_snapshot(env));
        } else if !self.context.attached && options.profile != Mode::Off {
            let summary = text::summary(&self.take_snapshot(env), &text::Style::for_stderr());
            let _ = std::io::stderr().write_all(summary.as_bytes());
        }
    }
}

impl Schedule {
    pub fn new(context: &Context) -> Schedule {
        let (now, options) = (Instant::now(), &context.options);
        let delay = options.window.map_or(Duration::ZERO, |_| options.delay);
        Schedule {
            last_write: now,
            period_began: (now + delay, context.started + delay),
            baseline: None,
            is_failing: vec![false; options.files.len()],
            is_finished: false,
        }
    }

    fn write_files(&mut self, options: &Options, mut profile: Profile) {
        let (_, began_at) = self.period_began;
        if let Some(baseline) = &self.baseline {
            profile = baseline.subtract_from(profile);
        }
        profile.process.started = humantime::format_rfc3339_seconds(began_at).to_string();
        for (file, was_failing) in options.files.iter().zip(&mut self.is_failing) {
            let outcome = save(&profile, &file.path(began_at, options.window));
            if let (false, Err(cause)) = (std::mem::replace(was_failing, outcome.is_err()), outcome)
            {
                tracing::warn!("{cause}; the last good file stays");
            }
        }
        self.last_write = Instant::now();
    }
}
