//! Judges one program on one input, with the help of a game or of the user's other programs.

mod checker;
mod game;

use std::io::{self, Read};
use std::time::Duration;

pub use checker::ask_checker;

use crate::compare::{Checker, Rules};
use crate::grammar::output::{Blank, Output};
use crate::pipeline::{self, Options};
use crate::program::{Failure, Limits, Outcome, Program, ProgramError, Streams, Verdict};
use crate::source::{Source, decode};
use crate::split::quote_cases;
use crate::task::Task;
use crate::text::lexer::BOM;
pub use game::{GameOracle, TestFile};

/// The most output that is kept of a run whose right answer is not known.
const MOST_OUTPUT: u64 = 128 << 20;
/// How long a checker or a validator may take.
const HELPER_TIME: Duration = Duration::from_secs(60);

/// Why there is no verdict. None of these is the judged program's fault.
#[derive(Debug, thiserror::Error)]
pub enum RefereeError {
    #[error(transparent)]
    Program(#[from] ProgramError),
    #[error(transparent)]
    Game(#[from] pipeline::Error),
    #[error(transparent)]
    Helper(Box<HelperFault>),
}

/// A reference, checker or validator has failed on an input.
#[derive(Debug, thiserror::Error)]
#[error("the {role} {name} failed: {detail}")]
pub struct HelperFault {
    pub role: &'static str,
    name: String,
    detail: String,
    pub input: Vec<u8>,
    pub stderr: Vec<u8>,
    /// Whether it has answered a smaller file.
    pub managed_smaller: bool,
}

impl HelperFault {
    /// What the user can do about it, on a new line, or nothing.
    pub fn hint(&self) -> &'static str {
        match self.role {
            "checker" if self.detail.starts_with("exit status") => {
                "\n  hint: to say \"wrong\", a checker exits with status 1, as sys.exit(1) does; \
                 a failed assert or an exception is its own fault"
            }
            "reference" if self.managed_smaller => SMALLER_INPUTS,
            _ => "",
        }
    }
}

/// The hint for a reference that fails only on large inputs.
pub const SMALLER_INPUTS: &str =
    "\n  hint: if it is made for small inputs, add a limit, as in --limit 'n <= 100'";

fn helper_fault(
    role: &'static str,
    program: &Program,
    outcome: Outcome,
    input: &[u8],
) -> RefereeError {
    let detail = outcome.failure.map(|failure| failure.detail).unwrap_or_default();
    let (name, input, stderr) = (program.name.clone(), input.to_vec(), outcome.stderr);
    RefereeError::Helper(Box::new(HelperFault {
        role,
        name,
        detail,
        input,
        stderr,
        managed_smaller: false,
    }))
}

/// Who knows the right answers.
#[derive(Clone, Copy)]
pub enum Answerer<'a> {
    Nobody,
    Game(&'a GameOracle<'a>),
    Program(&'a Program),
}

/// Which differences in white space count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    Ignored,
    LineBreaks,
    Exact,
}

#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub text: Vec<u8>,
    /// What the reference took.
    pub time: Duration,
    /// How many cases of a game the first player loses.
    pub losses: u64,
}

#[derive(Clone, Debug)]
pub struct Attempt {
    pub input: Vec<u8>,
    pub answer: Option<Answer>,
    pub outcome: Outcome,
}

#[derive(Clone, Copy)]
pub struct Referee<'a> {
    pub task: &'a Task,
    pub answerer: Answerer<'a>,
    pub checker: Option<&'a Program>,
    pub validator: Option<&'a Program>,
    pub spacing: Spacing,
    /// Whether letter case is ignored even if the description does not say so.
    pub ignores_case: bool,
    pub time_limit: Duration,
    pub memory_limit: u64,
}

impl<'a> Referee<'a> {
    /// On the task's own terms, with no programs.
    pub fn new(task: &'a Task, game: Option<&'a GameOracle<'a>>) -> Self {
        Self {
            task,
            answerer: game.map_or(Answerer::Nobody, Answerer::Game),
            checker: None,
            validator: None,
            spacing: Spacing::Ignored,
            ignores_case: false,
            time_limit: task.time_limit,
            memory_limit: task.memory_limit,
        }
    }

    pub fn limits(&self) -> Limits {
        Limits { memory: Some(self.memory_limit), ..Limits::default() }.with_time(self.time_limit)
    }

    /// Whether an output is judged, given whether its answer is known.
    pub fn judges(&self, answer: Option<&Answer>) -> bool {
        answer.is_some() || (self.checker.is_some() && matches!(self.answerer, Answerer::Nobody))
    }

    /// Whether the user's validator, if any, takes `input`. A failed assertion is a refusal too.
    pub fn admits(&self, input: &[u8]) -> Result<bool, RefereeError> {
        let Some(validator) = self.validator else { return Ok(true) };
        let outcome = validator.run(Streams::reading(input)?, helper_limits(), || false)?;
        match outcome.verdict() {
            _ if outcome.never_started && !matches!(outcome.code, Some(42 | 43)) => {
                Err(validator.not_started(&outcome).into())
            }
            None | Some(Verdict::RuntimeError) => Ok(matches!(outcome.code, Some(0 | 42))),
            _ => Err(helper_fault("validator", validator, outcome, input)),
        }
    }

    /// The right answer, unless nobody knows it or the reference needs more than `patience`.
    pub fn answer(
        &self,
        input: &[u8],
        patience: Duration,
        is_unwanted: impl Fn() -> bool,
    ) -> Result<Option<Answer>, RefereeError> {
        let reference = match self.answerer {
            Answerer::Nobody => return Ok(None),
            Answerer::Game(game) => {
                let file = game.answer(input.to_vec())?;
                return Ok(Some(Answer {
                    text: file.answer,
                    losses: file.losses,
                    ..Answer::default()
                }));
            }
            Answerer::Program(reference) => reference,
        };
        let memory = Some(self.memory_limit.saturating_mul(4).max(1 << 30));
        let limits = Limits { memory, ..helper_limits() }.with_time(patience);
        let outcome = reference.run(Streams::reading(input)?, limits, is_unwanted)?;
        if outcome.verdict() == Some(Verdict::RuntimeError) {
            return Err(helper_fault("reference", reference, outcome, input));
        }
        let mut text = Vec::new();
        decode(&outcome.stdout[..]).read_to_end(&mut text).map_err(pipeline::Error::Read)?;
        Ok((outcome.code == Some(0)).then(|| Answer {
            text,
            time: outcome.usage.time(),
            losses: 0,
        }))
    }

    /// Runs `solution` and judges it. If `is_unwanted` turns true, the result means nothing.
    pub fn attempt(
        &self,
        solution: &Program,
        input: Vec<u8>,
        answer: Option<Answer>,
        limits: Limits,
        is_unwanted: impl Fn() -> bool,
    ) -> Result<Attempt, RefereeError> {
        let known = answer.as_ref().filter(|_| self.checker.is_none());
        let output = known.map_or(MOST_OUTPUT, |it| (2 * it.text.len() as u64).max(1 << 20));
        // A real may have any number of digits.
        let output = Some(output * if self.task.output.tolerance.is_some() { 4 } else { 1 });
        let mut outcome =
            solution.run(Streams::reading(&input)?, Limits { output, ..limits }, is_unwanted)?;
        if outcome.code == Some(0) && self.judges(answer.as_ref()) {
            let expected = answer.as_ref().map(|answer| &answer.text[..]);
            outcome.failure = match self.checker {
                Some(checker) => ask_checker(checker, &input, &outcome.stdout, expected)?,
                None => self.compare(&input, &outcome.stdout, expected.unwrap_or_default())?,
            };
        }
        Ok(Attempt { input, answer, outcome })
    }

    fn compare(
        &self,
        input: &[u8],
        output: &[u8],
        answer: &[u8],
    ) -> Result<Option<Failure>, pipeline::Error> {
        let (Task { grammar, output: layout, .. }, is_exact) =
            (self.task, self.spacing == Spacing::Exact);
        let rules = Rules { skip_bom: true, ignore_case: self.ignores_case, ..Rules::default() }
            .for_problem(layout, is_exact);
        if output == answer && !rules.has_nan(answer) {
            return Ok(None);
        }
        let mark = || -> io::Result<_> {
            let mut checker = Checker::new(output, rules, layout, false)?;
            checker.mark(answer)?;
            checker.finish()
        };
        let mut marks = mark().map_err(pipeline::Error::Read)?;
        if marks.mismatches.is_empty() {
            let output = output.strip_prefix(BOM).unwrap_or(output);
            let checks_lines = self.spacing == Spacing::LineBreaks;
            return Ok(checks_lines
                .then(|| misplaced_line_break(answer, output, layout))
                .flatten());
        }
        let options = Options::alone();
        marks.quote_inputs(layout, |cases| {
            quote_cases(grammar, Source::borrowed(input), &options, cases)
        })?;
        let verdict =
            if marks.has_wrong_answer { Verdict::WrongAnswer } else { Verdict::WrongFormat };
        let first = &marks.mismatches[0];
        Ok(Some(Failure {
            verdict,
            detail: first.to_string(),
            case: first.case,
            line: Some(first.line),
        }))
    }
}

fn helper_limits() -> Limits {
    Limits { output: Some(MOST_OUTPUT), ..Limits::default() }.with_time(HELPER_TIME)
}

/// Finds a line break too many or too few, in output whose tokens are right.
///
/// A token checker lets that pass, but many judges do not. Empty lines count only if the
/// description asks for them and the answer has them.
fn misplaced_line_break(answer: &[u8], output: &[u8], layout: &Output) -> Option<Failure> {
    fn lines(text: &[u8]) -> impl Iterator<Item = (usize, u64)> {
        let tokens = |line: &[u8]| Rules::default().tokens(line).count();
        text.split_inclusive(|&byte| byte == b'\n').map(tokens).zip(1..)
    }
    let counts_empty = layout.blank != Blank::Nowhere && lines(answer).any(|line| line.0 == 0);
    let [mut expected, mut found] =
        [answer, output].map(|it| lines(it).filter(move |it| counts_empty || it.0 > 0));
    let (fault, line) = loop {
        match (expected.next(), found.next()) {
            (None, None) => return None,
            (Some((wanted, _)), Some((given, _))) if wanted == given => {}
            (Some((0, line)), None) | (Some((0, _)), Some((_, line))) => {
                break ("an empty line is missing", line);
            }
            (None, Some((_, line))) | (_, Some((0, line))) => {
                break ("an empty line too many", line);
            }
            (Some((wanted, _)), Some((given, line))) if given < wanted => {
                break ("a line break inside the answer", line);
            }
            (_, Some((_, line))) | (Some((_, line)), None) => {
                break ("a line break is missing", line);
            }
        }
    };
    let detail = format!("line {line}: {fault}, which only token checkers allow");
    Some(Failure { line: Some(line), ..Failure::new(Verdict::WrongFormat, detail) })
}
