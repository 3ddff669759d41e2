//! Why a callee has stubs or has none. The texts name code, never a value of the program's.

use super::policy::benchmark::BenchmarkResult;
use indyscope_specializer::Bailout;
use std::fmt;

#[derive(Clone, Debug, Default)]
pub enum StubReason {
    #[default]
    Profiling,
    Benchmarking {
        is_idle: bool,
    },
    /// Stubs take the calls. Holds the names of their constants.
    Specialized(Vec<String>),
    MethodTooShort,
    DebuggerLoaded,
    RevocationFailed,
    Bailout(Bailout),
    TooManyGuards(usize),
    MemoryFull,
    Rejected(BenchmarkResult, RejectionCause),
    /// A call into the JVM failed.
    Failed(String),
}

/// What made a stub lose its benchmark. `share` is a fraction of all calls.
#[derive(Clone, Debug)]
pub enum RejectionCause {
    SideExits { share: f64, exit: String },
    Bailouts { share: f64, reason: Box<StubReason> },
    GuardFailures { share: f64, limit: usize },
    NoConstants,
    NoGain,
}

impl From<indyscope_jvm_glue::Error> for StubReason {
    fn from(error: indyscope_jvm_glue::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

impl StubReason {
    /// The stable identifier that the profile gives as `reason_code`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Profiling => "sampling-for-stub",
            Self::Benchmarking { .. } => "benchmarking-stub",
            Self::Specialized(_) => "specialized",
            Self::MethodTooShort => "method-too-short",
            Self::DebuggerLoaded => "debugger-loaded",
            Self::RevocationFailed => "revocation-failed",
            Self::Bailout(bailout) => bailout.code(),
            Self::TooManyGuards(_) => "too-many-guards",
            Self::MemoryFull => "stub-memory-full",
            Self::Rejected(_, RejectionCause::SideExits { .. }) => "stub-side-exits",
            Self::Rejected(_, RejectionCause::Bailouts { .. }) => "stub-bailouts",
            Self::Rejected(_, RejectionCause::GuardFailures { .. }) => "stub-guard-failures",
            Self::Rejected(_, RejectionCause::NoConstants) => "no-constant-argument",
            Self::Rejected(_, RejectionCause::NoGain) => "stub-not-faster",
            Self::Failed(_) => "stub-failed",
        }
    }
}

impl fmt::Display for StubReason {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Profiling => write!(out, "its arguments are being sampled for a stub"),
            Self::Benchmarking { is_idle } => {
                let suffix = if *is_idle { ", but the calls have stopped" } else { "" };
                write!(out, "a stub is being benchmarked against the original{suffix}")
            }
            Self::Specialized(constants) if constants.is_empty() => {
                write!(out, "specialized for the constants in its code")
            }
            Self::Specialized(constants) => write!(out, "specialized for {}", constants.join(", ")),
            Self::MethodTooShort => {
                write!(out, "the method is too short to repay a call into native code")
            }
            Self::DebuggerLoaded => {
                write!(out, "a debugger agent is loaded, and a stub would skip its breakpoints")
            }
            Self::RevocationFailed => write!(
                out,
                "stubs are off: a class was redefined by a thread that was out of stack or memory"
            ),
            Self::Bailout(bailout) => bailout.fmt(out),
            Self::TooManyGuards(count) => write!(out, "it needs {count} guards, which is too many"),
            Self::MemoryFull => {
                write!(out, "the stubs' code memory is full; raise it with stub-memory")
            }
            Self::Rejected(BenchmarkResult { original_ns, stub_ns, .. }, cause) => write!(
                out,
                "stub rejected: {stub_ns:.1} ns/call, original {original_ns:.1} ns/call; {cause}"
            ),
            Self::Failed(cause) => write!(out, "making a stub failed: {cause}"),
        }
    }
}

impl fmt::Display for RejectionCause {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let format_share = |share: &f64| format!("{:.0}% of calls", share * 100.0);
        match self {
            Self::SideExits { share, exit } => {
                write!(out, "{} took a side exit: {exit}", format_share(share))
            }
            Self::Bailouts { share, reason } => {
                write!(out, "{} have no specialization: {reason}", format_share(share))
            }
            Self::GuardFailures { share, limit } => {
                write!(out, "{} failed the constant guards (versions={limit})", format_share(share))
            }
            Self::NoConstants => write!(out, "no argument stays the same"),
            Self::NoGain => write!(out, "the stub is not clearly faster"),
        }
    }
}
