//! One run of a user's program on one file, and its verdict.

use std::ffi::OsString;
use std::io::{self, Seek, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use bytesize::ByteSize;

use super::shrink::shrink;
use crate::judge::check::{Checker, Rules, check};
use crate::judge::suite::{Suite, TestFile};
use crate::os::process::{self, Run, Usage};
use crate::pipeline::Source;
use crate::text::lexer::BOM;

/// The most output: 1 MiB, or twice the right answer if that is more.
fn output_limit(file: &TestFile) -> u64 {
    (2 * file.answer.len() as u64).max(1 << 20)
}

/// What shrinking may spend. Counts keep it repeatable; the time is a backstop for slow programs.
const SHRINK_RUNS: u32 = 1_500;
const SHRINK_TIMEOUTS: u32 = 12;
const SHRINK_TIME: Duration = Duration::from_secs(15);

/// A way to fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    WrongAnswer,
    WrongFormat,
    RuntimeError,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::WrongAnswer => "wrong answer",
            Self::WrongFormat => "wrong format",
            Self::RuntimeError => "run-time error",
            Self::TimeLimit => "time limit",
            Self::MemoryLimit => "memory limit",
            Self::OutputLimit => "output limit",
        }
    }
}

#[derive(Debug)]
pub struct Failure {
    pub verdict: Verdict,
    pub detail: String,
    /// The index of the first wrong case, where the output shows it.
    pub case: Option<usize>,
}

impl Failure {
    fn new(verdict: Verdict, detail: String) -> Self {
        Self { verdict, detail, case: None }
    }
}

#[derive(Debug)]
pub struct Attempt {
    pub file: TestFile,
    pub run: Run,
    pub failure: Option<Failure>,
}

/// A program, and the terms that it is judged on.
#[derive(Clone)]
pub struct Contestant<'a> {
    pub suite: &'a Suite<'a>,
    /// The program and its arguments.
    pub command: Vec<OsString>,
    pub time_limit: Duration,
    pub memory_limit: u64,
    pub is_exact: bool,
}

impl Contestant<'_> {
    /// Runs the program on `file`. If `is_unwanted` turns true, the result means nothing.
    pub fn attempt(&self, file: TestFile, is_unwanted: impl Fn() -> bool) -> io::Result<Attempt> {
        // A file, as on a judge: a program that never reads it cannot block us.
        let mut input = tempfile::tempfile()?;
        input.write_all(&file.input)?;
        input.rewind()?;
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped());
        let must_stop = |usage: &Usage| self.broken_limit(usage, &file).is_some() || is_unwanted();
        let run = process::run(&mut command, output_limit(&file) as usize, must_stop)?;

        let crash = run.status.filter(|status| !status.success());
        let failure = self
            .broken_limit(&run.usage, &file)
            .or(crash.map(|status| {
                Failure::new(Verdict::RuntimeError, process::describe_status(status))
            }))
            .or_else(|| self.judge_output(&file, &run.stdout));
        Ok(Attempt { file, run, failure })
    }

    fn broken_limit(&self, usage: &Usage, file: &TestFile) -> Option<Failure> {
        let size = |bytes| ByteSize(bytes).display().iec();
        let limit = humantime::format_duration(self.time_limit);
        let backstop = self.time_limit.saturating_mul(2).saturating_add(Duration::from_secs(1));
        let (verdict, detail) = if usage.memory > Some(self.memory_limit) {
            (Verdict::MemoryLimit, format!("more than {} resident", size(self.memory_limit)))
        } else if usage.output > output_limit(file) {
            (Verdict::OutputLimit, format!("more than {} on stdout", size(output_limit(file))))
        } else if usage.cpu > Some(self.time_limit) {
            (Verdict::TimeLimit, format!("more than {limit} of CPU time"))
        } else if usage.wall > backstop {
            let backstop = humantime::format_duration(backstop);
            (Verdict::TimeLimit, format!("still running after {backstop} of wall-clock time"))
        } else {
            return None;
        };
        Some(Failure::new(verdict, detail))
    }

    fn judge_output(&self, file: &TestFile, output: &[u8]) -> Option<Failure> {
        if output == file.answer {
            return None;
        }
        let Suite { solvable, options, .. } = self.suite;
        let ignore_case = solvable.task.output.ignores_letter_case;
        let rules = Rules {
            exact_spacing: self.is_exact,
            ignore_case,
            skip_mark: true,
            ..Rules::default()
        };
        let (input, checker) =
            (Source::borrowed(&file.input[..]), Checker::new(output, rules, false));
        let checked = check(&solvable.reference(), input, options, checker, None);
        let (_, marks) = checked.expect("our own input is legal");
        let Some(mismatch) = marks.mismatches.into_iter().next() else {
            return broken_line(&file.answer, output.strip_prefix(BOM).unwrap_or(output));
        };
        Some(Failure {
            verdict: if marks.has_wrong_answer {
                Verdict::WrongAnswer
            } else {
                Verdict::WrongFormat
            },
            detail: mismatch.message,
            case: mismatch.case.map(|case| case as usize - 1),
        })
    }

    /// The smallest attempt found that fails with `verdict`, and whether the search was finished.
    pub fn shrink(&self, failed: Attempt, verdict: Verdict) -> io::Result<(Attempt, bool)> {
        // A smaller file must be clearly too slow, or it might not fail for the user.
        let strict = Self {
            time_limit: self.time_limit.saturating_add(self.time_limit / 5),
            ..self.clone()
        };
        let judge = if verdict == Verdict::TimeLimit { &strict } else { self };
        let (start, mut runs, mut timeouts) = (Instant::now(), 0, 0);
        let (cases, suspect) =
            (failed.file.cases.clone(), failed.failure.as_ref().and_then(|f| f.case));
        let (mut best, mut trouble) = (failed, None);
        let is_finished = shrink(self.suite, cases, suspect, |file| {
            if runs == SHRINK_RUNS || timeouts == SHRINK_TIMEOUTS || start.elapsed() > SHRINK_TIME {
                return None;
            }
            let attempt = judge.attempt(file, || false);
            let mut attempt = attempt.map_err(|error| trouble = Some(error)).ok()?;
            let found = attempt.failure.as_ref().map(|failure| failure.verdict);
            runs += 1;
            timeouts += u32::from(found == Some(Verdict::TimeLimit));
            if found == Some(verdict) {
                attempt.failure =
                    self.broken_limit(&attempt.run.usage, &attempt.file).or(attempt.failure);
                best = attempt;
            }
            Some(found == Some(verdict))
        });
        trouble.map_or(Ok((best, is_finished)), Err)
    }
}

/// Finds an answer that is split over lines, in output whose tokens are right.
///
/// A token checker lets that pass, but it is a known mistake in public solutions.
fn broken_line(answer: &[u8], output: &[u8]) -> Option<Failure> {
    let line_ends = |text: &[u8]| -> Vec<usize> {
        let tokens = |line: &[u8]| {
            line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).count()
        };
        let running_total = |total: &mut usize, line| {
            *total += tokens(line);
            Some(*total)
        };
        text.split(|&byte| byte == b'\n')
            .scan(0, running_total)
            .filter(|&total| total > 0)
            .collect()
    };
    let expected = line_ends(answer);
    let case = line_ends(output).iter().find_map(|end| expected.binary_search(end).err())?;
    let detail = format!(
        "case {}: a line break inside the answer, which only token checkers allow",
        case + 1
    );
    Some(Failure { verdict: Verdict::WrongFormat, detail, case: Some(case) })
}
