//! The interface through which the server controls the agent.

use crate::message::{Activity, Selection, Status};
use indyscope_profile::{Profile, Site};

/// A result whose error is one line for the user.
pub type Outcome<T> = Result<T, String>;

/// What the server controls. Each change is in force when its method returns.
pub trait Handler: Send + Sync + 'static {
    /// What it takes to report on a window and to undo it.
    type Window;

    fn status(&self) -> Outcome<Status>;
    fn start(&self, selection: Selection) -> Outcome<()>;
    fn stop(&self) -> Outcome<()>;
    fn reset(&self) -> Outcome<()>;
    fn optimize(&self, on: bool) -> Outcome<()>;
    /// Returns how many classes matched.
    fn relink(&self, globs: Vec<String>) -> Outcome<usize>;
    fn snapshot(&self) -> Outcome<Profile>;
    fn open_window(&self, selection: Selection) -> Outcome<Self::Window>;
    /// Called for every window that was opened, whatever became of its client.
    fn close_window(&self, window: Self::Window) -> Outcome<Profile>;
    /// Of every site that has been called. Must be cheap: a live view asks every second.
    fn activity(&self) -> Outcome<Vec<Activity>>;
    fn sites(&self, ids: Vec<u32>) -> Outcome<Vec<Site>>;
}
