//! Tells JVMs from other processes, without disturbing either.

use crate::perf_data::PerfData;
use indyscope_control::{Client, Process};
use std::{
    env, fs,
    path::{Path, PathBuf},
};

pub struct Jvm {
    pub process: Process,
    /// Absent under `-XX:-UsePerfData`, and early in start-up.
    pub perf_data: Option<PerfData>,
    /// By the paths that the process knows them by.
    mapped_files: Vec<PathBuf>,
}

impl Jvm {
    pub fn of(process: Process) -> Option<Jvm> {
        let maps = process.read("maps").unwrap_or_default();
        // An upgrade of the JDK leaves a running JVM with deleted libraries.
        let paths = maps.lines().filter_map(|line| Some(&line[line.find(" /")? + 1..]));
        let mut mapped_files: Vec<PathBuf> =
            paths.map(|path| path.trim_end_matches(" (deleted)").into()).collect();
        mapped_files.dedup();
        let mut jvm = Jvm { process, perf_data: None, mapped_files };
        jvm.perf_data = jvm.perf_data_file().and_then(|path| PerfData::read(&path));
        let is_jvm = jvm.library("libjvm.so").is_some() || jvm.perf_data.is_some();
        is_jvm.then_some(jvm)
    }

    /// The JVMs that this user may control, by process id. `control` narrows them to those with
    /// their socket in that directory.
    pub fn all(control: Option<&Path>) -> Vec<Jvm> {
        let mut pids = match control {
            Some(_) => Client::listening_in(control),
            None if cfg!(target_os = "linux") => numbered_entries(Path::new("/proc")),
            None => {
                perf_data_directories().flat_map(|directory| numbered_entries(&directory)).collect()
            }
        };
        pids.sort_unstable();
        pids.dedup();
        let processes = pids.into_iter().filter_map(Process::find);
        processes.filter(Process::is_accessible).filter_map(Jvm::of).collect()
    }

    /// The loaded file whose name starts so.
    pub fn library(&self, prefix: &str) -> Option<&Path> {
        let matches = |path: &&Path| {
            path.file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
        };
        self.mapped_files.iter().map(PathBuf::as_path).find(matches)
    }

    /// The main class or jar with its arguments, or failing that the whole command line.
    pub fn command(&self) -> String {
        match self.counter_text("sun.rt.javaCommand") {
            Some(command) => command.to_owned(),
            None => self.process.read("cmdline").unwrap_or_default().replace('\0', " "),
        }
    }

    pub fn counter_text(&self, name: &str) -> Option<&str> {
        self.perf_data.as_ref()?.text(name)
    }

    pub fn has_thread(&self, name: &str) -> bool {
        let threads = numbered_entries(&self.process.entry("task"));
        let mut names = threads.iter().flat_map(|id| self.process.read(format!("task/{id}/comm")));
        names.any(|thread| thread.trim_end() == name)
    }

    fn perf_data_file(&self) -> Option<PathBuf> {
        let name = self.process.inner_pid.to_string();
        if !cfg!(target_os = "linux") {
            return perf_data_directories()
                .map(|directory| directory.join(&name))
                .find(|path| path.exists());
        }
        let is_own =
            |path: &&PathBuf| path.ends_with(&name) && path.parent().is_some_and(holds_perf_data);
        self.mapped_files.iter().find(is_own).map(|path| self.process.resolve(path))
    }
}

/// Where HotSpot keeps its counters and its attach socket. On Linux it ignores `TMPDIR`.
pub fn hotspot_temp_directory() -> PathBuf {
    if cfg!(target_os = "linux") { "/tmp".into() } else { env::temp_dir() }
}

fn holds_perf_data(directory: &Path) -> bool {
    directory.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"hsperfdata_"))
}

fn perf_data_directories() -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(hotspot_temp_directory()).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| holds_perf_data(path))
}

fn numbered_entries(directory: &Path) -> Vec<u32> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}
