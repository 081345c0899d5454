//! End-to-end measurements of the `stonemill` program, for its own `bench` and for `cargo bench`.

mod sample;
mod timing;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use bytesize::ByteSize;
use serde::Serialize;

pub use sample::Sample;
#[cfg(feature = "unstable-internals")]
pub use timing::Comparison;
pub use timing::{compare, settle, time_command, time_floor};

use crate::os::cleanup::Temporary;
use crate::os::process::{self, Usage};
use crate::task::Solvable;
use crate::text::quote;

/// The alternating pairs that a figure is the median of.
pub const PAIRS: usize = 7;
/// The most bytes in a line of output for legal input.
const LINE_BYTES: u64 = 24;

/// The figures for one input. Its fields are `--json` output, so they are a promise.
#[derive(Debug, Serialize)]
pub struct Measurement {
    pub workload: String,
    pub problem: String,
    pub input_bytes: u64,
    pub output_bytes: u64,
    pub cases: u64,
    pub seconds: f64,
    pub megabytes_per_second: f64,
    pub cases_per_second: f64,
    pub peak_memory_bytes: Option<u64>,
    pub floor_seconds: f64,
    pub floor_multiple: f64,
    pub fastest_seconds: f64,
    pub fastest_floor_seconds: f64,
    pub textbook_seconds_estimate: Option<f64>,
    pub against: Option<ProgramRun>,
}

/// One run of another program on the same input.
#[derive(Debug, Serialize)]
pub struct ProgramRun {
    pub verdict: ProgramVerdict,
    pub detail: String,
    pub seconds: f64,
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

/// A `stonemill` program and a temporary folder for it to work in.
#[derive(Debug)]
pub struct Bench {
    program: PathBuf,
    threads: usize,
    folder: Temporary,
}

impl Bench {
    /// # Errors
    ///
    /// The folder could not be made.
    pub fn new(program: PathBuf, threads: usize) -> io::Result<Self> {
        Ok(Self { program, threads, folder: Temporary::folder()? })
    }

    /// The path of a work file.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// `stonemill SUBCOMMAND PROBLEM`, with our number of threads.
    pub fn command(&self, subcommand: &str, problem: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(&self.program);
        command
            .arg(subcommand)
            .arg(problem)
            .args(["-j", &self.threads.to_string()])
            .stdout(Stdio::null());
        command
    }

    /// `stonemill solve`, from file to file.
    pub fn solve(&self, problem: impl AsRef<OsStr>, input: &Path, output: &Path) -> Command {
        let mut command = self.command("solve", problem);
        command.arg("-o").arg(output).arg("--").arg(input);
        command
    }

    /// `stonemill gen`, to a file.
    pub fn generate(
        &self,
        problem: impl AsRef<OsStr>,
        profile: &str,
        size: u64,
        output: &Path,
    ) -> Command {
        let mut command = self.command("gen", problem);
        command.args(["--profile", profile, "--size", &size.to_string(), "-o"]).arg(output);
        command
    }

    /// # Errors
    ///
    /// The folder's disk has fewer than `bytes` free.
    pub fn require_space(&self, bytes: u64) -> io::Result<()> {
        let free = fs4::available_space(self.folder.path())?;
        if free >= bytes {
            return Ok(());
        }
        let [needed, free] = [bytes, free].map(|bytes| ByteSize(bytes).display().iec());
        let place = quote::path(&std::env::temp_dir());
        let message = format!(
            "not enough disk space: {needed} is needed in {place} and {free} is free; \
             use a smaller --size, or set TMPDIR"
        );
        Err(io::Error::new(io::ErrorKind::StorageFull, message))
    }

    /// Times `solve` on `input` beside the I/O floor.
    pub(crate) fn measure(
        &self,
        solvable: &Solvable<'_>,
        problem: &OsStr,
        workload: String,
        input: &Path,
        sample: &Sample,
    ) -> io::Result<Measurement> {
        self.require_space(sample.cases * LINE_BYTES)?;
        let output = self.path("output");
        let solve = || time_command(&mut self.solve(problem, input, &output), 0);
        solve()?;
        let (input_bytes, output_bytes) = (input.metadata()?.len(), output.metadata()?.len());
        fs::remove_file(&output)?;
        let result = compare(PAIRS, &output, solve, || time_floor(input, &output, output_bytes))?;
        Ok(Measurement {
            workload,
            problem: solvable.task.name.clone(),
            input_bytes,
            output_bytes,
            cases: sample.cases,
            seconds: result.seconds,
            megabytes_per_second: input_bytes as f64 / 1e6 / result.seconds,
            cases_per_second: sample.cases as f64 / result.seconds,
            peak_memory_bytes: result.peak_memory,
            floor_seconds: result.baseline_seconds,
            floor_multiple: result.ratio,
            fastest_seconds: result.fastest[0],
            fastest_floor_seconds: result.fastest[1],
            textbook_seconds_estimate: sample.estimate_textbook(solvable.game),
            against: None,
        })
    }

    /// Runs another program once on `input`, for at most `limit`, and checks its output.
    pub(crate) fn race(
        &self,
        words: &[impl AsRef<OsStr>],
        problem: &OsStr,
        input: &Path,
        ours: &Measurement,
        limit: Duration,
    ) -> io::Result<ProgramRun> {
        let path = self.path("output");
        let output = File::create_new(&path)?;
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .stdin(File::open(input)?)
            .stdout(output.try_clone()?)
            .stderr(Stdio::piped());
        let written = || output.metadata().map_or(0, |metadata| metadata.len());
        let is_flooding = || written() > ours.output_bytes + ours.output_bytes / 2 + (1 << 20);
        let run =
            process::run(&mut command, 0, |usage: &Usage| usage.wall > limit || is_flooding())?;

        let (verdict, detail) = match run.status {
            None if is_flooding() => {
                (ProgramVerdict::WrongAnswer, "stopped for far too much output".into())
            }
            None => {
                let share = 100.0 * written() as f64 / ours.output_bytes.max(1) as f64;
                (ProgramVerdict::TooSlow, format!("stopped with {share:.1}% of the output written"))
            }
            Some(status) if !status.success() => {
                (ProgramVerdict::RuntimeError, process::describe_status(status))
            }
            Some(_) => match time_command(
                self.command("check", problem).arg("--").arg(input).arg(&path),
                0,
            ) {
                Ok(_) => (ProgramVerdict::Ok, "output checked".into()),
                Err(error) => (ProgramVerdict::WrongAnswer, error.to_string()),
            },
        };
        fs::remove_file(&path)?;
        Ok(ProgramRun {
            verdict,
            detail,
            seconds: run.usage.wall.as_secs_f64(),
            peak_memory_bytes: run.usage.memory,
        })
    }
}
