//! Decides which calls of a loading class the patterns mean.
//!
//! A call names a class that may only inherit, override or declare the method that the user named,
//! and usually has not loaded yet. So its class file is read from the loader, as a resource. What is
//! read is remembered by name alone: a mix-up between loaders can only rewrite a call more or less.

use super::class_summary::ClassSummary;
use crate::options::MethodPattern;
use crate::options::method_pattern::dotted;
use indyscope_class_file::{Class, MemberRef};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Beyond this many summaries the index is cleared, for programs that generate classes without end.
const MAX_SUMMARIES: usize = 50_000;
const OBJECT: &str = "java/lang/Object";

/// Positions among the `specialize` options.
pub type Patterns = BTreeSet<usize>;

/// The summaries of the program's classes.
#[derive(Default)]
pub struct ClassIndex {
    summaries: FxHashMap<String, Arc<ClassSummary>>,
    /// By a supertype's name, a method's name and its descriptor: the patterns that name an
    /// implementation of it.
    implemented: FxHashMap<[String; 3], Patterns>,
}

impl ClassIndex {
    /// The classes that have a method which a pattern names, called or not.
    pub fn classes_named_by(&self, pattern: usize) -> BTreeSet<String> {
        let named =
            |class: &&Arc<ClassSummary>| class.methods.iter().any(|it| it.pattern == pattern);
        self.summaries.values().filter(named).map(|class| class.name.replace('/', ".")).collect()
    }
}

/// The choice for one class. `read` gives the class file of an internal name. It runs the loader's
/// code, so no lock is held meanwhile.
pub struct Selection<'a, Read> {
    patterns: &'a [MethodPattern],
    index: &'a Mutex<ClassIndex>,
    read: Read,
    tried: FxHashSet<String>,
}

impl<'a, Read: FnMut(&str) -> Option<Vec<u8>>> Selection<'a, Read> {
    pub fn new(patterns: &'a [MethodPattern], index: &'a Mutex<ClassIndex>, read: Read) -> Self {
        Selection { patterns, index, read, tried: FxHashSet::default() }
    }

    /// The patterns that choose each of the class's `calls`, by its pool index.
    pub fn choose(mut self, class: &Class, calls: &[(u16, MemberRef)]) -> BTreeMap<u16, Patterns> {
        self.add_class(class);
        self.read_likely_implementations(class, calls);
        let chosen = calls.iter().map(|(index, call)| (*index, self.find_patterns(call)));
        chosen.filter(|(_, patterns)| !patterns.is_empty()).collect()
    }

    /// A call through an interface does not name the implementation. The option may, or the class
    /// may mention it elsewhere, as where it creates one.
    fn read_likely_implementations(&mut self, class: &Class, calls: &[(u16, MemberRef)]) {
        let mentioned =
            class.pool.iter().filter_map(|(index, _)| class.pool.class_name(index).ok());
        let mentioned: Vec<_> =
            mentioned.filter(|name| !is_jdk(name) && !name.starts_with('[')).collect();
        for pattern in self.patterns.iter().map(MethodPattern::named) {
            if let Some(named) = pattern {
                if !calls.iter().any(|(_, call)| named.method.is_match(&call.name)) {
                    continue;
                }
                named.class_spellings().iter().find_map(|name| self.get_summary(name));
            }
            for name in &mentioned {
                if pattern.is_none_or(|named| named.class.is_match(dotted(name))) {
                    self.get_summary(name);
                }
            }
        }
    }

    fn find_patterns(&mut self, call: &MemberRef) -> Patterns {
        let mut chosen = Patterns::new();
        let mut may_be_inherited = false;
        for (position, pattern) in self.patterns.iter().enumerate() {
            match pattern.named() {
                Some(named) if named.matches(&call.owner, &call.name) => chosen.extend([position]),
                Some(named) => may_be_inherited |= named.method.is_match(&call.name),
                None => may_be_inherited |= !is_jdk(&call.owner),
            }
        }
        if may_be_inherited {
            for class in
                self.find_supertype_closure(vec![call.owner.to_string()]).values().flatten()
            {
                let visible = class
                    .find_matching(call)
                    .filter(|it| it.is_inherited || class.name == call.owner);
                chosen.extend(visible.map(|method| method.pattern));
            }
        }
        let key = [&call.owner, &call.name, &call.descriptor].map(ToString::to_string);
        chosen.extend(self.index.lock().implemented.get(&key).into_iter().flatten());
        chosen
    }

    /// These classes and all of their supertypes, with the summaries that could be read.
    fn find_supertype_closure(
        &mut self,
        mut worklist: Vec<String>,
    ) -> FxHashMap<String, Option<Arc<ClassSummary>>> {
        let mut closure = FxHashMap::default();
        // Naming one class's `toString` or `equals` does not mean all those of a program.
        while let Some(name) = worklist.pop() {
            if name != OBJECT {
                closure.entry(name).or_insert_with_key(|name| {
                    self.get_summary(name)
                        .inspect(|found| worklist.extend_from_slice(&found.supertypes))
                });
            }
        }
        closure
    }

    fn get_summary(&mut self, class: &str) -> Option<Arc<ClassSummary>> {
        let index = self.index.lock().summaries.get(class).cloned();
        if index.is_some() || !self.tried.insert(class.into()) {
            return index;
        }
        let bytes = (self.read)(class)?;
        Some(self.add_class(&Class::parse(&bytes).ok()?))
    }

    fn add_class(&mut self, class: &Class) -> Arc<ClassSummary> {
        let summary = Arc::new(ClassSummary::new(class, self.patterns));
        let overriding: Vec<_> = summary.methods.iter().filter(|it| it.is_virtual).collect();
        let above = if overriding.is_empty() { Vec::new() } else { summary.supertypes.clone() };
        let above = self.find_supertype_closure(above);
        let mut index = self.index.lock();
        if index.summaries.len() == MAX_SUMMARIES {
            *index = ClassIndex::default();
        }
        for method in overriding {
            // Nor does naming a whole package mean every call of `List.get` or `Runnable.run`.
            let named = self.patterns[method.pattern].named();
            let is_broad = named.is_some_and(|named| named.class_spellings().is_empty());
            for owner in above.keys().filter(|owner| !(is_broad && is_jdk(owner))) {
                let key = [owner, &method.name, &method.descriptor].map(String::clone);
                index.implemented.entry(key).or_default().insert(method.pattern);
            }
        }
        index.summaries.insert(summary.name.clone(), summary.clone());
        summary
    }
}

/// Whether a class is in one of the packages that are the JDK's alone.
pub fn is_jdk(class: &str) -> bool {
    ["java/", "jdk/", "sun/", "com/sun/proxy/", "com/sun/source/", "com/sun/tools/"]
        .iter()
        .any(|package| class.starts_with(package))
}
