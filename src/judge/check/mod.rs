//! A contestant's output, and the judge's own answer file, against answers computed here.

mod compare;
mod key;
mod marker;

use std::io::{self, Read};
use std::ops::ControlFlow::Continue;

pub use compare::Rules;
pub use key::{Key, KeyMaker};
pub use marker::{Marker, Marks, Slip};

use crate::pipeline::{Batch, Error, Options, Problem, Source, decode, stream};
use crate::text::edge::END_MARK;

/// Why a check gives no marks. None of these is the contestant's fault.
#[derive(Debug)]
pub enum Trouble {
    Input(Error),
    ReadOutput(io::Error),
    ReadAnswer(io::Error),
    WrongAnswerFile(Slip),
}

/// A marker for an answer file, which may be UTF-16 and have any line ends or a DOS end mark.
pub fn answer_marker<'a>(answer: impl Read + 'a, rules: Rules) -> io::Result<Marker<'a>> {
    Marker::new(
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
    problem: &dyn Problem,
    input: Source<'_>,
    options: &Options,
    mut output: io::Result<Marker<'_>>,
    mut answer: Option<io::Result<Marker<'_>>>,
) -> Result<(u64, Marks), Trouble> {
    let maker = KeyMaker::default();
    let stage = |scratch: &mut Vec<u64>, batch: &Batch<'_>| maker.make(problem, batch, scratch);
    let summary = stream(problem, input, options, stage, |key| {
        answer.iter_mut().for_each(|answer| mark_or_fail(answer, &key));
        mark_or_fail(&mut output, &key);
        Continue(())
    });
    let cases = summary.map_err(Trouble::Input)?.map_or(0, |summary| summary.cases);
    let answer = answer.map(|answer| answer?.finish()).transpose().map_err(Trouble::ReadAnswer)?;
    if let Some(slip) = answer.and_then(|marks| marks.slips.into_iter().next()) {
        return Err(Trouble::WrongAnswerFile(slip));
    }
    Ok((cases, output.and_then(Marker::finish).map_err(Trouble::ReadOutput)?))
}

/// Marks a key. A marker whose stream fails turns into that error, and the run goes on without it.
pub fn mark_or_fail(marker: &mut io::Result<Marker<'_>>, key: &Key) {
    if let Ok(open) = marker
        && let Err(error) = open.mark(key)
    {
        *marker = Err(error);
    }
}
