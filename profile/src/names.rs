//! Names with the parts left out that differ from one run, or one edit, to the next.

use std::borrow::Cow;

/// What a class generator appends to a marker.
#[derive(Clone, Copy)]
enum Suffix {
    /// At least so many digits.
    Digits(usize),
    /// At least so many hexadecimal digits.
    Hex(usize),
    /// At least so many letters and digits.
    Word(usize),
}

const GENERATED: [(&str, Suffix); 17] = [
    // Hidden classes, and Ruby's anonymous and singleton classes.
    ("0x", Suffix::Hex(4)),
    ("$$Lambda$", Suffix::Digits(1)),
    ("$Proxy", Suffix::Digits(1)),
    ("jdk.proxy", Suffix::Digits(1)),
    ("MethodAccessor", Suffix::Digits(1)),
    ("ConstructorAccessor", Suffix::Digits(1)),
    ("CGLIB$$", Suffix::Hex(1)),
    ("Guice$$", Suffix::Hex(1)),
    ("$ByteBuddy$", Suffix::Word(1)),
    ("$MockitoMock$", Suffix::Word(1)),
    ("$HibernateProxy$", Suffix::Word(1)),
    ("_$$_jvst", Suffix::Word(1)),
    // Groovy's shell and templates count their scripts; its class loader uses the clock or a hash.
    ("Script", Suffix::Digits(1)),
    ("script", Suffix::Digits(10)),
    ("Script_", Suffix::Hex(32)),
    // Nashorn numbers its compilations.
    ("Script$", Suffix::Digits(1)),
    ("$Recompilation$", Suffix::Digits(1)),
];

/// The name with `*` for each run-specific part: `Cart$$Lambda/0x*`.
pub(crate) fn normalize_name(name: &str) -> Cow<'_, str> {
    let mut name = Cow::Borrowed(name);
    if may_be_generated(name.as_bytes()) {
        for (marker, suffix) in GENERATED {
            if name.contains(marker) {
                name = star_after(&name, marker, suffix).into();
            }
        }
    }
    name
}

/// A quick test that every name with one of the [`GENERATED`] markers and its suffix passes.
fn may_be_generated(name: &[u8]) -> bool {
    name.windows(3).any(|window| {
        matches!(window, [b'$', _, _] | [b'0', b'x', _] | [b'p', b't', b'_'])
            || matches!(window, [b'p', b't', b'0'..=b'9'] | [b'x', b'y', b'0'..=b'9'])
            || matches!(window, [b'o', b'r', b'0'..=b'9'] | [_, b'$', _])
    })
}

/// Also without the numbers that compilers give lambdas, closures and anonymous classes, which
/// shift when one is added before them.
pub(crate) fn normalize_numbered_name(name: &str) -> Cow<'_, str> {
    ["$", "closure", "_lambda"].into_iter().fold(normalize_name(name), |name, marker| {
        if name.contains(marker) {
            star_after(&name, marker, Suffix::Digits(1)).into()
        } else {
            name
        }
    })
}

pub(crate) fn normalize_in_place(name: &mut String) {
    if let Cow::Owned(changed) = normalize_name(name) {
        *name = changed;
    }
}

fn star_after(name: &str, marker: &str, suffix: Suffix) -> String {
    let (shortest, belongs): (usize, fn(&u8) -> bool) = match suffix {
        Suffix::Digits(shortest) => (shortest, u8::is_ascii_digit),
        Suffix::Hex(shortest) => (shortest, u8::is_ascii_hexdigit),
        Suffix::Word(shortest) => (shortest, u8::is_ascii_alphanumeric),
    };
    let mut parts = name.split(marker);
    let mut starred = parts.next().unwrap_or("").to_owned();
    for part in parts {
        let (generated, rest) = part.split_at(part.bytes().take_while(belongs).count());
        let ends_word = !rest.starts_with(|c: char| c.is_ascii_alphanumeric());
        let is_generated = generated.len() >= shortest && ends_word;
        starred.extend([marker, if is_generated { "*" } else { generated }, rest]);
    }
    starred
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generated_names_of_two_runs_match() {
        for (one, other) in [
            ("A$$Lambda$14/0x0000000800c01234", "A$$Lambda$7/0x00007f3a00001000"),
            ("A$$Lambda/0x0000000800c01234", "A$$Lambda/0x00007f3a00001000"),
            ("jdk.proxy2.$Proxy12", "jdk.proxy1.$Proxy7"),
            ("A$$EnhancerBySpringCGLIB$$1a2b3c4d", "A$$EnhancerBySpringCGLIB$$ffe01"),
            ("A$MockitoMock$XyZabc", "A$MockitoMock$q8Rt"),
            ("Script1$_run_closure2", "Script40$_run_closure2"),
            ("script1799104715123.groovy", "script1799104799000.groovy"),
            ("#<Class:#<Cart:0x5f3a4b>>", "#<Class:#<Cart:0x77aa01>>"),
            ("Script$Recompilation$12$40A$app", "Script$Recompilation$9$40A$app"),
        ] {
            assert_eq!(normalize_name(one), normalize_name(other));
        }
    }

    #[test]
    fn written_names_stay_apart() {
        for name in
            ["Step1", "A$1", "A$_run_closure2", "script2.groovy", "Script2Html", "Grid10x10"]
        {
            assert_eq!(normalize_name(name), name);
        }
        assert_eq!(
            normalize_numbered_name("lambda$main$3"),
            normalize_numbered_name("lambda$main$4")
        );
        assert_ne!(normalize_numbered_name("step1"), normalize_numbered_name("step2"));
    }
}
