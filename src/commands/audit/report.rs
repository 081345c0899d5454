//! What an audit found. These types are the `--json` output, so their fields are a promise.

use std::path::Path;

use serde::Serialize;

use crate::coverage::{BoundsReached, SizeBand, Witnessed};
use crate::mutants::Diff;
use crate::program::Verdict;
use crate::text::quote;

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub problem: String,
    /// Whether there are no findings. It is unknown if there are none but some answers are unchecked.
    pub right: Option<bool>,
    pub unchecked_answers: u64,
    /// Those that neither a description nor a validator has seen.
    pub unchecked_inputs: u64,
    /// In seconds, if the package has its accepted submissions give it.
    pub inferred_time_limit: Option<f64>,
    /// Why the reference is more likely to be wrong than the answers that it disagrees with.
    pub suspect_reference: Option<String>,
    /// How many limits are still `describe`'s guesses.
    pub guessed_limits: u64,
    /// What the data lacks, but no legal file was found to have either.
    pub unreachable: Vec<String>,
    /// Whether every bound, outcome and class is there, and no mistake, mutant or wrong program survives.
    /// Without a description, it is unknown unless a wrong program survives.
    pub strong: Option<bool>,
    pub inputs: u64,
    /// Those that no program is run on, since they break the limits or cannot be read.
    pub inputs_not_run: u64,
    /// The cases within the judge's limits. Only they count toward strength.
    pub cases: u64,
    pub findings: Vec<Finding>,
    /// What is worth knowing but is no fault.
    pub notes: Vec<Finding>,
    pub bounds: Vec<BoundsReached>,
    pub wins: u64,
    pub losses: u64,
    pub sizes: Vec<SizeBand>,
    pub classes: Vec<Witnessed>,
    pub mistakes: Vec<Witnessed>,
    /// The files that `--strengthen` wrote.
    pub written: Vec<String>,
    /// What `--strengthen` found no test for, or left for the user to do.
    pub left_open: Vec<String>,
    pub fixed: Vec<Fixed>,
    /// The files and folders that are no tests.
    pub unread: Vec<String>,
    pub programs: Vec<ProgramRow>,
    /// It is null unless there is a reference to make them of.
    pub mutants: Option<MutantReport>,
}

/// Those that are neither killed nor survivors have not been shown to be wrong.
#[derive(Debug, Default, Serialize)]
pub struct MutantReport {
    pub made: u64,
    pub killed: u64,
    pub survivors: Vec<Survivor>,
    /// In the search for inputs against them.
    pub files_tried: u64,
    /// Whether runs were so slow that those are too few.
    pub is_cut_short: bool,
    /// Why none were judged.
    pub none: Option<String>,
}

/// A mutant that passes every test, and fails on a legal input.
#[derive(Debug, Serialize)]
pub struct Survivor {
    #[serde(flatten)]
    pub diff: Diff,
    /// It is null if it is long.
    pub input: Option<String>,
    pub input_bytes: u64,
    pub verdict: Verdict,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    InvalidInput,
    WrongAnswer,
    AnswerEncoding,
    MissingAnswer,
    MissingInput,
    Ambiguous,
    Duplicate,
    Unreadable,
    Unchecked,
    RightProgramFails,
    NotRun,
    DoesNotBuild,
    WrongVerdict,
    HelperFails,
    UnknownSetting,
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

impl Finding {
    pub fn new(kind: FindingKind, file: &Path, message: impl Into<String>) -> Self {
        let (file, message) = (quote::name(file), message.into());
        Self { kind, file, line: None, column: None, case: None, message }
    }

    pub fn unreadable(file: &Path, cause: impl std::fmt::Display) -> Self {
        Self::new(FindingKind::Unreadable, file, format!("cannot read it: {cause}"))
    }
}

/// The last line that a helper printed, to end a finding's message, or nothing.
pub fn last_words(printed: &[u8]) -> String {
    let text = String::from_utf8_lossy(printed.trim_ascii());
    text.lines().last().map(|line| format!("; {line:.200}")).unwrap_or_default()
}

/// An answer that `--fix` wrote, and where the file that it replaced is kept.
#[derive(Debug, Serialize)]
pub struct Fixed {
    pub file: String,
    pub kept: Option<String>,
}

/// One program on every test that is within the limits.
#[derive(Debug, Serialize)]
pub struct ProgramRow {
    pub program: String,
    /// It is null for a submission that may pass or fail.
    pub should_pass: Option<bool>,
    /// It is unknown if it fails no test, but there is none or some output was not judged.
    pub passes: Option<bool>,
    /// That of its first failure.
    pub verdict: Option<Verdict>,
    /// Whether it earns the verdicts that it must, if it was judged.
    pub as_expected: Option<bool>,
    /// A submission's end where its verdict is settled.
    pub tests: Vec<ProgramCell>,
}

#[derive(Debug, Serialize)]
pub struct ProgramCell {
    pub file: String,
    /// It is null if the program does not fail.
    pub verdict: Option<Verdict>,
    /// Whether there was an answer or a checker to judge its output by.
    pub judged: bool,
    pub detail: Option<String>,
    pub seconds: f64,
    pub memory_bytes: Option<u64>,
}
