//! The library that the JVM loads. ARCHITECTURE.md maps its modules and their layers.

mod agent;
mod context;
mod control;
mod entry;
mod instrumentation;
mod optimizer;
mod options;
mod profiler;
mod report;
mod shim;
mod sites;
mod support;
