//! Where the sources are, and what Cargo has built from them.

use std::{
    env, fs,
    panic::Location,
    path::{Path, PathBuf},
    process::Command,
};

/// The root of the checkout.
pub fn workspace() -> PathBuf {
    let package = env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    Path::new(&package).parent().expect("packages lie in the workspace").to_owned()
}

/// A path relative to the directory of the Rust file that calls. An absolute one stays as it is.
#[track_caller]
pub fn beside(path: impl AsRef<Path>) -> PathBuf {
    workspace().join(Location::caller().file()).with_file_name("").join(path)
}

/// `target/PROFILE`. Tests run from its `deps` directory, and the benchmarks from the directory itself.
pub(crate) fn build_directory() -> PathBuf {
    let executable = env::current_exe().expect("the path of this executable");
    let mut directories = executable.ancestors().skip(1);
    directories
        .find(|directory| !directory.ends_with("deps"))
        .expect("a build directory")
        .to_owned()
}

/// The agent. Only `cargo build` refreshes the copy outside `deps`.
pub fn agent_library() -> PathBuf {
    build_directory().join("deps").join("libindyscope").with_extension(env::consts::DLL_EXTENSION)
}

/// The `indyscope` command, ready for arguments and [`Run`](crate::Run).
pub fn indyscope() -> Command {
    let command = build_directory().join("indyscope");
    let built = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    assert!(
        built(&command) >= built(&agent_library()),
        "{} is missing or older than the agent: add `--test command` to `cargo test --workspace`",
        command.display()
    );
    Command::new(command)
}

/// The files with this extension at any depth of a directory, sorted. A file stands for itself.
pub fn files_in(path: &Path, extension: &str) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return vec![path.to_owned()] };
    let mut files: Vec<PathBuf> =
        entries.flatten().flat_map(|entry| files_in(&entry.path(), extension)).collect();
    files.retain(|file| file.extension().is_some_and(|own| own == extension));
    files.sort();
    files
}
