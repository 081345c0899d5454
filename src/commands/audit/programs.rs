//! Whether right and wrong programs earn their verdicts.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::answers::Variety;
use super::data::{AuditError, Data};
use super::examine::Examined;
use super::report::{Finding, FindingKind, ProgramRow, last_words};
use super::runs::Runs;
use crate::package::{Expected, TestVerdict, TimeRule};
use crate::pipeline::ordered;
use crate::program::{Failure, Program, ProgramError};
use crate::referee::RefereeError;
use crate::suite::Machine;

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
    tell: &(dyn Fn(String) + Sync),
) -> Result<(), AuditError> {
    let gives_limit = |it: &Solution| it.submission.is_some() && it.is_right();
    let rule = data.time_rule().filter(|_| solutions.iter().any(gives_limit));
    let (first, rest): (Vec<_>, Vec<_>) =
        solutions.iter().partition(|it| rule.is_some() && gives_limit(it));
    let lacks_answers = examined.answers == Variety::Nothing && data.referee.interactor.is_none();
    let (stand_in, machine) =
        (data.stand_in(solutions).filter(|_| lacks_answers), Machine::new(data.options.threads));
    let try_some = |data: &Data<'_>, solutions: Vec<&Solution>, examined: &mut Examined| {
        let all = ordered::map(data.options.threads, &solutions, |solution| {
            tell(format!("running {}", solution.program.name));
            let gives_answers = stand_in.is_some_and(|it| std::ptr::eq(it, &solution.program));
            Runs::of(solution, (data, &machine), examined, gives_answers)
        });
        solutions
            .into_iter()
            .zip(all)
            .try_for_each(|(solution, runs)| add(data, solution, runs, examined))
    };
    if let Some(TimeRule { factor, step }) = rule {
        data.set_time_limit(UNKNOWN_LIMIT);
        try_some(data, first, examined)?;
        let cells = examined.report.programs.iter().flat_map(|it| &it.tests);
        let slowest =
            cells.filter(|it| it.verdict.is_none()).map(|it| it.seconds).fold(0.0, f64::max);
        let limit =
            step.saturating_mul((slowest * factor / step.as_secs_f64()).ceil().max(1.0) as u32);
        data.set_time_limit(limit);
        examined.report.inferred_time_limit = Some(limit.as_secs_f64());
    }
    try_some(data, rest, examined)
}

fn add(
    data: &Data<'_>,
    solution: &Solution,
    mut runs: Runs,
    examined: &mut Examined,
) -> Result<(), AuditError> {
    let (Examined { report, tests, answers, .. }, Solution { program, expected, submission }) =
        (examined, solution);
    // What goes wrong with one submission says nothing of the others.
    match (runs.error.take(), runs.not_started.take(), submission) {
        (Some(AuditError::Helper(test, fault)), _, Some(path)) => {
            let message = format!("no verdict on {test}: {fault}{}", last_words(&fault.stderr));
            report.findings.push(Finding::new(FindingKind::HelperFails, path, message));
            return Ok(());
        }
        (
            Some(AuditError::Referee(RefereeError::Program(ProgramError::Start { .. }))),
            _,
            Some(path),
        ) => {
            report.notes.push(not_run(path));
            return Ok(());
        }
        (None, Some(_), Some(path)) if !solution.is_right() => {
            report.notes.push(not_run(path));
            return Ok(());
        }
        (Some(error), ..) => return Err(error),
        (None, Some(error), None) => return Err(error.into()),
        _ => {}
    }
    if runs.answers != Variety::Nothing {
        *answers = runs.answers;
    }
    let verdicts =
        Vec::from_iter(tests.iter().zip(&runs.cells).map(|it| (&it.0.test, it.1.verdict)));
    let verdict = verdicts.iter().find_map(|it| it.1);
    let is_judged = !runs.cells.is_empty() && runs.cells.iter().all(|it| it.judged);
    let passes = if verdict.is_some() { Some(false) } else { is_judged.then_some(true) };
    let as_expected = passes.map(|_| expected.unmet(&verdicts).is_none());
    // A wrong program that passes is no finding, but a weakness of the data.
    if verdict.is_some() && (is_judged || solution.is_right()) {
        report.findings.extend(finding(solution, &verdicts, &runs.failures));
    }
    // It is by its accepted submissions that a judge holds its answers to be right.
    let is_accepted = solution.is_right() || (expected.asks_nothing() && passes == Some(true));
    if is_accepted && (submission.is_some() || data.referee.interactor.is_some()) {
        for (test, _) in
            tests.iter_mut().zip(&runs.cells).filter(|it| it.1.judged && it.1.verdict.is_none())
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
        tests: runs.cells,
    });
    Ok(())
}

fn not_run(submission: &Path) -> Finding {
    Finding::new(
        FindingKind::NotRun,
        submission,
        "not run: something that it needs is missing or broken",
    )
}

fn finding(
    solution: &Solution,
    verdicts: &[TestVerdict<'_>],
    failures: &[Option<Failure>],
) -> Option<Finding> {
    let (index, message) = solution.expected.unmet(verdicts)?;
    let (name, failure) = (&solution.program.name, index.and_then(|it| failures[it].as_ref()));
    let file = index.map(|it| &*verdicts[it].0.input).or(solution.submission.as_deref())?;
    let (kind, message) = match failure {
        Some(failure) if solution.is_right() => {
            (FindingKind::RightProgramFails, format!("{name} should pass, but gets {failure}"))
        }
        Some(failure) => {
            (FindingKind::WrongVerdict, format!("{name} {message}: {}", failure.detail))
        }
        None => (FindingKind::WrongVerdict, format!("{name} {message}")),
    };
    Some(Finding { case: failure.and_then(|it| it.case), ..Finding::new(kind, file, message) })
}
