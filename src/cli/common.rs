//! The arguments, exit statuses and error messages that commands share.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use bytesize::ByteSize;

use crate::builtin::likely_cause;
use crate::builtin::uva1567::Uva1567;
use crate::games::take_away::Budget;
use crate::grammar::output::{TOLERANCES, is_tolerance};
use crate::os::cleanup::Temporary;
use crate::os::{Blocking, ClosedStdout, Input, Output, is_archive, memory, unpack};
use crate::package::{Lookup, keep_beside};
use crate::pipeline::{Error, Options, Trailing};
use crate::task::{NeedsProgram, Solvable, Task};
use crate::text::quote;

/// The status when a program or a folder of data is at fault.
pub const FOUND_FAULT: u8 = 1;
/// The status for bad input, bad usage and any failure of this program.
pub const TROUBLE: u8 = 2;

/// The status that both protocols take for the judge's own fault.
pub const JUDGE_FAILURE: u8 = 3;

/// Kattis's statuses. Any other is a judge error.
pub const KATTIS_ACCEPT: u8 = 42;
pub const KATTIS_REJECT: u8 = 43;

/// The conventions of a family of judge systems.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ValidatorProtocol {
    /// Polygon, Hydro and rbx
    Testlib,
    /// problemtools, BAPCtools and DOMjudge
    Kattis,
}

pub fn positive_duration(text: &str) -> anyhow::Result<Duration> {
    let duration = humantime::parse_duration(text)?;
    ensure!(!duration.is_zero(), "it must be more than 0");
    Ok(duration)
}

pub fn tolerance(text: &str) -> anyhow::Result<f64> {
    text.parse().ok().filter(|&error| is_tolerance(error)).context(TOLERANCES)
}

#[derive(Debug, clap::Args)]
pub struct Jobs {
    /// Worker threads [default: all cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Jobs {
    pub fn options(&self) -> Options {
        let options = self.jobs.into_iter().fold(Options::default(), Options::threads);
        // Stacks and buffers must fit in what the tables leave.
        let affordable = memory::cap().map_or(usize::MAX, |cap| (cap >> 26).max(1));
        Options { threads: options.threads.min(affordable), ..options }
    }
}

#[derive(Debug, clap::Args)]
pub struct Tables {
    /// The most memory for tables; past it, cases are solved more slowly and still exactly
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(Uva1567::DEFAULT_TABLE_MEMORY as u64))]
    table_memory: ByteSize,
}

impl Tables {
    /// Calls `warn` if the system has no memory for a table.
    pub fn solvable<'a>(&self, task: &'a Task, warn: fn()) -> Result<Solvable<'a>, NeedsProgram> {
        let wanted = self.table_memory.0.try_into().unwrap_or(usize::MAX);
        let available =
            memory::cap().map_or(usize::MAX, |cap| (cap / 4 * 3).saturating_sub(32 << 20));
        task.solvable_within(Budget::within(wanted, available, warn))
    }
}

pub const FEW_TABLES: &str =
    "there is too little memory for all tables, so some cases take far longer; see ulimit -v";

/// How the lenient commands read an input.
#[derive(Debug, clap::Args)]
pub struct ReadFlags {
    /// Skip data after the last case, as a judge's solution would
    #[arg(long)]
    ignore_trailing: bool,
    #[command(flatten)]
    pub tables: Tables,
    #[command(flatten)]
    jobs: Jobs,
}

impl ReadFlags {
    pub fn options(&self, input: &Input) -> Options {
        let trailing = match (self.ignore_trailing, input.is_compressed()) {
            (false, _) => Trailing::Refuse,
            (true, false) => Trailing::Skip,
            (true, true) => Trailing::Drain,
        };
        Options {
            trailing,
            trailing_advice: " (--ignore-trailing skips the rest)",
            ..self.jobs.options()
        }
    }
}

#[derive(Debug, clap::Args)]
pub struct Testset {
    /// Accepted and ignored, as testlib passes it
    #[arg(long, value_name = "NAME")]
    testset: Option<String>,
}

/// A path for a message. `stream` stands in for `-`.
pub fn name(path: &Path, stream: &str) -> String {
    if path.as_os_str() == "-" { format!("<{stream}>") } else { quote::path(path) }
}

pub fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", name(path, "stdin"))
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", name(path, "stdout"))
}

pub fn open(path: &Path) -> anyhow::Result<Input> {
    Input::open(path).with_context(|| cannot_read(path))
}

/// What `path` holds, if it is an archive.
pub fn unpacked(path: &Path) -> anyhow::Result<Option<Temporary>> {
    is_archive(path).then(|| unpack(path)).transpose().with_context(|| cannot_read(path))
}

/// Puts an output in place. An answer that it replaces is kept, and any other file goes as by a shell's `>`.
pub fn commit(output: Output, path: &Path) -> anyhow::Result<()> {
    if !Lookup::default().is_answer(path) {
        return output.commit().with_context(|| cannot_write(path));
    }
    if let Some(kept) = output.commit_keeping(keep_beside).with_context(|| cannot_write(path))? {
        let [path, kept] = [path, &kept].map(quote::path);
        tell(format_args!("stonemill: note: {path} has changed; the old one is {kept}"));
    }
    Ok(())
}

/// A pipeline's error, with the names of its files and a guess at its cause.
pub fn describe_error(error: Error, task: &Task, input: &Path, output: &Path) -> anyhow::Error {
    match error {
        Error::Input(fault) => {
            let gap = if fault.line().is_some() { "" } else { " " };
            let hint = likely_cause(task, &fault.opening).map(|hint| format!("\n  hint: {hint}"));
            anyhow!("{}:{gap}{fault}{}", name(input, "stdin"), hint.unwrap_or_default())
        }
        Error::Read(error) => anyhow!(error).context(cannot_read(input)),
        Error::Write(error) => anyhow!(error).context(cannot_write(output)),
    }
}

pub fn is_closed_stdout(error: &anyhow::Error) -> bool {
    let cause = error.downcast_ref::<io::Error>().and_then(io::Error::get_ref);
    cause.is_some_and(|cause| cause.is::<ClosedStdout>())
}

/// Writes a line to stderr. Unlike `eprintln!`, it does not panic if stderr is closed.
pub fn tell(line: impl std::fmt::Display) {
    let _ = writeln!(Blocking(io::stderr().lock()), "{line}");
}

pub fn warn(message: impl std::fmt::Display) {
    tell(format_args!("stonemill: warning: {message}"));
}

static LAST_WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Keeps a warning for the end of the run, because a judge takes its verdict from the start of stderr.
pub fn warn_last(message: impl Into<String>) {
    LAST_WARNINGS.lock().unwrap_or_else(PoisonError::into_inner).push(message.into());
}

pub fn give_last_warnings() {
    let mut warnings = LAST_WARNINGS.lock().unwrap_or_else(PoisonError::into_inner);
    warnings.dedup();
    warnings.drain(..).for_each(warn);
}

pub fn complain(error: &anyhow::Error) {
    tell(format_args!("stonemill: {error:#}"));
}

/// Reports the judge's own fault in a way that both protocols take for one.
pub fn judge_failure(message: impl std::fmt::Display) -> ExitCode {
    tell(format_args!("FAIL {message}"));
    JUDGE_FAILURE.into()
}
