//! The Java API.

use crate::{Run, cached, indyscope};
use std::{fs, path::PathBuf};

/// The jar that `indyscope api-jar` hands out.
pub fn get_api_jar() -> PathBuf {
    let home = tempfile::tempdir().unwrap();
    let printed = indyscope().arg("api-jar").env("XDG_DATA_HOME", home.path()).run().stdout;
    let bytes = fs::read(printed.trim_end()).unwrap();
    let directory = cached("api-jar", &bytes, |directory| {
        fs::write(directory.join("api.jar"), &bytes).unwrap()
    });
    directory.join("api.jar")
}
