//! Spreads an unmodified solution over the cores.
//!
//! The input is cut at case boundaries into shards, each a legal file of its own (`cutter`, `queue`),
//! of a size that follows what runs cost (`pace`). A copy of the program runs on each (`runner`). The
//! outputs are renumbered and joined in order (`join`), if runs show that they can be (`evidence`).

mod cutter;
mod evidence;
mod forms;
mod join;
mod pace;
mod queue;
mod runner;
#[cfg(test)]
mod tests;
mod text;

use std::fs::File;
use std::io::{Seek, Write};
use std::ops::ControlFlow::{Break, Continue};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use crate::pipeline::ordered::{self, Backlog, Feeder, Halt};
use crate::pipeline::{self, Options, Summary};
use crate::program::{Executor, Failure, ProgramError, temporary_file};
use crate::source::Source;
use crate::task::Task;
use cutter::{Cutter, Cutting, Job};
use join::{JoinError, Joiner};
use queue::{FileLimits, Queue, Shard};
use runner::Runner;

/// How many outputs, each an open file, may wait for a slow shard before them.
const WAITING_OUTPUTS: usize = 100;

#[derive(Debug, thiserror::Error)]
pub enum ShardError {
    #[error(transparent)]
    Stream(#[from] pipeline::Error),
    #[error(transparent)]
    Program(#[from] ProgramError),
    #[error("{0}")]
    Case(Box<CaseFailure>),
    #[error(
        "the outputs of several runs cannot be joined: {0}\n  hint: if that is a label or an empty \
         line, put it in the description's output section; any other program must have the file whole"
    )]
    Join(String),
    #[error("{0} printed nothing; it must read stdin and write stdout")]
    Silent(String),
}

impl From<JoinError> for ShardError {
    fn from(error: JoinError) -> Self {
        match error {
            JoinError::Read(error) => ProgramError::Temporary(error).into(),
            JoinError::Write(error) => pipeline::Error::Write(error).into(),
        }
    }
}

/// The fewest cases found that the program fails on.
#[derive(Debug, thiserror::Error)]
#[error("{program} failed on {cases}: {failure}")]
pub struct CaseFailure {
    program: String,
    /// In words, by their numbers in the whole file.
    cases: String,
    pub failure: Failure,
    /// A file of just those cases.
    pub input: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// What a run tells of its progress. Any thread may tell it.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// The file has so many cases.
    Counted(u64),
    /// The whole file has been read.
    Read(&'a Summary),
    /// It gets one run, for this reason.
    NotCut(&'a str),
    /// The program crashed on the file's own spacing, and has answered it tidied.
    Respaced,
    /// So many more are solved.
    Solved { cases: u64, bytes: u64 },
}

/// A program, and the terms on which it answers a task's inputs.
pub struct Sharded<'a> {
    pub task: &'a Task,
    pub program: &'a dyn Executor,
    pub options: &'a Options,
    /// Whether a shard may break the limits on cases and totals.
    pub any_count: bool,
    /// For one case.
    pub time_limit: Option<Duration>,
    /// When to give up, with the output cut short.
    pub deadline: Option<Instant>,
}

impl Sharded<'_> {
    /// Writes what one run over the whole input would. Returns the number of cases, unless the
    /// deadline came first.
    pub fn solve(
        &self,
        source: Source<'_>,
        out: impl Write,
        tell: impl Fn(Event<'_>) + Sync,
    ) -> Result<Option<u64>, ShardError> {
        let (threads, limits) =
            (self.options.threads, FileLimits::new(&self.task.grammar, self.any_count));
        let (cutting, whole, has_respaced) =
            (OnceLock::new(), OnceLock::new(), &AtomicBool::new(false));
        let is_late = || self.deadline.is_some_and(|deadline| Instant::now() > deadline);
        let spare_inputs = &Mutex::default();
        let runner = Runner {
            job: self,
            limits: &limits,
            has_respaced,
            spare_inputs,
            is_unwanted: &is_late,
        };
        let work = |(): &mut (), job: Job, halt: &Halt| {
            let runner = Runner { is_unwanted: &|| halt.is_due() || is_late(), ..runner };
            let solved = job.and_then(|(shard, output)| {
                let output =
                    output.map_or_else(|| solve_and_check(runner, &shard, cutting.get()), Ok)?;
                let cases = shard.cases() as u64;
                if !is_late() {
                    tell(Event::Solved { cases, bytes: shard.amount().bytes as u64 });
                }
                Ok((output, cases))
            });
            (!is_late()).then_some(solved)
        };

        // While one run may yet have to take over, nothing is written.
        let (blank, mut held) = (self.task.output.blank, temporary_file(&[])?);
        let (mut joiner, mut holder, mut cases) =
            (Joiner::new(out, blank), Joiner::new(&held, blank), 0);
        let mut join = |(output, more): (File, u64)| {
            cases += more;
            match whole.get() {
                Some(_) => Ok(holder
                    .append(output)
                    .map_err(|it| ProgramError::Temporary(it.into_cause()))?),
                None => Ok(joiner.append(output)?),
            }
        };
        let cutter = Cutter {
            runner,
            cutting: &cutting,
            whole: &whole,
            tell: &tell,
            queue: Queue::new(&self.task.grammar),
        };
        let mut ended = ordered::run(
            threads,
            // A shard is cut only when a core is free for it, by the latest costs.
            Backlog { jobs: 0, results: threads + WAITING_OUTPUTS },
            Feeder::Scoped(Box::new(|push| cutter.feed(source, push))),
            work,
            |solved| solved.and_then(&mut join).map_or_else(Break, Continue),
        );
        if let Some(whole) = whole.get() {
            if let Some(ShardError::Join(cause)) =
                ended.take_if(|it| matches!(it, ShardError::Join(_)))
            {
                tell(Event::NotCut(&cause));
                (held, cases) = (runner.solve(whole)?, whole.cases() as u64);
            }
            held.rewind().map_err(ProgramError::Temporary)?;
            joiner.append(held)?;
        }
        if ended.is_none() && has_respaced.load(Ordering::Relaxed) {
            tell(Event::Respaced);
        }
        match ended {
            Some(error) => Err(error),
            None if is_late() => Ok(None),
            None if cases > 0 && !joiner.has_output() => {
                Err(ShardError::Silent(self.program.name().to_owned()))
            }
            None => Ok(Some(cases)),
        }
    }
}

fn solve_and_check(
    runner: Runner<'_>,
    shard: &Shard,
    cutting: Option<&Cutting>,
) -> Result<File, ShardError> {
    let start = Instant::now();
    let (mut output, time) = (runner.solve(shard)?, start.elapsed());
    if let Some(Cutting { evidence, pace, .. }) = cutting {
        lock(pace).record(shard.amount(), time);
        evidence.check(runner, shard, &output, time)?;
        output.rewind().map_err(ProgramError::Temporary)?;
    }
    Ok(output)
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
