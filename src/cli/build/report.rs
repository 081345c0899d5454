//! A build's report, for people.

use std::path::Path;
use std::time::Duration;

use bytesize::ByteSize;
use serde_json::{Value, json};

use crate::cli::screen::{self, BAD, GOOD, HEADING, Screen, excerpt, paint};
use crate::commands::build::{ProgramResult, Report};
use crate::program::Verdict;
use crate::referee::Attempt;
use crate::text::quote::{self, counted, duration, visible};

const MARGIN: usize = 10;

pub fn show(report: &Report, output: &Path, time: Duration) -> Screen {
    let mut screen = Screen::default();
    screen.line(paint(HEADING, "Why is each test there?"));
    let names = Vec::from_iter(report.tests.iter().map(|it| short(&it.name)));
    let width = names.iter().map(|it| it.len()).max().unwrap_or(0);
    for (name, test) in names.iter().zip(&report.tests) {
        let size = ByteSize(test.bytes as u64).display().iec().to_string();
        screen.wrapped(
            width + 11,
            &format!("{name:width$}  {size:>9}"),
            &visible(test.reason.as_bytes()),
        );
    }

    screen.line(paint(HEADING, "\nHow do the programs fare?"));
    screen.wrapped(MARGIN, "mutants", &mutants(report));
    for result in &report.programs {
        let fate = match (result.verdict, &result.failed_test) {
            (Some(verdict), Some(test)) => format!("{} on {}", verdict.name(), short(test)),
            _ => "passes".into(),
        };
        let fate =
            paint(if result.should_pass == result.verdict.is_none() { GOOD } else { BAD }, fate);
        screen.row(
            MARGIN,
            if result.should_pass { "right" } else { "wrong" },
            &format!("{}: {fate}", result.program),
        );
    }
    let timed = |it: &ProgramResult, more| {
        format!("{}, {}{more} on {}", it.program, duration(it.seconds), short(&it.slowest_test))
    };
    report.slowest_right().iter().for_each(|it| screen.row(MARGIN, "slowest", &timed(it, "")));
    report
        .fastest_too_slow()
        .iter()
        .for_each(|it| screen.row(MARGIN, "too slow", &timed(it, " or more")));
    screen.wrapped(MARGIN, "time limit", &time_limit(report));

    screen.line("");
    let notes = report.left_open.iter().cloned().chain(screen::guesses(report.guessed_limits));
    notes.for_each(|it| screen.wrapped(MARGIN, "left open", &visible(it.as_bytes())));
    let written = format!(
        "Wrote {} to {} (from {}, seed {}, {}).",
        counted(report.tests.len() as u64, "test"),
        quote::path(output),
        counted(report.files_tried as u64, "file"),
        report.seed,
        duration(time.as_secs_f64())
    );
    screen.line(match report.uncaught() {
        0 => paint(GOOD, written),
        count => format!(
            "{written} {}",
            paint(
                BAD,
                format_args!(
                    "No test was found against {}.",
                    counted(count as u64, "wrong program")
                )
            )
        ),
    });
    screen
}

fn short(test: &str) -> &str {
    test.trim_start_matches("data/")
}

fn mutants(Report { mutants, .. }: &Report) -> String {
    let (made, wrong, killed) = (mutants.made, mutants.wrong, mutants.killed);
    let mut parts = vec![format!("the tests kill {killed} of {made}")];
    parts.extend(
        (wrong > killed).then(|| format!("more --tests would kill {} more", wrong - killed)),
    );
    parts.extend(
        (made > wrong)
            .then(|| format!("no input was found against {}, which may be right", made - wrong)),
    );
    match &mutants.none {
        Some(cause) => format!("none: {}", visible(cause.as_bytes())),
        None if made == 0 => "none".into(),
        None => parts.join("; "),
    }
}

fn time_limit(report: &Report) -> String {
    let derived = report.derived_time_limit.filter(|&it| it != report.time_limit);
    let derived =
        derived.map(|it| format!(" (problemtools and Kattis derive their own, about {it} s)"));
    let stated = format!("{} s in the package{}", report.time_limit, derived.unwrap_or_default());
    match report.suggested_time_limit {
        Some(limit) if limit == report.time_limit => {
            format!("{stated}, which suits these programs")
        }
        Some(limit) => format!("{stated}; {limit} s is suggested"),
        None if report.slowest_right().is_none() => stated,
        None => {
            format!("{stated}; no limit is well clear of both the right and the too-slow programs")
        }
    }
}

/// A program that should be right has failed.
pub fn failure(
    name: &str,
    gives_answers: bool,
    attempt: &Attempt,
    folder: Option<&Path>,
) -> Screen {
    let (mut screen, Attempt { input, answer, outcome, .. }) = (Screen::default(), attempt);
    let Some(failure) = &outcome.failure else { return screen };
    screen.line(format_args!(
        "{} {failure}",
        paint(BAD, format_args!("{name} should be right, but gets"))
    ));
    let line = failure.line.map_or(0, |it| it as usize - 1);
    screen.row(MARGIN, "input", &excerpt(input, 0));
    if matches!(failure.verdict, Verdict::WrongAnswer | Verdict::WrongFormat) {
        answer.iter().for_each(|it| screen.row(MARGIN, "expected", &excerpt(&it.text, line)));
        screen.row(MARGIN, "output", &excerpt(&outcome.stdout, line));
    }
    screen.row(MARGIN, "stderr", &screen::plain_excerpt(&outcome.stderr, usize::MAX));
    folder.iter().for_each(|it| screen.row(MARGIN, "saved", &quote::path(&it.join("failure.in"))));
    let hint = match failure.verdict {
        Verdict::TimeLimit => "Make it faster, or raise --time-limit.",
        Verdict::MemoryLimit => "Make it smaller, or raise --memory-limit.",
        Verdict::WrongAnswer | Verdict::WrongFormat if gives_answers => {
            "Its own answer does not pass: two runs differ, or the checker refuses it."
        }
        Verdict::WrongAnswer | Verdict::WrongFormat => {
            "It or the reference is wrong, or the description allows too much. If several answers are right, add --checker."
        }
        _ => "It is wrong, or the description allows too much.",
    };
    screen.line(format_args!("Nothing was written. {hint}"));
    screen
}

pub fn failure_json(name: &str, Attempt { outcome, .. }: &Attempt, folder: Option<&Path>) -> Value {
    let failure = outcome.failure.as_ref();
    json!({"failure": {
        "program": name,
        "verdict": outcome.verdict(),
        "detail": failure.map(|it| &it.detail),
        "input": folder.map(|it| quote::name(&it.join("failure.in"))),
    }})
}
