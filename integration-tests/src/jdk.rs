//! Finds the JDKs to test on.
//!
//! `JAVA_11_HOME` and the like name one outright; `INDYSCOPE_TEST_JDK=17` narrows a run to one.

use std::{
    collections::BTreeMap,
    env, fmt, fs,
    io::{Write, stderr},
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

const SUPPORTED: [u32; 4] = [11, 17, 21, 25];

#[derive(Debug, Hash, PartialEq, Eq)]
pub struct Jdk {
    /// The feature release, such as 21.
    pub version: u32,
    pub home: PathBuf,
}

impl Jdk {
    /// One of its tools: `java`, `jcmd`, `jlink` and so on.
    pub fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(self.home.join("bin").join(name));
        for inherited in ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "CLASSPATH"] {
            command.env_remove(inherited);
        }
        command
    }

    fn at(home: PathBuf) -> Option<Self> {
        fs::metadata(home.join("bin/javac")).ok()?;
        // Not every JDK has a `release` file, and the launcher answers this without a JVM.
        let answer = Command::new(home.join("bin/java")).arg("-fullversion").output().ok()?;
        let answer = String::from_utf8_lossy(&answer.stderr);
        let (_, version) = answer.split_once("full version \"")?;
        let version = version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
        (version >= SUPPORTED[0]).then_some(Self { version, home })
    }
}

impl fmt::Display for Jdk {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "JDK {}", self.version)
    }
}

/// The JDKs to test on, oldest first. Never empty.
pub fn jdks() -> Vec<&'static Jdk> {
    if let Ok(only) = env::var("INDYSCOPE_TEST_JDK") {
        let jdk = INSTALLED.iter().find(|jdk| jdk.version.to_string() == only);
        return vec![jdk.unwrap_or_else(|| panic!("INDYSCOPE_TEST_JDK: found no JDK {only}"))];
    }
    INSTALLED.iter().collect()
}

/// Those of [`jdks`] that are at least this new.
pub fn jdks_from(version: u32) -> Vec<&'static Jdk> {
    jdks().into_iter().filter(|jdk| jdk.version >= version).collect()
}

/// That one of [`jdks`], for a test that makes sense on no other.
pub fn jdk(version: u32) -> Option<&'static Jdk> {
    jdks().into_iter().find(|jdk| jdk.version == version)
}

pub fn newest_jdk() -> &'static Jdk {
    jdks().pop().expect("at least one JDK")
}

/// Compiles the test programs, since the newest javac has the most lints.
pub(crate) fn compiling_jdk() -> &'static Jdk {
    INSTALLED.last().expect("at least one JDK")
}

static INSTALLED: LazyLock<Vec<Jdk>> = LazyLock::new(|| {
    let mut found = BTreeMap::new();
    for jdk in candidate_homes().into_iter().filter_map(Jdk::at) {
        found.entry(jdk.version).or_insert(jdk);
    }
    for version in SUPPORTED.iter().filter(|version| !found.contains_key(version)) {
        let message = format!("JDK {version} was not found (set JAVA_{version}_HOME)");
        assert!(!env::var("CI").is_ok_and(|ci| ci == "true"), "{message}");
        // Unlike `eprintln!`, this gets past the test runner's capture.
        let _ = writeln!(stderr(), "warning: {message}: its tests are skipped");
    }
    if found.keys().any(|version| SUPPORTED.contains(version)) {
        found.retain(|version, _| SUPPORTED.contains(version));
    }
    assert!(!found.is_empty(), "found no JDK 11 or later: set JAVA_HOME");
    found.into_values().collect()
});

/// Most explicit first.
fn candidate_homes() -> Vec<PathBuf> {
    let variables = SUPPORTED
        .iter()
        .flat_map(|version| [format!("JAVA_{version}_HOME"), format!("JAVA_HOME_{version}_X64")])
        .chain(["JAVA_HOME".to_owned()]);
    let mut homes: Vec<PathBuf> = variables.filter_map(env::var_os).map(PathBuf::from).collect();

    let path = env::var_os("PATH").unwrap_or_default();
    let compilers = env::split_paths(&path).filter_map(|bin| bin.join("javac").canonicalize().ok());
    homes.extend(compilers.filter_map(|javac| javac.ancestors().nth(2).map(Path::to_owned)));

    let user = env::home_dir().unwrap_or_default();
    let system = ["/usr/lib/jvm", "/opt/jdks", "/Library/Java/JavaVirtualMachines"];
    // `.ci/run` installs into the last of these.
    let own = [".sdkman/candidates/java", ".jdks", ".cache/indyscope/jdks"];
    for parent in system.map(PathBuf::from).into_iter().chain(own.map(|path| user.join(path))) {
        let entries = fs::read_dir(parent).into_iter().flatten().flatten();
        let mut directories: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        directories.sort();
        for directory in directories {
            // The layouts of conda and macOS, then the plain one.
            homes.extend([directory.join("lib/jvm"), directory.join("Contents/Home"), directory]);
        }
    }
    homes
}
