//! What speaks against a layout that fits, beyond its shape: the answers, and the values it read.

use std::ops::Range;
use std::rc::Rc;

use super::choices::Cost;
use super::columns::{Regularity, SeenColumn};
use super::fit::Fit;
use super::layout::{Field, LayoutEntry, LayoutItem, Length, Looping};
use super::sample::Sample;
use super::words::{WordKind, integer};

/// What the answers say of the number of cases that a layout finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Support {
    /// Their labels count as many.
    Labels,
    /// They have as many lines, or so many for each.
    Lines,
    /// They have more lines, in no clear proportion.
    Unclear,
    NoAnswer,
    /// Their labels count otherwise, or they have too few lines.
    Against,
}

pub fn doubt(fit: &Fit, samples: &[Sample]) -> Cost {
    let of_values: Cost = fit.columns.by_field.iter().map(|it| of_column(fit, it)).sum();
    let of_ends = if fit.files.iter().any(|file| file.ends_early) { 12 } else { 0 };
    of_cases(fit, samples) + of_first_line(fit) + of_keys(fit) + of_values + of_ends
}

fn of_cases(fit: &Fit, samples: &[Sample]) -> Cost {
    let support = support(fit, samples);
    let Some((looping, _)) = fit.layout.cases() else {
        let is_explained = || (0..fit.layout.fields).any(|it| fit.counts_answer_lines(it, samples));
        return match support {
            Support::Against => 100,
            Support::Labels => 40,
            Support::Unclear if !is_explained() => 6,
            _ => 0,
        };
    };
    let body = fit.layout.case();
    let is_one_line = matches!(body, [LayoutEntry::Line(_)]);
    let has_sizes = body.iter().any(|entry| entry.lengths().next().is_some());
    let is_ever_many = fit.files.iter().any(|file| file.cases > 1);
    // A statement has little need of a second sample if the first can hold many cases.
    let several = if samples.len() > 1 { 10 } else { 0 };
    match (support, looping) {
        (Support::Labels, _) => 0,
        (Support::Against, _) => 100,
        (_, Looping::CasesUntilEnd) if !is_ever_many => 100,
        (Support::Lines, Looping::CasesUntilEnd) => 16 + 3 * several,
        (Support::NoAnswer, Looping::CasesUntilEnd) => 60 + 3 * several,
        (_, Looping::CasesUntilEnd) => 90,
        (_, Looping::CasesUntil(_)) if !is_ever_many && has_sizes => 24,
        _ if !is_ever_many => {
            if has_sizes {
                40
            } else {
                54
            }
        }
        // Such cases look just like the rows of one case.
        (_, Looping::Cases(_)) if is_one_line => 30 + several,
        (Support::Lines, _) => 0,
        _ => 6 + several,
    }
}

fn support(fit: &Fit, samples: &[Sample]) -> Support {
    let answers = fit.answers(samples).map(|(answer, file)| (answer, file.cases));
    let labels = answers.clone().filter_map(|(answer, cases)| Some((answer.labels?, cases)));
    let lines = answers.filter_map(|(answer, cases)| Some((answer.lines?, cases)));
    let is_in_step = |each| lines.clone().all(|(lines, cases)| lines == each * cases);
    if labels.clone().any(|(labels, cases)| labels != cases)
        || lines.clone().any(|(lines, cases)| lines < cases)
    {
        Support::Against
    } else if labels.count() > 0 {
        Support::Labels
    } else if lines.clone().count() == 0 {
        Support::NoAnswer
    } else if (1..=2).any(is_in_step) {
        Support::Lines
    } else {
        Support::Unclear
    }
}

/// A number alone on the first line is nearly always the size of something that follows.
fn of_first_line(fit: &Fit) -> Cost {
    let is_idle = |field: Field| {
        !fit.is_size(field)
            && matches!(fit.columns.by_field[field].words.kind(), WordKind::Integer(_))
    };
    match fit.layout.case() {
        [first, _, ..] if matches!(first.items(), &[LayoutItem::Value(it)] if is_idle(it)) => 12,
        _ => 0,
    }
}

/// Any small number can pass for the kind of a query, but real kinds are in a row and come again.
fn of_keys(fit: &Fit) -> Cost {
    let of_one = |lines: &[(Rc<str>, Range<Field>)]| {
        let numbered = lines.iter().filter_map(|(key, fields)| Some((integer(key)?, fields)));
        let seen = |fields: &Range<Field>| fit.columns.by_field[fields.clone()].first();
        let rare = numbered.clone().filter(|it| seen(it.1).is_none_or(|it| it.words.count < 2));
        let strays = numbered.filter(|it| it.0 > lines.len() as i64);
        6 * rare.count() + 16 * strays.count()
    };
    let entries = fit.layout.blocks.iter().flat_map(|block| &block.entries);
    entries.map(|entry| if let LayoutEntry::OneOf(lines) = entry { of_one(lines) } else { 0 }).sum()
}

fn of_column(fit: &Fit, column: &SeenColumn) -> Cost {
    let mixed = if column.words.is_mixed() { 20 } else { 0 };
    mixed + of_array(fit, column) + of_rows(fit, column)
}

/// A short array whose length never changes may be just so many values.
fn of_array(fit: &Fit, column: &SeenColumn) -> Cost {
    let Some(Length::Linear { field, .. }) = column.place.array else { return 0 };
    let size = &fit.columns.by_field[field];
    let WordKind::Integer(span) = size.words.kind() else { return 0 };
    if span.min < span.max || span.max > 4 {
        return 0;
    }
    match column.place.repeat {
        // A table's height comes just before its width.
        Some(Length::Linear { field: rows, .. }) if rows > field => 12,
        Some(Length::Linear { field: rows, .. })
            if rows + 1 == field && size.place.column() > 0 =>
        {
            0
        }
        _ if size.place.first == column.place.first => 8,
        _ => 3 * size.words.count.saturating_sub(1).min(3) as Cost,
    }
}

/// For the first column of rows that could be a graph's edges.
fn of_rows(fit: &Fit, from: &SeenColumn) -> Cost {
    let columns = &fit.columns.by_field;
    let (Some(Length::Linear { times: 1, field: count, plus }), Some(to)) =
        (from.place.repeat, columns.get(from.place.field + 1).filter(|it| it.place.column() == 1))
    else {
        return 0;
    };
    let are_vertices = [from, to].iter().all(|it| it.place.array.is_none() && it.is_within(count));
    let has_later_twin = columns.get(count + 1).is_some_and(|next| {
        next.place.column() > 0 && next.equals(count) && !fit.layout.is_length(next.place.field)
    });
    match plus {
        -1 if !matches!(from.properties.first(), Some(Regularity::Tree { .. })) => 6,
        // With as many edges as vertices, it is the second number that counts the rows.
        0 if are_vertices && has_later_twin => 4,
        _ => 0,
    }
}
