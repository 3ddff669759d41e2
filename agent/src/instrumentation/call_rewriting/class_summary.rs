//! What choosing calls needs to know of a class.

use crate::options::MethodPattern;
use indyscope_class_file::{Class, Member, MemberRef, access};

const SPECIALIZE: &str = "Lindyscope/Specialize;";

pub struct ClassSummary {
    pub name: String,
    pub supertypes: Vec<String>,
    /// Only the methods that a pattern names.
    pub methods: Vec<NamedMethod>,
}

pub struct NamedMethod {
    /// The position of the pattern among the options.
    pub pattern: usize,
    pub name: String,
    pub descriptor: String,
    pub is_inherited: bool,
    pub is_virtual: bool,
}

impl ClassSummary {
    pub fn new(class: &Class, patterns: &[MethodPattern]) -> ClassSummary {
        let mut methods = Vec::new();
        for method in class.methods.iter().filter(|method| !method.name.starts_with('<')) {
            let is_virtual = method.access & (access::STATIC | access::PRIVATE) == 0;
            let is_inherited = is_virtual
                || method.access & access::PRIVATE == 0 && class.access & access::INTERFACE == 0;
            let naming = (0..patterns.len()).filter(|&at| names(&patterns[at], class, method));
            methods.extend(naming.map(|pattern| NamedMethod {
                pattern,
                name: method.name.to_string(),
                descriptor: method.descriptor.to_string(),
                is_inherited,
                is_virtual,
            }));
        }
        let supertypes = class.super_name.iter().chain(&class.interfaces);
        let supertypes = supertypes.map(|name| name.to_string()).collect();
        ClassSummary { name: class.name.to_string(), supertypes, methods }
    }

    /// Its named methods that have the call's name and descriptor.
    pub fn find_matching<'a>(
        &'a self,
        call: &'a MemberRef,
    ) -> impl Iterator<Item = &'a NamedMethod> {
        let alike = |method: &&NamedMethod| {
            method.name == call.name && method.descriptor == call.descriptor
        };
        self.methods.iter().filter(alike)
    }
}

fn names(pattern: &MethodPattern, class: &Class, method: &Member) -> bool {
    match pattern {
        MethodPattern::Named(pattern) => pattern.matches(&class.name, &method.name),
        MethodPattern::Annotated => method
            .annotations(&class.pool)
            .is_ok_and(|all| all.iter().any(|annotation| annotation.descriptor == SPECIALIZE)),
    }
}
