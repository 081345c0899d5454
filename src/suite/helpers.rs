//! Builds a package's programs, and runs its validators as one.

use std::io::Seek;
use std::path::PathBuf;

use crate::package::{PackageHelper, PackageRules, TestRules};
use crate::program::{Executor, Failure, Limits, Outcome, Program, ProgramError};
use crate::program::{Protocol, Setup, Streams, Verdict};
use crate::text::quote;

/// It is named by its path within the package.
pub fn build_helper(rules: &PackageRules, helper: &PackageHelper) -> Result<Program, ProgramError> {
    let program = Program::of_sources(
        &helper.sources,
        &Setup { has_own_folder: true, ..Setup::default() },
        |_| {},
    )?;
    Ok(program.named(quote::path(rules.within(&helper.sources.path))).speaking(helper.protocol))
}

/// A package's validators, as one that exits with 0 if all take its input.
#[derive(Clone, Copy)]
pub struct Validators<'a> {
    /// In the package's order, with a gap for each that could not be built.
    pub programs: &'a [Option<Program>],
    pub rules: &'a TestRules,
}

impl Executor for Validators<'_> {
    fn name(&self) -> &str {
        "of the package"
    }

    fn source_text(&self) -> Vec<u8> {
        self.programs.iter().flatten().flat_map(Program::source_text).collect()
    }

    fn run(
        &self,
        streams: Streams<'_>,
        limits: Limits,
        is_unwanted: &dyn Fn() -> bool,
    ) -> Result<Outcome, ProgramError> {
        let mut last = None;
        for (index, program) in self.programs.iter().enumerate() {
            let Some(program) = program else { continue };
            let input =
                streams.input.as_ref().map(|mut it| it.rewind().and_then(|()| it.try_clone()));
            let input = input.transpose().map_err(ProgramError::Temporary)?;
            let words = self.rules.validator_arguments.get(index).into_iter().flatten();
            let arguments = &Vec::from_iter(words.map(PathBuf::from));
            let mut outcome = program.run(
                Streams { input, arguments, ..Streams::default() },
                limits,
                is_unwanted,
            )?;
            let taken = if program.protocol() == Protocol::Kattis { 42 } else { 0 };
            if outcome.code == Some(taken) {
                last = Some(outcome);
                continue;
            }
            let silent = || {
                Failure::new(
                    Verdict::RuntimeError,
                    "exit status 0, where the format demands 42".into(),
                )
            };
            let failure = outcome.failure.get_or_insert_with(silent);
            failure.detail = format!("{} ends with {}", program.name, failure.detail);
            // Another protocol's status for a legal input is a refusal in this one.
            outcome.code = outcome.code.map(|it| if matches!(it, 0 | 42) { 1 } else { it });
            return Ok(outcome);
        }
        last.ok_or_else(|| {
            ProgramError::Unsupported("the package has no validator that runs here".into())
        })
    }
}
