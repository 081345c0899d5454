//! Finds out whether the outputs of several runs add up to what one run would print.
//!
//! Nothing is assumed of how a program numbers or frames its answers. Some of the user's cases are
//! run apart and run together, and the bytes must agree. Before any cut, that is done with the
//! shortest case twice over. Later a shard is run again between two copies of that case, which moves
//! each of its cases to another place.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::ControlFlow::Continue;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::forms::Forms;
use super::join::Joiner;
use super::queue::{Queue, Shard};
use super::runner::Runner;
use super::{CaseFailure, ShardError, Sharded, lock};
use crate::compare::Label;
use crate::generate::{Amount, Generator};
use crate::os::first_difference;
use crate::pipeline::ordered;
use crate::program::{ProgramError, temporary_file};
use crate::source::Source;
use crate::split::split;
use crate::text::quote::brief;

/// Shards are run again for so long, and for this share of the time of all runs.
const CHECKING_TIME: Duration = Duration::from_millis(400);
const CHECKING_SHARE: f64 = 0.02;
const MOST_COPIES: usize = 257;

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
    /// Those of the outputs that have come out the same in another place.
    forms: Forms,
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
                Err(ShardError::Join(format!("for a case given twice it gets {}", failure.failure)))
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
        let checks = Mutex::new(Checks { time_left, forms: forms_of(runner, &sample, &output)? });
        Ok(Ok(Self { sample, output: Mutex::new(output), time, start_up, checks }))
    }

    /// Some lines come only after so many cases, which may be more than a shard has. This tries that,
    /// unless a further start would be a large part of a long run. A `shard` has taken `time`.
    fn try_many(
        &self,
        runner: Runner<'_>,
        shard: &Shard,
        time: Duration,
    ) -> Result<(), ShardError> {
        let work = time.saturating_sub(self.start_up);
        let each = (self.time - self.start_up).min(work.div_f64(shard.cases().max(1) as f64));
        let affordable = CHECKING_TIME.div_duration_f64(each) as usize;
        let copies = runner.limits.copies_of(&self.sample).min(affordable).min(MOST_COPIES);
        if copies <= 2 || self.start_up.min(work) > CHECKING_TIME {
            return Ok(());
        }
        let deadline = Instant::now() + patience(self.start_up + CHECKING_TIME);
        let hurried = Runner { is_unwanted: &|| Instant::now() > deadline, ..runner };
        match hurried.run_all(&Shard::joined(&vec![&self.sample; copies])) {
            Err(ShardError::Case(_)) => Ok(()),
            together => {
                let (own, what) = (lock(&self.output), format!("a case given {copies} times"));
                compare(runner, &vec![(&self.sample, &*own); copies], &together?, &what)
            }
        }
    }

    /// Runs a shard again, which took `time` for this `output`, if that is cheap or called for.
    pub fn check(
        &self,
        runner: Runner<'_>,
        shard: &Shard,
        output: &File,
        time: Duration,
    ) -> Result<(), ShardError> {
        if shard.earlier == 0 {
            self.try_many(runner, shard, time)?;
        }
        let cost = time + 2 * self.time.saturating_sub(self.start_up);
        let (forms, cases) = (forms_of(runner, shard, output)?, shard.numbers(0..shard.cases()));
        let is_needed = {
            let mut checks = lock(&self.checks);
            checks.time_left += time.mul_f64(CHECKING_SHARE);
            // A case's number may be printed only with a rare kind of answer.
            let is_needed = checks.forms.lacks(&forms);
            if !is_needed && cost > checks.time_left {
                return Ok(());
            }
            checks.time_left = checks.time_left.saturating_sub(cost);
            is_needed
        };
        let deadline = Instant::now() + patience(cost);
        let is_unwanted = &|| Instant::now() > deadline || (runner.is_unwanted)();
        let count = if shard.has_tail { 2 } else { 3 };
        let framed = Shard::joined(&[&self.sample, shard, &self.sample][..count]);
        let together = match (Runner { is_unwanted, ..runner }).run_all(&framed) {
            // The file may be past the limits, so a failure is no fault of the program's.
            Err(ShardError::Case(_)) if !is_needed => return Ok(()),
            Err(ShardError::Case(failed)) => {
                return Err(ShardError::Join(format!(
                    "for {cases} among others it gets {}",
                    failed.failure
                )));
            }
            together => together?,
        };
        let own = lock(&self.output);
        let parts = [(&self.sample, &*own), (shard, output), (&self.sample, &*own)];
        compare(runner, &parts[..count], &together, &format!("{cases} among others"))?;
        lock(&self.checks).forms.extend(forms);
        Ok(())
    }
}

/// How long to wait for a run that should take `time`, and that may hang.
fn patience(time: Duration) -> Duration {
    4 * time + Duration::from_secs(2)
}

fn forms_of(runner: Runner<'_>, shard: &Shard, mut output: &File) -> Result<Forms, ProgramError> {
    let label = Label::numbered(&runner.job.task.output);
    output
        .rewind()
        .and_then(|()| Forms::of(output, label.as_ref(), shard.cases() as u64))
        .map_err(ProgramError::Temporary)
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
        Some([one, several]) => Err(ShardError::Join(format!(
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
