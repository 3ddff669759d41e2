use std::env;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;

/// What the place that shows a report can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    /// The columns that no line may exceed. A file or a pipe has no such limit.
    pub width: Option<usize>,
    pub color: bool,
}

impl Style {
    pub fn plain() -> Style {
        Style { width: None, color: false }
    }

    pub fn for_stdout() -> Style {
        Style::for_stream(io::stdout())
    }

    pub fn for_stderr() -> Style {
        Style::for_stream(io::stderr())
    }

    fn for_stream(stream: impl IsTerminal + AsFd) -> Style {
        let is_terminal = stream.is_terminal();
        let measured = terminal_size::terminal_size_of(stream).map(|(width, _)| width.0.into());
        let declared = env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        let refused = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || env::var_os("TERM").is_some_and(|term| term == "dumb");
        Style {
            width: measured.or(declared.filter(|&width| width > 0)).or(is_terminal.then_some(80)),
            color: is_terminal && !refused,
        }
    }

    pub(super) fn paint(&self, color: Color, text: &str) -> String {
        let code = match color {
            _ if !self.color || text.is_empty() => return text.into(),
            Color::Plain => return text.into(),
            Color::Strong => "1",
            Color::Faint => "2",
            Color::Bad => "31",
            Color::Good => "32",
            Color::Warning => "33",
            Color::Name => "36",
        };
        format!("\x1b[{code}m{text}\x1b[0m")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Color {
    Plain,
    Strong,
    Faint,
    Bad,
    Good,
    Warning,
    Name,
}
