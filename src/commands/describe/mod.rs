//! Drafts a description from samples.

mod answer;
mod choices;
mod draft;
mod layout;
mod names;
mod reading;
mod sample;
mod search;
mod survey;
#[cfg(test)]
mod tests;
mod words;

use std::io;

use crate::grammar::parse::GUESS_MARK;
use crate::text::quote;
use choices::Cost;
use draft::Draft;
use layout::{Entry, Layout, Passes};
use reading::{Reading, Stop};
pub use sample::Sample;
use search::{Attempt, Search};
use survey::Survey;
use words::Kind;

/// A layout that costs at most so much more than the best fits equally well.
const AS_GOOD: Cost = 4;
/// The most layouts that are read through whole samples.
const MAX_CONFIRMED: usize = 8;

#[derive(Debug, thiserror::Error)]
pub enum DescribeError {
    #[error("{0}")]
    NoFit(String),
    #[error("cannot read a temporary copy of a sample")]
    Copy(#[from] io::Error),
}

/// The start of the answer to one sample.
pub struct Answer {
    pub sample: usize,
    pub text: String,
    pub is_whole: bool,
}

/// A layout that reads all samples.
struct Fit {
    layout: Layout,
    survey: Survey,
    /// In each sample.
    cases: Vec<u64>,
}

/// The simplest description that fits all of `samples`.
pub fn describe(samples: &mut [Sample], answer: Option<&Answer>) -> Result<String, DescribeError> {
    let mut search = Search::new(samples);
    let Some(best) = next_fit(&mut search, samples, answer, None)? else {
        return Err(DescribeError::NoFit(how_far(search.furthest, samples)?));
    };
    let draft = Draft::new(&best.layout, &best.survey);
    let most = search.cost + AS_GOOD;
    let rival = next_fit(&mut search, samples, answer, Some(most))?;

    let mut text = String::new();
    if best.layout.skips_blanks {
        text += "# The samples' empty lines follow no rule, so this leaves them out.\n";
        text += "# Only `validate` minds them.\n";
    }
    text += &section("input:", "", draft.input());
    if let Some(rival) = rival {
        let lines = Draft::new(&rival.layout, &rival.survey).input();
        text +=
            &section("  # This layout fits equally well; the statement decides:", "#   ", lines);
    } else if best.could_be_rows() && answer.is_none() {
        text += "  # If the lines are rows of one case, write `repeat` for `cases`.\n";
    }
    let limits = draft.limits(best.cases.iter().copied().max().unwrap_or(1));
    let width = limits.iter().map(String::len).max().unwrap_or(0);
    let guesses = limits.iter().map(|limit| format!("{limit:width$}  {GUESS_MARK}")).collect();
    text += &section("limits:  # as seen in the samples; put in the statement's own", "", guesses);
    text += &section("  # These hold too, perhaps by chance:", "# ", draft.properties());
    if let Some(answer) = answer {
        let cases = best.cases[answer.sample].max(1);
        text += &section("output:", "", answer::settings(&answer.text, answer.is_whole, cases));
    }
    Ok(text)
}

fn section(heading: &str, margin: &str, lines: Vec<String>) -> String {
    let body: String = lines.iter().map(|line| format!("  {margin}{line}\n")).collect();
    if body.is_empty() { body } else { format!("{heading}\n{body}") }
}

/// The best layout or, given the `most` that it may cost, the next one.
fn next_fit(
    search: &mut Search,
    samples: &mut [Sample],
    answer: Option<&Answer>,
    most: Option<Cost>,
) -> io::Result<Option<Fit>> {
    for _ in 0..MAX_CONFIRMED {
        let Some(layout) = search.next(samples, most.unwrap_or(Cost::MAX)) else { break };
        match confirm(layout, samples)? {
            (fit, None) if fit.has_integer_lengths() && answer.is_none_or(|it| fit.suits(it)) => {
                return Ok(Some(fit));
            }
            // The layout goes on in a part that the search has not seen.
            (_, Some(failed)) if most.is_none() && samples[failed.sample].lengthen_start()? => {
                *search = Search::new(samples);
                return next_fit(search, samples, answer, most);
            }
            (_, attempt) => attempt.into_iter().for_each(|attempt| search.fail(attempt)),
        }
    }
    Ok(None)
}

/// Reads whole samples, and says where that stopped if it did.
fn confirm(layout: Layout, samples: &mut [Sample]) -> io::Result<(Fit, Option<Attempt>)> {
    let mut fit = Fit { survey: Survey::new(&layout), layout, cases: Vec::new() };
    for (index, sample) in samples.iter_mut().enumerate() {
        let mut reading = Reading::default();
        for page in sample.pages()? {
            let stop = reading.run(&fit.layout, &page?, &mut fit.survey);
            if !matches!(stop, Stop::PageEnd | Stop::End) {
                let attempt = Attempt { layout: fit.layout.clone(), sample: index, reading };
                return Ok((fit, Some(attempt)));
            }
        }
        fit.cases.push(reading.cases);
    }
    Ok((fit, None))
}

impl Fit {
    /// Whether `answer` has a line for each case. An empty one shows nothing.
    fn suits(&self, answer: &Answer) -> bool {
        let lines = answer.text.lines().count() as u64;
        !answer.is_whole || lines == 0 || lines >= self.cases[answer.sample]
    }

    /// Whether each case is one line after a count, as the rows of one case would be.
    fn could_be_rows(&self) -> bool {
        matches!(self.layout.cases(), Some((Passes::Cases(_), body))
            if matches!(self.layout.blocks[body].entries[..], [Entry::Line(_)]))
    }

    /// Reading does not show this for a length that some case never uses.
    fn has_integer_lengths(&self) -> bool {
        let columns = self.survey.columns.iter();
        let mut lengths = columns.filter(|it| self.layout.is_length(it.place.field));
        lengths.all(|it| matches!(it.words.kind(), Kind::Integer(span) if span.min >= 0))
    }
}

fn how_far(furthest: Option<Attempt>, samples: &mut [Sample]) -> io::Result<String> {
    let Some(Attempt { layout, sample, reading }) = furthest else {
        return Ok("no layout fits".into());
    };
    let Sample { name, lines, .. } = &samples[sample];
    let place = match reading.line {
        line if line >= *lines => format!("wants more lines than the {lines} of {name}"),
        line => format!("stops at line {} of {} in {name}", line + 1, quote::grouped(*lines)),
    };
    let (fit, _) = confirm(layout, samples)?;
    let input = section("", "", Draft::new(&fit.layout, &fit.survey).input());
    Ok(format!("no layout fits; the one that gets furthest {place}:{}", input.trim_end()))
}
