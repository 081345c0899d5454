//! Input to answers: the pipeline's main job.

use std::io::{Read, Write};
use std::num::NonZeroUsize;
use std::ops::ControlFlow::{Break, Continue};

use super::{
    Batch, Cases, Error, Format, InputError, Pool, Problem, Shape, Source, Summary, Trailing,
    render, stream,
};
use crate::cpu::Cpu;

/// More threads than this only wait for the one writer.
const MOST_THREADS: usize = 64;
/// The cases answered at a time: few enough to stay in the cache, and to notice a halt soon.
const SLICE: usize = 8192;

/// How a run reads its input and spreads its work.
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) threads: usize,
    pub(crate) trailing: Trailing,
    /// What follows the message about trailing data.
    pub(crate) trailing_advice: &'static str,
    /// Whether the stage sees the file's real bytes in whole lines, undecoded.
    pub(crate) is_raw: bool,
    pub(crate) fixed_chunk_size: Option<usize>,
    pub(crate) cpu: Cpu,
}

impl Default for Options {
    /// A worker for each core, and trailing data is an error.
    fn default() -> Self {
        let options = Self {
            threads: 1,
            trailing: Trailing::Refuse,
            trailing_advice: "",
            is_raw: false,
            fixed_chunk_size: None,
            cpu: Cpu::detect(),
        };
        options.threads(std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN))
    }
}

impl Options {
    /// Uses this many workers, up to 64, beside the reader and the writer.
    #[must_use]
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads: threads.get().min(MOST_THREADS), ..self }
    }

    /// Stops after the last case, as a judge's solution would, instead of refusing further data.
    #[must_use]
    pub fn ignore_trailing(self, ignore: bool) -> Self {
        Self { trailing: if ignore { Trailing::Skip } else { Trailing::Refuse }, ..self }
    }

    /// A chunk and its output should stay in the cache, and lists have little output. Chunks shrink
    /// as threads grow, which keeps the memory in flight about the same.
    pub(crate) fn chunk_size(&self, format: &Format) -> usize {
        let most = match format.shape {
            Shape::Fields(_) => 256 << 10,
            Shape::List(_) => 512 << 10,
        };
        self.fixed_chunk_size.unwrap_or(((4 << 20) / self.threads).min(most))
    }
}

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
    Ok(solve_source(problem, Source::borrowed(input), &mut output, options)?.cases)
}

/// As [`solve`], for either kind of source.
pub fn solve_source(
    problem: &dyn Problem,
    source: Source<'_>,
    output: &mut dyn Write,
    options: &Options,
) -> Result<Summary, Error> {
    let (format, pool) = (problem.format(), Pool::default());
    let stage = |answers: &mut Vec<u64>, batch: &Batch<'_>| {
        let mut lines = pool.take();
        let fault = answer_batch(problem, batch, answers, |first_case, _, answers| {
            render(options.cpu, &format, first_case, answers, &mut lines);
        });
        (lines, fault)
    };
    let mut written = Ok(());
    let summary = stream(problem, source, options, stage, |lines| {
        written = output.write_all(&lines);
        if written.is_ok() { Continue(()) } else { Break(()) }
    });
    written.and_then(|()| output.flush()).map_err(Error::Write)?;
    Ok(summary?.expect("only a failed write breaks off"))
}

/// Answers a batch a slice at a time, up to a refused case, which it returns as a fault.
///
/// `take` gets the number of each slice's first case, its cases and their answers.
pub fn answer_batch(
    problem: &dyn Problem,
    batch: &Batch<'_>,
    answers: &mut Vec<u64>,
    mut take: impl FnMut(u64, Cases<'_>, &[u64]),
) -> Option<InputError> {
    let (mut rest, mut first_case) = (batch.cases.clone(), batch.first_case());
    while rest.len() > 0 && !batch.halt.is_due() {
        let mut slice = rest.split_off(SLICE);
        answers.clear();
        let refusal = problem.answer_all(slice.clone(), answers).err();
        assert!(refusal.is_some() || answers.len() == slice.len(), "each case needs one answer");
        take(first_case, slice.split_off(answers.len()), answers);
        first_case += answers.len() as u64;
        if let Some(refusal) = refusal {
            return Some(batch.fault_in_case(&problem.format(), first_case, refusal.to_string()));
        }
    }
    None
}
