//! Validates and answers the chosen tests, and runs each program on them as a judge would.

use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use super::report::{ProgramResult, TestRow};
use super::{BuildError, Plan, Report, Tell};
use crate::package::{NewTest, Standing, Subtask};
use crate::pipeline::ordered;
use crate::program::{Executor, Limits, Start, Verdict};
use crate::referee::{Answer, Attempt, Referee, RefereeError};
use crate::search::KillError;
use crate::suite::{Machine, Timeouts};
use crate::validate::Validator;

/// A wrong program gets so many times the limit, which shows how far it is over.
const ROOM: u32 = 2;

/// Fills in the answers. Returns what each wrong program gets, unless it passes.
pub fn verify(
    plan: &Plan<'_>,
    subtasks: &[Subtask],
    tests: &mut [NewTest],
    report: &mut Report,
    tell: Tell<'_>,
) -> Result<Vec<Option<Standing>>, BuildError> {
    tell("validating and answering the tests".into());
    let answers = ordered::map(plan.threads, tests, |test| answer(plan, subtasks, test));
    for (test, answer) in tests.iter_mut().zip(answers) {
        test.answer = answer?;
    }
    if tests.iter().all(|it| it.answer.trim_ascii().is_empty()) {
        return Err(BuildError::Other(
            "the reference printed nothing for any file; it must read stdin and write stdout"
                .into(),
        ));
    }

    let (machine, mut times) = (Machine::new(plan.threads), vec![Duration::ZERO; tests.len()]);
    let reference = plan.referee.oracle.and_then(|it| it.program()).map(|it| (None, it));
    let others = plan.rights().into_iter().enumerate().map(|(index, it)| (Some(index), it));
    for (index, program) in reference.into_iter().chain(others) {
        tell(format!("running {}", program.name()));
        let mut result = ProgramResult::new(program.name(), true);
        let run = |at: usize, is_unwanted: &dyn Fn() -> bool| {
            attempt(&plan.referee, program, &tests[at], is_unwanted)
        };
        let failure =
            machine.run_tests(tests.len(), Timeouts::Repeated, run, |at, attempt| match attempt {
                Err(error) => Break(KillError::from(error)),
                Ok(attempt) if attempt.outcome.failure.is_some() => {
                    Break(KillError::Fails(index, Box::new(attempt)))
                }
                Ok(Attempt { outcome, .. }) => {
                    times[at] = times[at].max(outcome.usage.time());
                    result.add(&tests[at].name, &outcome);
                    Continue(())
                }
            });
        failure.map_or(Ok(()), |it| Err(plan.stopped(it, tell)))?;
        report.programs.push(result);
    }

    let mut standings = Vec::new();
    for program in plan.wrong {
        tell(format!("running {}", program.name()));
        let mut result = ProgramResult::new(program.name(), false);
        standings.push(standing(plan, &machine, program, subtasks, tests, &mut result)?);
        report.programs.push(result);
    }
    let row = |(test, time): (&NewTest, &Duration)| TestRow {
        name: test.name.clone(),
        subtask: test
            .subtask
            .filter(|_| !plan.groups.is_empty())
            .map(|it| subtasks[it].name.clone()),
        bytes: test.input.len(),
        seconds: time.as_secs_f64(),
        reason: test.reason.clone(),
    };
    report.tests = tests.iter().zip(&times).map(row).collect();
    report.suggest_time_limit();
    Ok(standings)
}

/// A sample keeps the statement's answer if the judge takes the reference's output for that.
fn answer(plan: &Plan<'_>, subtasks: &[Subtask], test: &NewTest) -> Result<Vec<u8>, BuildError> {
    let (referee, name) = (&plan.referee, &test.name);
    let group = test.subtask.and_then(|at| plan.groups.iter().find(|it| it.0 == subtasks[at].name));
    let mut tasks = group.map(|it| &it.1).into_iter().chain([referee.task]);
    if !tasks.all(|it| Validator::new(&it.grammar, false).accepts(&test.input))
        || !referee.admits(&test.input)?
    {
        return Err(BuildError::Other(format!(
            "{name}.in was legal in the search, and now it is not; the validator may be flaky"
        )));
    }
    // The fresh run that is judged by this answer confirms it.
    let answer = Referee { start: Start::Warm, ..*referee }.answer(
        &test.input,
        referee.time_limit.saturating_mul(10),
        &|| false,
    )?;
    let Answer { text, .. } = answer.ok_or_else(|| {
        BuildError::Other(format!("the reference has answered {name}.in once, and now does not"))
    })?;
    let saved = Some(tidy(&test.answer)).filter(|it| !it.is_empty());
    Ok(match saved {
        Some(saved) if referee.mark(&test.input, &text, Some(&saved))?.is_none() => saved,
        _ => tidy(&text),
    })
}

/// With LF line ends, and one after the last line.
fn tidy(text: &[u8]) -> Vec<u8> {
    let lines = text.split_inclusive(|&it| it == b'\n').map(|line| {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        [line.strip_suffix(b"\r").unwrap_or(line), b"\n"]
    });
    Vec::from_iter(lines.flatten()).concat()
}

fn attempt(
    referee: &Referee<'_>,
    program: &dyn Executor,
    test: &NewTest,
    is_unwanted: &dyn Fn() -> bool,
) -> Result<Attempt, RefereeError> {
    let answer = Answer { text: test.answer.clone(), ..Answer::default() };
    referee.attempt(program, test.input.clone(), Some(answer), referee.limits(), is_unwanted)
}

/// Runs a wrong program up to its first failure in each subtask.
fn standing(
    plan: &Plan<'_>,
    machine: &Machine,
    program: &dyn Executor,
    subtasks: &[Subtask],
    tests: &[NewTest],
    result: &mut ProgramResult,
) -> Result<Option<Standing>, BuildError> {
    let limits = Limits { allowance: program.allowance(), ..plan.referee.limits() };
    let roomy =
        Referee { time_limit: plan.referee.time_limit.saturating_mul(ROOM), ..plan.referee };
    let mut verdicts: Vec<Option<Verdict>> = Vec::new();
    for subtask in 0..subtasks.len() {
        let counts = |it: &&NewTest| it.subtask.map_or(plan.groups.is_empty(), |it| it == subtask);
        let own = Vec::from_iter(tests.iter().filter(counts));
        let run = |at: usize, is_unwanted: &dyn Fn() -> bool| {
            attempt(&roomy, program, own[at], is_unwanted)
        };
        let end = machine.run_tests(own.len(), Timeouts::Expected, run, |at, attempt| {
            let mut outcome = match attempt {
                Ok(Attempt { outcome, .. }) if !outcome.never_started => outcome,
                Ok(attempt) => return Break(Err(program.not_started(&attempt.outcome).into())),
                Err(error) => return Break(Err(error)),
            };
            outcome.failure = limits.broken(&outcome.usage).or(outcome.failure);
            result.add(&own[at].name, &outcome);
            outcome.verdict().map_or(Continue(()), |it| Break(Ok(it)))
        });
        verdicts.push(end.transpose().map_err(|error: RefereeError| error)?);
    }
    let first = verdicts.iter().find_map(|it| *it);
    Ok(first
        .map(|it| if verdicts.contains(&None) { Standing::Partial } else { Standing::Fails(it) }))
}
