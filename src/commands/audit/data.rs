//! A folder's tests, with all that can read, judge and answer them.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::time::Duration;

use super::files;
use super::programs::Solution;
use crate::coverage::Targets;
use crate::os::{Input, open_reader};
use crate::package::{Package, TestFiles, TimeRule};
use crate::pipeline::{Error, Options, Trailing};
use crate::program::{Program, ProgramError, Verdict, temporary_file};
use crate::referee::GameOracle;
use crate::referee::{HelperFault, Referee, RefereeError, SMALLER_INPUTS, Terms};
use crate::search::{Evaluator, SearchError};
use crate::shard::ShardError;
use crate::source::Source;
use crate::suite::{Overrides, WithoutCrlf, read_text, whole};
use crate::text::quote;

/// A larger input is spread over the cores for the reference.
const LARGE: u64 = 16 << 20;

/// Why an audit gives no report. None of these says anything of the data.
#[derive(Debug, thiserror::Error)]
pub enum AuditError {
    #[error(transparent)]
    Referee(#[from] RefereeError),
    #[error(transparent)]
    Search(#[from] SearchError),
    #[error(transparent)]
    Stream(#[from] Error),
    #[error("the reference cannot answer {0}: {1}{more}", more = stderr_and_hint(.1))]
    Reference(String, ShardError),
    #[error("{0}: {1}{stderr}{hint}", stderr = quote::last_lines(&.1.stderr), hint = .1.hint())]
    Helper(String, Box<HelperFault>),
    #[error(
        "the package's checker does not take the reference's output for {0}, and the answer seems sound"
    )]
    Refused(String),
    #[error("cannot {0}: {1}")]
    File(String, io::Error),
}

fn stderr_and_hint(error: &ShardError) -> String {
    match error {
        ShardError::Case(failed) if failed.failure.verdict == Verdict::RuntimeError => {
            quote::last_lines(&failed.stderr) + SMALLER_INPUTS
        }
        _ => String::new(),
    }
}

impl From<ProgramError> for AuditError {
    fn from(error: ProgramError) -> Self {
        Self::Referee(error.into())
    }
}

impl AuditError {
    /// Says which test a helper has failed on.
    pub fn on(self, test: &str) -> Self {
        match self {
            Self::Referee(RefereeError::Helper(fault))
            | Self::Search(SearchError::Referee(RefereeError::Helper(fault))) => {
                Self::Helper(test.to_owned(), fault)
            }
            error => error,
        }
    }

    pub fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::File(format!("write {}", quote::path(path)), error)
    }
}

/// How the tests are judged, beyond what a referee knows.
#[derive(Clone, Copy, Default)]
pub struct Judged<'a> {
    pub overrides: Overrides,
    /// The package's validators, if they are to be run.
    pub validators: &'a [Option<Program>],
    /// Whether the referee's checker is the package's, whose answers need not look like outputs.
    pub has_own_checker: bool,
    /// Whether the judge would use a checker or an interactor that the referee lacks.
    pub lacks_helper: bool,
    pub any_count: bool,
}

pub struct Data<'a> {
    pub package: Package,
    /// On the terms of a new test.
    pub referee: Referee<'a>,
    /// For all searches, which meet many of the same files.
    pub evaluator: Evaluator<'a>,
    pub targets: Targets<'a>,
    pub game: Option<&'a GameOracle<'a>>,
    pub options: Options,
    pub judged: Judged<'a>,
    /// Whether an output can be judged as the package's judge would.
    pub can_judge: bool,
    /// Whether every input has CRLF line ends. They are then read as LF.
    pub is_crlf: bool,
}

impl<'a> Data<'a> {
    pub fn new(
        package: Package,
        referee: Referee<'a>,
        game: Option<&'a GameOracle<'a>>,
        options: &Options,
        judged: Judged<'a>,
    ) -> Self {
        let is_crlf = !package.tests.is_empty()
            && package.tests.iter().all(|test| files::has_crlf(&package.root.join(&test.input)));
        // Validation reports trailing data. The cases before it can still be checked.
        let options = Options { trailing: Trailing::Drain, ..*options };
        let can_judge =
            !judged.lacks_helper && package.rules.iter().all(|it| it.unknown.is_empty());
        let (evaluator, targets) = (Evaluator::new(referee), Targets::of_task(referee.task));
        Self { package, referee, evaluator, targets, game, options, judged, can_judge, is_crlf }
    }

    pub fn referee_for<'t>(&'t self, test: &'t TestFiles) -> Referee<'t> {
        self.judged.overrides.apply(self.referee, test)
    }

    /// Whether an answer file is an output, which a reference can confirm or replace.
    pub fn has_plain_answers(&self) -> bool {
        self.can_judge && self.referee.interactor.is_none()
    }

    /// How the time limit is found, if nobody has stated it.
    pub fn time_rule(&self) -> Option<TimeRule> {
        let is_stated = self.judged.overrides.time_limit.is_some()
            || self.package.tests.iter().any(|it| it.rules.time_limit.is_some());
        self.package.rules.as_ref()?.time_rule.filter(|_| !is_stated)
    }

    pub fn set_time_limit(&mut self, time: Duration) {
        (self.referee.time_limit, self.evaluator.referee.time_limit) = (time, time);
    }

    pub fn open(&self, file: &Path) -> io::Result<Box<dyn Read + Send>> {
        let reader = open_reader(&self.package.root.join(file))?;
        Ok(if self.is_crlf { Box::new(WithoutCrlf::new(reader)) } else { reader })
    }

    pub fn source(&self, file: &Path) -> Result<Source<'static>, Error> {
        let source = match self.is_crlf {
            true => self.open(file).map(Source::Owned),
            false => Input::open(&self.package.root.join(file)).and_then(Input::source),
        };
        source.map_err(Error::Read)
    }

    /// A whole file, as UTF-8.
    pub fn read(&self, file: &Path) -> Result<Vec<u8>, AuditError> {
        let text = read_text(&self.package.root.join(file), self.is_crlf);
        text.map_err(|error| AuditError::File(format!("read {}", quote::path(file)), error))
    }

    /// The right answer to a test, as [`answer`](Self::answer) gives it.
    pub fn answer_test(&self, test: &TestFiles) -> Result<Option<File>, AuditError> {
        let is_large =
            self.package.root.join(&test.input).metadata().is_ok_and(|it| it.len() > LARGE);
        self.answer(self.source(&test.input)?, &quote::path(&test.input), is_large)
    }

    /// The right answer, ready to be read, unless nobody knows it or the reference is too slow.
    pub fn answer(
        &self,
        input: Source<'_>,
        name: &str,
        is_large: bool,
    ) -> Result<Option<File>, AuditError> {
        let (Referee { task, oracle, time_limit, .. }, mut file) =
            (self.referee, temporary_file(&[])?);
        let Some(oracle) = oracle else { return Ok(None) };
        // Neither a dialogue nor a file of unknown layout can be cut into cases.
        if self.referee.interactor.is_some() || !task.has_layout {
            let input = whole(input.into_reader().0).map_err(Error::Read)?;
            let answer = self.referee.answer(&input, time_limit.saturating_mul(5), &|| false);
            let answer = answer.map_err(|error| AuditError::from(error).on(name))?;
            return Ok(answer.map(|it| temporary_file(&[&it.text])).transpose()?);
        }
        let threads = if is_large { self.options.threads } else { 1 };
        let options = &Options { threads, ..self.options };
        let terms = Terms { task, options, time_limit: time_limit.saturating_mul(5) };
        let written = oracle.write_answer(input, &file, terms);
        let blame = |error| match error {
            ShardError::Stream(error) if oracle.program().is_none() => error.into(),
            error => AuditError::Reference(name.to_owned(), error),
        };
        if !written.map_err(blame)? {
            return Ok(None);
        }
        file.rewind().map_err(ProgramError::Temporary)?;
        Ok(Some(file))
    }

    /// The first solution that should be right, if nobody else knows the answers.
    pub fn stand_in<'s>(&self, solutions: &'s [Solution]) -> Option<&'s Program> {
        let right = solutions.iter().find(|it| it.is_right());
        right.filter(|_| self.referee.oracle.is_none()).map(|it| &it.program)
    }

    /// Refuses a reference whose answers, of these sizes, are all empty. They must not be written.
    pub fn require_output(
        &self,
        sizes: impl Iterator<Item = Result<u64, AuditError>>,
    ) -> Result<(), AuditError> {
        let (Some(name), mut sizes) = (self.referee.reference(), sizes.peekable()) else {
            return Ok(());
        };
        if sizes.peek().is_none() || self.referee.interactor.is_some() {
            return Ok(());
        }
        let silent =
            || AuditError::Reference("every test".into(), ShardError::Silent(name.to_owned()));
        sizes.find(|size| !matches!(size, Ok(0))).unwrap_or_else(|| Err(silent())).map(drop)
    }
}
