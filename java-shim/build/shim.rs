//! Compiles the shim as part of `java.base`, and lists its classes for embedding.

use crate::bindings::Bindings;
use crate::javac;
use indyscope_class_file::Class;
use std::fs;
use std::path::Path;

pub fn build(out_dir: &Path) {
    let (sources, classes) = (Path::new("shim"), out_dir.join("shim"));
    // `--release` would hide the JDK's internals. Indy concatenation cannot run inside linkage.
    let flags = [
        "-source",
        "11",
        "-target",
        "11",
        "--patch-module",
        "java.base=shim",
        "-XDstringConcat=inline",
    ];
    javac::compile(sources, &classes, &flags);

    let source_files = javac::files_under(sources, "java");
    let (mut table, mut generated) = (String::new(), Bindings::default());
    for path in javac::files_under(&classes, "class") {
        let bytes = fs::read(&path).expect("a readable class file");
        let class = Class::parse(&bytes).expect("javac writes valid classes");
        if class.interfaces.iter().any(|name| name == "java/lang/annotation/Annotation") {
            continue;
        }
        let file = class.source_file().expect("javac names the source file");
        let source = source_files.iter().find(|source| source.ends_with(&*file));
        let directory = source.and_then(|source| source.parent()).expect("the source's directory");
        let group = directory.strip_prefix(sources).expect("a directory of the shim");
        let required = fs::read_to_string(directory.join("requires")).unwrap_or_default();
        let required: Vec<&str> = required.split_whitespace().collect();
        for name in &required {
            assert!(sources.join(name).is_dir(), "{group:?} requires {name:?}, which is no group");
        }
        table += &format!(
            "ShimClass {{ group: {group:?}, required_groups: &{required:?}, name: {:?}, \
             bytes: include_bytes!({path:?}) }},\n",
            class.name
        );
        generated.add_class(&class).expect("javac writes valid classes");
    }
    fs::write(out_dir.join("shim_classes.rs"), format!("[{table}]")).expect("OUT_DIR is writable");
    fs::write(out_dir.join("bindings.rs"), generated.into_source()).expect("OUT_DIR is writable");
}
