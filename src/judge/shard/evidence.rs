//! Finds out whether the outputs of several runs add up to what one run would print.
//!
//! Nothing is assumed of how a program numbers or frames its answers. Some of the user's cases are
//! run apart and run together, and the bytes must agree. Before any cut, that is done with the
//! shortest case twice over. Later a shard is run again between two copies of that case, which moves
//! each of its cases to another place.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::ControlFlow::Continue;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::join::Joiner;
use super::queue::{Queue, Shard};
use super::runner::Runner;
use super::{CaseFailure, ShardError, Sharded, lock};
use crate::judge::generate::{Amount, Generator};
use crate::judge::split::split;
use crate::os::first_difference;
use crate::pipeline::{Source, ordered};
use crate::program::{ProgramError, temporary_file};
use crate::text::quote::brief;

/// Shards are run again for so long, and for this share of the time of all runs.
const CHECKING_TIME: Duration = Duration::from_millis(400);
const CHECKING_SHARE: f64 = 0.02;

/// A small shard whose output has shown that outputs can be joined.
#[derive(Debug)]
pub struct Evidence {
    pub sample: Shard,
    output: Mutex<File>,
    /// Of one run on the sample.
    time: Duration,
    /// The part of that time which does not depend on the cases.
    pub start_up: Duration,
    checks: Mutex<Checks>,
}

#[derive(Debug)]
struct Checks {
    time_left: Duration,
    /// Those of the outputs that were run again.
    characters: Characters,
}

impl Evidence {
    /// Tries the shortest of the `waiting` cases.
    pub fn gather(runner: Runner<'_>, waiting: &Queue) -> Result<Self, ShardError> {
        let (start, sample) = (Instant::now(), waiting.shortest(runner.limits.fewest));
        let failure = match Self::of(runner, sample)? {
            Ok(evidence) => return Ok(evidence),
            Err(failure) => failure,
        };
        // Two of the user's cases may be past a total. A drawn case may break a promise, and hang.
        let deadline = Instant::now() + patience(start.elapsed());
        let hurried = Runner { is_unwanted: &|| Instant::now() > deadline, ..runner };
        match least_file(runner.job).map(|it| Self::of(hurried, it.shortest(runner.limits.fewest)))
        {
            Some(Ok(Ok(evidence))) => Ok(evidence),
            _ => {
                Err(ShardError::Seam(format!("for a case given twice it gets {}", failure.failure)))
            }
        }
    }

    /// The inner error is a failure on two copies of a `sample` that passes alone.
    fn of(runner: Runner<'_>, sample: Shard) -> Result<Result<Self, Box<CaseFailure>>, ShardError> {
        let (shards, once) = ([&sample, &Shard::joined(&[&sample; 2])], OnceLock::new());
        let work = |(): &mut (), index: u64, _: &ordered::Halt| {
            let start = Instant::now();
            let is_late = || once.get().is_some_and(|&time| start.elapsed() > patience(time));
            let hurried = Runner { is_unwanted: &|| is_late() || (runner.is_unwanted)(), ..runner };
            let output = hurried.run_all(shards[index as usize]);
            (index == 0).then(|| once.set(start.elapsed()));
            Some((output, start.elapsed()))
        };
        let (mut runs, threads) = (Vec::new(), runner.job.options.threads.min(2));
        ordered::run_numbered(threads, 2, work, |run| {
            runs.push(run);
            Continue::<()>(())
        });
        let [(output, time), (doubled, doubled_time)] =
            runs.try_into().expect("each job has a result");
        let (output, doubled) = match (output?, doubled) {
            (_, Err(ShardError::Case(failure))) => return Ok(Err(failure)),
            (output, doubled) => (output, doubled?),
        };
        compare(runner, &[(&sample, &output); 2], &doubled, "a case given twice")?;

        let start_up = time.saturating_sub(doubled_time.saturating_sub(time)).max(time / 4);
        let time_left = CHECKING_TIME + start_up * runner.job.options.threads as u32;
        let checks = Mutex::new(Checks { time_left, characters: Characters::of(&output)? });
        Ok(Ok(Self { sample, output: Mutex::new(output), time, start_up, checks }))
    }

    /// Runs a shard again, which took `time` for this `output`, if that is cheap or called for.
    pub fn check(
        &self,
        runner: Runner<'_>,
        shard: &Shard,
        output: &File,
        time: Duration,
    ) -> Result<(), ShardError> {
        let cost = time + 2 * self.time.saturating_sub(self.start_up);
        if !lock(&self.checks).claim(time, cost, Characters::of(output)?) {
            return Ok(());
        }
        let deadline = Instant::now() + patience(cost);
        let is_unwanted = &|| Instant::now() > deadline || (runner.is_unwanted)();
        let framed = Shard::joined(&[&self.sample, shard, &self.sample]);
        let together = match (Runner { is_unwanted, ..runner }).run_all(&framed) {
            // The file may be past the limits, and then a failure shows nothing.
            Err(ShardError::Case(_)) => return Ok(()),
            together => together?,
        };
        let (own, cases) = (lock(&self.output), shard.numbers(0..shard.cases()));
        let parts = [(&self.sample, &*own), (shard, output), (&self.sample, &*own)];
        compare(runner, &parts, &together, &format!("{cases} among others"))
    }
}

impl Checks {
    fn claim(&mut self, earned: Duration, cost: Duration, characters: Characters) -> bool {
        self.time_left += earned.mul_f64(CHECKING_SHARE);
        // A number may be printed only with a rare kind of answer.
        let is_new = characters.has_digit() && characters.0 & !self.characters.0 != 0;
        let is_due = is_new || cost <= self.time_left;
        if is_due {
            self.time_left = self.time_left.saturating_sub(cost);
            self.characters.0 |= characters.0;
        }
        is_due
    }
}

/// How long to wait for a run that should take `time`, and that may hang.
fn patience(time: Duration) -> Duration {
    4 * time + Duration::from_secs(2)
}

/// The letters of an output. All digits count as one, and so do all bytes past ASCII.
#[derive(Clone, Copy, Debug)]
struct Characters(u128);

impl Characters {
    fn of(mut file: &File) -> Result<Self, ProgramError> {
        let (mut is_there, mut reader) = ([false; 256], BufReader::with_capacity(1 << 16, file));
        file.rewind().map_err(ProgramError::Temporary)?;
        while let block @ [_, ..] = reader.fill_buf().map_err(ProgramError::Temporary)? {
            block.iter().for_each(|&byte| is_there[usize::from(byte)] = true);
            let len = block.len();
            reader.consume(len);
        }
        let bit = |byte: u8| match byte {
            b'0'..=b'9' => 1 << b'0',
            b'A'..=b'Z' | b'a'..=b'z' | b'#' => 1 << byte,
            _ => u128::from(!byte.is_ascii()),
        };
        let bytes = (0..=u8::MAX).filter(|&byte| is_there[usize::from(byte)]);
        Ok(Self(bytes.fold(0, |all, byte| all | bit(byte))))
    }

    fn has_digit(self) -> bool {
        self.0 & 1 << b'0' != 0
    }
}

/// Refuses unless the outputs of some `parts`, joined, are the output of one run on them all.
fn compare(
    runner: Runner<'_>,
    parts: &[(&Shard, &File)],
    mut together: &File,
    what: &str,
) -> Result<(), ShardError> {
    let (mut joined, mut earlier) = (&temporary_file(&[])?, 0);
    let mut joiner = Joiner::new(joined, runner.job.task.output.blank);
    for (shard, output) in parts {
        let renumbered = runner.renumbered(output, shard.earlier, earlier)?.0;
        joiner.append(renumbered).map_err(|error| ProgramError::Temporary(error.into_cause()))?;
        earlier += shard.cases() as u64;
    }
    let mut difference = || {
        joined.rewind().and_then(|()| together.rewind())?;
        let at = first_difference(joined, together)?;
        at.map(|at| io::Result::Ok([quote(together, at)?, quote(joined, at)?])).transpose()
    };
    match difference().map_err(ProgramError::Temporary)? {
        Some([one, several]) => Err(ShardError::Seam(format!(
            "for {what} it prints {one} in one run, and {several} in several"
        ))),
        None => Ok(()),
    }
}

fn quote(mut file: &File, at: u64) -> io::Result<String> {
    let mut text = Vec::new();
    file.seek(SeekFrom::Start(at.saturating_sub(20)))?;
    file.take(256).read_to_end(&mut text).map(|_| brief(&text))
}

/// The least file, if the limits say enough to draw one.
fn least_file(Sharded { task, options, .. }: &Sharded<'_>) -> Option<Queue> {
    let (generator, mut text, mut queue) =
        (Generator::least(&task.grammar), Vec::new(), Queue::new(&task.grammar));
    generator.file(Amount::Legal, options).ok()?.write(options, &mut text).ok()?;
    let keep = |piece| {
        queue.push(piece);
        Continue(())
    };
    split(&task.grammar, Source::borrowed(&text[..]), options, keep).ok()?;
    Some(queue).filter(|queue| queue.cases() > 0)
}
