/// Why a class could not be read, patched or written.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("the class file is truncated")]
    Truncated,
    #[error("the class file is malformed: {0}")]
    Malformed(&'static str),
    #[error("constant {index} is not {expected}")]
    WrongConstant { index: u16, expected: &'static str },
    #[error("`{0}` is not a descriptor")]
    BadDescriptor(String),
    #[error("no valid instruction starts at bytecode index {0}")]
    BadInstruction(usize),
    #[error("the class does not refer to the method {0}")]
    NoSuchReference(String),
    #[error("it is too large ({0})")]
    TooLarge(&'static str),
}

pub type Result<T> = std::result::Result<T, Error>;
