//! Runtime versions, flags and diagnostics for the profile's header.

use indyscope_profile::Profile;
use parking_lot::Mutex;
use std::collections::BTreeMap;

const MAX_DIAGNOSTICS: usize = 32;

#[derive(Default)]
pub struct ProcessMetadata {
    runtimes: Mutex<BTreeMap<String, String>>,
    settings: Mutex<BTreeMap<String, String>>,
    diagnostics: Mutex<Vec<String>>,
}

impl ProcessMetadata {
    pub fn record_runtime_version(&self, name: String, version: String) {
        self.runtimes.lock().insert(name, version);
    }

    pub fn record_setting(&self, name: String, value: String) {
        self.settings.lock().insert(name, value);
    }

    /// Adds `text`, which says why the profile may lack sites or figures. Repeats are dropped.
    pub fn add_diagnostic(&self, text: impl Into<String>) {
        let (text, mut diagnostics) = (text.into(), self.diagnostics.lock());
        if diagnostics.len() < MAX_DIAGNOSTICS && !diagnostics.contains(&text) {
            diagnostics.push(text);
        }
    }

    /// Puts the diagnostics ahead of the notes that `profile` already has.
    pub fn copy_to(&self, profile: &mut Profile) {
        profile.process.runtimes = self.runtimes.lock().clone();
        profile.process.settings = self.settings.lock().clone();
        profile.notes.splice(..0, self.diagnostics.lock().clone());
    }
}
