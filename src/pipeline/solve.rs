//! Input to answers: the pipeline's main job.

use std::io::{Read, Write};
use std::ops::ControlFlow::{Break, Continue};

use super::{Answers, Error, Options, Pool, Problem, Reference, Summary};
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
    Ok(solve_source(&reference, Source::borrowed(input), &mut output, options)?.cases)
}

/// As [`solve`], for any layout and either kind of source.
pub fn solve_source(
    reference: &Reference<'_>,
    source: Source<'_>,
    output: &mut dyn Write,
    options: &Options,
) -> Result<Summary, Error> {
    let pool = Pool::default();
    let stage = |answers: &mut Answers<'_>| {
        let mut lines = pool.take();
        answers.for_each(|answered| reference.render(options.cpu, &answered, &mut lines));
        lines
    };
    let mut written = Ok(());
    let summary = reference.stream(source, options, stage, |lines| {
        written = output.write_all(&lines);
        if written.is_ok() { Continue(()) } else { Break(()) }
    });
    written.and_then(|()| output.flush()).map_err(Error::Write)?;
    Ok(summary?.expect("only a failed write breaks off"))
}
