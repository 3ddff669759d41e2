//! Cargo builds the command for `cargo test`, and so for the integration tests, only because of this file.

use std::process::Command;

#[test]
fn the_command_starts() {
    let help = Command::new(env!("CARGO_BIN_EXE_indyscope")).arg("--help").output().unwrap();
    assert!(help.status.success(), "{help:?}");
}
