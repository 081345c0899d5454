//! A legal file that might become a test, and what is known of it.

use std::time::Duration;

use super::dictionary::Dictionary;
use super::extent::Extent;
use super::feedback::{first_lines, hash};
use super::sources::Origin;
use crate::coverage::Reached;
use crate::grammar::output::Output;
use crate::program::Verdict;
use crate::text::quote::brief;

pub struct Candidate {
    pub input: Vec<u8>,
    pub origin: Origin,
    pub reached: Reached,
    pub(super) extent: Extent,
    pub(super) answers: Vec<AnswerKind>,
    /// A hash of the whole answer.
    pub(super) answer: u64,
    /// What the slowest right program took.
    pub time: Duration,
    /// For each mutant, and then for each wrong program.
    pub marks: Vec<Mark>,
}

/// How a wrong program fares on a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// The mutant's change makes no difference anywhere in the run.
    Unaffected,
    Untried,
    Passed,
    Failed(Verdict),
}

impl Mark {
    pub fn is_kill(self) -> bool {
        matches!(self, Self::Failed(_))
    }

    pub(super) fn has_run(self) -> bool {
        self.is_kill() || self == Self::Passed
    }

    /// A hash of which mutants a file affects.
    pub(super) fn pattern(marks: &[Self]) -> u64 {
        hash(Vec::from_iter(marks.iter().map(|&it| it == Self::Unaffected)))
    }
}

/// What a line of an answer starts with.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AnswerKind {
    /// A word of the reference's own, such as `YES`, or 0 or -1.
    Just(Vec<u8>),
    Positive,
    Negative,
    Text,
}

impl AnswerKind {
    /// The kinds that an answer has. Without `literals`, any word is a kind.
    pub(super) fn all_in(text: &[u8], layout: &Output, literals: Option<&Dictionary>) -> Vec<Self> {
        let is_literal = |word: &[u8]| {
            let has_it = |it: &Vec<u8>| it.split(|it| b" %".contains(it)).any(|it| it == word);
            word.len() > 1 && literals.is_none_or(|it| it.words.iter().any(has_it))
        };
        let kind = |word: &[u8]| match fast_float2::parse::<f64, _>(word) {
            Ok(0.0) => Self::Just(b"0".into()),
            Ok(-1.0) => Self::Just(b"-1".into()),
            Ok(number) if number < 0.0 => Self::Negative,
            Ok(number) if number > 0.0 => Self::Positive,
            _ if is_literal(word) => Self::Just(word.into()),
            _ => Self::Text,
        };
        let mut kinds =
            Vec::from_iter(first_lines(text, layout).filter_map(|mut it| it.next().map(kind)));
        kinds.sort();
        kinds.dedup();
        kinds
    }
}

impl std::fmt::Display for AnswerKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Just(word) => write!(f, "the answer {}", brief(word)),
            Self::Positive => f.write_str("a positive answer"),
            Self::Negative => f.write_str("a negative answer"),
            Self::Text => f.write_str("an answer in text"),
        }
    }
}
