//! Runs right and wrong programs on the tests that are within the limits.

use std::ops::ControlFlow::{Break, Continue};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::answers::Variety;
use super::data::{AuditError, Data};
use super::examine::{Examined, Runnable};
use super::report::{Finding, FindingKind, ProgramCell, ProgramRow};
use crate::package::{Expected, TestVerdict, TimeRule};
use crate::program::{Executor, Failure, Program, ProgramError, Verdict};
use crate::referee::{Answer, Attempt, RefereeError};
use crate::suite::run_tests;
use crate::text::quote;

/// What an accepted submission may take where its time is to give the limit.
const UNKNOWN_LIMIT: Duration = Duration::from_secs(60);

/// A program, and the verdicts that it must earn.
#[derive(Debug)]
pub struct Solution {
    pub program: Program,
    pub expected: Expected,
    /// Its path, if a package holds it. One that the user has named must be able to run.
    pub submission: Option<PathBuf>,
}

impl Solution {
    pub fn is_right(&self) -> bool {
        self.expected.should_pass() == Some(true)
    }
}

/// Fills in the table. Where the accepted submissions give the time limit, they go first.
pub fn try_all(
    data: &mut Data<'_>,
    solutions: &[Solution],
    examined: &mut Examined,
    tell: &dyn Fn(String),
) -> Result<(), AuditError> {
    let gives_limit = |it: &Solution| it.submission.is_some() && it.is_right();
    let rule = data.time_rule().filter(|_| solutions.iter().any(gives_limit));
    let (first, rest): (Vec<_>, Vec<_>) =
        solutions.iter().partition(|it| rule.is_some() && gives_limit(it));
    let stand_in = data.stand_in(solutions).filter(|_| examined.answers == Variety::Nothing);
    let mut run_all = |data: &Data<'_>, solutions: Vec<&Solution>| {
        solutions.into_iter().try_for_each(|solution| {
            let gives_answers = stand_in.is_some_and(|it| std::ptr::eq(it, &solution.program));
            Trial { data, solution, gives_answers, examined }.run(tell)
        })?;
        let cells = examined.report.programs.iter().flat_map(|it| &it.tests);
        Ok::<_, AuditError>(
            cells.filter(|it| it.verdict.is_none()).map(|it| it.seconds).fold(0.0, f64::max),
        )
    };
    let mut inferred = None;
    if let Some(TimeRule { factor, step }) = rule {
        data.set_time_limit(UNKNOWN_LIMIT);
        let steps = (run_all(data, first)? * factor / step.as_secs_f64()).ceil().max(1.0);
        data.set_time_limit(*inferred.insert(step.saturating_mul(steps as u32)));
    }
    run_all(data, rest)?;
    examined.report.inferred_time_limit = inferred.map(|it| it.as_secs_f64());
    Ok(())
}

/// One program on the tests.
struct Trial<'t, 'a> {
    data: &'t Data<'a>,
    solution: &'t Solution,
    /// Whether its outputs stand for the answers, when their variety is judged.
    gives_answers: bool,
    examined: &'t mut Examined,
}

#[derive(Default)]
struct Runs<'t> {
    verdicts: Vec<TestVerdict<'t>>,
    failures: Vec<Option<Failure>>,
    cells: Vec<ProgramCell>,
    /// Why it cannot run, for as long as it never has.
    not_started: Option<ProgramError>,
}

impl Trial<'_, '_> {
    fn run(self, tell: &dyn Fn(String)) -> Result<(), AuditError> {
        let Self { data, solution: solution @ Solution { program, expected, submission }, .. } =
            self;
        let Examined { report, tests, answers, .. } = self.examined;
        let (mut runs, trusts_answers) = (Runs::default(), report.suspect_reference.is_some());
        // One that may run out of time goes alone, so that it need not do so twice.
        let threads = if expected.may_time_out() && !expected.asks_nothing() {
            1
        } else {
            data.options.threads
        };
        let attempt = |index: usize, is_unwanted: &dyn Fn() -> bool| {
            let test = &tests[index];
            attempt(data, program, test, trusts_answers, is_unwanted)
                .map_err(|it| it.on(&quote::path(&test.test.input)))
        };
        let stop = run_tests(tests.len(), (threads, false), attempt, |index, result| {
            let (Runnable { test, cases, .. }, Attempt { outcome, is_judged, .. }) = match result {
                Ok(attempt) => (&tests[index], attempt),
                Err(error) => return Break(Err(error)),
            };
            tell(format!("running {} on {}", program.name, quote::path(&test.input)));
            if self.gives_answers
                && outcome.failure.is_none()
                && data.referee.interactor.is_none()
                && let Err(error) = answers.add(&data.referee, &outcome.stdout[..], *cases)
            {
                return Break(Err(ProgramError::Temporary(error).into()));
            }
            let has_never_started =
                outcome.never_started && (index == 0 || runs.not_started.is_some());
            runs.not_started = has_never_started.then(|| program.not_started(&outcome));
            runs.verdicts.push((test, outcome.verdict()));
            runs.cells.push(ProgramCell {
                file: quote::name(&test.input),
                verdict: outcome.verdict(),
                judged: data.can_judge && is_judged,
                detail: outcome.failure.as_ref().map(|it| it.detail.clone()),
                seconds: outcome.usage.time().as_secs_f64(),
                memory_bytes: outcome.usage.memory,
            });
            runs.failures.push(outcome.failure);
            if submission.is_some() && runs.are_enough(expected) {
                Break(Ok(()))
            } else {
                Continue(())
            }
        });
        // What goes wrong with one submission says nothing of the others.
        match (stop.transpose(), submission) {
            (
                Err(AuditError::Referee(RefereeError::Program(error @ ProgramError::Start { .. }))),
                Some(_),
            ) => {
                runs.not_started = Some(error);
            }
            (Err(AuditError::Helper(test, fault)), Some(path)) => {
                let said = String::from_utf8_lossy(fault.stderr.trim_ascii());
                let said = said.lines().last().map(|it| format!("; {it:.200}")).unwrap_or_default();
                let message = format!("no verdict on {test}: {fault}{said}");
                report.findings.push(Finding::new(FindingKind::HelperFails, path, message));
                return Ok(());
            }
            (stop, _) => _ = stop?,
        }
        match (runs.not_started.take(), submission) {
            (Some(error), None) => return Err(error.into()),
            (Some(_), Some(path)) if !solution.is_right() || runs.cells.is_empty() => {
                let message = "not run: something that it needs is missing or broken";
                report.notes.push(Finding::new(FindingKind::NotRun, path, message));
                return Ok(());
            }
            _ => {}
        }
        let verdict = runs.verdicts.iter().find_map(|it| it.1);
        let is_judged = !runs.cells.is_empty() && runs.cells.iter().all(|it| it.judged);
        let passes = if verdict.is_some() { Some(false) } else { is_judged.then_some(true) };
        let finding = runs.finding(solution, verdict).filter(|_| is_judged || solution.is_right());
        let as_expected = passes.map(|_| expected.unmet(&runs.verdicts).is_none());
        report.findings.extend(finding);
        let cells = runs.cells;
        // It is by its accepted submissions that a judge holds its answers to be right.
        let is_accepted = solution.is_right() || (expected.asks_nothing() && passes == Some(true));
        if is_accepted && (submission.is_some() || data.referee.interactor.is_some()) {
            for (test, _) in
                tests.iter_mut().zip(&cells).filter(|it| it.1.judged && it.1.verdict.is_none())
            {
                report.unchecked_answers -= std::mem::take(&mut test.unchecked);
            }
        }
        let (program, should_pass) = (program.name.clone(), expected.should_pass());
        report.programs.push(ProgramRow {
            program,
            should_pass,
            passes,
            verdict,
            as_expected,
            tests: cells,
        });
        Ok(())
    }
}

impl Runs<'_> {
    /// Judges stop at a timeout that is due, since every further one would cost the whole limit.
    fn are_enough(&self, expected: &Expected) -> bool {
        let last = self.verdicts.last().and_then(|it| it.1);
        let is_due =
            expected.should_pass() == Some(false) && expected.unmet(&self.verdicts).is_none();
        expected.is_settled(&self.verdicts)
            || (last.is_some() && expected.asks_nothing())
            || (last.is_some_and(Verdict::is_timeout) && is_due)
    }

    /// A wrong program that passes is no finding, but a weakness of the data.
    fn finding(&self, solution: &Solution, first: Option<Verdict>) -> Option<Finding> {
        let (index, message) =
            solution.expected.unmet(&self.verdicts).filter(|_| first.is_some())?;
        let (name, failure) =
            (&solution.program.name, index.and_then(|it| self.failures[it].as_ref()));
        let file = index.map(|it| &*self.verdicts[it].0.input).or(solution.submission.as_deref());
        let (kind, message) = match failure {
            Some(failure) if solution.is_right() => {
                (FindingKind::RightProgramFails, format!("{name} should pass, but gets {failure}"))
            }
            Some(failure) => {
                (FindingKind::WrongVerdict, format!("{name} {message}: {}", failure.detail))
            }
            None => (FindingKind::WrongVerdict, format!("{name} {message}")),
        };
        Some(Finding {
            case: failure.and_then(|it| it.case),
            ..Finding::new(kind, file.unwrap_or(Path::new("")), message)
        })
    }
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
