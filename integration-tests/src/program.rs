//! A program to run: its sources, its libraries and its runtime.

use crate::{Groovy, JRuby, Jdk, Launch, Nashorn, beside, jars, javac, jdks};
use std::{
    env, fs,
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

/// Files are named relative to the directory of the Rust file that names them.
#[derive(Clone, Debug)]
pub struct Program {
    main_class: String,
    java_sources: Vec<PathBuf>,
    javac_options: Vec<String>,
    release: u32,
    script: Option<PathBuf>,
    /// What the runtime's main class reads before the script's name.
    runtime_args: Vec<String>,
    jvm_args: Vec<String>,
    artifacts: Vec<String>,
    extra_classpath: Vec<PathBuf>,
    jdk_versions: RangeInclusive<u32>,
    /// Whether `-Xcheck:jni` finds nothing in the program's own native code.
    clean_jni: bool,
}

impl Program {
    /// A main class from a library, or from sources added later.
    pub fn class(main_class: &str) -> Self {
        Self {
            main_class: main_class.to_owned(),
            java_sources: Vec::new(),
            javac_options: Vec::new(),
            release: 11,
            script: None,
            runtime_args: Vec::new(),
            jvm_args: Vec::new(),
            artifacts: Vec::new(),
            extra_classpath: Vec::new(),
            jdk_versions: 11..=u32::MAX,
            clean_jni: true,
        }
    }

    /// The file of the main class, in Java 11 unless [`release`](Self::release) says otherwise.
    #[track_caller]
    pub fn java(file: impl AsRef<Path>) -> Self {
        let file = beside(file);
        let text = fs::read_to_string(&file)
            .unwrap_or_else(|error| panic!("cannot read {}: {error}", file.display()));
        let package = text.lines().find_map(|line| line.strip_prefix("package "));
        let package = package.unwrap_or_default().trim_end().replace(';', ".");
        let name = file.file_stem().expect("a file name").display();
        Self::class(&format!("{package}{name}")).source(&file)
    }

    #[track_caller]
    pub fn groovy(groovy: Groovy, script: impl AsRef<Path>) -> Self {
        let mut program =
            Self::script("groovy.ui.GroovyMain", script).library(groovy.artifact("groovy"));
        match groovy {
            Groovy::V3 => program = program.runtime_arg("--indy"),
            Groovy::V6 => program.jdk_versions = 17..=u32::MAX,
            _ => {}
        }
        program
    }

    /// With invokedynamic on. JRuby compiles the main script at once, and other files when hot.
    #[track_caller]
    pub fn jruby(jruby: JRuby, script: impl AsRef<Path>) -> Self {
        let oldest_jdk = if matches!(jruby, JRuby::V10 | JRuby::V10_1) { 21 } else { 11 };
        let mut program = Self::script("org.jruby.Main", script).library(jruby.artifact());
        program.jvm_args.push("-Djruby.compile.invokedynamic=true".to_owned());
        program.jdk_versions = oldest_jdk..=u32::MAX;
        program.clean_jni = false;
        program.runtime_arg("--disable-gems")
    }

    /// Arguments for the script go after `--`.
    #[track_caller]
    pub fn nashorn(nashorn: Nashorn, script: impl AsRef<Path>) -> Self {
        match nashorn {
            Nashorn::Standalone => {
                Self::script("org.openjdk.nashorn.tools.Shell", script).library(Nashorn::ARTIFACT)
            }
            Nashorn::Jdk11 => {
                Self { jdk_versions: 11..=11, ..Self::script("jdk.nashorn.tools.Shell", script) }
            }
        }
    }

    /// Runs `script` in the shell of that `version` of Rhino.
    #[track_caller]
    pub fn rhino(version: &str, script: impl AsRef<Path>) -> Self {
        let shell = Self::script("org.mozilla.javascript.tools.shell.Main", script);
        shell.library(format!("org.mozilla:rhino-tools:{version}"))
    }

    /// Adds OpenSearch and its Painless engine as libraries.
    pub fn with_painless(self) -> Self {
        let program = self.library("org.opensearch.plugin:lang-painless:2.19.6");
        // Their class files and manifests name annotations and jars that they do not ship.
        program.library("org.opensearch:opensearch:2.19.6").javac_arg("-Xlint:-path,-classfile")
    }

    #[track_caller]
    fn script(main_class: &str, script: impl AsRef<Path>) -> Self {
        Self { script: Some(beside(script)), ..Self::class(main_class) }
    }

    /// One more Java file, or a directory of them.
    #[track_caller]
    pub fn source(mut self, path: impl AsRef<Path>) -> Self {
        self.java_sources.push(beside(path));
        self
    }

    /// The Java version of the sources, and so the oldest JDK to run on.
    pub fn release(mut self, release: u32) -> Self {
        self.release = release;
        self.jdk_versions = release.max(*self.jdk_versions.start())..=*self.jdk_versions.end();
        self
    }

    pub fn javac_arg(mut self, option: impl Into<String>) -> Self {
        self.javac_options.push(option.into());
        self
    }

    /// A Maven artifact, `GROUP:ARTIFACT:VERSION[:CLASSIFIER]`, with its dependencies.
    pub fn library(mut self, artifact: impl Into<String>) -> Self {
        self.artifacts.push(artifact.into());
        self
    }

    /// A jar or a directory, for compiling and running.
    pub fn classpath_entry(mut self, path: impl Into<PathBuf>) -> Self {
        self.extra_classpath.push(path.into());
        self
    }

    /// An option of the language's own launcher, such as JRuby's `-X+C`.
    pub fn runtime_arg(mut self, option: impl Into<String>) -> Self {
        self.runtime_args.push(option.into());
        self
    }

    /// The JDKs under test that can run it, oldest first.
    pub fn jdks(&self) -> Vec<&'static Jdk> {
        jdks().into_iter().filter(|jdk| self.jdk_versions.contains(&jdk.version)).collect()
    }

    /// The preferred JDK if it is among [`jdks`](Self::jdks), or else the newest of them.
    pub fn jdk_near(&self, preferred: u32) -> Option<&'static Jdk> {
        self.jdks().into_iter().max_by_key(|jdk| (jdk.version == preferred, jdk.version))
    }

    /// The directory of its compiled Java sources.
    pub fn classes(&self) -> PathBuf {
        javac::compile(&self.java_sources, self.release, &self.libraries(), &self.javac_options)
    }

    pub fn classpath(&self) -> Vec<PathBuf> {
        let classes = (!self.java_sources.is_empty()).then(|| self.classes());
        classes.into_iter().chain(self.libraries()).collect()
    }

    fn libraries(&self) -> Vec<PathBuf> {
        [self.extra_classpath.clone(), jars(&self.artifacts)].concat()
    }

    /// Fetches and compiles what is needed, and prepares a run without the agent.
    pub fn on(&self, jdk: &'static Jdk) -> Launch {
        assert!(self.jdk_versions.contains(&jdk.version), "{jdk} cannot run {self:?}");
        Launch::new(jdk)
            .check_jni(self.clean_jni)
            .jvm_args(&self.jvm_args)
            .jvm_arg("-cp")
            .jvm_arg(env::join_paths(self.classpath()).expect("a class path"))
            .arg(&self.main_class)
            .args(&self.runtime_args)
            .args(&self.script)
            .marked_in(self.java_sources.iter().chain(&self.script))
    }
}
