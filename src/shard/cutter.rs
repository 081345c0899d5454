//! Reads the input, and decides whether and where it is cut.

use std::fs::File;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::evidence::Evidence;
use super::pace::Pace;
use super::queue::{FileLimits, Queue, Shard};
use super::runner::Runner;
use super::{Event, ShardError, lock};
use crate::pipeline::ordered::Push;
use crate::source::Source;
use crate::split::split;

/// The memory for input that is read ahead, unless one case needs more.
const LOOKAHEAD: usize = 60 << 20;
/// Cutting gains nothing on a file that one run answers in this time, or that has so few cases.
const QUICK: Duration = Duration::from_millis(250);
const FEW_CASES: usize = 4;
/// Few programs read more in that time.
const QUICK_BYTES: usize = 8 << 20;

/// A shard, and its output if it has been run already.
pub type Job = Result<(Shard, Option<File>), ShardError>;

/// What there is once the input is being cut.
#[derive(Debug)]
pub struct Cutting {
    pub evidence: Evidence,
    pub pace: Mutex<Pace>,
    /// With room for the evidence's sample on both sides of a shard.
    limits: FileLimits,
}

pub struct Cutter<'a> {
    pub runner: Runner<'a>,
    pub cutting: &'a OnceLock<Cutting>,
    /// Gets a file that is cut, but that one run could have instead.
    pub whole: &'a OnceLock<Shard>,
    pub tell: &'a (dyn Fn(Event<'_>) + Sync),
    pub queue: Queue,
}

impl Cutter<'_> {
    pub fn feed(mut self, source: Source<'_>, push: Push<'_, Job>) -> ControlFlow<()> {
        let Runner { job, limits, .. } = self.runner;
        let mut push = |job: Job| {
            let is_last = job.is_err();
            push(job)?;
            if is_last { Break(()) } else { Continue(()) }
        };
        let read = split(&job.task.grammar, source, job.options, |piece| {
            piece.header.cases().into_iter().for_each(|cases| (self.tell)(Event::Counted(cases)));
            self.queue.push(piece);
            while self.queue.memory() > LOOKAHEAD && self.queue.cases() / 2 >= limits.fewest {
                push(self.cut(false))?;
            }
            Continue(())
        });
        match read {
            Ok(Some(summary)) => (self.tell)(Event::Read(&summary)),
            Ok(None) => return Break(()),
            Err(error) => return push(Err(error.into())),
        }
        self.queue.finish();
        // Even a file with no cases gets its run.
        loop {
            push(self.next_of_rest())?;
            if self.queue.cases() == 0 {
                return Break(());
            }
        }
    }

    /// One run needs no evidence. So that is what a legal file gets, unless cutting it pays.
    fn next_of_rest(&mut self) -> Job {
        let (Runner { job, limits, .. }, cases) = (self.runner, self.queue.cases());
        if self.cutting.get().is_some() {
            return self.cut(true);
        } else if cases / 2 < limits.fewest {
            return Ok((self.queue.take_all(), None));
        } else if !self.queue.is_within(limits) {
            return self.cut(true);
        } else if job.options.threads == 1 || cases <= FEW_CASES {
            return Ok((self.queue.take_all(), None));
        }
        let (whole, start) = (self.queue.copy(0..cases), Instant::now());
        let hurried = Runner { is_unwanted: &|| start.elapsed() > QUICK, ..self.runner };
        let output =
            match (self.queue.memory() <= QUICK_BYTES).then(|| hurried.run(&whole, 0..cases, 1)) {
                Some(Err(ShardError::Case(_))) if !(hurried.is_unwanted)() => None,
                Some(Err(ShardError::Case(_))) | None => {
                    self.whole.get_or_init(|| whole);
                    return self.cut(true);
                }
                Some(output) => Some(output?),
            };
        Ok((self.queue.take_all(), output))
    }

    /// If the queue `is_all` that is left, no more input follows.
    fn cut(&mut self, is_all: bool) -> Job {
        let Runner { job, limits, .. } = self.runner;
        let Cutting { pace, limits, .. } = match self.cutting.get() {
            Some(cutting) => cutting,
            None => {
                let evidence = Evidence::gather(self.runner, &self.queue)?;
                let start_up = Some(evidence.start_up).filter(|&time| time <= QUICK);
                let pace = Mutex::new(Pace::new(job.options.threads, start_up));
                let limits = limits.with_room_around(&evidence.sample);
                self.cutting.get_or_init(|| Cutting { evidence, pace, limits })
            }
        };
        let wanted = lock(pace).next(self.queue.amount(), is_all);
        Ok((self.queue.take(wanted, limits), None))
    }
}
