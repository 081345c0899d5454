//! Lists with an ellipsis, such as `a_1, a_2, ..., a_n`.

use super::{Formula, Symbol};
use crate::statement::pattern::pattern;

/// The subscript that runs from one symbol to another.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    /// Which of the subscripts it is.
    pub position: usize,
    pub first: String,
    pub last: String,
}

impl Span {
    pub fn between(first: &Symbol, last: &Symbol) -> Option<Self> {
        let span = |position, first: &str, last: &str| {
            Some(Self { position, first: first.into(), last: last.into() })
        };
        match (&first.indices[..], &last.indices[..]) {
            // Two subscripts with nothing between, as in `a_{11}` and `a_{1n}`.
            ([first], [last]) if pattern!(r"^\w[01]$").is_match(first) && first != last => {
                let (row, column) = first.split_at(1);
                match (last.strip_prefix(row), last.strip_suffix(column)) {
                    (Some(last), _) if !last.is_empty() => span(0, column, last),
                    (_, Some(last)) => span(0, row, last),
                    _ => span(0, row, last.get(..1)?),
                }
            }
            (first, last) => {
                let position = first.iter().zip(last).position(|(a, b)| a != b)?;
                // In `a_{i_0}`, it is the inner subscript that runs.
                match (first[position].split_once('_'), last[position].split_once('_')) {
                    (Some(first), Some(last)) if first.0 == last.0 => span(
                        position,
                        first.1.trim_matches(['{', '}']),
                        last.1.trim_matches(['{', '}']),
                    ),
                    _ => span(position, &first[position], &last[position]),
                }
            }
        }
    }

    /// How many values it passes, as text.
    pub fn length(&self) -> String {
        let ((first, from), (last, to)) = (offset(&self.first), offset(&self.last));
        let (stem, plus) = match (first, last) {
            _ if first == last => return ((to - from).abs() + 1).to_string(),
            ("", _) => (last.to_owned(), to - from + 1),
            (_, "") => (first.to_owned(), from - to + 1),
            _ => (format!("{last}-({first})"), to - from + 1),
        };
        if plus == 0 { stem } else { format!("{stem}{plus:+}") }
    }

    pub fn start(&self) -> Option<i64> {
        self.first.parse::<i32>().ok().map(i64::from)
    }
}

/// `n-1` as `n` and -1.
fn offset(index: &str) -> (&str, i64) {
    let number = pattern!(r"(?:^|[+-])\d{1,9}$").find(index);
    number.map_or((index, 0), |it| (&index[..it.start()], it.as_str().parse().unwrap_or(0)))
}

/// The members of a list with an ellipsis. They are one symbol, or several that take turns.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// Without the subscript that runs.
    pub symbols: Vec<Symbol>,
    pub span: Span,
}

impl Run {
    /// The run that `before`, an ellipsis and `after` hold, and how many of each it takes in.
    pub fn around(before: &[&Symbol], after: &[&Symbol]) -> Option<(Self, usize, usize)> {
        let is_known =
            |it: &&&Symbol| !it.indices.is_empty() && before.iter().any(|old| old.base == it.base);
        let after = &after[..after.iter().take_while(is_known).count()];
        let is_member =
            |it: &&&Symbol| !it.indices.is_empty() && after.iter().any(|new| new.base == it.base);
        let before = &before[before.len() - before.iter().rev().take_while(is_member).count()..];
        let (first, others) = before.split_first()?;
        let width = 1 + others.iter().take_while(|it| it.base != first.base).count();
        let span = Span::between(first, after.iter().rfind(|it| it.base == first.base)?)?;
        let symbols = before[..width].iter().map(|it| it.without(span.position)).collect();
        Some((Self { symbols, span }, before.len(), after.len()))
    }

    pub fn length(&self) -> Option<Formula> {
        Formula::parse(&self.span.length())
    }
}
