//! Why a list of options is rejected. Each message is one line, and names the option.

use std::io;

#[derive(Debug, thiserror::Error)]
pub enum OptionError {
    #[error(
        "unknown option `{name}`; did you mean `{suggestion}`? The option `help` lists them all"
    )]
    UnknownOption { name: String, suggestion: String },
    #[error("option `{option}`: {cause}")]
    InvalidValue { option: String, cause: ValueError },
    #[error("option `window` writes a file for each period, so it needs `file=PATH`")]
    WindowWithoutFile,
    #[error("option `file`: {0}")]
    UnwritableFile(indyscope_profile::Error),
    #[error("option `control`: {0}")]
    UnusableControlDirectory(String),
}

#[derive(Debug, thiserror::Error)]
pub enum ValueError {
    #[error("needs a value")]
    Missing,
    #[error("did you mean `{nearest}`? It takes {}", choices.join(", "))]
    UnknownChoice { nearest: &'static str, choices: Vec<&'static str> },
    #[error("{0}, or an argument's number from 0 to 254")]
    Receiver(Box<ValueError>),
    #[error("expected a duration such as 500ms, 30s or 5m, of ten years at most")]
    Duration,
    #[error("expected a size such as 512k or 64m")]
    Size,
    /// A glob or a method pattern, with its parser's message.
    #[error("{0}")]
    Pattern(String),
    #[error(transparent)]
    Path(#[from] io::Error),
    #[error(transparent)]
    Format(#[from] indyscope_profile::Error),
}
