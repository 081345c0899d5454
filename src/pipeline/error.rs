//! Why a run can stop.

use std::{fmt, io};

use crate::grammar::Fault;
use crate::text::Position;

/// Why a run stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is not what the problem takes. The answers before the fault have been written.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The reader failed.
    #[error("cannot read the input")]
    Read(#[source] io::Error),
    /// The writer failed.
    #[error("cannot write the output")]
    Write(#[source] io::Error),
}

/// The first fault in an input. It displays as `LINE:COLUMN: case N: what is wrong`.
#[derive(Clone)]
pub struct InputError {
    pub(crate) position: Option<Position>,
    pub(crate) fault: Box<Fault>,
    /// The start of the file up to the fault, from which to guess what the file really is.
    pub(crate) opening: Vec<u8>,
}

impl InputError {
    /// The message without the position.
    pub(crate) fn into_message(self) -> String {
        Self { position: None, ..self }.to_string()
    }

    /// The line of the fault, from 1. An empty file has none.
    pub fn line(&self) -> Option<u64> {
        self.position.map(Position::line)
    }

    /// The column of the fault in characters, from 1. An empty file has none.
    pub fn column(&self) -> Option<u64> {
        self.position.map(Position::column)
    }

    /// The case that holds the fault, from 1, unless the fault is before or after the cases.
    pub fn case(&self) -> Option<u64> {
        self.fault.case
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(position) = self.position {
            write!(f, "{}:{}: ", position.line(), position.column())?;
        }
        if let Some(case) = self.case() {
            write!(f, "case {case}: ")?;
        }
        f.write_str(&self.fault.message)
    }
}

impl fmt::Debug for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("InputError").field(&self.to_string()).finish()
    }
}

impl std::error::Error for InputError {}
