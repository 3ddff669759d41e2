//! Runs methods by a real JVM and by their stubs, and compares results and effects.

mod arrays;
mod caller;
mod comparison;
mod generator;
mod jvm;
mod libraries;
mod limits;
mod ordinary;
mod random;
mod steering;
