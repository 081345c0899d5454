//! Drafts a description from samples.
//!
//! `search` proposes layouts, `fit` confirms one on the samples, `doubt` weighs what that showed,
//! and `ranking` drives those three. `names`, `draft`, `limits` and `answer` write the result.
//! `stated` starts from a statement instead, and falls back on those.

mod answer;
mod choices;
mod columns;
mod doubt;
mod draft;
mod fit;
mod layout;
mod limits;
mod names;
mod ranking;
mod reading;
mod sample;
mod search;
mod stated;
#[cfg(test)]
mod tests;
mod words;

use std::fmt::Display;
use std::io;

use crate::description::{
    Claim, Constraint, Description, GUESS_MARK, Section, SourceLine, input_text,
};
use crate::text::quote;
pub use answer::Answer;
use choices::Cost;
use draft::Draft;
use fit::Fit;
use ranking::Ranking;
pub use sample::Sample;
use search::LayoutChoice;
pub use stated::describe as describe_stated;

#[derive(Debug, thiserror::Error)]
pub enum DescribeError {
    #[error("{0}")]
    NoFit(String),
    #[error("cannot read a temporary copy of a sample")]
    Copy(#[from] io::Error),
}

/// The likeliest description that fits all of `samples`.
pub fn describe(samples: &mut [Sample]) -> Result<String, DescribeError> {
    let (best, second) = likeliest(samples, &|_| 0)?;
    let draft = named(&best, samples);
    let mut input = Section::new(draft.input());
    input.heading.above = note_on_empty_lines(&best);
    if let Some(second) = second {
        let text = input_text(&named(&second, samples).input());
        input.below = comments("This layout fits too; the statement decides:", text.lines());
    }
    let mut limits = Section::new(draft.seen_limits().into_iter().map(guess).collect());
    limits.heading.beside = Some("# as seen in the samples; put in the statement's own".into());
    limits.below = comments("These hold too, perhaps by chance:", draft.chance_limits());
    let limits = if limits.lines.is_empty() { Vec::new() } else { vec![limits] };
    let answers = best.answers(samples).map(|(answer, file)| (answer, file.cases));
    Ok(Description { input, limits, output: answer::section(answers, Vec::new()) }.to_string())
}

/// The best layout and perhaps a close second, with `objection` added to the cost of each.
fn likeliest(
    samples: &mut [Sample],
    objection: &dyn Fn(&Fit) -> Cost,
) -> Result<(Fit, Option<Fit>), DescribeError> {
    match ranking::rank(samples, objection)? {
        Ranking::Found { best, second } => Ok((best, second)),
        Ranking::NoFit { furthest } => Err(DescribeError::NoFit(how_far(furthest, samples)?)),
    }
}

fn named<'a>(fit: &'a Fit, samples: &[Sample]) -> Draft<'a> {
    Draft::new(fit, names::choose(fit, samples))
}

/// Says so if the samples differ from the layout in their empty lines.
fn note_on_empty_lines(fit: &Fit) -> Vec<String> {
    let difference = if fit.layout.skips_blanks {
        "# The samples' empty lines follow no rule, so this leaves them out."
    } else if fit.files.iter().any(|file| file.ends_early) {
        "# A sample seems to have lost an empty line at its end."
    } else {
        return Vec::new();
    };
    vec![difference.into(), "# Only `validate` minds empty lines.".into()]
}

fn guess(claim: Claim<'_>) -> SourceLine<'_, Constraint<'_>> {
    SourceLine { beside: Some(GUESS_MARK.into()), ..Constraint::from(claim).into() }
}

/// `lines` as comments, under a heading if there are any.
fn comments(heading: &str, lines: impl IntoIterator<Item = impl Display>) -> Vec<String> {
    let lines: Vec<String> = lines.into_iter().map(|line| format!("# {line}")).collect();
    lines.first().map(|_| format!("# {heading}")).into_iter().chain(lines).collect()
}

fn how_far(furthest: Option<LayoutChoice>, samples: &mut [Sample]) -> io::Result<String> {
    let Some(LayoutChoice { layout, sample, reading }) = furthest else {
        return Ok("no layout fits".into());
    };
    let (name, lines) = (&samples[sample].name, samples[sample].lines.filled);
    let place = match reading.line {
        line if line >= lines => format!("wants more lines than the {lines} of {name}"),
        line => format!("stops at line {} of {} in {name}", line + 1, quote::grouped(lines)),
    };
    let (fit, _) = fit::confirm(layout, samples)?;
    let input = format!("\n{}", input_text(&named(&fit, samples).input()));
    Ok(format!("no layout fits; the one that gets furthest {place}:{}", input.trim_end()))
}
