//! `stonemill stress`

use std::ffi::OsString;
use std::io;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Context;
use bytesize::ByteSize;
use serde_json::{Value, json};

use super::common::{FOUND_FAULT, Jobs, cannot_run, cannot_write, positive_duration};
use super::problem::{MoreLimits, ProblemArg};
use super::progress::Progress;
use super::screen::{self, BAD, FAINT, GOOD, HEADING, Screen, excerpt, paint, shell_word};
use crate::grammar::Step;
use crate::judge::stress::{Budget, Contestant, Coverage, Finding, StressError, stress};
use crate::judge::suite::Suite;
use crate::os::Output;
use crate::task::Solvable;
use crate::text::quote::{self, counted, grouped};

const MARGIN: usize = 9;

/// Find the smallest input that breaks a solution (this is not a sandbox)
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Exit status: 0 nothing found, 1 a failure, 2 our own trouble.

Examples:
  stonemill stress hdu2516 -- ./solution
  stonemill stress uva1567 --duration 1m --time-limit 5s -- python3 solution.py")]
pub struct Args {
    #[command(flatten)]
    problem: ProblemArg,
    #[command(flatten)]
    limits: MoreLimits,
    /// The same seed gives the same files and the same failure
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Run this many files [default: up to 2,000, or 15 seconds]
    #[arg(long, value_name = "N")]
    rounds: Option<NonZeroU64>,
    /// Search for this long, such as 30s; shrinking a failure takes up to 15 s more
    #[arg(long, value_name = "TIME", value_parser = positive_duration, conflicts_with = "rounds")]
    duration: Option<Duration>,
    /// CPU time for one file, such as 1s or 500ms [default: the judge's]
    #[arg(long, value_name = "TIME", value_parser = positive_duration)]
    time_limit: Option<Duration>,
    /// Resident memory, such as 64MiB [default: the judge's]
    #[arg(long, value_name = "SIZE", value_parser = memory_size)]
    memory_limit: Option<ByteSize>,
    /// The folder for failure.in, failure.ans and failure.out [default: a new one]
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Compare bytes, not tokens
    #[arg(long)]
    exact: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    jobs: Jobs,
    /// The solution and its arguments; no shell is involved
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

fn memory_size(text: &str) -> Result<ByteSize, String> {
    let size: ByteSize = text.parse()?;
    if size < ByteSize::mb(1) {
        Err("no program fits in that; give a unit, as in 64MiB".into())
    } else {
        Ok(size)
    }
}

/// The commands that take a failure further.
struct Leads {
    rerun: String,
    reproduce: String,
    explain: Option<String>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let task = self.problem.name.load(self.limits.additions())?;
        // With no tables we stay small, and so do the memory figures of our children.
        let solvable = &task.solvable(0)?;
        let contestant = Contestant {
            suite: &Suite::new(solvable),
            command: self.command.clone(),
            time_limit: self.time_limit.unwrap_or(task.time_limit),
            memory_limit: self.memory_limit.map_or(task.memory_limit, |size| size.0),
            is_exact: self.exact,
        };
        let budget = self
            .rounds
            .map(|rounds| Budget::Rounds(rounds.get()))
            .or(self.duration.map(Budget::Time));
        let (start, progress) = (Instant::now(), Progress::of_steps());
        let (coverage, finding) = stress(
            &contestant,
            self.seed,
            budget.unwrap_or(Budget::Usual),
            self.jobs.options().threads,
            |coverage| progress.say(format!("{} passed", counted(coverage.rounds, "file"))),
            |verdict| progress.say(format!("{}; shrinking", verdict.name())),
        )
        .map_err(|error| match error {
            StressError::Run(error) => cannot_run(&self.command[0], error),
            StressError::Generate(error) => error.into(),
        })?;
        drop(progress);

        // The failure is shown even if it cannot be saved.
        let saved = finding.as_ref().map(|finding| self.save(finding)).transpose();
        let folder = saved.as_ref().ok().and_then(Option::as_deref);
        match &finding {
            _ if self.json => {
                screen::print_json(&self.json(solvable, &coverage, finding.as_ref(), folder))?
            }
            Some(finding) => self.show_failure(solvable, finding, folder).print()?,
            None => self.show_pass(&contestant, &coverage, start.elapsed()).print()?,
        }
        Ok(if saved?.is_some() { FOUND_FAULT.into() } else { ExitCode::SUCCESS })
    }

    fn save(&self, Finding { attempt, .. }: &Finding) -> anyhow::Result<PathBuf> {
        let folder = match &self.save {
            Some(folder) => std::fs::create_dir_all(folder)
                .map(|()| folder.clone())
                .with_context(|| cannot_write(folder)),
            None => {
                new_folder().context("cannot make a folder for the failure; name one with --save")
            }
        }?;
        for (extension, bytes) in [
            ("in", &attempt.file.input),
            ("ans", &attempt.file.answer),
            ("out", &attempt.run.stdout),
        ] {
            let path = folder.join("failure").with_extension(extension);
            Output::write_whole(&path, bytes).with_context(|| cannot_write(&path))?;
        }
        Ok(folder)
    }

    fn leads(&self, solvable: &Solvable<'_>, finding: &Finding, folder: Option<&Path>) -> Leads {
        let name = shell_word(self.problem.name.word());
        let command = self.command.iter().map(shell_word).collect::<Vec<_>>().join(" ");
        let time =
            self.time_limit.map(|time| shell_word(humantime::format_duration(time).to_string()));
        let flags: String = [
            time.map(|time| format!(" --time-limit {time}")),
            self.memory_limit.map(|size| format!(" --memory-limit {}", size.0)),
            self.exact.then(|| " --exact".to_owned()),
        ]
        .into_iter()
        .flatten()
        .chain(self.limits.words().iter().map(|word| format!(" {}", shell_word(word))))
        .collect();
        let cases = &finding.attempt.file.cases;
        let case = finding
            .failure
            .case
            .or((cases.len() == 1).then_some(0))
            .and_then(|index| cases.get(index));
        let numbers = |case: &Vec<u64>| {
            let slots = solvable.answer.arguments.slots();
            let given =
                case.iter().enumerate().filter(|(index, _)| slots.get(*index) != Some(&None));
            given.map(|(_, number)| format!(" {number}")).collect::<String>()
        };
        Leads {
            rerun: format!(
                "{command} < {}",
                shell_word(folder.unwrap_or(Path::new("")).join("failure.in"))
            ),
            reproduce: format!(
                "stonemill stress {name} --seed {} --rounds {}{flags} -- {command}",
                self.seed, finding.round
            ),
            explain: case.map(|case| format!("stonemill explain {name}{}", numbers(case))),
        }
    }

    fn show_failure(
        &self,
        solvable: &Solvable<'_>,
        finding: &Finding,
        folder: Option<&Path>,
    ) -> Screen {
        let Finding { attempt, failure, .. } = finding;
        let mut screen = Screen::default();
        screen.line(format_args!("{}: {}", paint(BAD, failure.verdict.name()), failure.detail));
        let size = match (finding.original_cases, attempt.file.cases.len()) {
            (before, after) if before == after => counted(after as u64, "case"),
            (before, after) => format!("shrunk from {} to {after}", counted(before as u64, "case")),
        };
        let unfinished = if finding.is_fully_shrunk { "" } else { "; shrinking ran out of budget" };
        screen.line(paint(FAINT, format_args!("file {}, {size}{unfinished}\n", finding.round)));
        let case = failure.case.unwrap_or(0);
        let grammar = &solvable.task.grammar;
        let lines =
            |steps: &[Step]| steps.iter().filter(|step| matches!(step, Step::LineEnd)).count();
        let steps = grammar.case_steps();
        let input_line = lines(&grammar.steps[..steps.start]) + case * lines(&grammar.steps[steps]);
        screen.row(MARGIN, "input", &excerpt(&attempt.file.input, input_line));
        screen.row(MARGIN, "expected", &excerpt(&attempt.file.answer, case));
        screen.row(MARGIN, "actual", &excerpt(&attempt.run.stdout, case));
        if !attempt.run.stderr.is_empty() {
            screen.row(MARGIN, "stderr", &excerpt(&attempt.run.stderr, usize::MAX));
        }
        screen.line("");
        let leads = self.leads(solvable, finding, folder);
        if let Some(folder) = folder {
            screen.row(
                MARGIN,
                "saved",
                &format!("failure.in, .ans and .out in {}", quote::path(folder)),
            );
            screen.row(MARGIN, "rerun", &paint(HEADING, leads.rerun));
        }
        screen.row(MARGIN, "reproduce", &leads.reproduce);
        screen.row(MARGIN, "explain", &leads.explain.unwrap_or_default());
        screen
    }

    fn show_pass(
        &self,
        contestant: &Contestant<'_>,
        coverage: &Coverage,
        elapsed: Duration,
    ) -> Screen {
        let Coverage { rounds, fixed_rounds: (fixed, all_fixed), cases, losses, .. } = *coverage;
        let mut screen = Screen::default();
        let (files, time) = (counted(rounds, "file"), screen::duration(elapsed.as_secs_f64()));
        screen.line(format_args!(
            "{} in {files} (seed {}, {time})",
            paint(GOOD, "no failure"),
            self.seed
        ));
        let covered = format!(
            "{fixed} of {all_fixed} fixed files: bounds, edge cases and the largest cases\n\
             {} from the edges, log and uniform profiles",
            counted(rounds - fixed, "random file"),
        );
        screen.row(MARGIN, "covered", &covered);
        screen.row(
            MARGIN,
            "cases",
            &format!(
                "{} won and {} lost by the first player",
                grouped(cases - losses),
                grouped(losses)
            ),
        );
        let [most, limit] = [coverage.most_time, contestant.time_limit]
            .map(|time| screen::duration(time.as_secs_f64()));
        screen.row(MARGIN, "time", &format!("at most {most} of {limit}"));
        let limit = screen::memory(Some(contestant.memory_limit));
        let memory = coverage
            .most_memory
            .map(|most| format!("at most {} of {limit}", screen::memory(Some(most))));
        screen.row(MARGIN, "memory", &memory.unwrap_or_default());
        screen
    }

    fn json(
        &self,
        solvable: &Solvable<'_>,
        coverage: &Coverage,
        finding: Option<&Finding>,
        folder: Option<&Path>,
    ) -> Value {
        let text = String::from_utf8_lossy;
        let failure = finding.map(|finding| {
            let (Finding { attempt, failure, .. }, leads) =
                (finding, self.leads(solvable, finding, folder));
            json!({
                "verdict": failure.verdict,
                "detail": failure.detail,
                "round": finding.round,
                "cases": attempt.file.cases.len(),
                "fully_shrunk": finding.is_fully_shrunk,
                "input": text(&attempt.file.input),
                "expected": text(&attempt.file.answer),
                "actual": text(&attempt.run.stdout[..attempt.run.stdout.len().min(64 << 10)]),
                "stderr": text(&attempt.run.stderr),
                "saved": folder.map(Path::to_string_lossy),
                "reproduce": leads.reproduce,
                "explain": leads.explain,
            })
        });
        json!({
            "problem": solvable.task.name,
            "seed": self.seed,
            "rounds_passed": coverage.rounds,
            "cases_passed": coverage.cases,
            "most_seconds": coverage.most_time.as_secs_f64(),
            "most_memory_bytes": coverage.most_memory,
            "failure": failure,
        })
    }
}

/// Makes the first of `stress-1`, `stress-2` and so on that does not exist.
fn new_folder() -> io::Result<PathBuf> {
    let is_taken = |made: &io::Result<PathBuf>| {
        made.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::AlreadyExists)
    };
    let folders = (1u64..).map(|number| PathBuf::from(format!("stress-{number}")));
    folders
        .map(|folder| std::fs::create_dir(&folder).map(|()| folder))
        .find(|made| !is_taken(made))
        .expect("numbers do not run out")
}
