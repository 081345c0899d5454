//! Makes a problem's tests from its description and one right solution.
//!
//! For each subtask, `gather` searches for candidates and `select` keeps few. `verify` then runs
//! the user's programs on those as a judge would, and `assemble` puts all that a package needs together.

mod assemble;
mod gather;
mod report;
mod select;
mod verify;

use std::time::Duration;

use crate::mutants::Mutants;
use crate::package::{NewFormat, NewPackage};
use crate::program::{Executor, Program, Start};
use crate::referee::{Attempt, GameOracle, Referee, RefereeError};
use crate::search::{Evaluator, KillError, Programs, Sample, SearchError, Stress};
use crate::task::Task;
pub use report::{ProgramResult, Report};

pub struct Plan<'a> {
    /// For the whole problem.
    pub referee: Referee<'a>,
    pub game: Option<&'a GameOracle<'a>>,
    /// Each group of limits, with the task under those.
    pub groups: &'a [(String, Task)],
    pub samples: &'a [Sample],
    pub reference: Option<&'a Program>,
    /// The referee's, as programs.
    pub checker: Option<&'a Program>,
    pub validator: Option<&'a Program>,
    pub right: &'a [Program],
    pub wrong: &'a [Program],
    pub format: NewFormat,
    pub tests: usize,
    pub mutants: usize,
    pub seed: u64,
    pub duration: Option<Duration>,
    pub threads: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    #[error(transparent)]
    Search(#[from] SearchError),
    /// With its name, and whether it gives the answers.
    #[error("{0} should be right, but fails")]
    Fails(String, bool, Box<Attempt>),
    #[error("{0}")]
    Other(String),
}

impl From<RefereeError> for BuildError {
    fn from(error: RefereeError) -> Self {
        Self::Search(error.into())
    }
}

pub type Tell<'a> = &'a (dyn Fn(String) + Sync);

impl<'a> Plan<'a> {
    /// The programs that are judged against the answers. Where a game gives those, the reference is one.
    fn rights(&self) -> Vec<&'a dyn Executor> {
        let reference = self.reference.filter(|_| self.referee.reference().is_none());
        reference.into_iter().chain(self.right).map(|it| it as &dyn Executor).collect()
    }

    /// The error for a search that has ended early. A right program's failure is shrunk first.
    fn stopped(&self, error: KillError, tell: Tell<'_>) -> BuildError {
        let (index, attempt) = match error {
            KillError::Search(error) => return error.into(),
            KillError::Fails(index, attempt) => (index, attempt),
        };
        let Some(program) = index.map(|it| self.rights()[it]) else {
            return BuildError::Fails(
                self.referee.reference().unwrap_or_default().into(),
                true,
                attempt,
            );
        };
        tell(format!("{} fails; shrinking", program.name()));
        let evaluator = Evaluator::new(Referee { start: Start::Warm, ..self.referee });
        let file = Sample { name: String::new(), input: attempt.input.clone(), answer: None };
        let stress = Stress::new(&evaluator, self.game, program, self.seed);
        let shrunk =
            stress.and_then(|it| it.start_from(&file, Some(Duration::from_secs(15)), |_| {}));
        let shrunk = shrunk.ok().and_then(|it| it.1).map(|it| Box::new(it.attempt));
        BuildError::Fails(program.name().into(), false, shrunk.unwrap_or(attempt))
    }
}

pub fn build(plan: &Plan<'_>, tell: Tell<'_>) -> Result<(NewPackage, Report), BuildError> {
    let needed = plan.samples.len() + plan.groups.len() + 1;
    if plan.tests < needed {
        return Err(BuildError::Other(format!(
            "the samples and one test for each subtask are {needed} tests; raise --tests"
        )));
    }
    let checker = assemble::checker(plan)?;
    for sample in plan.samples {
        if !plan.referee.admits(&sample.input)? {
            return Err(BuildError::Other(format!(
                "the validator refuses the sample {}",
                sample.name
            )));
        }
        sample.answer_by(&plan.referee)?;
    }
    tell("building mutants of the reference".into());
    let reference = plan.reference.filter(|_| plan.mutants > 0);
    let mutants = reference.map(|it| Mutants::of(it, plan.mutants, plan.threads)).transpose();
    let (right, wrong) =
        (plan.rights(), Vec::from_iter(plan.wrong.iter().map(|it| it as &dyn Executor)));
    let programs = Programs {
        mutants: mutants.as_ref().ok().and_then(Option::as_ref),
        wrong: &wrong,
        right: &right,
        is_reference_judged: true,
    };
    let mut report = Report::new(plan);
    report.mutants.none = mutants.as_ref().err().map(ToString::to_string);
    let (subtasks, mut tests) = select::tests(plan, programs, &mut report, tell)?;
    let standings = verify::verify(plan, &subtasks, &mut tests, &mut report, tell)?;
    tell("collecting the programs".into());
    let package = assemble::package(plan, (subtasks, tests), checker, &standings, &mut report)?;
    Ok((package, report))
}
