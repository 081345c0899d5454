//! The one way to run a program, whether it is a process or a function in a test.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::PathBuf;

use super::{Allowance, Limits, Outcome, ProgramError};
use crate::text::quote;

pub trait Executor: Sync {
    /// As the user named it, for messages.
    fn name(&self) -> &str;

    /// What its runtime may take beyond any limits.
    fn allowance(&self) -> Allowance {
        Allowance::default()
    }

    /// Runs it under `limits` and its allowance. If `is_unwanted` turns true, the outcome means nothing.
    fn run(
        &self,
        streams: Streams<'_>,
        limits: Limits,
        is_unwanted: &dyn Fn() -> bool,
    ) -> Result<Outcome, ProgramError>;

    /// The error for an `outcome` which says that it [never started](Outcome::never_started).
    fn not_started(&self, outcome: &Outcome) -> ProgramError {
        let (name, said) = (self.name().to_owned(), quote::last_lines(&outcome.stderr));
        ProgramError::NotStarted { name, said }
    }
}

/// What one run reads and writes.
#[derive(Debug, Default)]
pub struct Streams<'a> {
    /// A file, as on a judge: a program that never reads it cannot block us.
    pub input: Option<File>,
    /// Takes stdout, which otherwise goes into the outcome.
    pub output: Option<&'a File>,
    pub arguments: &'a [PathBuf],
}

impl Streams<'_> {
    pub fn reading(input: &[u8]) -> Result<Self, ProgramError> {
        Ok(Self { input: Some(temporary_file(&[input])?), ..Self::default() })
    }
}

/// A file without a name that holds these parts, ready to be read.
pub fn temporary_file(parts: &[&[u8]]) -> Result<File, ProgramError> {
    let fill = |mut file: File| {
        parts.iter().try_for_each(|part| file.write_all(part))?;
        file.rewind().map(|()| file)
    };
    tempfile::tempfile().and_then(fill).map_err(ProgramError::Temporary)
}
