//! What the files that a solution has passed add up to.

use std::time::Duration;

use super::sources::GeneratorTally;
use crate::coverage::{Reached, Targets};
use crate::os::process::Usage;
use crate::referee::Attempt;

#[derive(Debug, Default)]
pub struct Passes {
    pub passed: Reached,
    /// Those whose output was judged too.
    pub judged: Reached,
    /// How many files were tried after the samples.
    pub rounds: u64,
    /// How many samples passed, and those that the validator refused.
    pub samples: u64,
    pub refused_samples: Vec<String>,
    pub generated: GeneratorTally,
    /// How many failed in a warm run, and then passed in fresh ones.
    pub unrepeated: u64,
    /// Whether every legal file was run.
    pub is_exhaustive: bool,
    /// Whether measured time had a say in the files, so that a seed may not give them again.
    pub is_steered: bool,
    /// How many the user's validator refused.
    pub dropped: u64,
    /// Whether the search came as far as the largest files.
    pub is_sweep_whole: bool,
    /// Whether any right answer had a token.
    pub has_answers: bool,
    pub losses: u64,
    pub most_bytes: u64,
    pub most_time: Duration,
    pub most_memory: Option<u64>,
}

impl Passes {
    pub fn new(targets: &Targets<'_>) -> Self {
        Self { passed: targets.nothing(), judged: targets.nothing(), ..Self::default() }
    }

    pub fn add(&mut self, pass: Pass) {
        if pass.is_judged {
            self.judged.add("", pass.reached.clone());
        }
        if !pass.is_repeat {
            self.passed.add("", pass.reached);
        }
        self.has_answers |= pass.has_answer;
        self.losses += pass.losses;
        self.most_bytes = self.most_bytes.max(pass.bytes);
        self.most_time = self.most_time.max(pass.usage.time());
        self.most_memory = self.most_memory.max(pass.usage.memory);
    }
}

/// A run that has passed, without its texts. Many wait their turn to be counted.
pub struct Pass {
    reached: Reached,
    is_judged: bool,
    /// Whether its file has been counted as run.
    pub is_repeat: bool,
    has_answer: bool,
    losses: u64,
    bytes: u64,
    usage: Usage,
}

impl Pass {
    pub fn new(Attempt { input, answer, outcome, is_judged }: &Attempt, reached: Reached) -> Self {
        Self {
            reached,
            is_judged: *is_judged,
            is_repeat: false,
            has_answer: answer.as_ref().is_some_and(|it| !it.text.trim_ascii().is_empty()),
            losses: answer.as_ref().map_or(0, |answer| answer.losses),
            bytes: input.len() as u64,
            usage: outcome.usage,
        }
    }
}
