//! Runs one solution on the tests that are within the limits.

use std::ops::ControlFlow::{Break, Continue};

use super::answers::Variety;
use super::data::{AuditError, Data};
use super::examine::{Examined, Runnable};
use super::programs::Solution;
use super::report::ProgramCell;
use crate::package::{Expected, TestVerdict};
use crate::program::{Executor, Failure, Program, ProgramError, Verdict};
use crate::referee::{Answer, Attempt};
use crate::suite::{Machine, Timeouts};
use crate::text::quote;

/// A solution's runs on the first so many tests.
#[derive(Default)]
pub struct Runs {
    pub cells: Vec<ProgramCell>,
    pub failures: Vec<Option<Failure>>,
    /// What it has printed, if that was asked for.
    pub answers: Variety,
    /// Why it cannot run, for as long as it never has.
    pub not_started: Option<ProgramError>,
    /// What cut them short.
    pub error: Option<AuditError>,
}

impl Runs {
    pub fn of(
        Solution { program, expected, submission }: &Solution,
        (data, machine): (&Data<'_>, &Machine),
        Examined { tests, report, .. }: &Examined,
        gives_answers: bool,
    ) -> Self {
        let (mut runs, mut verdicts) = (Self::default(), Vec::new());
        let is_slow = expected.may_time_out() && !expected.asks_nothing();
        let attempt = |index: usize, is_unwanted: &dyn Fn() -> bool| {
            attempt(data, program, &tests[index], report.suspect_reference.is_some(), is_unwanted)
        };
        let timeouts = if is_slow { Timeouts::Expected } else { Timeouts::Repeated };
        let stop = machine.run_tests(tests.len(), timeouts, attempt, |index, result| {
            let test = &tests[index];
            let added = result.and_then(|it| runs.add(data, program, test, it, gives_answers));
            if let Err(error) = added {
                return Break(Some(error.on(&quote::path(&test.test.input))));
            }
            verdicts.push((&test.test, runs.cells[index].verdict));
            if submission.is_some() && are_enough(&verdicts, expected) {
                Break(None)
            } else {
                Continue(())
            }
        });
        Self { error: stop.flatten(), ..runs }
    }

    fn add(
        &mut self,
        data: &Data<'_>,
        program: &Program,
        Runnable { test, cases, .. }: &Runnable,
        Attempt { outcome, is_judged, .. }: Attempt,
        gives_answers: bool,
    ) -> Result<(), AuditError> {
        if gives_answers && outcome.failure.is_none() {
            self.answers
                .add(&data.referee, &outcome.stdout[..], *cases)
                .map_err(ProgramError::Temporary)?;
        }
        let has_never_started =
            outcome.never_started && (self.cells.is_empty() || self.not_started.is_some());
        self.not_started = has_never_started.then(|| program.not_started(&outcome));
        self.cells.push(ProgramCell {
            file: quote::name(&test.input),
            verdict: outcome.verdict(),
            judged: data.can_judge && is_judged,
            detail: outcome.failure.as_ref().map(|it| it.detail.clone()),
            seconds: outcome.usage.time().as_secs_f64(),
            memory_bytes: outcome.usage.memory,
        });
        self.failures.push(outcome.failure);
        Ok(())
    }
}

/// Judges stop at a timeout that is due, since every further one would cost the whole limit.
fn are_enough(verdicts: &[TestVerdict<'_>], expected: &Expected) -> bool {
    let last = verdicts.last().and_then(|it| it.1);
    let is_due = || expected.should_pass() == Some(false) && expected.unmet(verdicts).is_none();
    expected.is_settled(verdicts)
        || (last.is_some() && expected.asks_nothing())
        || (last.is_some_and(Verdict::is_timeout) && is_due())
}

fn attempt(
    data: &Data<'_>,
    program: &Program,
    Runnable { test, faulty, .. }: &Runnable,
    trusts_answers: bool,
    is_unwanted: &dyn Fn() -> bool,
) -> Result<Attempt, AuditError> {
    // A wrong answer file would fail the right programs, and the wrong ones for the wrong reason.
    let saved =
        test.answers.iter().find(|it| data.can_judge && (trusts_answers || !faulty.contains(it)));
    let answer =
        saved.map(|it| data.read(it)).transpose()?.map(|text| Answer { text, ..Answer::default() });
    let (referee, input) = (data.referee_for(test), data.read(&test.input)?);
    // An interactive test need not have an answer file.
    let answer = match answer {
        None if referee.interactor.is_some() => {
            referee.answer(&input, referee.time_limit.saturating_mul(5), is_unwanted)?
        }
        saved => saved,
    };
    Ok(referee.attempt(program, input, answer, referee.limits(), is_unwanted)?)
}
