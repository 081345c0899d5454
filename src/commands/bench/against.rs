//! Someone's program on a benchmark's input: alone, and spread over the cores.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::{Bench, Measurement, time_command};
use crate::pipeline::Options;
use crate::program::{Executor, Failure, Limits, Program, Streams, Verdict};
use crate::shard::{Event, ShardError, Sharded};
use crate::source::Source;
use crate::task::Task;

/// Its fields are `--json` output, so they are a promise.
#[derive(Debug, Serialize)]
pub struct ProgramRun {
    pub verdict: ProgramVerdict,
    pub detail: String,
    pub seconds: f64,
    /// For a run that was stopped, these are of the part that it got through.
    pub megabytes_per_second: f64,
    pub cases_per_second: f64,
    pub peak_memory_bytes: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProgramVerdict {
    Ok,
    WrongAnswer,
    RuntimeError,
    TooSlow,
}

/// A program, an input that we have been measured on, and the time that each run may take.
pub struct ProgramBench<'a> {
    pub bench: &'a Bench,
    pub task: &'a Task,
    pub problem: &'a OsStr,
    pub program: &'a Program,
    pub input: &'a Path,
    pub ours: &'a Measurement,
    pub limit: Duration,
}

impl ProgramBench<'_> {
    /// The run alone, and then the sharded one unless the first was wrong.
    pub fn run(&self, options: &Options) -> io::Result<(ProgramRun, Option<ProgramRun>)> {
        let paths = ["alone", "sharded"].map(|name| self.bench.path(name));
        let alone = self.alone(&paths[0])?;
        let is_wrong = alone.verdict == ProgramVerdict::WrongAnswer;
        let sharded = (!is_wrong).then(|| self.sharded(options, &alone, &paths)).transpose()?;
        paths.iter().filter(|path| path.exists()).try_for_each(fs::remove_file)?;
        Ok((alone, sharded))
    }

    fn alone(&self, path: &Path) -> io::Result<ProgramRun> {
        let (mut input, output, ours) =
            (File::open(self.input)?, File::create_new(path)?, self.ours);
        let has_game = self.task.game.is_some();
        let most = if has_game {
            ours.output_bytes + ours.output_bytes / 2 + (1 << 20)
        } else {
            fs4::available_space(path)? / 2
        };
        let streams = Streams {
            input: Some(input.try_clone()?),
            output: Some(&output),
            ..Streams::default()
        };
        let limits = Limits { wall: Some(self.limit), output: Some(most), ..Limits::default() };
        let outcome = self.program.run(streams, limits, &|| false).map_err(io::Error::other)?;

        let (share, part) = match has_game {
            true => {
                (outcome.usage.output as f64 / ours.output_bytes.max(1) as f64, "output written")
            }
            false => {
                (input.stream_position()? as f64 / ours.input_bytes.max(1) as f64, "input read")
            }
        };
        let (verdict, detail) = match outcome.failure {
            Some(Failure { verdict: Verdict::OutputLimit, .. }) => {
                (ProgramVerdict::WrongAnswer, "stopped for far too much output".into())
            }
            Some(Failure { verdict: Verdict::TimeLimit, .. }) => stopped(share, part),
            Some(failure) => (ProgramVerdict::RuntimeError, failure.detail),
            None => self.checked(path, None),
        };
        Ok(ProgramRun {
            peak_memory_bytes: outcome.usage.memory,
            ..self.timed((verdict, detail), share, outcome.usage.wall)
        })
    }

    fn sharded(
        &self,
        options: &Options,
        alone: &ProgramRun,
        [first, path]: &[PathBuf; 2],
    ) -> io::Result<ProgramRun> {
        let (&Self { task, program, .. }, start, solved) =
            (self, Instant::now(), AtomicU64::new(0));
        // A program that took the whole file needs no limit on a shard's cases.
        let any_count = alone.verdict != ProgramVerdict::RuntimeError;
        let sharded = Sharded {
            task,
            program,
            options,
            any_count,
            time_limit: None,
            deadline: start.checked_add(self.limit),
        };
        let count = |event: Event<'_>| {
            if let Event::Solved { bytes, .. } = event {
                solved.fetch_add(bytes, Relaxed);
            }
        };
        let result = sharded.solve(
            Source::borrowed(File::open(self.input)?),
            File::create_new(path)?,
            count,
        );
        let (time, share) =
            (start.elapsed(), solved.into_inner() as f64 / self.ours.input_bytes.max(1) as f64);
        let judged = match result {
            Ok(Some(_)) => {
                self.checked(path, (alone.verdict == ProgramVerdict::Ok).then_some(first.as_path()))
            }
            Ok(None) => stopped(share, "input solved"),
            Err(error @ (ShardError::Stream(_) | ShardError::Program(_))) => {
                return Err(io::Error::other(error));
            }
            Err(ShardError::Case(failed)) if failed.failure.verdict == Verdict::RuntimeError => {
                (ProgramVerdict::RuntimeError, failed.to_string())
            }
            Err(error) => (ProgramVerdict::WrongAnswer, error.to_string()),
        };
        Ok(self.timed(judged, share, time))
    }

    /// Checks an output against the game or else, if there is one, against the output `alone`.
    fn checked(&self, output: &Path, alone: Option<&Path>) -> (ProgramVerdict, String) {
        let mut command = self.bench.command("check", self.problem);
        command.arg("--").args([self.input, output]);
        let detail = match (&self.task.game, alone) {
            (Some(_), _) => "output checked",
            (None, Some(alone)) => {
                command.arg(alone);
                "the same output as alone"
            }
            (None, None) => return (ProgramVerdict::Ok, "output not checked".into()),
        };
        match time_command(&mut command, 0) {
            Ok(_) => (ProgramVerdict::Ok, detail.into()),
            Err(error) => (ProgramVerdict::WrongAnswer, error.to_string()),
        }
    }

    /// `share` is how much of the work a run that did not end well has done.
    fn timed(
        &self,
        (verdict, detail): (ProgramVerdict, String),
        share: f64,
        time: Duration,
    ) -> ProgramRun {
        let (share, seconds) =
            (if verdict == ProgramVerdict::Ok { 1.0 } else { share.min(1.0) }, time.as_secs_f64());
        let megabytes_per_second = share * self.ours.input_bytes as f64 / 1e6 / seconds;
        let cases_per_second = share * self.ours.cases as f64 / seconds;
        ProgramRun {
            verdict,
            detail,
            seconds,
            megabytes_per_second,
            cases_per_second,
            peak_memory_bytes: None,
        }
    }
}

fn stopped(share: f64, part: &str) -> (ProgramVerdict, String) {
    (ProgramVerdict::TooSlow, format!("stopped with {:.1}% of the {part}", 100.0 * share))
}
