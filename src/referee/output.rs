//! Judges an output by the task's own rules, where there is no checker.

use std::io;

use super::Referee;
use crate::compare::{Checker, Rules};
use crate::grammar::output::{Blank, Output};
use crate::pipeline::{self, Options};
use crate::program::{Failure, Verdict};
use crate::source::Source;
use crate::split::quote_cases;
use crate::task::{Spacing, Task};
use crate::text::lexer::BOM;

impl Referee<'_> {
    pub(super) fn compare(
        &self,
        input: &[u8],
        output: &[u8],
        answer: &[u8],
    ) -> Result<Option<Failure>, pipeline::Error> {
        let Task { grammar, output: layout, .. } = self.task;
        let rules = Rules { skip_bom: true, ..self.matching.into() };
        if output == answer && !rules.has_nan(answer) {
            return Ok(None);
        }
        let mark = || -> io::Result<_> {
            let mut checker = Checker::new(Source::borrowed(output), rules, layout, false)?;
            checker.mark(answer)?;
            checker.finish()
        };
        let mut marks = mark().map_err(pipeline::Error::Read)?;
        if marks.mismatches.is_empty() {
            let output = output.strip_prefix(BOM).unwrap_or(output);
            return Ok(match self.matching.spacing {
                Spacing::LineBreaks => misplaced_line_break(answer, output, layout),
                Spacing::Lines => {
                    differing_line([answer, output].map(<[u8]>::trim_ascii_end), |it| {
                        rules.tokens(it).count()
                    })
                }
                Spacing::TrimmedLines => {
                    differing_line([answer, output].map(|it| without_end(it, b"\r\n")), |it| {
                        gaps(it.trim_ascii_end())
                    })
                }
                Spacing::ExactLines => {
                    let texts = [answer, output].map(|it| it.strip_suffix(b"\n").unwrap_or(it));
                    differing_line(texts, |it| gaps(without_end(it, b"\r")))
                }
                Spacing::Ignored | Spacing::Exact => None,
            });
        }
        let options = Options::alone();
        marks.quote_inputs(layout, |cases| match self.task.has_layout {
            true => quote_cases(grammar, Source::borrowed(input), &options, cases),
            false => Ok((u64::MAX, vec![String::new(); cases.len()])),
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

/// Finds a line that has another `shape`, in output whose tokens are right.
fn differing_line<'t, T: PartialEq>(
    texts: [&'t [u8]; 2],
    shape: impl Fn(&'t [u8]) -> T,
) -> Option<Failure> {
    let [expected, found] =
        texts.map(|it| it.split(|&byte| byte == b'\n').map(&shape).map(Some).chain([None]));
    let line = expected.zip(found).position(|(expected, found)| expected != found)? as u64 + 1;
    let detail =
        format!("line {line}: the tokens are right, but this judge also compares white space");
    Some(Failure { line: Some(line), ..Failure::new(Verdict::WrongFormat, detail) })
}

fn without_end<'t>(text: &'t [u8], bytes: &[u8]) -> &'t [u8] {
    &text[..text.iter().rposition(|it| !bytes.contains(it)).map_or(0, |last| last + 1)]
}

/// A line's white space, with an empty slice for each token.
fn gaps(line: &[u8]) -> Vec<&[u8]> {
    let runs = line.chunk_by(|a, b| a.is_ascii_whitespace() == b.is_ascii_whitespace());
    runs.map(|run| if run[0].is_ascii_whitespace() { run } else { &[] }).collect()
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
