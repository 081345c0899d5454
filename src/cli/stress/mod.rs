//! `stonemill stress`

mod report;

use std::ffi::OsString;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, ensure};

use super::common::{
    FOUND_FAULT, Jobs, cannot_read, describe_error, name, open, positive_duration, warn,
};
use super::problem::{MoreLimits, ProblemArg};
use super::programs::{self, Judging, Saving};
use super::progress::Progress;
use super::screen;
use crate::os::given;
use crate::referee::GameOracle;
use crate::referee::{RefereeError, Spacing};
use crate::search::{Counterexample, Evaluator, SearchError, Stress, StressBudget, StressEvent};
use crate::split::legal_text;
use crate::task::Task;
use crate::text::quote::{counted, grouped, shell_words};
use crate::validate::Validator;
use report::StressReport;

/// Find a small input that breaks a solution (this is not a sandbox)
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Exit status: 0 nothing found, 1 a failure, 2 no verdict.

Examples:
  stonemill stress problem.mill --reference brute.py -- solution.cpp
  stonemill stress problem.mill --reference right.cpp --from test17.in -- Main.java
  stonemill stress uva1567 --duration 1m --time-limit 5s -- pypy3 solution.py")]
pub struct Args {
    #[command(flatten)]
    problem: ProblemArg,
    #[command(flatten)]
    judging: Judging,
    /// Shrink this failing input, of up to 64 MiB, instead of searching
    #[arg(long, value_name = "FILE", conflicts_with = "rounds")]
    from: Option<PathBuf>,
    #[command(flatten)]
    limits: MoreLimits,
    /// The same seed gives the same files
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Run this many files [default: up to 2,000, or 15 seconds]
    #[arg(long, value_name = "N")]
    rounds: Option<NonZeroU64>,
    /// Search for this long, such as 30s; with --from, shrink for this long [default: 1m]
    #[arg(long, value_name = "TIME", value_parser = positive_duration, conflicts_with = "rounds")]
    duration: Option<Duration>,
    #[command(flatten)]
    saving: Saving,
    /// Compare bytes, not tokens and lines
    #[arg(long)]
    exact: bool,
    /// Compare only tokens, wherever the lines break
    #[arg(long, conflicts_with = "exact")]
    tokens: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    jobs: Jobs,
    /// The solution, with no `--` before it.
    #[arg(hide = true, conflicts_with = "command", value_name = "PROGRAM")]
    bare: Vec<OsString>,
    /// The solution: a source file, or a command and its arguments; no shell is involved
    #[arg(last = true, required_unless_present = "bare", value_name = "PROGRAM")]
    command: Vec<OsString>,
}

impl Args {
    pub fn run(mut self) -> anyhow::Result<ExitCode> {
        // A second word is as likely to be a brute force as an argument.
        ensure!(
            self.bare.len() <= 1,
            "expected one solution, found {}\n  hint: put `--` before a command and its arguments, or `--reference` before a brute force",
            shell_words(&self.bare)
        );
        self.command.append(&mut self.bare);
        let task = self.problem.name.load(self.limits.additions())?;
        let own_file = self.from.as_ref().map(|path| self.read(&task, path)).transpose()?;
        let (solution, helpers) =
            self.judging.build_beside(|| programs::build(&self.command, false))?;
        // With no tables we stay small, and so do the memory figures of our children.
        let solvable = task.solvable().ok();
        let game = solvable.as_ref().map(GameOracle::new);
        let spacing = match (self.exact, self.tokens) {
            (true, _) => Spacing::Exact,
            (_, true) => Spacing::Ignored,
            _ => Spacing::LineBreaks,
        };
        let referee = self.judging.referee(&task, game.as_ref(), &helpers, spacing);
        let evaluator = Evaluator::new(referee);
        let stress = Stress::new(&evaluator, game.as_ref(), &solution, self.seed)?;

        let (start, progress) = (Instant::now(), Progress::of_steps());
        let show = |event| {
            progress.say(match event {
                StressEvent::Passed(files) => format!("{} passed", counted(files, "file")),
                StressEvent::Shrinking(verdict) => format!("{}; shrinking", verdict.name()),
            });
        };
        let budget = self
            .rounds
            .map(|it| StressBudget::Rounds(it.get()))
            .or(self.duration.map(StressBudget::Time));
        let result = match own_file {
            Some(input) => stress.start_from(&input, self.duration, show),
            None => stress.search(
                budget.unwrap_or(StressBudget::Usual),
                self.jobs.options().threads,
                show,
            ),
        };
        drop(progress);
        let (passes, finding) = result.map_err(|error| match error {
            SearchError::Referee(RefereeError::Helper(fault)) => self.saving.helper_failed(&fault),
            error => error.into(),
        })?;
        if passes.dropped > 9 * (passes.passed.files - passes.mutants).max(1) {
            let (dropped, all) = (grouped(passes.dropped), counted(passes.rounds(), "file"));
            warn(format_args!(
                "the validator dropped {dropped} of {all}; say more in the description's limits"
            ));
        }
        if let Some(error) = finding.as_ref().and_then(|finding| finding.interruption.as_ref()) {
            warn(format_args!("shrinking stopped early: {error}"));
        }

        // The failure is shown even if it cannot be saved.
        let saved = finding.as_ref().map(|finding| self.save(finding)).transpose();
        let folder = saved.as_ref().ok().and_then(Option::as_deref);
        let game = game.as_ref().filter(|_| referee.reference().is_none());
        let report = StressReport { args: &self, referee, solution: &solution, game, folder };
        match &finding {
            _ if self.json => screen::print_json(&report.json(&passes, finding.as_ref()))?,
            Some(finding) => report.failure(finding).print()?,
            None => report.pass(&passes, start.elapsed()).print()?,
        }
        Ok(if saved?.is_some() { FOUND_FAULT.into() } else { ExitCode::SUCCESS })
    }

    fn read(&self, task: &Task, path: &Path) -> anyhow::Result<Vec<u8>> {
        given::protect(path);
        let source = open(path)?.source().with_context(|| cannot_read(path))?;
        let text = legal_text(&Validator::new(&task.grammar, false), source, &self.jobs.options());
        let text = text.map_err(|error| describe_error(error, task, path, path))?;
        text.ok_or_else(|| {
            anyhow!("{} is over 64 MiB, which is too large to shrink", name(path, "stdin"))
        })
    }

    fn save(&self, Counterexample { attempt, .. }: &Counterexample) -> anyhow::Result<PathBuf> {
        let texts = [
            ("in", Some(&attempt.input[..])),
            ("ans", attempt.answer.as_ref().map(|answer| &answer.text[..])),
            ("out", Some(&attempt.outcome.stdout[..])),
            ("err", Some(&attempt.outcome.stderr[..]).filter(|text| !text.is_empty())),
        ];
        self.saving.save("stress", &texts)
    }
}
