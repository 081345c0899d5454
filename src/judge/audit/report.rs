//! What an audit found. These types are the `--json` output, so their fields are a promise.

use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Report {
    pub problem: String,
    /// Whether there are no findings.
    pub right: bool,
    /// Whether every bound, outcome and class is there, and no mistake survives.
    pub strong: bool,
    pub inputs: u64,
    /// The cases within the judge's limits. Only they count toward strength.
    pub cases: u64,
    pub findings: Vec<Finding>,
    /// What is worth knowing but is no fault.
    pub notes: Vec<Finding>,
    pub bounds: Vec<Reach>,
    pub wins: u64,
    pub losses: u64,
    pub sizes: Vec<SizeBand>,
    pub classes: Vec<Witnessed>,
    pub mistakes: Vec<Witnessed>,
    /// The files that `--strengthen` wrote.
    pub written: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    InvalidInput,
    WrongAnswer,
    AnswerEncoding,
    MissingAnswer,
    MissingInput,
    Duplicate,
    Unreadable,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub file: String,
    pub line: Option<u64>,
    pub column: Option<u64>,
    pub case: Option<u64>,
    pub message: String,
}

/// How near the data comes to the bounds of one variable.
#[derive(Debug, Serialize)]
pub struct Reach {
    pub variable: String,
    pub min: u64,
    pub max: u64,
    pub least: Option<u64>,
    pub greatest: Option<u64>,
    pub min_reached: bool,
    pub max_reached: bool,
}

/// The cases whose size is from `from` to `to`.
#[derive(Debug, Serialize)]
pub struct SizeBand {
    pub from: u64,
    pub to: u64,
    pub cases: u64,
}

/// A class or a mistake, with the first case that shows it.
#[derive(Debug, Serialize)]
pub struct Witnessed {
    pub name: &'static str,
    pub about: &'static str,
    pub file: Option<String>,
    pub case: Option<u64>,
    /// Whether it went unseen in a file of which only a sample was tried.
    pub sampled: bool,
}
