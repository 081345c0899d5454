//! Runs a combined program as one of its mutants, or as the original.
//!
//! Its last argument has three numbers with commas between them: how many switches there are, the one
//! to turn on or -1, and the milliseconds after which a mutant should end itself. With -1, it writes
//! lines of `stonemill-reached` and the numbers of switches to stderr.

use std::sync::Arc;
use std::time::Duration;

use crate::os::process::STDERR_TAIL;
use crate::program::{Allowance, Executor, Limits, Outcome, Program, ProgramError, Start, Streams};

/// As in `switch.c` and `StonemillSwitch.java`.
pub const MOST_SWITCHES: usize = 4096;

pub struct Switched {
    pub program: Arc<Program>,
    pub count: usize,
    pub chosen: Option<usize>,
    /// Whether it can stop itself in time. Its warm runtime would have to be stopped with it.
    pub ends_itself: bool,
}

impl Executor for Switched {
    fn name(&self) -> &str {
        self.program.name()
    }

    fn allowance(&self) -> Allowance {
        self.program.allowance
    }

    fn run(
        &self,
        streams: Streams<'_>,
        limits: Limits,
        is_unwanted: &dyn Fn() -> bool,
    ) -> Result<Outcome, ProgramError> {
        let ends_itself = self.ends_itself && limits.start == Start::Warm;
        let time = limits.cpu.filter(|_| ends_itself).unwrap_or(Duration::from_secs(3_600));
        let chosen = self.chosen.map_or(-1, |it| it as i64);
        // A little late, so that such an end counts as a timeout.
        let argument = format!("{},{chosen},{}", self.count, (time + time / 8).as_millis() + 5);
        let streams = Streams { arguments: &[argument.into()], ..streams };
        let wide = limits.with_time(2 * time + Duration::from_millis(50));
        let mut outcome =
            self.program.run(streams, if ends_itself { wide } else { limits }, is_unwanted)?;
        if let Some(failure) =
            (Limits { allowance: self.allowance(), ..limits }).broken(&outcome.usage)
        {
            (outcome.failure, outcome.code) = (Some(failure), None);
        }
        Ok(outcome)
    }
}

/// The switches that a run of the original has reached, unless its report is lost.
pub fn reached(stderr: &[u8]) -> Option<Vec<usize>> {
    let text = String::from_utf8_lossy(stderr);
    let lines = Vec::from_iter(text.lines().filter_map(|it| it.strip_prefix("stonemill-reached")));
    let numbers =
        lines.iter().flat_map(|it| it.split_whitespace()).filter_map(|it| it.parse().ok());
    (!lines.is_empty() && stderr.len() < STDERR_TAIL).then(|| numbers.collect())
}
