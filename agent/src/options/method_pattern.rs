//! The values of the `specialize` option.

use globset::{Glob, GlobSet};
use std::fmt;
use std::str::FromStr;

#[derive(Clone, Debug)]
pub enum MethodPattern {
    /// Every method marked `@Specialize`.
    Annotated,
    Named(Box<NamePattern>),
}

#[derive(Clone, Debug)]
pub struct NamePattern {
    written: String,
    pub class: NameGlob,
    pub method: NameGlob,
}

#[derive(Clone, Debug)]
pub struct NameGlob {
    pub text: String,
    /// A set of one, since a lone glob's matcher panics if it is too complex.
    matcher: GlobSet,
}

impl NameGlob {
    fn new(text: String) -> Result<NameGlob, String> {
        let matcher = Glob::new(&text).and_then(|glob| GlobSet::new([glob]));
        Ok(NameGlob { matcher: matcher.map_err(|error| error.kind().to_string())?, text })
    }

    pub fn is_match(&self, name: impl AsRef<str>) -> bool {
        self.matcher.is_match(name.as_ref())
    }
}

impl FromStr for MethodPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<MethodPattern, String> {
        if text == "annotated" {
            return Ok(MethodPattern::Annotated);
        }
        let (class, method) = text
            .split_once("::")
            .map(|(class, method)| (class.trim(), method.trim().trim_end_matches("()")))
            .filter(|(class, method)| !class.is_empty() && !method.is_empty())
            .ok_or("expected CLASS::METHOD, such as com.acme.Cart::total, `annotated` or `auto`")?;
        let (class, method) = (NameGlob::new(dotted(class))?, NameGlob::new(method.into())?);
        Ok(MethodPattern::Named(Box::new(NamePattern { written: text.to_owned(), class, method })))
    }
}

impl fmt::Display for MethodPattern {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            MethodPattern::Annotated => out.write_str("specialize=annotated"),
            MethodPattern::Named(pattern) => write!(out, "specialize={}", pattern.written),
        }
    }
}

impl MethodPattern {
    pub fn named(&self) -> Option<&NamePattern> {
        match self {
            MethodPattern::Annotated => None,
            MethodPattern::Named(pattern) => Some(pattern),
        }
    }
}

impl NamePattern {
    pub fn matches(&self, class: &str, method: &str) -> bool {
        self.method.is_match(method) && self.class.is_match(dotted(class))
    }

    /// The internal names that the class may have, unless it is a glob. Any dot may be a nested
    /// class's `$`.
    pub fn class_spellings(&self) -> Vec<String> {
        let class = &self.class.text;
        if class.contains(['*', '?', '[', '{']) {
            return Vec::new();
        }
        let slashes = |count| class.replacen('.', "/", count).replace('.', "$");
        (0..=class.matches('.').count()).rev().map(slashes).collect()
    }
}

/// One spelling for `a.Outer$Inner`, `a/Outer$Inner` and `a.Outer.Inner`.
pub fn dotted(class: &str) -> String {
    class.replace(['/', '$'], ".")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(text: &str) -> NamePattern {
        match text.parse() {
            Ok(MethodPattern::Named(pattern)) => *pattern,
            other => panic!("{text} gave {other:?}"),
        }
    }

    #[test]
    fn matches_a_class_however_it_is_written() {
        for text in ["a.b.C$D::run", "a/b/C$D::run", "a.b.C.D::run()", "a.*::r?n", "*::*"] {
            assert!(named(text).matches("a/b/C$D", "run"), "{text}");
        }
        assert!(!named("a.b.C::run").matches("a/b/C$D", "run"));
        assert!(!named("a.b.C::run").matches("a/b/C", "runs"));
    }

    #[test]
    fn spells_out_only_a_literal_class() {
        assert_eq!(named("a.C.D::run").class_spellings(), ["a/C/D", "a/C$D", "a$C$D"]);
        assert!(named("a.*::run").class_spellings().is_empty());
    }

    #[test]
    fn refuses_what_is_not_a_method() {
        for text in ["", "Cart", "Cart.total", "::total", "Cart::", "Cart[::total", "annotate"] {
            assert!(text.parse::<MethodPattern>().is_err(), "{text}");
        }
    }
}
