//! Drafts a description from a statement, and keeps of that only what the samples confirm.
//!
//! `layouts` reads the statement's outline as a layout. Failing that, `alignment` lays its names over
//! a layout from the samples. `values` names the result, and `limits` tries each limit on the samples.

mod alignment;
mod aspects;
mod groups;
mod layouts;
mod limits;
#[cfg(test)]
mod tests;
mod trial;
mod values;

use std::collections::HashSet;

use super::draft::Draft;
use super::fit::Fit;
use super::sample::Sample;
use super::{DescribeError, answer, comments, likeliest, note_on_empty_lines};
use crate::description::{Description, Section, SourceLine, input_text, parse};
use crate::statement::{Outline, StatedLimit, Statement, ValueId};
use trial::Trial;

/// The most characters of the statement in one comment, and the most sentences that are listed.
const MAX_QUOTE: usize = 160;
const MAX_LISTED: usize = 40;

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
    if found.is_doubtful {
        input
            .heading
            .above
            .push("# check: the statement does not settle this layout, so the samples did.".into());
    }
    input.heading.above.extend(note_on_empty_lines(&found.fit));
    let mut trial = Trial::new(&input_text(&input.lines), &draft, samples)?;
    let lines =
        limits::choose(&mut trial, &draft, findings, statement.resources(), found.is_doubtful);
    let rules = Vec::from_iter(
        statement.output_rules().into_iter().filter(|it| trial.takes_rule(&it.readings[0])),
    );
    let rules = Vec::from_iter(
        rules.iter().map(|it| format!("  {}  {}\n", it.readings[0], comment(it, false))),
    );
    let rules = format!("input:\n  n\noutput:\n{}", rules.concat());
    let stated = parse("", &rules).ok().and_then(|it| it.output).map_or(Vec::new(), |it| it.lines);
    let answers = found.fit.answers(samples).map(|(answer, file)| (answer, file.cases));
    let output = answer::section(answers, stated);
    let mut limits = Vec::from_iter(lines.sections.iter().map(|(group, lines)| Section {
        heading: SourceLine::from(group.as_deref()),
        ..Section::new(lines.iter().filter_map(limits::LimitLine::parse).collect())
    }));
    let listed =
        |it: &[String]| Vec::from_iter(it.iter().take(MAX_LISTED).map(|it| format!("  {it}")));
    let mut seen = HashSet::new();
    let unread =
        Vec::from_iter(lines.unread.iter().filter(|it| seen.insert(*it)).map(|it| quoted(it)));
    limits[0].below =
        comments("check: a sample breaks these, so they are left out:", listed(&lines.broken));
    limits[0]
        .below
        .extend(comments("These look like limits, and were not understood:", listed(&unread)));
    limits.retain(|it| !it.lines.is_empty() || !it.below.is_empty());
    Ok(Description { input, limits, output }.to_string())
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
