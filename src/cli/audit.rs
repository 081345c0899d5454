//! `stonemill audit`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use super::common::{FOUND_FAULT, Jobs, Tables, cannot_read, cannot_write};
use super::problem::{MoreLimits, ProblemArg};
use super::progress::Progress;
use super::screen::{self, BAD, GOOD, HEADING, Screen, paint};
use crate::judge::audit::{Finding, Report, SizeBand, Witnessed, audit, strengthen};
use crate::judge::suite::Suite;
use crate::task::Solvable;
use crate::text::quote::{self, counted, grouped};

/// The most findings on the screen. The JSON has them all.
const SHOWN_FINDINGS: usize = 12;
const MARGIN: usize = 10;

/// Say whether a folder of judge data is right and strong, and mend it
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Exit status: 0 right and strong, 1 findings, 2 our own trouble.

Examples:
  stonemill audit hdu2516 data
  stonemill audit hdu2516 data --strengthen data/secret")]
pub struct Args {
    #[command(flatten)]
    problem: ProblemArg,
    /// The folder of inputs and answers; subfolders count too
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Write small tests that close every gap, overwriting nothing
    #[arg(long, value_name = "OUT_DIR")]
    strengthen: Option<PathBuf>,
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
        let solvable = self.tables.solvable(&task)?;
        folder.read_dir().with_context(|| cannot_read(folder))?;
        let progress = Progress::of_steps();
        progress.say(format!("auditing {}", quote::path(folder)));
        let mut report = audit(&solvable, self.any_count, folder, &self.jobs.options())
            .with_context(|| {
                let layouts = "X.in with X.ans or X.out, 01 with 01.a, in/ with out/, or input1.txt with output1.txt";
                format!("no tests in {}; expected {layouts}", quote::path(folder))
            })?;
        drop(progress);
        if let Some(target) = self.strengthen.as_ref().filter(|_| !report.strong) {
            let files = Suite::new(&solvable).fixed_files()?;
            let written =
                strengthen(&files, folder, target).with_context(|| cannot_write(target))?;
            report.written =
                written.iter().map(|path| path.to_string_lossy().into_owned()).collect();
        }
        if self.json {
            screen::print_json(&report)?;
        } else {
            self.show(&solvable, &report).print()?;
        }
        Ok(if report.right && report.strong { ExitCode::SUCCESS } else { FOUND_FAULT.into() })
    }

    fn show(&self, solvable: &Solvable<'_>, report: &Report) -> Screen {
        let mut screen = Screen::default();
        show_findings(&mut screen, report);
        show_coverage(&mut screen, report, &solvable.ranges().values[0].name);
        let is_built_in = solvable.task.extras.is_some();
        if is_built_in {
            show_mistakes(&mut screen, &report.mistakes);
        } else {
            screen.line(
                "\nKnown mistakes are tried only for a built-in problem under its own limits.",
            );
        }
        let aim = if is_built_in { "close every gap" } else { "reach more bounds" };
        let pairs = counted(report.written.len() as u64 / 2, "test");
        screen.line("");
        screen.line(match (&self.strengthen, report.strong) {
            (_, true) if !is_built_in => {
                let verdict = if report.right { "right" } else { "not right" };
                format!("The data is {verdict}. It has every bound and both outcomes.")
            }
            (_, true) if report.right => paint(GOOD, "The data is right and strong."),
            (_, true) => "The data is strong, but not right.".into(),
            (None, false) => {
                format!("The data is weak: --strengthen OUT_DIR writes tests that {aim}.")
            }
            (Some(target), false) => {
                format!("The data is weak. Wrote {pairs} to {}, to {aim}.", quote::path(target))
            }
        });
        screen
    }
}

fn show_coverage(screen: &mut Screen, report: &Report, size: &str) {
    let missing: Vec<&Witnessed> =
        report.classes.iter().filter(|class| class.file.is_none()).collect();
    let present = report.classes.len() - missing.len();
    let summary = match report.classes.len() {
        0 => String::new(),
        all => format!("{present} of {all} edge classes"),
    };
    heading(screen, "\nWhat does it cover?", missing.is_empty(), summary);
    for reach in &report.bounds {
        let seen =
            reach.least.zip(reach.greatest).map(|(least, most)| format!("{least} to {most}"));
        let missed = [(reach.min_reached, reach.min), (reach.max_reached, reach.max)];
        let missed: Vec<String> =
            missed.iter().filter(|end| !end.0).map(|end| end.1.to_string()).collect();
        let remark = if missed.is_empty() {
            "both bounds".into()
        } else {
            paint(BAD, format!("misses {}", missed.join(" and ")))
        };
        screen.row(
            MARGIN,
            &reach.variable,
            &format!("{}, {remark}", seen.as_deref().unwrap_or("none")),
        );
    }
    let outcomes = format!(
        "{} won and {} lost by the first player",
        grouped(report.wins),
        grouped(report.losses)
    );
    screen.row(
        MARGIN,
        "outcomes",
        &if report.wins.min(report.losses) == 0 { paint(BAD, outcomes) } else { outcomes },
    );

    let most = report.sizes.iter().map(|band| band.cases).max().unwrap_or(0).max(1);
    let width = report.sizes.last().map_or(0, |band| band.from.to_string().len());
    let band = |band: &SizeBand| {
        let bar = screen::bar(band.cases as f64 / most as f64, 30);
        format!("{:>width$}+ |{bar} {}\n", band.from, grouped(band.cases))
    };
    let sizes = format!("by {size}");
    screen.row(MARGIN, &sizes, &report.sizes.iter().map(band).collect::<String>());
    let present: Vec<&str> = report
        .classes
        .iter()
        .filter(|class| class.file.is_some())
        .map(|class| class.name)
        .collect();
    screen.wrapped(MARGIN, "present", &present.join(", "));
    let missing: Vec<&str> = missing.iter().map(|class| class.about).collect();
    screen.wrapped(MARGIN, "missing", &missing.join("; "));
}

fn heading(screen: &mut Screen, question: &str, is_good: bool, answer: String) {
    screen.line(format_args!(
        "{} {}",
        paint(HEADING, question),
        paint(if is_good { GOOD } else { BAD }, answer)
    ));
}

fn show_findings(screen: &mut Screen, report: &Report) {
    let size =
        format!("{}, {}", counted(report.inputs, "input"), counted(report.cases, "legal case"));
    let answer = match report.findings.len() as u64 {
        0 => format!("yes: {size}"),
        findings => format!("no: {} in {size}", counted(findings, "finding")),
    };
    heading(screen, "Is the data right?", report.right, answer);
    let place = |finding: &Finding| {
        let numbers: String =
            finding.line.iter().chain(&finding.column).map(|number| format!(":{number}")).collect();
        quote::visible(format!("{}{numbers}: {}", finding.file, finding.message).as_bytes())
    };
    let mut lines = report
        .findings
        .iter()
        .map(place)
        .chain(report.notes.iter().map(|note| format!("note: {}", place(note))));
    lines.by_ref().take(SHOWN_FINDINGS).for_each(|line| screen.line(format_args!("  {line}")));
    if let more @ 1.. = lines.count() {
        screen.line(format_args!("  and {more} more, which --json lists"));
    }
}

fn show_mistakes(screen: &mut Screen, mistakes: &[Witnessed]) {
    let survivors: Vec<&Witnessed> =
        mistakes.iter().filter(|mistake| mistake.file.is_none()).collect();
    let summary = format!("{} of {} known mistakes", survivors.len(), mistakes.len());
    heading(screen, "\nWhich wrong solutions would pass?", survivors.is_empty(), summary);
    let width = survivors.iter().map(|mistake| mistake.name.len()).max().unwrap_or(0);
    let survivor = |mistake: &&Witnessed| {
        let sampled = if mistake.sampled { " (tried on a sample)" } else { "" };
        format!("{:width$}  {}{sampled}\n", mistake.name, mistake.about)
    };
    screen.row(MARGIN, "survive", &survivors.iter().map(survivor).collect::<String>());

    let mut files: Vec<&String> =
        mistakes.iter().filter_map(|mistake| mistake.file.as_ref()).collect();
    files.sort();
    files.dedup();
    for (index, file) in files.into_iter().enumerate() {
        let exposed = mistakes.iter().filter(|mistake| mistake.file.as_ref() == Some(file));
        let names: Vec<&str> = exposed.map(|mistake| mistake.name).collect();
        let text = format!("{}: {}", quote::visible(file.as_bytes()), names.join(", "));
        screen.wrapped(MARGIN, if index == 0 { "exposed by" } else { "" }, &text);
    }
}
