//! What `test` found: for people as it goes, or as JSON at the end.

use std::process::ExitCode;

use serde::Serialize;

use super::difference::difference;
use super::find::{Found, Place};
use crate::cli::common::{FOUND_FAULT, TROUBLE};
use crate::cli::programs::file_hint;
use crate::cli::screen::{self, BAD, GOOD, HEADING, Screen, excerpt, paint};
use crate::program::{Program, Verdict};
use crate::referee::{Attempt, Referee, RefereeError};
use crate::suite::is_in_group;
use crate::text::quote::{self, counted};

const MARGIN: usize = 8;
/// Later tests get their line and no more.
const MOST_DETAILED: usize = 10;
/// The most of each text that the JSON has.
const MOST_QUOTED: usize = 64 << 10;

/// The `--json` output, so its fields are a promise.
#[derive(Default, Serialize)]
struct Results {
    /// It is unknown if no test fails and some gives no verdict.
    passed: Option<bool>,
    tests: Vec<TestResult>,
    groups: Vec<GroupResult>,
    not_run: Vec<String>,
}

#[derive(Default, Serialize)]
struct TestResult {
    file: String,
    groups: Vec<String>,
    passed: Option<bool>,
    verdict: Option<Verdict>,
    detail: Option<String>,
    seconds: Option<f64>,
    memory_bytes: Option<u64>,
    /// These four are null for a test that is passed.
    input: Option<String>,
    expected: Option<String>,
    actual: Option<String>,
    stderr: Option<String>,
}

#[derive(Serialize)]
struct GroupResult {
    name: String,
    passed: Option<bool>,
    /// That of its first failure.
    verdict: Option<Verdict>,
    tests: u64,
    tests_passed: u64,
}

pub struct TestReport<'a> {
    found: &'a Found,
    solution: &'a Program,
    referee: Referee<'a>,
    is_json: bool,
    /// Of the column of names.
    width: usize,
    detailed: usize,
    results: Results,
}

impl<'a> TestReport<'a> {
    pub fn new(
        found: &'a Found,
        solution: &'a Program,
        referee: Referee<'a>,
        is_json: bool,
    ) -> Self {
        let widths = found.places.iter().map(|it| quote::path(&it.name).chars().count());
        let results = Results { not_run: found.problems.clone(), ..Results::default() };
        Self {
            found,
            solution,
            referee,
            is_json,
            width: widths.max().unwrap_or(0).min(50),
            detailed: 0,
            results,
        }
    }

    /// Takes the test with this index. An error says why it gives no verdict.
    pub fn add(&mut self, index: usize, attempt: anyhow::Result<Attempt>) -> anyhow::Result<()> {
        let (test, Place { root, name }) = (&self.found.tests[index], &self.found.places[index]);
        let described = self
            .referee
            .task
            .groups
            .iter()
            .map(|it| &it.0)
            .filter(|it| is_in_group(root, test, it));
        let groups = match test.rules.groups.is_empty() {
            true => described.cloned().collect(),
            false => test.rules.groups.clone(),
        };
        let known = attempt.as_ref().map_or_else(unknown, |it| self.result(it));
        let result = TestResult { file: quote::name(name), groups, ..known };
        if !self.is_json {
            let mut screen = Screen::default();
            let time = result.seconds.map(quote::duration).unwrap_or_default();
            let memory =
                result.seconds.map(|_| screen::memory(result.memory_bytes)).unwrap_or_default();
            let (name, width, word) =
                (quote::path(name), self.width, word(result.passed, result.verdict));
            screen.line(format!("{name:width$}  {word}  {time:>8}  {memory:>8}").trim_end());
            self.detailed += usize::from(result.passed != Some(true));
            if result.passed != Some(true) && self.detailed <= MOST_DETAILED {
                screen.row(MARGIN, "why", result.detail.as_deref().unwrap_or_default());
                match attempt.map_err(anyhow::Error::downcast) {
                    Ok(attempt) => self.show_texts(&mut screen, &attempt),
                    Err(Ok(RefereeError::Helper(fault))) => {
                        fault.dialogue.iter().for_each(|it| {
                            screen.row(MARGIN, "dialogue", &excerpt(it, usize::MAX))
                        });
                    }
                    Err(_) => {}
                }
            }
            screen.print()?;
        }
        self.results.tests.push(result);
        Ok(())
    }

    fn result(&self, Attempt { input, answer, outcome, is_judged }: &Attempt) -> TestResult {
        let passed =
            if outcome.failure.is_some() { Some(false) } else { is_judged.then_some(true) };
        let text = |bytes: &[u8]| {
            let start = String::from_utf8_lossy(&bytes[..bytes.len().min(MOST_QUOTED)]);
            (self.is_json && passed != Some(true)).then(|| start.into_owned())
        };
        let unjudged = || passed.is_none().then(|| "there is no answer to compare with".to_owned());
        TestResult {
            passed,
            verdict: outcome.verdict(),
            detail: outcome.failure.as_ref().map(|it| it.detail.clone()).or_else(unjudged),
            seconds: Some(outcome.usage.time().as_secs_f64()),
            memory_bytes: outcome.usage.memory,
            input: text(input).filter(|_| outcome.failure.is_some()),
            expected: answer.as_ref().and_then(|it| text(&it.text)),
            actual: text(&outcome.stdout),
            stderr: text(&outcome.stderr),
            ..TestResult::default()
        }
    }

    fn show_texts(&self, screen: &mut Screen, Attempt { input, answer, outcome, .. }: &Attempt) {
        let line = outcome.failure.as_ref().and_then(|it| it.line);
        if outcome.failure.is_some() {
            screen.row(MARGIN, "input", &excerpt(input, 0));
        }
        let is_about_output =
            matches!(outcome.verdict(), Some(Verdict::WrongAnswer | Verdict::WrongFormat));
        match (answer, line) {
            _ if self.referee.interactor.is_some() => {
                screen.row(MARGIN, "dialogue", &excerpt(&outcome.stdout, usize::MAX));
            }
            (Some(answer), Some(line)) => {
                screen.row(
                    MARGIN,
                    "diff",
                    &difference(&answer.text, &outcome.stdout, line as usize - 1),
                );
            }
            (Some(answer), None) if is_about_output => {
                screen.row(MARGIN, "expected", &excerpt(&answer.text, 0));
                screen.row(MARGIN, "output", &excerpt(&outcome.stdout, 0));
            }
            _ if outcome.failure.is_some() && outcome.stdout.is_empty() => {}
            _ => screen.row(MARGIN, "output", &excerpt(&outcome.stdout, 0)),
        }
        if !outcome.stderr.is_empty() {
            screen.row(MARGIN, "stderr", &excerpt(&outcome.stderr, usize::MAX));
        }
        let has_files = self.solution.files().has_any();
        let is_silent = outcome.stdout.is_empty()
            && (is_about_output || (has_files && outcome.failure.is_some()));
        if is_silent && self.detailed == 1 && self.referee.interactor.is_none() {
            screen.wrapped(MARGIN, "hint", &file_hint(self.solution));
        }
    }

    pub fn finish(mut self) -> anyhow::Result<ExitCode> {
        let Results { tests, groups, not_run, .. } = &mut self.results;
        let mut names = Vec::<&String>::new();
        for name in tests.iter().flat_map(|it| &it.groups) {
            names.extend((!names.contains(&name)).then_some(name));
        }
        *groups = Vec::from_iter(names.into_iter().map(|name| {
            summary(name, &Vec::from_iter(tests.iter().filter(|it| it.groups.contains(name))))
        }));
        let all = summary("", &Vec::from_iter(tests.iter()));
        self.results.passed = all.passed.filter(|&passed| !passed || not_run.is_empty());
        match self.is_json {
            true => screen::print_json(&self.results)?,
            false => self.conclusion(&all).print()?,
        }
        Ok(match self.results.passed {
            Some(true) => ExitCode::SUCCESS,
            Some(false) => FOUND_FAULT.into(),
            None => TROUBLE.into(),
        })
    }

    fn conclusion(&self, all: &GroupResult) -> Screen {
        let (Results { passed, tests, groups, not_run }, mut screen) =
            (&self.results, Screen::default());
        screen.line("");
        let shown = |it: &GroupResult| quote::visible(it.name.as_bytes());
        let width = groups.iter().map(|it| shown(it).chars().count()).max().unwrap_or(0);
        for group @ GroupResult { passed, verdict, tests, tests_passed, .. } in groups {
            let (name, word) = (shown(group), word(*passed, *verdict));
            screen.line(format_args!("group {name:width$}  {word}  {tests_passed} of {tests}"));
        }
        not_run.iter().for_each(|it| screen.line(format_args!("not run: {it}")));
        let count = |passed| tests.iter().filter(|it| it.passed == passed).count();
        let others = [(count(Some(false)), "failed"), (count(None), "not judged")];
        let others: String = others
            .iter()
            .filter(|it| it.0 > 0)
            .map(|(count, what)| format!(", {count} {what}"))
            .collect();
        let text = format!("{} of {} passed{others}", all.tests_passed, counted(all.tests, "test"));
        let seconds = tests.iter().filter_map(|it| it.seconds).fold(0.0, f64::max);
        let memory = tests.iter().filter_map(|it| it.memory_bytes).max();
        let memory =
            memory.map(|it| format!(" and {}", screen::memory(Some(it)))).unwrap_or_default();
        screen.line(format_args!(
            "{}; at most {}{memory}",
            paint(style(*passed), text),
            quote::duration(seconds)
        ));
        screen
    }
}

fn unknown(error: &anyhow::Error) -> TestResult {
    let more = match error.downcast_ref() {
        Some(RefereeError::Helper(fault)) => quote::last_lines(&fault.stderr) + fault.hint(),
        _ => String::new(),
    };
    TestResult { detail: Some(format!("{error:#}{more}")), ..TestResult::default() }
}

fn summary(name: &str, tests: &[&TestResult]) -> GroupResult {
    let verdict = tests.iter().find_map(|it| it.verdict);
    let tests_passed = tests.iter().filter(|it| it.passed == Some(true)).count();
    let passed =
        if verdict.is_some() { Some(false) } else { (tests_passed == tests.len()).then_some(true) };
    GroupResult {
        name: name.into(),
        passed,
        verdict,
        tests: tests.len() as u64,
        tests_passed: tests_passed as u64,
    }
}

fn style(passed: Option<bool>) -> anstyle::Style {
    passed.map_or(HEADING, |it| if it { GOOD } else { BAD })
}

fn word(passed: Option<bool>, verdict: Option<Verdict>) -> String {
    let word =
        verdict.map_or(if passed.is_some() { "passed" } else { "not judged" }, Verdict::name);
    paint(style(passed), format_args!("{word:14}"))
}
