//! Drafts a description from a statement, and keeps of that only what the samples confirm.
//!
//! `layouts` tries the ways in which `builder` reads an outline. Failing that, `alignment` lays its names over
//! a layout from the samples. `values` names the result, and `limits` tries each limit on the samples.

mod alignment;
mod aspects;
mod builder;
mod groups;
mod guesses;
mod layouts;
mod lengths;
mod limits;
#[cfg(test)]
mod tests;
mod trial;
mod values;

use super::draft::Draft;
use super::fit::Fit;
use super::sample::Sample;
use super::{DescribeError, answer, likeliest, note_on_empty_lines};
use crate::description::{Description, Section, input_text, parse};
use crate::statement::{Outline, StatedLimit, Statement, ValueId};
use trial::Trial;

/// The most characters of the statement in one comment.
const MAX_QUOTE: usize = 160;
const LAYOUT_IN_DOUBT: &str =
    "# check: the statement does not settle this layout, so the samples did.";
const UNCONFIRMED: &str =
    "# check: `validate` refuses a sample by this layout, so no limit was tried on one.";

/// A layout that fits the samples, and how it answers to an outline.
pub struct Match<'o> {
    pub fit: Fit,
    pub outline: &'o Outline,
    /// For each field, the outline's value.
    pub values: Vec<Option<ValueId>>,
    /// The values that are one string, where the outline has an array.
    pub joined: Vec<ValueId>,
    /// The samples do not have quite what the statement seems to say.
    pub is_doubtful: bool,
}

pub fn describe(samples: &mut [Sample], statement: &Statement) -> Result<String, DescribeError> {
    let outlines = statement.outlines();
    let mut found = match layouts::first_fit(&outlines, samples)? {
        Some(found) => found,
        None => {
            let (fit, _) = likeliest(samples, &|fit| alignment::cost(&outlines, fit))?;
            alignment::closest(&outlines, fit)
        }
    };
    let (names, findings) = values::name(&mut found, samples, statement);
    let draft = Draft::new(&found.fit, names);
    let mut input = Section::new(draft.input());
    input.heading.above.extend(found.is_doubtful.then(|| LAYOUT_IN_DOUBT.into()));
    input.heading.above.extend(note_on_empty_lines(&found.fit));
    let mut trial = Trial::new(&input_text(&input.lines), &draft, samples)?;
    input.heading.above.extend((!trial.can_confirm).then(|| UNCONFIRMED.into()));
    let limits =
        limits::choose(&mut trial, &draft, findings, statement.resources(), found.is_doubtful);
    let rules = with_output_rules(statement, &trial);
    let rules = parse("", &rules).ok().and_then(|it| it.output).map_or(Vec::new(), |it| it.lines);
    let answers = found.fit.answers(samples).map(|(answer, file)| (answer, file.cases));
    let output = answer::section(answers, rules);
    Ok(Description { input, limits: limits.sections(), output }.to_string())
}

/// A description that has the statement's output rules, for only a whole one can be parsed.
fn with_output_rules(statement: &Statement, trial: &Trial) -> String {
    let rules = statement.output_rules().into_iter().filter(|it| trial.takes_rule(&it.readings[0]));
    let lines = rules.map(|it| format!("  {}  {}\n", it.readings[0], comment(&it, false)));
    format!("input:\n  blank\noutput:\n{}", lines.collect::<String>())
}

/// What stands beside a line that the statement gave.
fn comment(limit: &StatedLimit, is_doubtful: bool) -> String {
    let mark = if is_doubtful || limit.is_doubtful { "check: " } else { "" };
    format!("# {mark}{}", quoted(&limit.words))
}

/// Nothing in it can end a comment, or act on a terminal.
fn quoted(words: &str) -> String {
    let safe = words.chars().map(|it| if it.is_ascii_graphic() { it } else { ' ' });
    let dots = if words.len() > MAX_QUOTE { "..." } else { "" };
    format!("\"{}{dots}\"", safe.take(MAX_QUOTE).collect::<String>())
}
