//! Why a site has its cache, or has none: a stable code, and the wording for the user.

use super::inline_cache::policy::{DisableReason, MAX_INLINE_ENTRIES};
use crate::sites::Site;
use indyscope_profile::Kind;
use std::fmt;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Reason {
    #[default]
    Cold,
    Profiling,
    /// Profiling again, after it had entries or a change in the program made its profile stale.
    Reprofiling,
    Cached {
        entry_count: usize,
        hashed_count: usize,
        coverage: f64,
        is_megamorphic: bool,
    },
    Disabled(DisableReason),
    /// From the site's cache linker.
    Bailout {
        code: String,
        message: String,
    },
    TargetChanged,
    SwitchedOff,
    LambdaCreation,
    Concatenation,
    RuntimeInternal,
    SamplingForStub,
    InternalError,
}

impl Reason {
    /// Decodes the result of `IndyscopeBailout.encode`.
    pub fn decode_bailout(strings: Vec<String>) -> Option<Reason> {
        let [code, message] = strings.try_into().ok()?;
        Some(Reason::Bailout { code, message })
    }

    /// Returns why the optimizer never examines `site`, if it does not.
    pub fn find_exclusion(site: &Site) -> Option<Reason> {
        match site.descriptor.kind {
            Kind::Lambda => Some(Reason::LambdaCreation),
            Kind::Concat => Some(Reason::Concatenation),
            _ => site.descriptor.is_runtime_internal.then_some(Reason::RuntimeInternal),
        }
    }

    /// The profile's `reason_code`.
    pub fn code(&self) -> &str {
        match self {
            Reason::Cold => "cold",
            Reason::Profiling => "profiling",
            Reason::Reprofiling => "reprofiling",
            Reason::Cached { .. } => "cached",
            Reason::Disabled(DisableReason::Megamorphic) => "megamorphic",
            Reason::Disabled(DisableReason::NoGain) => "no-gain",
            Reason::Disabled(DisableReason::Uncacheable) => "uncacheable",
            Reason::Disabled(DisableReason::RuntimeCacheHit) => "runtime-cache-hit",
            Reason::Disabled(DisableReason::Unstable) => "unstable",
            Reason::Bailout { code, .. } => code,
            Reason::TargetChanged => "target-changed",
            Reason::SwitchedOff => "switched-off",
            Reason::LambdaCreation => "lambda-creation",
            Reason::Concatenation => "concatenation",
            Reason::RuntimeInternal => "runtime-internal",
            Reason::SamplingForStub => "sampling-for-stub",
            Reason::InternalError => "internal-error",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let text = match self {
            Reason::Cold => "it has had too few calls",
            Reason::Profiling => "it is hot, and its types are being profiled",
            Reason::Reprofiling => {
                "its cache was invalidated or fell idle, and its types are being profiled again"
            }
            &Reason::Cached { entry_count, hashed_count, coverage, is_megamorphic } => {
                let verb = if entry_count == 1 { "entry covers" } else { "entries cover" };
                match coverage > 0.999 {
                    true => write!(out, "{entry_count} {verb} all calls")?,
                    false => write!(
                        out,
                        "{entry_count} {verb} {:.0}% of the calls",
                        (coverage * 100.0).floor()
                    )?,
                }
                match hashed_count {
                    0 if is_megamorphic => "; the rest have too many types",
                    0 => "",
                    _ => return write!(out, "; {hashed_count} are in a hash table"),
                }
            }
            Reason::Disabled(DisableReason::Megamorphic) => {
                return write!(
                    out,
                    "it has more than {MAX_INLINE_ENTRIES} types, and a cache of them would not pay"
                );
            }
            Reason::Disabled(DisableReason::NoGain) => "its own lookup is as quick as a cache",
            Reason::Disabled(DisableReason::Uncacheable) => "its calls fit no entry",
            Reason::Disabled(DisableReason::RuntimeCacheHit) => {
                "it is monomorphic, and its runtime's own cache holds the target"
            }
            Reason::Disabled(DisableReason::Unstable) => {
                "what it calls keeps changing, so caches cannot help: change methods and \
                 metaclasses once, at start-up, and not around each call"
            }
            Reason::Bailout { message, .. } => message,
            Reason::TargetChanged => "its target has changed",
            Reason::SwitchedOff => "optimize was switched off",
            Reason::LambdaCreation => "creating a lambda has no lookup to save",
            Reason::Concatenation => "a concatenation has no lookup to save",
            Reason::RuntimeInternal => {
                "it is internal to its runtime, and calls no method of the program"
            }
            Reason::SamplingForStub => "its arguments are being sampled for a stub",
            Reason::InternalError => "the agent failed to build its cache; log=debug says why",
        };
        out.write_str(text)
    }
}
