//! A solution that comes with a package, and the verdicts that it must earn.

use std::path::PathBuf;

use super::TestFiles;
use crate::program::{Sources, Verdict};

#[derive(Clone, Debug)]
pub struct Submission {
    /// Its path among the submissions, such as `accepted/a.cpp`.
    pub name: PathBuf,
    pub sources: Sources,
    pub expected: Expected,
}

/// A test that was run, and how it was failed.
pub type TestVerdict<'a> = (&'a TestFiles, Option<Verdict>);

/// The verdicts that a solution must earn. The default says nothing.
#[derive(Clone, Debug, Default)]
pub struct Expected {
    should_pass: Option<bool>,
}

impl Expected {
    /// For a solution that must pass every test, or must fail some test in any way.
    pub fn passing(should_pass: bool) -> Self {
        Self { should_pass: Some(should_pass) }
    }

    /// Whether it must pass every test, or must fail one. It is `None` if it may do either.
    pub fn should_pass(&self) -> Option<bool> {
        self.should_pass
    }

    /// Whether it is allowed to run out of time.
    pub fn may_time_out(&self) -> bool {
        self.should_pass != Some(true)
    }

    /// Whether its judge would stop after these first tests, or later ones could not change what is asked.
    pub fn is_settled(&self, so_far: &[TestVerdict<'_>]) -> bool {
        self.should_pass.is_some() && so_far.iter().any(|run| run.1.is_some())
    }

    /// What is amiss, as in `should get time limit, but gets wrong answer`, with the index of the
    /// run that shows it if one does. It is given all the runs, or those that settle it.
    pub fn unmet(&self, runs: &[TestVerdict<'_>]) -> Option<(Option<usize>, String)> {
        let failure = runs.iter().enumerate().find_map(|(at, run)| Some((at, run.1?)));
        match (self.should_pass?, failure) {
            (true, Some((at, verdict))) => {
                Some((Some(at), format!("should pass, but gets {}", verdict.name())))
            }
            (false, None) => Some((None, "should fail, but passes".into())),
            _ => None,
        }
    }
}
