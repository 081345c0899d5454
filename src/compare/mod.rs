//! A contestant's output, and the judge's own answer file, against answers computed here.

mod answer_file;
mod bulk;
mod checker;
mod expected;
mod file_matcher;
mod label;
mod mismatch;
mod near;
mod rules;
mod tokens;
mod window;

use std::io;
use std::ops::ControlFlow::Continue;
use std::sync::Arc;

pub use answer_file::check_against;
pub use checker::{Checker, Marks};
pub use expected::{Expected, ExpectedMaker};
pub use label::Label;
pub use mismatch::Mismatch;
pub use rules::Rules;

use self::file_matcher::{Block, FileMatcher};
use self::window::Stretch;
use crate::grammar::output::Output;
use crate::pipeline::{Answers, Error, Options, Reference, Relay};
use crate::source::Source;

/// Why a check gives no marks.
#[derive(Debug)]
pub enum CheckError {
    Input(Error),
    Read(ReadError),
    WrongAnswerFile(Mismatch),
}

#[derive(Debug)]
pub enum ReadError {
    Output(io::Error),
    Answer(io::Error),
}

impl From<ReadError> for CheckError {
    fn from(error: ReadError) -> Self {
        Self::Read(error)
    }
}

/// A checker for an answer file, which may be UTF-16 and have any line ends or a DOS end mark.
pub fn answer_checker<'a>(
    answer: Source<'a>,
    rules: Rules,
    layout: &Output,
    counts_all: bool,
) -> io::Result<Checker<'a>> {
    Checker::new(answer.decoded(), rules.for_saved_text(), layout, counts_all)
}

/// Marks `output`, and returns the number of cases with its marks.
///
/// The input and the answer file are read to the end whatever the output holds, because their
/// faults come first.
pub fn check<'a>(
    reference: &Reference<'_>,
    input: Source<'_>,
    options: &Options,
    output: io::Result<Checker<'a>>,
    answer: Option<io::Result<Checker<'a>>>,
) -> Result<(u64, Marks), CheckError> {
    let mut checkers = Vec::from_iter([output].into_iter().chain(answer));
    let (maker, matchers) = (ExpectedMaker::default(), Matchers::of(&checkers));
    let stage = |answers: &mut Answers<'_>| {
        let right = maker.make(reference, answers);
        (matchers.find(&right, answers.relay()), right)
    };
    let summary = reference.stream(input, options, stage, |(found, right)| {
        mark_all(&mut checkers, &right, found);
        Continue(())
    });
    let (output, answer) = (checkers.remove(0), checkers.pop());
    let cases = summary.map_err(CheckError::Input)?.map_or(0, |summary| summary.cases);
    let answer = answer.map(|answer| answer?.finish()).transpose().map_err(ReadError::Answer)?;
    if let Some(mismatch) = answer.and_then(|marks| marks.mismatches.into_iter().next()) {
        return Err(CheckError::WrongAnswerFile(mismatch));
    }
    Ok((cases, output.and_then(Checker::finish).map_err(ReadError::Output)?))
}

/// Checkers of some files, each of which turns into its stream's error, and the run goes on without it.
pub type Checkers<'a> = [io::Result<Checker<'a>>];

/// The part of those checkers that workers share.
pub struct Matchers(Vec<Option<Arc<FileMatcher>>>);

impl Matchers {
    pub fn of(checkers: &Checkers<'_>) -> Self {
        Self(checkers.iter().map(|checker| checker.as_ref().ok()?.matcher()).collect())
    }

    /// The stretch of each file that matches a chunk's answers.
    pub fn find(&self, right: &Expected, relay: &Relay) -> Vec<Option<Stretch>> {
        let has_files = self.0.iter().any(Option::is_some);
        let block = has_files.then(|| Block::new(&right.text, right.distance, relay)).flatten();
        self.0.iter().map(|matcher| matcher.as_ref()?.find(block?, relay)).collect()
    }
}

/// Marks a chunk's answers in each file, with what [`Matchers::find`] has `found` of them.
pub fn mark_all(checkers: &mut Checkers<'_>, right: &Expected, found: Vec<Option<Stretch>>) {
    for (checker, found) in checkers.iter_mut().zip(found) {
        let Ok(open) = checker else { continue };
        match open.mark_matched(&right.text, right.distance, found) {
            Ok(mismatches) => mismatches.iter_mut().for_each(|it| right.quote_input(it)),
            Err(error) => *checker = Err(error),
        }
    }
}
