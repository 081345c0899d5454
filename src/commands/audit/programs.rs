//! Runs right and wrong programs on every test that is within the limits.

use std::path::{Path, PathBuf};

use super::answers::Variety;
use super::data::{AuditError, Data};
use super::examine::{Examined, Runnable};
use super::report::{Finding, FindingKind, ProgramCell, ProgramRow, Report};
use crate::package::{Submission, TestFiles};
use crate::program::{Executor, Failure, Outcome, Program, ProgramError, is_source};
use crate::referee::Answer;
use crate::text::quote;

/// A program, and whether it should pass every test.
#[derive(Debug)]
pub struct Solution {
    pub program: Program,
    pub should_pass: bool,
    /// Whether a package holds it. One that the user has named must be able to run.
    pub is_submission: bool,
}

/// Builds a package's submissions, with a note for each that cannot be run.
pub fn submissions(all: &[Submission], tell: &dyn Fn(String)) -> (Vec<Solution>, Vec<Finding>) {
    let (mut solutions, mut notes) = (Vec::new(), Vec::new());
    for Submission { name, sources, expected, .. } in all {
        let should_pass = &expected.should_pass();
        let files = match sources.path.read_dir() {
            Ok(entries) => Vec::from_iter(entries.flatten().map(|it| it.path())),
            Err(_) => vec![sources.path.clone()],
        };
        tell(format!("building {}", quote::path(name)));
        let built =
            match (should_pass, &Vec::from_iter(files.iter().filter(|it| is_source(it)))[..]) {
                (None, _) => Err("its folder does not say whether it should pass".to_owned()),
                (_, [source]) => {
                    Program::new(&[source.into()], |_| {}).map_err(|it| it.to_string())
                }
                _ => Err("it is not one source file in a known language".to_owned()),
            };
        match built {
            Ok(program) => solutions.push(Solution {
                program: program.named(quote::path(name)),
                should_pass: *should_pass == Some(true),
                is_submission: true,
            }),
            Err(cause) => {
                let cause = cause.lines().next().unwrap_or_default().trim_end_matches(':');
                let path = Path::new("submissions").join(name);
                notes.push(Finding::new(FindingKind::NotRun, &path, format!("not run: {cause}")));
            }
        }
    }
    (solutions, notes)
}

/// Fills in the table. Runs go one at a time, so that none slows another.
pub fn try_all(
    data: &Data<'_>,
    solutions: &[Solution],
    examined: &mut Examined,
    tell: &dyn Fn(String),
) -> Result<(), AuditError> {
    let (Examined { report, tests, answers, .. }, referee) = (examined, &data.referee);
    let mut runs: Vec<Results> = solutions.iter().map(|_| Results::default()).collect();
    let answering = data.stand_in(solutions).filter(|_| *answers == Variety::Nothing);
    for Runnable { test, faulty, cases, .. } in tests.iter().filter(|_| !solutions.is_empty()) {
        // A wrong answer file would fail the right programs, and the wrong ones for the wrong reason.
        let is_trusted = |it: &&PathBuf| report.suspect_reference.is_some() || !faulty.contains(it);
        let answer = test.answers.iter().find(is_trusted).map(|it| data.read(it)).transpose()?;
        let answer = answer.map(|text| Answer { text, ..Answer::default() });
        let (input, name) = (data.read(&test.input)?, quote::path(&test.input));
        for (Solution { program, .. }, runs) in solutions.iter().zip(&mut runs) {
            tell(format!("running {} on {name}", program.name));
            let attempt = referee.judge(program, &input, answer.as_ref().map(Answer::as_oracle));
            let outcome = attempt.map_err(|error| AuditError::from(error).on(&name))?.outcome;
            if outcome.failure.is_none() && answering.is_some_and(|it| std::ptr::eq(it, program)) {
                answers
                    .add(referee, &outcome.stdout[..], *cases)
                    .map_err(ProgramError::Temporary)?;
            }
            runs.add(program, test, outcome, answer.is_some() || referee.judges(None));
        }
    }
    solutions.iter().zip(runs).try_for_each(|(solution, runs)| runs.report(solution, report))
}

/// One program on the tests so far.
#[derive(Default)]
struct Results {
    cells: Vec<ProgramCell>,
    first_failure: Option<(PathBuf, Failure)>,
    /// Why it cannot run, for as long as it never has.
    not_started: Option<ProgramError>,
}

impl Results {
    fn add(&mut self, program: &Program, test: &TestFiles, outcome: Outcome, judged: bool) {
        let has_never_started =
            outcome.never_started && (self.cells.is_empty() || self.not_started.is_some());
        self.not_started = has_never_started.then(|| program.not_started(&outcome));
        let Outcome { failure, usage, .. } = outcome;
        self.first_failure =
            self.first_failure.take().or_else(|| Some((test.input.clone(), failure.clone()?)));
        let (verdict, detail) = failure.map(|it| (it.verdict, it.detail)).unzip();
        let (file, seconds) = (quote::name(&test.input), usage.time().as_secs_f64());
        self.cells.push(ProgramCell {
            file,
            verdict,
            judged,
            detail,
            seconds,
            memory_bytes: usage.memory,
        });
    }

    fn report(self, solution: &Solution, report: &mut Report) -> Result<(), AuditError> {
        let (Solution { program, should_pass, is_submission }, mut passes) = (solution, None);
        match (self.not_started, self.first_failure) {
            (Some(error), _) if !is_submission => return Err(error.into()),
            (Some(_), _) if !should_pass => {
                let (path, message) = (
                    Path::new("submissions").join(&program.name),
                    "not run: something that it needs is missing or broken",
                );
                report.notes.push(Finding::new(FindingKind::NotRun, &path, message));
                return Ok(());
            }
            (_, Some((input, failure))) => {
                let message = format!("{} should pass, but gets {failure}", program.name);
                let finding = Finding::new(FindingKind::RightProgramFails, &input, message);
                report
                    .findings
                    .extend(should_pass.then_some(Finding { case: failure.case, ..finding }));
                passes = Some(false);
            }
            _ if self.cells.is_empty() || self.cells.iter().any(|cell| !cell.judged) => {}
            _ => passes = Some(true),
        }
        let (program, should_pass) = (program.name.clone(), *should_pass);
        report.programs.push(ProgramRow { program, should_pass, passes, tests: self.cells });
        Ok(())
    }
}
