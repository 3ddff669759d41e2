//! Whole programs that spend their time in published libraries.

use crate::{Workload, program_file};
use indyscope_integration_tests::{Groovy, JRuby, Nashorn, Program};

/// Real Java source, as input for parsers and compilers.
pub const GUAVA_SOURCES: &str = "com.google.guava:guava:33.4.8-jre:sources";

/// One for each language. The agent was tuned on these.
pub fn tuned() -> Vec<Workload> {
    let java_parser = Program::java(program_file("whole/ParseJava.java"))
        .library("com.github.javaparser:javaparser-core:3.26.4")
        .library(GUAVA_SOURCES);
    vec![
        Workload::new("Java: JavaParser", java_parser).seconds(4.0, 2.0),
        markup_builder(Groovy::V5),
        ruby("RDoc", JRuby::V9_4, "whole/rdoc.rb"),
        javascript("Handlebars", "whole/handlebars.js", "org.webjars:handlebars:4.0.14"),
    ]
}

/// One more for each language, kept out of tuning to show whether the figures carry over.
pub fn untuned() -> Vec<Workload> {
    let jsoup =
        Program::java(program_file("whole/SelectHtml.java")).library("org.jsoup:jsoup:1.18.3");
    vec![
        Workload::new("Java: jsoup", jsoup).seconds(4.0, 2.0),
        codenarc(Groovy::V4),
        ruby("PP and ERB", JRuby::V10, "whole/pretty.rb"),
        javascript("marked", "whole/marked.js", "org.webjars.npm:marked:0.8.2"),
    ]
}

pub fn markup_builder(groovy: Groovy) -> Workload {
    in_groovy("StreamingMarkupBuilder", groovy, "whole/markup.groovy", &["groovy-xml"], &[])
}

pub fn pipeline(groovy: Groovy) -> Workload {
    in_groovy("Pipeline DSL", groovy, "groovy/pipeline.groovy", &["groovy-xml", "groovy-json"], &[])
}

pub fn config_slurper(groovy: Groovy) -> Workload {
    in_groovy("ConfigSlurper", groovy, "whole/config.groovy", &[], &[])
}

pub fn cli_builder(groovy: Groovy) -> Workload {
    in_groovy("CliBuilder", groovy, "whole/options.groovy", &[], &[])
}

pub fn codenarc(groovy: Groovy) -> Workload {
    let input = format!("{}:sources", Groovy::V4.artifact("groovy-xml"));
    let libraries = ["org.codenarc:CodeNarc:3.7.0-groovy-4.0", &input];
    in_groovy("CodeNarc", groovy, "whole/lint.groovy", &["groovy-xml"], &libraries)
}

pub fn matrix(groovy: Groovy) -> Workload {
    in_groovy("Matrix", groovy, "whole/matrix.groovy", &[], &["se.alipsa.groovy:matrix-core:2.1.1"])
}

fn in_groovy(
    name: &str,
    groovy: Groovy,
    script: &str,
    modules: &[&str],
    libraries: &[&str],
) -> Workload {
    let program = Program::groovy(groovy, program_file(script));
    let program =
        modules.iter().map(|module| groovy.artifact(module)).fold(program, Program::library);
    let program = libraries.iter().copied().fold(program, Program::library);
    Workload::new(format!("Groovy {}: {name}", groovy.version()), program).seconds(5.0, 2.0)
}

fn ruby(name: &str, jruby: JRuby, script: &str) -> Workload {
    let program = Program::jruby(jruby, program_file(script));
    Workload::new(format!("JRuby {}: {name}", jruby.version()), program).seconds(5.0, 2.0)
}

fn javascript(name: &str, script: &str, library: &str) -> Workload {
    let program = Program::nashorn(Nashorn::Standalone, program_file(script)).library(library);
    Workload::new(format!("Nashorn: {name}"), program).seconds(5.0, 2.0)
}
