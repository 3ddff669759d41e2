//! Tells the application's own code from its libraries', by where a class came from.

use crate::support::interner::{Name, intern};
use indyscope_jvm_glue::Jvmti;
use indyscope_profile::Owner;

/// The owner, and a library's name.
pub fn of(
    jvmti: Jvmti,
    class: &str,
    origin: Option<&str>,
    file: Option<&str>,
) -> (Owner, Option<Name>) {
    let command = jvmti.property("sun.java.command").unwrap_or_default();
    let is_jdks = match origin {
        Some(origin) => origin.starts_with("jrt:"),
        None => ["java.", "jdk.", "sun."].iter().any(|package| class.starts_with(package)),
    };
    let main = command.split(' ').next().unwrap_or_default();
    match file.and_then(gem).or_else(|| library_jar(main, class, origin?)) {
        Some(library) => (Owner::Library, Some(intern(library))),
        None if is_jdks => (Owner::Jdk, None),
        None => (Owner::Application, None),
    }
}

pub(super) fn gem(file: &str) -> Option<&str> {
    let in_gem = file.rsplit_once("/gems/").and_then(|(_, rest)| rest.split('/').next());
    in_gem.or_else(|| {
        ["/lib/ruby/", "/vendor_ruby/"]
            .iter()
            .any(|directory| file.contains(directory))
            .then_some("ruby's library")
    })
}

/// `main` is the class or the jar that the JVM was started with.
fn library_jar<'a>(main: &str, class: &str, origin: &'a str) -> Option<&'a str> {
    let file_name = |path: &'a str| path.trim_end_matches(['/', '!']).rsplit('/').next();
    let jar = file_name(origin).filter(|name| name.ends_with(".jar"))?;
    let is_main_jar = main.rsplit('/').next() == Some(jar);
    let shares_package =
        main.matches('.').count() >= 2 && main.split('.').take(2).eq(class.split('.').take(2));
    (!is_main_jar && !shares_package && main != class).then_some(jar)
}

#[test]
fn libraries_are_told_from_the_application() {
    let fat = "nested:/srv/shop.jar/!BOOT-INF";
    for (main, class, origin, expected) in [
        ("/srv/shop.jar", "a.B", "/srv/shop.jar".to_owned(), None),
        ("shop.jar", "a.B", format!("{fat}/classes/!/"), None),
        ("shop.jar", "a.B", format!("{fat}/lib/orm-1.2.jar!/"), Some("orm-1.2.jar")),
        ("com.acme.Main", "com.acme.cart.Cart", "/srv/cart.jar".to_owned(), None),
        ("com.acme.Main", "com.other.Cart", "/srv/cart.jar".to_owned(), Some("cart.jar")),
        ("Main", "org.Cart", "/srv/classes/".to_owned(), None),
    ] {
        assert_eq!(library_jar(main, class, &origin), expected, "{class} from {origin}");
    }
    assert_eq!(gem("/var/lib/gems/3.1.0/gems/rack-2.2.6/lib/rack.rb"), Some("rack-2.2.6"));
    assert_eq!(gem("/srv/app/models/user.rb"), None);
}
