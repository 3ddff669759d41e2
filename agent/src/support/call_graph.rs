//! Running time by caller and callee, from the stack samples.

use indyscope_jvm_glue::MethodId;
use rustc_hash::FxHashMap;

#[derive(Clone, Default)]
pub struct CallGraph {
    pub running_ns: u64,
    pub methods: FxHashMap<MethodId, SampledMethod>,
}

#[derive(Clone, Default)]
pub struct SampledMethod {
    /// As `Class.getName()` gives it.
    pub class: String,
    pub name: String,
    /// Whether it is the application's or a library's, and not the JDK's or a runtime's.
    pub is_program_code: bool,
    pub self_ns: u64,
    /// The time in each method that it calls, itself excepted. Mutual recursion counts repeatedly.
    pub callee_ns: FxHashMap<MethodId, u64>,
}

impl SampledMethod {
    pub fn total_ns(&self) -> u64 {
        self.self_ns + self.callee_ns.values().sum::<u64>()
    }

    /// Returns `CLASS::METHOD`.
    pub fn format_name(&self) -> String {
        format!("{}::{}", self.class, self.name)
    }
}

impl CallGraph {
    /// Returns the time that was added after `earlier`, or all of it if a reset came between.
    pub fn subtract(mut self, earlier: &CallGraph) -> CallGraph {
        let Some(running_ns) = self.running_ns.checked_sub(earlier.running_ns) else { return self };
        for (id, method) in &mut self.methods {
            let Some(old) = earlier.methods.get(id) else { continue };
            method.self_ns = method.self_ns.saturating_sub(old.self_ns);
            for (callee, ns) in &mut method.callee_ns {
                *ns = ns.saturating_sub(old.callee_ns.get(callee).copied().unwrap_or(0));
            }
        }
        CallGraph { running_ns, ..self }
    }

    /// Whether `ns` is more than `share` of all running time.
    pub fn exceeds_share(&self, ns: u64, share: f64) -> bool {
        ns as f64 > share * self.running_ns as f64
    }

    /// Returns the program's methods that take more than `share` of the time, the hottest first.
    pub fn list_hot_methods(&self, share: f64) -> Vec<(MethodId, &SampledMethod)> {
        let methods = self.methods.iter().map(|(id, method)| (*id, method));
        let mut hot: Vec<_> = methods
            .filter(|(_, it)| it.is_program_code && self.exceeds_share(it.total_ns(), share))
            .collect();
        hot.sort_by_key(|(id, method)| (std::cmp::Reverse(method.self_ns), *id));
        hot
    }
}
