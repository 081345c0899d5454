//! `stonemill check`

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, anyhow, bail, ensure};

use super::common::{KATTIS_ACCEPT, KATTIS_REJECT, Protocol, Reading, Testset};
use super::common::{cannot_read, cannot_write, describe, judge_failure, name, open, tell};
use super::problem::{MoreLimits, ProblemArg};
use super::progress::Progress;
use crate::judge::check::{CheckError, Checker, Marks, Rules, answer_checker, check};
use crate::os::{Input, Output};
use crate::pipeline::Source;
use crate::text::quote::{self, counted, grouped};

/// Judge an output against answers computed from the input
#[derive(Debug, clap::Args)]
#[command(
    override_usage = "\
stonemill check [OPTIONS] <PROBLEM> <INPUT> <OUTPUT> [ANSWER [REPORT [-appes]]]
       stonemill check [OPTIONS] <PROBLEM> --protocol kattis <INPUT> <ANSWER> <FEEDBACK_DIR> [FLAGS] < OUTPUT",
    after_help = "\
Exit status: testlib 0 ok, 1 wrong answer, 2 wrong format, 3 the judge's fault;
kattis 42 accepted, 43 wrong, 3 the judge's fault.

Examples:
  stonemill check uva1567 01.in 01.out
  ./solution < big.in | stonemill check uva1567 big.in - --all"
)]
pub struct Args {
    #[command(flatten)]
    problem: ProblemArg,
    /// The files and flags, in the protocol's order; OUTPUT may be - for stdin
    #[arg(value_name = "ARG", required = true)]
    words: Vec<PathBuf>,
    /// Whose calling convention to use
    #[arg(long, default_value = "testlib")]
    protocol: Protocol,
    /// Count every wrong case, and show the first few
    #[arg(long)]
    all: bool,
    /// Compare bytes, not tokens
    #[arg(long)]
    exact: bool,
    /// Write REPORT as XML; testlib's spelling, -appes, also works
    #[arg(long)]
    appes: bool,
    #[command(flatten)]
    reading: Reading,
    /// Show no progress bar
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    limits: MoreLimits,
    #[command(flatten)]
    _testset: Testset,
}

/// Respells testlib's `-appes`, which clap would take for five short flags.
pub fn respell(word: OsString) -> OsString {
    if word.eq_ignore_ascii_case("-appes") { "--appes".into() } else { word }
}

#[derive(Clone, Copy, Debug)]
enum Outcome {
    Accepted,
    WrongAnswer,
    WrongFormat,
    JudgeFault,
}

impl Outcome {
    /// testlib's exit status, message prefix and XML name.
    fn in_testlib(self) -> (u8, &'static str, &'static str) {
        match self {
            Self::Accepted => (0, "ok", "accepted"),
            Self::WrongAnswer => (1, "wrong answer", "wrong-answer"),
            Self::WrongFormat => (2, "wrong output format", "presentation-error"),
            Self::JudgeFault => (3, "FAIL", "fail"),
        }
    }
}

/// The positional arguments, by meaning.
struct Call<'a> {
    input: &'a Path,
    output: &'a Path,
    answer: Option<&'a Path>,
    report: Option<PathBuf>,
    rules: Rules,
}

impl Args {
    pub fn run(self) -> ExitCode {
        let call = match self.call() {
            Ok(call) => call,
            Err(error) => return judge_failure(error),
        };
        let (outcome, message) =
            self.judge(&call).unwrap_or_else(|error| (Outcome::JudgeFault, format!("{error:#}")));
        if let Some(path) = &call.report
            && let Err(error) = Output::write_whole(path, self.report(outcome, &message).as_bytes())
        {
            return judge_failure(format_args!("{}: {error}", cannot_write(path)));
        }
        let (status, prefix, _) = outcome.in_testlib();
        tell(format_args!("{prefix} {message}"));
        ExitCode::from(match (self.protocol, outcome) {
            (Protocol::Testlib, _) | (_, Outcome::JudgeFault) => status,
            (Protocol::Kattis, Outcome::Accepted) => KATTIS_ACCEPT,
            (Protocol::Kattis, _) => KATTIS_REJECT,
        })
    }

    fn call(&self) -> anyhow::Result<Call<'_>> {
        let mut rules = Rules { exact_spacing: self.exact, ..Rules::default() };
        let call = match (self.protocol, &self.words[..]) {
            (Protocol::Testlib, [input, output, rest @ ..]) if rest.len() <= 2 => {
                ensure!(!self.appes || rest.len() == 2, "-appes needs a REPORT file");
                let (answer, report) = (rest.first().map(PathBuf::as_path), rest.get(1).cloned());
                Call { input, output, answer, report, rules: Rules { skip_mark: true, ..rules } }
            }
            (Protocol::Kattis, [input, answer, feedback, flags @ ..]) => {
                ensure!(!self.appes, "-appes belongs to the testlib protocol");
                (rules.ignore_case, rules.more_spaces) = (!self.exact, b"\x0b\x0c");
                for flag in flags {
                    match flag.to_str() {
                        Some("case_sensitive") => rules.ignore_case = false,
                        Some("space_change_sensitive") => rules.exact_spacing = true,
                        _ => bail!(
                            "unknown flag {}; expected case_sensitive or space_change_sensitive",
                            quote::path(flag)
                        ),
                    }
                }
                let report = Some(feedback.join("judgemessage.txt"));
                Call { input, output: Path::new("-"), answer: Some(answer), report, rules }
            }
            (Protocol::Testlib, _) => bail!("expected INPUT OUTPUT [ANSWER [REPORT [-appes]]]"),
            (Protocol::Kattis, _) => bail!("expected INPUT ANSWER FEEDBACK_DIR [FLAGS] < OUTPUT"),
        };
        let files = || [call.input, call.output].into_iter().chain(call.answer);
        ensure!(
            files().filter(|path| path.as_os_str() == "-").count() <= 1,
            "only one file can be stdin"
        );
        let is_report = |path: &Path| {
            let report = call.report.as_ref().filter(|report| report.is_file() && path.is_file());
            report.is_some_and(|report| same_file::is_same_file(report, path).unwrap_or(false))
        };
        ensure!(
            !files().any(is_report),
            "the report would overwrite one of the files being checked"
        );
        Ok(call)
    }

    fn judge(&self, call: &Call<'_>) -> anyhow::Result<(Outcome, String)> {
        let task = self.problem.name.load(self.limits.additions())?;
        let solvable = self.reading.tables.solvable(&task)?;
        let ignore_case =
            call.rules.ignore_case || (task.output.ignores_letter_case && !self.exact);
        let rules = Rules { ignore_case, ..call.rules };
        let input = open(call.input)?;
        let answer = call.answer.map(|path| answer_checker(Input::open(path)?.reader()?, rules));
        let output = Input::open(call.output).and_then(Input::reader);
        let output = output.and_then(|reader| Checker::new(reader, rules, self.all));

        let options = self.reading.options(&input);
        let progress = Progress::of_bytes(input.size(), !self.quiet);
        let source =
            input.reader_with(progress.counter()).with_context(|| cannot_read(call.input))?;
        let answer_path = call.answer.unwrap_or(call.input);
        match check(&solvable.reference(), Source::Owned(source), &options, output, answer) {
            Ok((cases, marks)) => Ok(self.verdict(cases, &marks)),
            Err(CheckError::ReadOutput(error)) => {
                Ok((Outcome::WrongFormat, format!("{}: {error}", cannot_read(call.output))))
            }
            Err(CheckError::Input(error)) => Err(describe(error, &task, call.input, call.output)),
            Err(CheckError::ReadAnswer(error)) => {
                Err(anyhow!(error).context(cannot_read(answer_path)))
            }
            Err(CheckError::WrongAnswerFile(mismatch)) => {
                bail!(
                    "the answer file {} is wrong: {}",
                    name(answer_path, "stdin"),
                    mismatch.message
                )
            }
        }
    }

    fn verdict(&self, cases: u64, marks: &Marks) -> (Outcome, String) {
        let Some(first) = marks.mismatches.first() else {
            return (Outcome::Accepted, counted(cases, "case"));
        };

        let outcome =
            if marks.has_wrong_answer { Outcome::WrongAnswer } else { Outcome::WrongFormat };
        if !self.all {
            return (outcome, first.message.clone());
        }
        let mismatches: String =
            marks.mismatches.iter().map(|mismatch| format!("\n  {}", mismatch.message)).collect();
        (
            outcome,
            format!(
                "{} of {} wrong{mismatches}",
                grouped(marks.wrong_cases),
                counted(cases, "case")
            ),
        )
    }

    fn report(&self, outcome: Outcome, message: &str) -> String {
        if !self.appes {
            return format!("{message}\n");
        }
        let (outcome, text) =
            (outcome.in_testlib().2, html_escape::encode_double_quoted_attribute(message));
        format!(
            "<?xml version=\"1.0\" encoding=\"utf-8\"?><result outcome = \"{outcome}\">{text}</result>\n"
        )
    }
}
