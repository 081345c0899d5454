//! A folder's tests, with all that can read, judge and answer them.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use super::files::{self, WithoutCrlf};
use super::programs::Solution;
use crate::coverage::Targets;
use crate::os::{Input, open_reader};
use crate::package::{Package, TestFiles};
use crate::pipeline::{Error, Options, Trailing};
use crate::program::{Program, ProgramError, Verdict, temporary_file};
use crate::referee::GameOracle;
use crate::referee::{HelperFault, Referee, RefereeError, SMALLER_INPUTS, Terms};
use crate::search::{Evaluator, SearchError};
use crate::shard::ShardError;
use crate::source::{Source, decode};
use crate::text::quote;

/// A larger input is spread over the cores for the reference.
const LARGE: u64 = 16 << 20;
/// The largest file that is read into memory, for a program other than the reference.
const MOST_HELD: u64 = 1 << 30;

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

pub struct Data<'a> {
    pub package: Package,
    pub referee: Referee<'a>,
    /// For all searches, which meet many of the same files.
    pub evaluator: Evaluator<'a>,
    pub targets: Targets<'a>,
    pub game: Option<&'a GameOracle<'a>>,
    pub options: Options,
    pub any_count: bool,
    /// Whether every input has CRLF line ends. They are then read as LF.
    pub is_crlf: bool,
}

impl<'a> Data<'a> {
    pub fn new(
        root: &Path,
        referee: Referee<'a>,
        game: Option<&'a GameOracle<'a>>,
        options: &Options,
        any_count: bool,
    ) -> Self {
        let package = Package::read(root);
        let is_crlf = !package.tests.is_empty()
            && package.tests.iter().all(|test| files::has_crlf(&root.join(&test.input)));
        let ignores_case =
            package.tests.iter().any(|test| test.rules.matching.is_some_and(|it| it.ignores_case));
        // Validation reports trailing data. The cases before it can still be checked.
        let options = Options { trailing: Trailing::Drain, ..*options };
        let referee = Referee { ignores_case, ..referee };
        Self {
            package,
            referee,
            evaluator: Evaluator::new(referee),
            targets: Targets::of_task(referee.task),
            game,
            options,
            any_count,
            is_crlf,
        }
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
        let text = open_reader(&self.package.root.join(file)).map(decode);
        let text =
            text.and_then(|it| if self.is_crlf { whole(WithoutCrlf::new(it)) } else { whole(it) });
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
    pub fn stand_in(&self, solutions: &'a [Solution]) -> Option<&'a Program> {
        let right = solutions.iter().find(|it| it.should_pass);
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
        if sizes.peek().is_none() {
            return Ok(());
        }
        let silent =
            || AuditError::Reference("every test".into(), ShardError::Silent(name.to_owned()));
        sizes.find(|size| !matches!(size, Ok(0))).unwrap_or_else(|| Err(silent())).map(drop)
    }
}

pub fn whole(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match reader.take(MOST_HELD + 1).read_to_end(&mut bytes)? as u64 {
        ..=MOST_HELD => Ok(bytes),
        _ => {
            Err(io::Error::other("it is over 1 GiB, which is the most that a program is judged on"))
        }
    }
}
