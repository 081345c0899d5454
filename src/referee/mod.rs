//! Judges one program on one input, with the help of a game or of the user's other programs.

mod call;
mod checker;
mod dialogue;
mod error;
mod game;
mod interactor;
mod oracle;
mod output;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use error::{HelperFault, RefereeError, SMALLER_INPUTS};
pub use game::{GameOracle, TestFile};
pub use oracle::{Answer, Oracle, Terms};

use crate::program::{Executor, Failure, Limits, Outcome, Start, Streams, Verdict};
use crate::task::{Matching, Spacing, Task};
use checker::ask_checker;
use error::helper_fault;

/// The most output that is kept of a run whose right answer is not known.
const MOST_OUTPUT: u64 = 128 << 20;
/// How long a checker or a validator may take.
const HELPER_TIME: Duration = Duration::from_secs(60);

/// A search cannot end while its generator runs.
const GENERATOR_TIME: Duration = Duration::from_secs(10);
/// How often a warm failure gets to happen again in a fresh run. It may be a flaky one.
const FRESH_RUNS: u32 = 10;

#[derive(Clone, Debug)]
pub struct Attempt {
    pub input: Vec<u8>,
    pub answer: Option<Answer>,
    pub outcome: Outcome,
    /// Whether there was anything to judge its output by.
    pub is_judged: bool,
}

#[derive(Clone, Copy)]
pub struct Referee<'a> {
    pub task: &'a Task,
    pub oracle: Option<&'a dyn Oracle>,
    pub checker: Option<&'a dyn Executor>,
    /// With one, an input is the interactor's, and an outcome's stdout is the dialogue.
    pub interactor: Option<&'a dyn Executor>,
    /// What both get after their files.
    pub checker_arguments: &'a [String],
    /// Whether they cannot be believed without an answer.
    pub needs_answer: bool,
    pub validator: Option<&'a dyn Executor>,
    pub matching: Matching,
    pub time_limit: Duration,
    pub memory_limit: u64,
    /// Without one, it follows the size of the answer.
    pub output_limit: Option<u64>,
    /// For the solution and all helpers.
    pub start: Start,
}

impl<'a> Referee<'a> {
    /// On the task's own terms, with no programs.
    pub fn new(task: &'a Task, game: Option<&'a GameOracle<'a>>) -> Self {
        Self {
            task,
            oracle: game.map(|game| game as &dyn Oracle),
            checker: None,
            interactor: None,
            checker_arguments: &[],
            needs_answer: false,
            validator: None,
            matching: Matching::of_output(&task.output),
            time_limit: task.time_limit,
            memory_limit: task.memory_limit,
            output_limit: None,
            start: Start::Fresh,
        }
    }

    /// The same, with every program started afresh.
    pub fn fresh(&self) -> Self {
        Self { start: Start::Fresh, ..*self }
    }

    /// The same, with other demands on white space. The very bytes leave room for nothing else.
    pub fn with_spacing(&self, spacing: Spacing) -> Self {
        let others = if spacing == Spacing::Exact { Matching::default() } else { self.matching };
        Self { matching: Matching { spacing, ..others }, ..*self }
    }

    /// The same, by the task's own rules and whatever the spacing.
    pub fn lenient(&self) -> Self {
        Self { matching: Matching::of_output(&self.task.output), ..*self }
    }

    pub fn limits(&self) -> Limits {
        Limits { memory: Some(self.memory_limit), start: self.start, ..Limits::default() }
            .with_time(self.time_limit)
    }

    fn helper_limits(&self) -> Limits {
        Limits { output: Some(MOST_OUTPUT), start: self.start, ..Limits::default() }
            .with_time(HELPER_TIME)
    }

    /// Does `work` again with fresh programs if a helper has failed in it.
    fn blaming_fresh<T>(
        &self,
        work: impl Fn(&Self) -> Result<T, RefereeError>,
    ) -> Result<T, RefereeError> {
        match work(self) {
            Err(RefereeError::Helper(_)) if self.start == Start::Warm => work(&self.fresh()),
            result => result,
        }
    }

    /// The name of the user's program that gives the answers, if one does.
    pub fn reference(&self) -> Option<&'a str> {
        Some(self.oracle?.program()?.name())
    }

    /// Whether an output is judged, given whether its answer is known.
    pub fn judges(&self, answer: Option<&Answer>) -> bool {
        let has_helper = self.checker.or(self.interactor).is_some();
        answer.is_some() || (has_helper && self.oracle.is_none() && !self.needs_answer)
    }

    /// Whether the user's validator, if any, takes `input`. A failed assertion is a refusal too.
    pub fn admits(&self, input: &[u8]) -> Result<bool, RefereeError> {
        Ok(self.refusal(input)?.is_none())
    }

    /// How the validator has ended, if it refuses `input`.
    pub fn refusal(&self, input: &[u8]) -> Result<Option<Outcome>, RefereeError> {
        let Some(validator) = self.validator else { return Ok(None) };
        let outcome = validator.run(Streams::reading(input)?, self.helper_limits(), &|| false)?;
        match outcome.verdict() {
            _ if outcome.never_started && !matches!(outcome.code, Some(42 | 43)) => {
                Err(validator.not_started(&outcome).into())
            }
            None | Some(Verdict::RuntimeError) => {
                Ok(Some(outcome).filter(|it| !matches!(it.code, Some(0 | 42))))
            }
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
        let Some(oracle) = self.oracle else { return Ok(None) };
        self.blaming_fresh(|referee| {
            let limits = Limits { memory, ..referee.helper_limits() }.with_time(patience);
            match oracle.program().zip(self.interactor) {
                Some(both) => referee.answer_by_dialogue(both.into(), input, limits, is_unwanted),
                None => oracle.answer(input, limits, is_unwanted),
            }
        })
    }

    /// What the user's `generator` prints for a seed, and how long it takes.
    pub fn generate(
        &self,
        generator: &dyn Executor,
        seed: u64,
    ) -> Result<(Vec<u8>, Duration), RefereeError> {
        self.blaming_fresh(|referee| {
            let streams = Streams { arguments: &[seed.to_string().into()], ..Streams::default() };
            let mut outcome = generator.run(
                streams,
                referee.helper_limits().with_time(GENERATOR_TIME),
                &|| false,
            )?;
            let Some(failure) = &mut outcome.failure else {
                return Ok((outcome.stdout, outcome.usage.time()));
            };
            failure.detail += &format!(", with seed {seed}");
            Err(helper_fault("generator", generator, outcome, &[]))
        })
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

    /// Judges a failure anew, with nothing left that a warm program or a busy machine has said.
    /// Gives nothing if the validator now refuses the file.
    pub fn confirm(
        &self,
        solution: &dyn Executor,
        mut failed: Attempt,
    ) -> Result<Option<Attempt>, RefereeError> {
        let (fresh, is_warm) = (self.fresh(), self.start == Start::Warm);
        if is_warm && !fresh.admits(&failed.input)? {
            return Ok(None);
        }
        if is_warm && failed.answer.is_some() {
            failed.answer =
                fresh.answer(&failed.input, self.time_limit.saturating_mul(10), &|| false)?;
        }
        let runs = match (failed.outcome.verdict(), failed.outcome.start) {
            (Some(verdict), _) if verdict.is_timeout() => 1,
            _ if self.interactor.is_some() => 0,
            (_, Start::Warm) => FRESH_RUNS,
            (_, Start::Fresh) if is_warm => return fresh.marked(failed).map(Some),
            (_, Start::Fresh) => 0,
        };
        for _ in 0..runs {
            failed = fresh.again(solution, &failed)?;
            if failed.outcome.failure.is_some() {
                break;
            }
        }
        Ok(Some(failed))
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
        if let Some(interactor) = self.interactor {
            let (texts, is_judged) = (
                (&input[..], answer.as_ref().map(|it| &it.text[..])),
                self.judges(answer.as_ref()),
            );
            let (outcome, _) =
                self.interact([solution, interactor], texts, is_judged, limits, is_unwanted)?;
            return Ok(Attempt { input, answer, outcome, is_judged });
        }
        let known = answer.as_ref().filter(|_| self.checker.is_none());
        let output = known.map_or(MOST_OUTPUT, |it| (2 * it.text.len() as u64).max(1 << 20));
        // A real may have any number of digits.
        let output = output * if self.matching.tolerance.is_some() { 4 } else { 1 };
        let output = self.output_limit.or(Some(output));
        let outcome =
            solution.run(Streams::reading(&input)?, Limits { output, ..limits }, is_unwanted)?;
        self.marked(Attempt { input, answer, outcome, is_judged: false })
    }

    /// Judges the output of a run that has ended well.
    fn marked(&self, mut attempt: Attempt) -> Result<Attempt, RefereeError> {
        let Attempt { input, answer, outcome, is_judged } = &mut attempt;
        *is_judged = self.judges(answer.as_ref());
        if outcome.code == Some(0) {
            let expected = answer.as_ref().map(|answer| &answer.text[..]);
            let marked = is_judged.then(|| self.mark(input, &outcome.stdout, expected));
            outcome.failure = marked.transpose()?.flatten();
        }
        Ok(attempt)
    }

    /// What is wrong with an `output`, by the checker or else by the task's own rules.
    pub fn mark(
        &self,
        input: &[u8],
        output: &[u8],
        answer: Option<&[u8]>,
    ) -> Result<Option<Failure>, RefereeError> {
        match self.checker {
            Some(checker) => self.blaming_fresh(|it| {
                ask_checker(
                    checker,
                    self.checker_arguments,
                    it.helper_limits(),
                    input,
                    output,
                    answer,
                )
            }),
            None => Ok(self.compare(input, output, answer.unwrap_or_default())?),
        }
    }
}
