//! The options that follow `-agentpath:...=`.

mod error;
mod file_pattern;
pub mod method_pattern;
mod scope;
mod stubs;
mod table;
mod values;

pub use error::OptionError;
pub use file_pattern::FilePattern;
pub use method_pattern::MethodPattern;
pub use scope::{Globs, Scope};
pub use stubs::StubOptions;
pub use table::format_help;

use indyscope_profile::Mode;
use std::path::PathBuf;
use std::time::Duration;
use table::OPTIONS;
use tracing::level_filters::LevelFilter;
use values::{find_nearest, split_options};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Optimize {
    pub pic: bool,
    pub native: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Control {
    #[default]
    DefaultDirectory,
    Directory(PathBuf),
    Off,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReceiverChoice {
    #[default]
    First,
    Last,
    /// Counted from 0.
    Index(u8),
}

#[derive(Clone, Debug)]
pub struct Options {
    pub profile: Mode,
    pub optimize: Optimize,
    pub stubs: StubOptions,
    pub files: Vec<FilePattern>,
    /// Zero means only at exit.
    pub interval: Duration,
    pub delay: Duration,
    pub window: Option<Duration>,
    pub control: Control,
    pub scope: Scope,
    pub receiver: ReceiverChoice,
    pub lambdas: bool,
    pub specialize: Vec<MethodPattern>,
    pub is_specialize_auto: bool,
    pub bootstrap_arguments: bool,
    pub plumbing: bool,
    pub signals: bool,
    pub log: LevelFilter,
    pub help: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            profile: Mode::Adaptive,
            optimize: Optimize::default(),
            stubs: StubOptions::default(),
            files: Vec::new(),
            interval: Duration::from_secs(30),
            delay: Duration::ZERO,
            window: None,
            control: Control::default(),
            scope: Scope::default(),
            receiver: ReceiverChoice::default(),
            lambdas: false,
            specialize: Vec::new(),
            is_specialize_auto: false,
            bootstrap_arguments: false,
            plumbing: false,
            signals: true,
            log: LevelFilter::WARN,
            help: false,
        }
    }
}

impl Options {
    /// Applies the options in `list` on top of these.
    pub fn apply(&mut self, list: &str) -> Result<(), OptionError> {
        for (name, value) in split_options(list) {
            let Some((.., set)) =
                OPTIONS.iter().find(|(known, ..)| known.eq_ignore_ascii_case(name))
            else {
                let suggestion = suggest_option(name);
                return Err(OptionError::UnknownOption { name: name.into(), suggestion });
            };
            let option = format!("{name}{value}");
            set(self, value).map_err(|cause| OptionError::InvalidValue { option, cause })?;
        }
        if self.window.is_some() && self.files.is_empty() {
            return Err(OptionError::WindowWithoutFile);
        }
        Ok(())
    }

    fn add_file(&mut self, file: FilePattern) {
        match self.files.iter_mut().find(|known| known.is_same_file(&file)) {
            Some(known) => known.is_optional &= file.is_optional,
            None => self.files.push(file),
        }
    }
}

/// The nearest option, or the one that a stray value belongs to.
fn suggest_option(name: &str) -> String {
    let owner = match name.to_lowercase().as_str() {
        "adaptive" | "sample" | "exact" | "off" => Some("profile"),
        "pic" | "native" => Some("optimize"),
        _ if indyscope_profile::Format::of_path(name.as_ref()).is_ok() => Some("file"),
        "output" | "out" => return "file".into(),
        _ => None,
    };
    owner.map_or_else(
        || find_nearest(name, OPTIONS.iter().map(|(known, ..)| *known)).into(),
        |owner| format!("{owner}={name}"),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn parse(list: &str) -> Result<Options, String> {
        let mut options = Options::default();
        options.apply(list).map(|()| options).map_err(|error| error.to_string())
    }

    #[test]
    fn options_as_people_type_them_work_like_clean_ones() {
        let options =
            parse(" Profile = EXACT ,, optimize , delay=\"1m 30s\", interval=2.5, lambdas=true,")
                .unwrap();
        assert_eq!(options.profile, Mode::Exact);
        assert_eq!(options.optimize, Optimize { pic: true, native: true });
        assert_eq!(
            (options.delay, options.interval),
            (Duration::from_secs(90), Duration::from_millis(2500))
        );
        assert!(options.lambdas);
    }

    #[test]
    fn every_boolean_spelling_works_where_on_or_off_does() {
        for (word, expected) in [
            ("yes", true),
            ("TRUE", true),
            ("1", true),
            ("on", true),
            ("no", false),
            ("false", false),
            ("0", false),
        ] {
            let options = parse(&format!("lambdas={word},optimize={word},profile={word}")).unwrap();
            assert_eq!(options.lambdas, expected, "{word}");
            assert_eq!(options.optimize, Optimize { pic: expected, native: expected }, "{word}");
            assert_eq!(
                options.profile,
                if expected { Options::default().profile } else { Mode::Off }
            );
        }
    }

    #[test]
    fn a_file_that_is_named_twice_is_written_once() {
        let files = parse("try-file=/a/b.json,file=/a/b.json,file=/a/b.html").unwrap().files;
        assert_eq!(files.iter().map(|file| file.is_optional).collect::<Vec<_>>(), [false, false]);
    }

    #[test]
    fn a_comma_in_braces_or_quotes_belongs_to_the_value() {
        let options = parse("include=com.{a,b}.*,file='/tmp/a,b.json'").unwrap();
        assert!(options.scope.admits("com.b.Cart", None, false));
        assert_eq!(options.files.len(), 1);
    }

    #[test]
    fn an_error_is_named_with_the_nearest_right_option() {
        for (list, expected) in [
            ("profle=exact", "unknown option `profle`; did you mean `profile`?"),
            ("exact", "did you mean `profile=exact`?"),
            ("out.json", "did you mean `file=out.json`?"),
            ("profile=exakt", "option `profile=exakt`: did you mean `exact`?"),
            ("interval=soon", "option `interval=soon`: expected a duration"),
            ("stub-memory=lots", "expected a size"),
            ("delay=-1", "expected a duration"),
            ("receiver=999", "from 0 to 254"),
            ("file", "option `file`: needs a value"),
            ("file=a.csv", ".json"),
            ("window=1m", "needs `file=PATH`"),
        ] {
            let error = parse(list).unwrap_err();
            assert!(error.contains(expected), "{list}: {error}");
        }
    }

    #[test]
    #[ignore = "long: fuzzes for two minutes"]
    fn no_list_causes_a_panic() {
        let pieces =
            "= , , ' \" { } [ ] ! * ** / \\ ~ % %t . .json :: $ - 0 9 e99 k ms y on é \u{1f600} \0";
        let names = OPTIONS.iter().map(|(name, ..)| format!(",{name}="));
        let pieces: Vec<String> = pieces.split(' ').map(String::from).chain(names).collect();
        let (mut random, start) = (fastrand::Rng::with_seed(8), std::time::Instant::now());
        while start.elapsed() < Duration::from_secs(120) {
            let mut list = pieces[pieces.len() - 1 - random.usize(..OPTIONS.len())].clone();
            for _ in 0..random.usize(1..8) {
                let times = if random.u8(..40) == 0 { random.usize(..400) } else { 1 };
                list += &pieces[random.usize(..pieces.len())].repeat(times);
            }
            assert!(std::panic::catch_unwind(|| drop(parse(&list))).is_ok(), "{list:?}");
        }
    }

    #[test]
    fn a_glob_that_is_too_complex_is_refused() {
        let nested = format!("include={}a{}", "{a,".repeat(400), "}".repeat(400));
        assert!(parse(&nested).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(2), ..ProptestConfig::default() })]

        #[test]
        fn any_list_is_accepted_or_refused_with_a_reason(
            list in "((profile|file|include|delay|window|receiver|log|\\PC{0,4})(=[-0-9a-z.{}*%~'\" /e\\[\\\\é]{0,12})?,){0,4}"
        ) {
            if let Err(error) = parse(&list) {
                prop_assert!(error.contains("option `"), "{error}");
            }
        }
    }
}
