//! Input to answers: the pipeline's main job.

use std::io::{self, Read, Write};
use std::ops::ControlFlow::{Break, Continue};
use std::sync::{Mutex, PoisonError};

use super::{Answers, Error, Options, Pool, Pooled, Problem, Reference, Summary};
use crate::source::Source;

/// Writes the judge's output for `input`, and returns the number of cases.
///
/// The input is a stream of tokens in UTF-8, or in UTF-16 with a byte-order mark. Memory does not
/// grow with its size. Neither stream needs a buffer.
///
/// # Errors
///
/// The first fault in the input, with the answers to all cases before it written, or a failure to
/// read or write. A read that is in progress is waited for.
///
/// # Panics
///
/// If `problem` or a stream panics.
pub fn solve(
    problem: &dyn Problem,
    input: impl Read + Send,
    mut output: impl Write,
    options: &Options,
) -> Result<u64, Error> {
    let (grammar, rules, answer) = problem.format().describe();
    let reference = Reference::new(&grammar, &rules, &answer, problem);
    let (pool, mut written) = (Pool::default(), Ok(()));
    let stage = |answers: &mut Answers<'_>| lines_of(&reference, answers, &pool, options);
    let summary = reference.stream(Source::borrowed(input), options, stage, |lines| {
        written = output.write_all(&lines);
        if written.is_ok() { Continue(()) } else { Break(()) }
    });
    Ok(finish(written.and_then(|()| output.flush()), summary)?.cases)
}

/// As [`solve`], for any layout and either kind of source.
///
/// Each worker writes its own lines, in turn. They are then still in its cache, and no other core
/// has to give up their buffer before it is filled again.
pub fn solve_source(
    reference: &Reference<'_>,
    source: Source<'_>,
    output: &mut (dyn Write + Send),
    options: &Options,
) -> Result<Summary, Error> {
    let (pool, shared, mut written) = (Pool::default(), Mutex::new(&mut *output), Ok(()));
    let stage = |answers: &mut Answers<'_>| {
        let (lines, mut written) = (lines_of(reference, answers, &pool, options), Ok(()));
        // The total is of the chunks after which nothing may be written.
        answers.relay().pass(|ended| {
            if ended == 0 {
                written = shared.lock().unwrap_or_else(PoisonError::into_inner).write_all(&lines);
            }
            ended + u64::from(written.is_err() || !answers.are_whole())
        });
        written
    };
    let summary = reference.stream(source, options, stage, |result| {
        written = result;
        if written.is_ok() { Continue(()) } else { Break(()) }
    });
    finish(written.and_then(|()| output.flush()), summary)
}

fn lines_of(
    reference: &Reference<'_>,
    answers: &mut Answers<'_>,
    pool: &Pool<u8>,
    options: &Options,
) -> Pooled<u8> {
    let mut lines = pool.take();
    answers.for_each(|answered| reference.render(options.cpu, &answered, &mut lines));
    lines
}

fn finish(
    written: io::Result<()>,
    summary: Result<Option<Summary>, Error>,
) -> Result<Summary, Error> {
    written.map_err(Error::Write)?;
    Ok(summary?.expect("only a failed write breaks off"))
}
