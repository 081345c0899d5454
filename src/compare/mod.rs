//! A contestant's output, and the judge's own answer file, against answers computed here.

mod checker;
mod expected;
mod identical;
mod label;
mod mismatch;
mod rules;
mod tokens;
mod window;

use std::io::{self, Read};
use std::ops::ControlFlow::Continue;

pub use checker::{Checker, Marks};
pub use expected::{Expected, ExpectedMaker};
pub use label::Label;
pub use mismatch::Mismatch;
pub use rules::Rules;

use self::identical::IdenticalStarts;
use crate::grammar::output::Output;
use crate::pipeline::{Answers, Error, Options, Reference};
use crate::source::{Source, decode};
use crate::text::Buffer;
use crate::text::edge::without_end_mark;
use crate::text::lexer::MAX_STRING;

/// The answer is compared in blocks of about this size, which stay in the cache.
const BLOCK: usize = 64 << 10;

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
    answer: impl Read + 'a,
    rules: Rules,
    layout: &Output,
) -> io::Result<Checker<'a>> {
    Checker::new(decode(answer), rules.for_saved_text(), layout, false)
}

/// Marks `output`, and returns the number of cases with its marks.
///
/// The input and the answer file are read to the end whatever the output holds, because their
/// faults come first.
pub fn check<'a>(
    reference: &Reference<'_>,
    input: Source<'_>,
    options: &Options,
    mut output: io::Result<Checker<'a>>,
    mut answer: Option<io::Result<Checker<'a>>>,
) -> Result<(u64, Marks), CheckError> {
    let mut checkers = [answer.as_mut(), Some(&mut output)];
    let files = checkers.each_ref().map(|checker| checker.as_ref()?.as_ref().ok()?.file());
    let (maker, starts) = (ExpectedMaker::default(), IdenticalStarts::new(files));
    let stage = |answers: &mut Answers<'_>| {
        let right = maker.make(reference, answers);
        (starts.compare(&right.text, answers.output_place()), right)
    };
    let summary = reference.stream(input, options, stage, |(ends, right)| {
        for (checker, end) in checkers.iter_mut().zip(ends) {
            if let Some(checker) = checker
                && !checker
                    .as_mut()
                    .is_ok_and(|it| it.pass_identical(&right.text, right.distance, end))
            {
                mark_or_fail(checker, &right);
            }
        }
        Continue(())
    });
    let cases = summary.map_err(CheckError::Input)?.map_or(0, |summary| summary.cases);
    let answer = answer.map(|answer| answer?.finish()).transpose().map_err(ReadError::Answer)?;
    if let Some(mismatch) = answer.and_then(|marks| marks.mismatches.into_iter().next()) {
        return Err(CheckError::WrongAnswerFile(mismatch));
    }
    Ok((cases, output.and_then(Checker::finish).map_err(ReadError::Output)?))
}

/// Marks `output` against an answer file.
///
/// If it `counts_cases`, the answer is read to its end whatever the output holds.
pub fn check_against(
    mut answer: impl Read,
    mut output: Checker<'_>,
    counts_cases: bool,
) -> Result<Marks, ReadError> {
    let (mut buffer, mut rest, mut offset) = (Buffer::default(), Vec::new(), 0);
    while counts_cases || !output.has_stopped() {
        let start = buffer.align_with_file(offset, rest.len() + BLOCK);
        buffer.extend(&rest);
        let edge = read_to_edge(&mut answer, &mut buffer).map_err(ReadError::Answer)?;
        let block = match edge {
            Some(edge) => &buffer[start..edge],
            None if output.rules().exact_spacing => &buffer[start..],
            None => without_end_mark(&buffer[start..]),
        };
        output.mark(block).map_err(ReadError::Output)?;
        let Some(edge) = edge else { break };
        (rest, offset) = (buffer[edge..].to_vec(), offset + block.len() as u64);
    }
    output.finish().map_err(ReadError::Output)
}

/// Reads on until `buffer` can be cut, after a line if possible. Gives no place at the end.
fn read_to_edge(reader: &mut impl Read, buffer: &mut Buffer<u8>) -> io::Result<Option<usize>> {
    loop {
        let start = buffer.len();
        match reader.read(buffer.room(BLOCK)) {
            Ok(0) => return Ok(None),
            Ok(read) => buffer.advance(read),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => return Err(error),
        }
        let fresh = &buffer[start..];
        // The last byte may be half of a CRLF.
        let settled = &fresh[..fresh.len() - 1];
        let inside_line =
            || memchr::memrchr(b'\r', settled).or_else(|| memchr::memrchr2(b' ', b'\t', settled));
        if let Some(end) =
            memchr::memrchr(b'\n', fresh).or_else(|| inside_line().filter(|_| start >= BLOCK))
        {
            return Ok(Some(start + end + 1));
        } else if buffer.len() > MAX_STRING + BLOCK {
            return Err(io::Error::other("it has a token of over 256 MiB"));
        }
    }
}

/// Marks some answers. A checker whose stream fails turns into that error, and the run goes on without it.
pub fn mark_or_fail(checker: &mut io::Result<Checker<'_>>, right: &Expected) {
    if let Ok(open) = checker
        && let Err(error) = open
            .mark_across(&right.text, right.distance)
            .map(|found| found.iter_mut().for_each(|it| right.quote_input(it)))
    {
        *checker = Err(error);
    }
}
