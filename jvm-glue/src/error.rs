//! What can go wrong in a call to the JVM.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("JVMTI {function} failed with error {code}")]
    Jvmti { function: &'static str, code: u32 },
    #[error(transparent)]
    Jni(#[from] jni::errors::Error),
    #[error("{0}")]
    Other(String),
}

impl Error {
    pub fn other(cause: impl ToString) -> Error {
        Error::Other(cause.to_string())
    }
}
