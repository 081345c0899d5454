//! A contestant's output, and the judge's own answer file, against answers computed here.

mod compare;
mod key;
mod marker;

use std::io::{self, Read};
use std::ops::ControlFlow::{Break, Continue};

pub use compare::Rules;
pub use key::{Key, KeyMaker};
pub use marker::{Marker, Marks, Slip};

use crate::pipeline::{Batch, Error, Options, Problem, Source, decode, stream};

/// Why a check gives no marks. None of these is the contestant's fault.
#[derive(Debug)]
pub enum Trouble {
    Input(Error),
    ReadOutput(io::Error),
    ReadAnswer(io::Error),
    WrongAnswerFile(Slip),
}

/// A marker for an answer file, which may be saved in any way that an input may.
pub fn answer_marker<'a>(answer: impl Read + 'a, rules: Rules) -> io::Result<Marker<'a>> {
    Marker::new(decode(answer), Rules { exact_spacing: false, ..rules }, false)
}

/// Marks `output`, and returns the number of cases with its marks.
///
/// The input and the answer file are read to the end whatever the output holds, because their
/// faults come first.
pub fn check(
    problem: &dyn Problem,
    input: Source<'_>,
    options: &Options,
    mut output: Marker<'_>,
    mut answer: Option<Marker<'_>>,
) -> Result<(u64, Marks), Trouble> {
    let (maker, mut marked) = (KeyMaker::default(), Ok(()));
    let stage = |scratch: &mut Vec<u64>, batch: &Batch<'_>| maker.make(problem, batch, scratch);
    let summary = stream(problem, input, options, stage, |key| {
        let answered = answer.as_mut().map_or(Ok(()), |answer| answer.mark(&key));
        marked = answered
            .map_err(Trouble::ReadAnswer)
            .and_then(|()| output.mark(&key).map_err(Trouble::ReadOutput));
        if marked.is_ok() { Continue(()) } else { Break(()) }
    });
    marked?;
    let summary = summary.map_err(Trouble::Input)?.expect("only a failed read breaks off");
    let answer = answer.map(Marker::finish).transpose().map_err(Trouble::ReadAnswer)?;
    if let Some(slip) = answer.and_then(|marks| marks.slips.into_iter().next()) {
        return Err(Trouble::WrongAnswerFile(slip));
    }
    Ok((summary.cases, output.finish().map_err(Trouble::ReadOutput)?))
}
