//! The output rules that a sample's answer shows.

use super::words::decimal;
use crate::description::{OutputRule, Section};

/// The `output` section, unless it would be empty. `answer` may be cut short if it is not `is_whole`.
pub fn section<'a>(
    answer: &str,
    is_whole: bool,
    cases: u64,
) -> Option<Section<'a, OutputRule<'a>>> {
    let lines: Vec<&str> = answer.lines().map(str::trim).skip_while(|it| it.is_empty()).collect();
    let label = lines.first().and_then(|line| label(line, cases)).and_then(|label| {
        let starts = label_lines(&label, &lines);
        (starts.len() as u64 == cases || (!is_whole && starts.len() > 1)).then_some((label, starts))
    });
    let ends_blank = is_whole && lines.last() == Some(&"");
    let inner = &lines[..lines.iter().rposition(|it| !it.is_empty()).unwrap_or(0)];
    let has_gaps = match &label {
        Some((_, starts)) => starts[1..].iter().all(|&start| lines[start - 1].is_empty()),
        None => inner.iter().filter(|it| it.is_empty()).count() as u64 + 1 == cases,
    };
    let words = answer.split_ascii_whitespace();
    let decimals = words.filter_map(decimal).find(|it| it.1 > 0);

    let label = label.map(|(label, _)| OutputRule::Label(label));
    let blank = if ends_blank { OutputRule::BlankAfter } else { OutputRule::BlankBetween };
    let blank = (has_gaps && cases > 1).then_some(blank);
    let mut section = Section::new(label.into_iter().chain(blank).map(Into::into).collect());
    // Reals in an answer do not show that any error is allowed.
    section
        .below
        .extend(decimals.map(|_| "# tolerance = 1e-6  # if the statement allows one".into()));
    (!section.lines.is_empty() || !section.below.is_empty()).then_some(section)
}

/// The start of the first answer, up to the word with its number, if that could be a label.
fn label(line: &str, cases: u64) -> Option<String> {
    let (before, after) = line.split_at(line.find(|it: char| it.is_ascii_digit())?);
    let after =
        after.strip_prefix('1').filter(|it| !it.starts_with(|it: char| it.is_ascii_digit()))?;
    let marks = after.find(|it| !":.)]".contains(it)).unwrap_or(after.len());
    let marks = if after.starts_with(" :") { " :" } else { &after[..marks] };
    let label = format!("{before}{{}}{marks}");
    let is_text = |it: char| (it == ' ' || it.is_ascii_graphic()) && !"\"\\{}".contains(it);
    let is_evident =
        if cases > 1 { label != "{}" } else { marks.contains(':') && !before.is_empty() };
    let is_word = after[marks.len()..].chars().next().is_none_or(|next| next == ' ');
    (is_evident && is_word && before.len() < 40 && before.chars().all(is_text)).then_some(label)
}

/// The lines that start with the label of case 1, 2 and so on.
fn label_lines(label: &str, lines: &[&str]) -> Vec<usize> {
    let (mut starts, mut due) = (Vec::new(), label.replace("{}", "1"));
    for (index, line) in lines.iter().enumerate() {
        if line.strip_prefix(&due).is_some_and(|rest| rest.is_empty() || rest.starts_with(' ')) {
            starts.push(index);
            due = label.replace("{}", &(starts.len() + 1).to_string());
        }
    }
    starts
}
