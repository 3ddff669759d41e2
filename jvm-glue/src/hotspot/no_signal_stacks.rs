//! Stands in for `signal_stacks` on systems that have no timers of a thread's processor time.

use super::{NativeThread, RunningStack};
use std::time::Duration;

pub enum SignalStacks {}

pub enum CpuTimer {}

impl SignalStacks {
    pub fn install() -> Option<&'static SignalStacks> {
        None
    }

    pub fn create_timer(&self, _: NativeThread) -> std::io::Result<CpuTimer> {
        match *self {}
    }

    pub fn drain(&self) -> Vec<RunningStack> {
        match *self {}
    }
}

impl CpuTimer {
    pub fn set_period(&self, _: Duration) {
        match *self {}
    }
}
