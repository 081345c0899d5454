//! Builds a package's submissions and validators, and reports those that cannot be run.

use std::path::Path;

use super::programs::Solution;
use super::report::{Finding, FindingKind};
use crate::package::{PackageHelper, PackageRules, Submission};
use crate::pipeline::ordered;
use crate::program::{Program, ProgramError, Setup};
use crate::suite::build_helper;
use crate::text::quote;

#[derive(Debug, Default)]
pub struct OwnPrograms {
    pub submissions: Vec<Solution>,
    /// In the package's order, with a gap for each that cannot be run.
    pub validators: Vec<Option<Program>>,
    pub findings: Vec<Finding>,
    pub notes: Vec<Finding>,
}

enum Job<'a> {
    Validator(&'a PackageHelper),
    Submission(&'a Submission),
}

impl OwnPrograms {
    pub fn build(
        rules: &PackageRules,
        setup: &Setup,
        threads: usize,
    ) -> Result<Self, ProgramError> {
        let (mut own, submissions) =
            (Self::default(), rules.submissions.as_deref().unwrap_or_default());
        let setup = &Setup { has_own_folder: true, ..setup.clone() };
        let jobs = Vec::from_iter(
            rules
                .validators
                .iter()
                .map(Job::Validator)
                .chain(submissions.iter().map(Job::Submission)),
        );
        let mut validators = ordered::map(threads, &jobs, |job| match job {
            Job::Submission(Submission { cannot_run: Some(cause), .. }) => {
                Err(ProgramError::Unsupported(cause.clone()))
            }
            Job::Submission(submission) => Program::of_sources(&submission.sources, setup, |_| {}),
            Job::Validator(validator) => build_helper(rules, validator),
        });
        let built = validators.split_off(rules.validators.len());
        for (Submission { name, sources, expected, .. }, built) in submissions.iter().zip(built) {
            let path = rules.within(&sources.path);
            let solution = own.keep(path, built)?.map(|program| Solution {
                program: program.named(quote::path(name)),
                expected: expected.clone(),
                submission: Some(path.to_owned()),
            });
            own.submissions.extend(solution);
        }
        for (helper, built) in rules.validators.iter().zip(validators) {
            let program = own.keep(rules.within(&helper.sources.path), built)?;
            own.validators.push(program);
        }
        Ok(own)
    }

    /// A program that does not build is the package's fault, and a missing compiler is not.
    pub fn keep(
        &mut self,
        path: &Path,
        built: Result<Program, ProgramError>,
    ) -> Result<Option<Program>, ProgramError> {
        match built {
            Ok(program) => return Ok(Some(program)),
            Err(ProgramError::Unsupported(cause)) => {
                self.notes.push(Finding::new(
                    FindingKind::NotRun,
                    path,
                    format!("not run: {cause}"),
                ));
            }
            Err(error @ (ProgramError::Build(_) | ProgramError::Start { .. })) => {
                let text = error.to_string();
                let cause = text.lines().skip(1).find(|it| it.to_lowercase().contains("error"));
                let cause = cause.or(text.lines().next()).unwrap_or_default().trim();
                self.findings.push(Finding::new(
                    FindingKind::DoesNotBuild,
                    path,
                    format!("it does not build: {cause}"),
                ));
            }
            Err(error) => return Err(error),
        }
        Ok(None)
    }
}
