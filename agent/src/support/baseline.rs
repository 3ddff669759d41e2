//! Where a period begins that is to have a profile of its own.

use super::clock;
use indyscope_profile::Profile;

pub struct Baseline {
    snapshot: Profile,
    last_reset: u64,
}

impl Baseline {
    pub fn new(snapshot: Profile) -> Baseline {
        Baseline { snapshot, last_reset: clock::last_reset() }
    }

    /// A reset in the period has already taken out all that came before it.
    pub fn subtract_from(&self, profile: Profile) -> Profile {
        if self.last_reset == clock::last_reset() { profile.since(&self.snapshot) } else { profile }
    }
}
