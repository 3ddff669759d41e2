//! What HotSpot offers beyond JVMTI: its tables for debuggers, and stacks taken from a signal.
//!
//! Everything here is optional. Where a JVM or a platform lacks it, the answer is `None`.

mod compilers;
mod flags;
mod math;
mod method_state;
mod os_thread;
mod scheduler;
#[cfg(target_os = "linux")]
mod signal_stacks;
#[cfg(not(target_os = "linux"))]
#[path = "no_signal_stacks.rs"]
mod signal_stacks;
#[cfg(target_os = "linux")]
mod top_frame;
mod vm_structs;

pub use compilers::{
    CodeCache, code_cache, compile_time_ns, read_class_counters, safepoint_time_ns,
};
pub use flags::{
    flag_is_on, get_text_flag, has_debugger_agent, is_quick_compiler_only, record_inlined_frames,
};
pub use math::math_routine;
pub use method_state::{MethodState, MethodStateReader};
pub use os_thread::{NativeThread, OsThread};
pub use scheduler::SchedulerStatistics;
pub use signal_stacks::{CpuTimer, SignalStacks};

use crate::StackFrame;

/// A stack that a thread took of itself while it ran. Innermost frame first.
pub struct RunningStack {
    pub thread: OsThread,
    /// A method that has no id yet has a null one.
    pub frames: Vec<StackFrame>,
}
