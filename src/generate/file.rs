//! A file whose header is drawn: its cases, made in parallel and written in order.

use std::io::Write;
use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;

use super::described::{Described, Header, Workspace};
use super::frozen::Frozen;
use super::retry::Unmet;
use crate::grammar::wording::closing_line;
use crate::grammar::{Ending, Grammar};
use crate::pipeline::{self, Options, Pool, ordered};
use crate::text::Buffer;
use crate::text::lexer::MAX_NUMBER;

/// A worker's job is about this much text, or one case if that is more.
const JOB_BYTES: u64 = 256 << 10;
/// About the most text that workers make at once. It is also how much of a serial file is held back.
const HELD_BYTES: u64 = 16 << 20;

#[derive(Debug, thiserror::Error)]
pub enum GenerateError {
    #[error(transparent)]
    Unmet(#[from] Unmet),
    #[error(transparent)]
    Pipeline(#[from] pipeline::Error),
}

#[derive(Debug)]
pub struct File<'a> {
    pub cases: u64,
    /// Whether the number of cases and the totals are sure to be within their limits.
    pub is_legal: bool,
    /// Roughly. It is unknown if the cases share totals, and must be drawn one after another.
    case_bytes: Option<u64>,
    pub(super) job_cases: u64,
    head: Vec<u8>,
    tail: String,
    body: Body<'a>,
}

#[derive(Debug)]
enum Body<'a> {
    Frozen(Frozen),
    Described(&'a Described<'a>, Box<Header>),
}

/// What a thread keeps from job to job.
#[derive(Default)]
struct Scratch<'a> {
    numbers: Vec<u64>,
    space: Option<Workspace<'a>>,
}

impl<'a> File<'a> {
    pub fn frozen(grammar: &Grammar, frozen: Frozen, cases: u64, is_legal: bool) -> Self {
        let is_counted = matches!(grammar.ending, Ending::Counted(_));
        Self {
            cases,
            is_legal,
            case_bytes: Some(frozen.case_bytes()),
            job_cases: frozen.block_cases(),
            head: if is_counted { format!("{cases}\n").into() } else { Vec::new() },
            tail: closing_line(grammar),
            body: Body::Frozen(frozen),
        }
    }

    /// Draws the first few cases, to learn their size and to fail before anything is written.
    pub fn described(
        source: &'a Described<'a>,
        header: Header,
        is_legal: bool,
    ) -> Result<Self, Unmet> {
        let (mut space, mut text) = (source.workspace(), Buffer::default());
        let (mut sampled, mut bytes) = (0, 0);
        let enough = |sampled| if sampled < 8 { HELD_BYTES / 2 } else { JOB_BYTES };
        while !source.is_serial() && sampled < header.cases.min(256) && bytes < enough(sampled) {
            text.clear();
            source.write_cases(&header, sampled..sampled + 1, &mut space, &mut text)?;
            (sampled, bytes) = (sampled + 1, bytes + text.len() as u64);
        }
        let case_bytes = bytes.checked_div(sampled).map(|mean| mean.max(1));
        Ok(Self {
            cases: header.cases,
            is_legal,
            case_bytes,
            job_cases: (JOB_BYTES / case_bytes.unwrap_or(JOB_BYTES)).max(1),
            head: header.text.clone(),
            tail: closing_line(source.plan.grammar),
            body: Body::Described(source, Box::new(header)),
        })
    }

    /// Roughly how large it is, if that is known.
    pub fn bytes(&self) -> Option<u64> {
        Some(self.case_bytes?.saturating_mul(self.cases))
    }

    /// Calls `work` on the cases of each job, and `take` on its results in order, until that breaks.
    fn each_job<T: Send + 'static, B>(
        &self,
        options: &Options,
        work: impl Fn(&mut Scratch<'a>, Range<u64>) -> Result<T, Unmet> + Sync,
        mut take: impl FnMut(T) -> ControlFlow<B>,
    ) -> Result<Option<B>, GenerateError> {
        let (size, jobs) = (self.job_cases, self.cases.div_ceil(self.job_cases));
        let work = |scratch: &mut Scratch<'a>, job: u64| {
            work(scratch, job * size..self.cases.min((job + 1) * size))
        };
        let sink = |result: Result<T, Unmet>| match result {
            Ok(done) => take(done).map_break(Ok),
            Err(unmet) => Break(Err(unmet)),
        };
        // Large cases get fewer threads, so that few are in memory at once.
        let threads = options.threads.min(self.case_bytes.map_or(0, |it| HELD_BYTES / it) as usize);
        let work = |scratch: &mut Scratch<'a>, job, _: &ordered::Halt| Some(work(scratch, job));
        Ok(ordered::run_numbered(threads, jobs, work, sink).transpose()?)
    }

    /// The number of cases, at least 1, whose file comes nearest to `size` bytes, if the
    /// values that depend on that number take it to be `declared`.
    ///
    /// Cases are measured until their mean is sure to be within 1%, which for few large ones is all.
    pub fn cases_for_size(
        source: &'a Described<'a>,
        declared: u64,
        size: u64,
        options: &Options,
    ) -> Result<u64, GenerateError> {
        let mut header = source.header(|_, _| declared)?;
        header.cases = MAX_NUMBER;
        let (file, pool) = (Self::described(source, header.clone(), false)?, Pool::default());
        let measure = |scratch: &mut Scratch<'a>, cases: Range<u64>| {
            let (space, mut text) =
                (scratch.space.get_or_insert_with(|| source.workspace()), pool.take());
            cases.map(|case| source.measure_case(&header, case, space, &mut text)).collect()
        };
        let wanted = size.saturating_sub((file.head.len() + file.tail.len()) as u64) as f64;
        let mut lengths = Lengths::default();
        let found = file.each_job(options, measure, |lens: Vec<usize>| {
            lens.into_iter().try_for_each(|len| lengths.add(len as f64, wanted))
        })?;
        Ok((found.unwrap_or(1.0) as u64).clamp(1, MAX_NUMBER))
    }

    pub fn write(&self, options: &Options, out: &mut dyn Write) -> Result<(), GenerateError> {
        let pool = Pool::default();
        let draw = |scratch: &mut Scratch<'a>, cases| {
            let mut text = pool.take();
            match self.body {
                Body::Frozen(frozen) => frozen.write(cases, &mut scratch.numbers, &mut text),
                Body::Described(source, ref header) => {
                    let space = scratch.space.get_or_insert_with(|| source.workspace());
                    source.write_cases(header, cases, space, &mut text)?;
                }
            }
            Ok(text)
        };
        // A file whose cases share totals can fail late, so its start is held back.
        let (mut held, mut is_holding) = (self.head.clone(), self.case_bytes.is_none());
        let failure = self.each_job(options, draw, |text| {
            is_holding &= held.len() + text.len() < HELD_BYTES as usize;
            if is_holding {
                held.extend_from_slice(&text);
                return Continue(());
            }
            let written = out.write_all(&std::mem::take(&mut held));
            written.and_then(|()| out.write_all(&text)).map_or_else(Break, Continue)
        })?;
        held.extend(self.tail.as_bytes());
        Ok(failure.map_or_else(|| out.write_all(&held), Err).map_err(pipeline::Error::Write)?)
    }
}

/// The lengths of the cases measured so far.
#[derive(Debug, Default)]
struct Lengths {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Lengths {
    /// Adds one, and breaks with the number of cases that fill `wanted` bytes once that is known.
    fn add(&mut self, len: f64, wanted: f64) -> ControlFlow<f64> {
        if self.sum + len / 2.0 > wanted {
            return Break(self.count);
        }
        *self = Self {
            count: self.count + 1.0,
            sum: self.sum + len,
            squares: self.squares + len * len,
        };
        let mean = self.sum / self.count;
        let rest = wanted / mean - self.count;
        // The rest strays from its own mean, and that mean from ours.
        let variance =
            (self.squares / self.count - mean * mean) * (rest + rest * rest / self.count);
        let is_sure = self.count >= 4_096.0 && 4.0 * variance.max(0.0).sqrt() < wanted / 100.0;
        if is_sure { Break(self.count + rest) } else { Continue(()) }
    }
}
