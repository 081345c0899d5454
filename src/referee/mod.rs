//! Judges one program on one input, with the help of a game or of the user's other programs.

mod checker;
mod error;
mod game;
mod oracle;
mod output;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use checker::ask_checker;
pub use error::{HelperFault, RefereeError, SMALLER_INPUTS};
pub use game::{GameOracle, TestFile};
pub use oracle::{Answer, Oracle, Terms};

use crate::program::{Executor, Limits, Outcome, Streams, Verdict};
use crate::task::Task;
use error::helper_fault;

/// The most output that is kept of a run whose right answer is not known.
const MOST_OUTPUT: u64 = 128 << 20;
/// How long a checker or a validator may take.
const HELPER_TIME: Duration = Duration::from_secs(60);

/// Which differences in white space count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    Ignored,
    LineBreaks,
    Exact,
}

#[derive(Clone, Debug)]
pub struct Attempt {
    pub input: Vec<u8>,
    pub answer: Option<Answer>,
    pub outcome: Outcome,
}

#[derive(Clone, Copy)]
pub struct Referee<'a> {
    pub task: &'a Task,
    pub oracle: Option<&'a dyn Oracle>,
    pub checker: Option<&'a dyn Executor>,
    pub validator: Option<&'a dyn Executor>,
    pub spacing: Spacing,
    /// Whether letter case is ignored even if the description does not say so.
    pub ignores_case: bool,
    pub time_limit: Duration,
    pub memory_limit: u64,
}

impl<'a> Referee<'a> {
    /// On the task's own terms, with no programs.
    pub fn new(task: &'a Task, game: Option<&'a GameOracle<'a>>) -> Self {
        Self {
            task,
            oracle: game.map(|game| game as &dyn Oracle),
            checker: None,
            validator: None,
            spacing: Spacing::Ignored,
            ignores_case: false,
            time_limit: task.time_limit,
            memory_limit: task.memory_limit,
        }
    }

    pub fn limits(&self) -> Limits {
        Limits { memory: Some(self.memory_limit), ..Limits::default() }.with_time(self.time_limit)
    }

    /// The name of the user's program that gives the answers, if one does.
    pub fn reference(&self) -> Option<&'a str> {
        self.oracle?.program_name()
    }

    /// Whether an output is judged, given whether its answer is known.
    pub fn judges(&self, answer: Option<&Answer>) -> bool {
        answer.is_some() || (self.checker.is_some() && self.oracle.is_none())
    }

    /// Whether the user's validator, if any, takes `input`. A failed assertion is a refusal too.
    pub fn admits(&self, input: &[u8]) -> Result<bool, RefereeError> {
        let Some(validator) = self.validator else { return Ok(true) };
        let outcome = validator.run(Streams::reading(input)?, helper_limits(), &|| false)?;
        match outcome.verdict() {
            _ if outcome.never_started && !matches!(outcome.code, Some(42 | 43)) => {
                Err(validator.not_started(&outcome).into())
            }
            None | Some(Verdict::RuntimeError) => Ok(matches!(outcome.code, Some(0 | 42))),
            _ => Err(helper_fault("validator", validator, outcome, input)),
        }
    }

    /// The right answer, unless nobody knows it or the reference needs more than `patience`.
    pub fn answer(
        &self,
        input: &[u8],
        patience: Duration,
        is_unwanted: &dyn Fn() -> bool,
    ) -> Result<Option<Answer>, RefereeError> {
        let memory = Some(self.memory_limit.saturating_mul(4).max(1 << 30));
        let limits = Limits { memory, ..helper_limits() }.with_time(patience);
        self.oracle.map_or(Ok(None), |oracle| oracle.answer(input, limits, is_unwanted))
    }

    /// Runs `solution` under the usual limits, with the answer from `oracle`, which gets ten times as long.
    pub fn judge(
        &self,
        solution: &dyn Executor,
        input: &[u8],
        oracle: Option<&dyn Oracle>,
    ) -> Result<Attempt, RefereeError> {
        let asked = Referee { oracle, ..*self };
        let answer = asked.answer(input, self.time_limit.saturating_mul(10), &|| false)?;
        self.attempt(solution, input.to_vec(), answer, self.limits(), &|| false)
    }

    pub fn again(
        &self,
        solution: &dyn Executor,
        earlier: &Attempt,
    ) -> Result<Attempt, RefereeError> {
        self.judge(solution, &earlier.input, earlier.answer.as_ref().map(Answer::as_oracle))
    }

    /// Runs `solution` and judges it. If `is_unwanted` turns true, the result means nothing.
    pub fn attempt(
        &self,
        solution: &dyn Executor,
        input: Vec<u8>,
        answer: Option<Answer>,
        limits: Limits,
        is_unwanted: &dyn Fn() -> bool,
    ) -> Result<Attempt, RefereeError> {
        let known = answer.as_ref().filter(|_| self.checker.is_none());
        let output = known.map_or(MOST_OUTPUT, |it| (2 * it.text.len() as u64).max(1 << 20));
        // A real may have any number of digits.
        let output = Some(output * if self.task.output.tolerance.is_some() { 4 } else { 1 });
        let mut outcome =
            solution.run(Streams::reading(&input)?, Limits { output, ..limits }, is_unwanted)?;
        if outcome.code == Some(0) && self.judges(answer.as_ref()) {
            let expected = answer.as_ref().map(|answer| &answer.text[..]);
            outcome.failure = match self.checker {
                Some(checker) => ask_checker(checker, &input, &outcome.stdout, expected)?,
                None => self.compare(&input, &outcome.stdout, expected.unwrap_or_default())?,
            };
        }
        Ok(Attempt { input, answer, outcome })
    }
}

fn helper_limits() -> Limits {
    Limits { output: Some(MOST_OUTPUT), ..Limits::default() }.with_time(HELPER_TIME)
}
