//! `stonemill audit`

mod report;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};

use super::common::{FEW_TABLES, FOUND_FAULT, Jobs, Tables, cannot_read, warn};
use super::problem::{MoreLimits, ProblemArg};
use super::programs::{self, Judging};
use super::progress::Progress;
use super::screen;
use crate::commands::audit::{Data, Solution, Writes, audit, submissions};
use crate::os::cleanup::Temporary;
use crate::os::unpack;
use crate::referee::GameOracle;
use crate::referee::Spacing;
use crate::text::quote;

/// Say whether a folder of judge data is right and strong, and mend it
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Exit status: 0 strong and no findings, 1 findings or gaps, 2 no verdict.
Nothing is run unless a flag names it.

Examples:
  stonemill audit hdu2516 data --strengthen data/secret
  stonemill audit problem.mill tests --reference right.cpp --fix
  stonemill audit problem.mill package.zip --submissions")]
pub struct Args {
    #[command(flatten)]
    problem: ProblemArg,
    /// The folder of inputs and answers, or a zip or tar of it; subfolders count too
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    judging: Judging,
    /// A solution that must pass every test; may be repeated
    #[arg(long, value_name = "PROGRAM")]
    right: Vec<OsString>,
    /// A solution that must fail some test; may be repeated
    #[arg(long, value_name = "PROGRAM")]
    wrong: Vec<OsString>,
    /// Run the programs in a Kattis package's submissions folder
    #[arg(long)]
    submissions: bool,
    /// Write each wrong or missing answer, and keep what it replaces in a hidden folder
    #[arg(long)]
    fix: bool,
    /// Write a reference's answers even if it disagrees with a sample or with most answers
    #[arg(long)]
    force: bool,
    /// Add tests that close the gaps, named as the folder names its own
    #[arg(long, value_name = "OUT_DIR")]
    strengthen: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: MoreLimits,
    /// Lift the limits on the number of cases and on totals
    #[arg(long)]
    any_count: bool,
    #[command(flatten)]
    tables: Tables,
    #[command(flatten)]
    jobs: Jobs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (task, folder) = (self.problem.name.load(self.limits.additions())?, &self.folder);
        ensure!(!(self.fix && folder.is_file()), "an archive is only read; unpack it for --fix");
        let unpacked = folder
            .is_file()
            .then(|| unpack(folder))
            .transpose()
            .with_context(|| cannot_read(folder))?;
        let root = unpacked.as_ref().map_or(&**folder, Temporary::path);
        root.read_dir().with_context(|| cannot_read(folder))?;

        let (mut solutions, helpers) = self.judging.build_beside(|| self.solutions())?;
        let solvable = self.tables.solvable(&task, || warn(FEW_TABLES)).ok();
        let game = solvable.as_ref().map(GameOracle::new);
        let referee = self.judging.referee(&task, game.as_ref(), &helpers, Spacing::Ignored);
        let writes = Writes {
            fixes_answers: self.fix,
            new_tests: self.strengthen.as_deref(),
            trusts_reference: self.force,
        };
        ensure!(
            referee.oracle.is_some() || !(self.fix || self.strengthen.is_some()),
            "--fix and --strengthen write answers, so they need --reference"
        );
        let data = Data::new(root, referee, game.as_ref(), &self.jobs.options(), self.any_count);
        let package = &data.package;
        ensure!(
            self.strengthen.is_some()
                || package.tests.len()
                    + package.lone_answers.len()
                    + package.absent.len()
                    + package.unreadable.len()
                    > 0,
            "no tests in {}; expected pairs such as X.in with X.ans or X.out, 01 with 01.a, or input1.txt with output1.txt",
            quote::path(folder)
        );

        let progress = Progress::of_steps();
        let (tell, mut notes) = (|step| progress.say(step), Vec::new());
        if self.submissions {
            let package = package.rules.as_ref().and_then(|it| it.submissions.as_ref());
            let (built, skipped) = submissions(
                package.context("--submissions needs a Kattis package that has that folder")?,
                &tell,
            );
            solutions.extend(built);
            notes = skipped;
        }
        let mut report = audit(data, &solutions, writes, &tell)?;
        report.notes.splice(..0, notes);
        drop(progress);
        if self.json {
            screen::print_json(&report)?;
        } else {
            report::show(&report, solvable.as_ref(), writes).print()?;
        }
        Ok(if report.findings.is_empty() && report.strong {
            ExitCode::SUCCESS
        } else {
            FOUND_FAULT.into()
        })
    }

    fn solutions(&self) -> anyhow::Result<Vec<Solution>> {
        let named = [("right", &self.right), ("wrong", &self.wrong)]
            .into_iter()
            .flat_map(|(flag, values)| values.iter().map(move |it| (flag, it)));
        let build = |(flag, value): (&str, &OsString)| {
            let program = programs::of_flag(flag, value, false)?.named(quote::path(value.as_ref()));
            Ok(Solution { program, should_pass: flag == "right", is_submission: false })
        };
        named.map(build).collect()
    }
}
