//! A contestant's output, and the judge's own answer file, against answers computed here.

mod checker;
mod compare;
mod expected;

use std::io::{self, Read};
use std::ops::ControlFlow::Continue;

pub use checker::{Checker, Marks, Mismatch};
pub use compare::Rules;
pub use expected::{Expected, ExpectedMaker};

use crate::pipeline::{Answers, Error, Options, Reference, Source, decode};
use crate::text::edge::END_MARK;

/// Why a check gives no marks. None of these is the contestant's fault.
#[derive(Debug)]
pub enum CheckError {
    Input(Error),
    ReadOutput(io::Error),
    ReadAnswer(io::Error),
    WrongAnswerFile(Mismatch),
}

/// A checker for an answer file, which may be UTF-16 and have any line ends or a DOS end mark.
pub fn answer_checker<'a>(answer: impl Read + 'a, rules: Rules) -> io::Result<Checker<'a>> {
    Checker::new(
        decode(answer),
        Rules { exact_spacing: false, more_spaces: &[0x0b, 0x0c, END_MARK], ..rules },
        false,
    )
}

/// Marks `output`, and returns the number of cases with its marks.
///
/// The input and the answer file are read to the end whatever the output holds, because their
/// faults come first.
pub fn check(
    reference: &Reference<'_>,
    input: Source<'_>,
    options: &Options,
    mut output: io::Result<Checker<'_>>,
    mut answer: Option<io::Result<Checker<'_>>>,
) -> Result<(u64, Marks), CheckError> {
    let maker = ExpectedMaker::default();
    let stage = |answers: &mut Answers<'_>| maker.make(reference, answers);
    let summary = reference.stream(input, options, stage, |right| {
        answer.iter_mut().for_each(|answer| mark_or_fail(answer, &right));
        mark_or_fail(&mut output, &right);
        Continue(())
    });
    let cases = summary.map_err(CheckError::Input)?.map_or(0, |summary| summary.cases);
    let answer =
        answer.map(|answer| answer?.finish()).transpose().map_err(CheckError::ReadAnswer)?;
    if let Some(mismatch) = answer.and_then(|marks| marks.mismatches.into_iter().next()) {
        return Err(CheckError::WrongAnswerFile(mismatch));
    }
    Ok((cases, output.and_then(Checker::finish).map_err(CheckError::ReadOutput)?))
}

/// Marks some answers. A checker whose stream fails turns into that error, and the run goes on without it.
pub fn mark_or_fail(checker: &mut io::Result<Checker<'_>>, right: &Expected) {
    if let Ok(open) = checker
        && let Err(error) = open.mark(right)
    {
        *checker = Err(error);
    }
}
