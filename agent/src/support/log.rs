//! The agent's own log, on stderr.

use std::fmt;
use std::io::Write;
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::registry::LookupSpan;

pub fn start(level: LevelFilter) {
    let subscriber = tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr);
    let _ = subscriber.log_internal_errors(false).event_format(Line).try_init();
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!("internal fault; the program goes on: {panic}")
    }));
}

struct Line;

impl<S: Subscriber + for<'a> LookupSpan<'a>, N: for<'a> FormatFields<'a> + 'static>
    FormatEvent<S, N> for Line
{
    fn format_event(
        &self,
        context: &FmtContext<S, N>,
        mut line: Writer,
        event: &Event,
    ) -> fmt::Result {
        let level = match *event.metadata().level() {
            Level::ERROR => "error: ",
            Level::WARN => "warning: ",
            _ => "",
        };
        write!(line, "indyscope: {level}")?;
        context.format_fields(line.by_ref(), event)?;
        writeln!(line)
    }
}

/// The one line that says why the agent will not load. No log level hides it.
pub fn print_load_error(cause: &str) {
    let _ = writeln!(
        std::io::stderr(),
        "indyscope: {}",
        indyscope_profile::text::escape_control_chars(cause)
    );
}
