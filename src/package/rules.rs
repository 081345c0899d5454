//! What a package says of how solutions are judged.

use std::path::PathBuf;
use std::time::Duration;

use super::Submission;
use crate::program::{IoFiles, Protocol, Sources};
use crate::task::Matching;

#[derive(Clone, Debug, Default)]
pub struct PackageRules {
    /// The judge system, for messages.
    pub system: &'static str,
    /// The package's own folder, as a path that can be opened. All [`Sources`] are such paths too.
    pub root: PathBuf,
    /// How the judge finds a time limit where none is stated.
    pub time_rule: Option<TimeRule>,
    pub files: IoFiles,
    pub checker: Option<PackageHelper>,
    pub interactor: Option<PackageHelper>,
    pub validators: Vec<PackageHelper>,
    /// It is `None` if the package has no place for them.
    pub submissions: Option<Vec<Submission>>,
    /// Each setting that could change a verdict and is not understood: its file within `root`, and what it says.
    pub unknown: Vec<(PathBuf, String)>,
}

/// The time limit is that of the slowest accepted run times `factor`, rounded up to a multiple of `step`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeRule {
    pub factor: f64,
    pub step: Duration,
}

#[derive(Clone, Debug)]
pub struct PackageHelper {
    pub sources: Sources,
    pub protocol: Protocol,
}

/// What holds for one test.
#[derive(Clone, Debug, Default)]
pub struct TestRules {
    /// The groups that it is in, such as `secret` and `secret/small`, or a subtask's number.
    pub groups: Vec<String>,
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<u64>,
    /// How its judge compares without a checker. It is `None` outside a package.
    pub matching: Option<Matching>,
    /// What the checker and the interactor get after their files.
    pub checker_arguments: Vec<String>,
    /// The arguments of each of [`PackageRules::validators`].
    pub validator_arguments: Vec<Vec<String>>,
}
