//! What the files that a solution has passed add up to.

use std::time::Duration;

use crate::coverage::{Reached, Targets};
use crate::referee::Attempt;

#[derive(Debug)]
pub struct Passes {
    pub passed: Reached,
    /// Those whose output was judged too.
    pub judged: Reached,
    /// How many of those that passed were mutants.
    pub mutants: u64,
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
        Self {
            passed: targets.nothing(),
            judged: targets.nothing(),
            mutants: 0,
            dropped: 0,
            is_sweep_whole: false,
            has_answers: false,
            losses: 0,
            most_bytes: 0,
            most_time: Duration::ZERO,
            most_memory: None,
        }
    }

    pub fn add(&mut self, attempt: &Attempt, reached: Reached, is_judged: bool) {
        let Attempt { input, answer, outcome } = attempt;
        if is_judged {
            self.judged.add("", reached.clone());
        }
        self.passed.add("", reached);
        self.has_answers |= answer.as_ref().is_some_and(|it| !it.text.trim_ascii().is_empty());
        self.losses += answer.as_ref().map_or(0, |answer| answer.losses);
        self.most_bytes = self.most_bytes.max(input.len() as u64);
        self.most_time = self.most_time.max(outcome.usage.time());
        self.most_memory = self.most_memory.max(outcome.usage.memory);
    }

    pub fn rounds(&self) -> u64 {
        self.passed.files + self.dropped
    }
}
