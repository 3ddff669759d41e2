//! Which classes' sites are instrumented.

use globset::{Glob, GlobSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Globs over class names and source files, in which dots and slashes are the same and `*` crosses both.
#[derive(Clone, Debug, Default)]
pub struct Globs {
    patterns: Vec<String>,
    /// Each pattern, compiled, with whether it has ever matched.
    matchers: Vec<(GlobSet, Arc<AtomicBool>)>,
}

impl Globs {
    pub fn add(&mut self, glob: &str) -> Result<(), String> {
        let dotted = dotted(glob);
        // A name stands for all that is in it too: a package's classes, a class's closures and inner classes.
        let inside = format!("{}[.$]*", dotted.trim_end_matches('.'));
        let compiled = || GlobSet::new([Glob::new(&inside)?, Glob::new(&dotted)?]);
        self.matchers.push((compiled().map_err(|error| error.kind().to_string())?, Arc::default()));
        self.patterns.push(glob.into());
        Ok(())
    }

    /// As the user wrote them.
    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }

    /// The patterns that no call of [`Self::matches`] has matched.
    pub fn list_unmatched(&self) -> impl Iterator<Item = &String> {
        let pairs = self.patterns.iter().zip(&self.matchers);
        pairs.filter(|(_, (_, has_matched))| !has_matched.load(Relaxed)).map(|(pattern, _)| pattern)
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// A source file matches by its whole path, by any suffix of it, or by its name in the class's package.
    pub fn matches(&self, class: &str, file: Option<&str>) -> bool {
        if self.is_empty() {
            return false;
        }
        let mut names = vec![dotted(class)];
        if let Some(file) = file {
            let suffixes = file.match_indices('/').map(|(slash, _)| &file[slash + 1..]);
            names.extend([file].into_iter().chain(suffixes).map(dotted));
            names.extend(
                class.rsplit_once('.').map(|(package, _)| dotted(&format!("{package}.{file}"))),
            );
        }
        let matching =
            self.matchers.iter().filter(|(glob, _)| names.iter().any(|name| glob.is_match(name)));
        matching.inspect(|(_, has_matched)| has_matched.store(true, Relaxed)).count() > 0
    }
}

fn dotted(name: &str) -> String {
    name.replace("**/", "*").replace('/', ".")
}

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub include: Globs,
    pub exclude: Globs,
}

impl Scope {
    /// Whether names play any part.
    pub fn is_default(&self) -> bool {
        self.include.is_empty() && self.exclude.is_empty()
    }

    pub fn admits(&self, class: &str, file: Option<&str>, in_jdk: bool) -> bool {
        let included =
            if self.include.is_empty() { !in_jdk } else { self.include.matches(class, file) };
        included && !self.exclude.matches(class, file)
    }
}

#[test]
fn a_glob_matches_classes_and_files_however_it_is_spelt() {
    let matches = |glob: &str, class: &str, file: &str| {
        let mut globs = Globs::default();
        globs.add(glob).unwrap();
        globs.matches(class, Some(file))
    };
    let spellings = [
        "com.acme.*",
        "com/acme/**",
        "com.acme",
        "com/acme/",
        "*Cart",
        "com.acme.shop.Cart",
        "*.groovy",
    ];
    for glob in
        spellings.into_iter().chain(["Cart.groovy", "com/acme/shop/Cart.groovy", "**/Cart.groovy"])
    {
        assert!(matches(glob, "com.acme.shop.Cart$_total_closure1", "Cart.groovy"), "{glob}");
        assert!(!matches(glob, "com.acmeish.Carts", "Carts.java"), "{glob}");
    }
    assert!(matches("models/*.rb", "script", "/srv/app/models/user.rb"));
    assert!(!matches("models/*.rb", "script", "/srv/app/views/user.rb"));
}
