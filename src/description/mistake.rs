//! Places in a description, and mistakes that point at them.

use crate::text::quote::{brief, visible};

pub type Result<T> = std::result::Result<T, Mistake>;

/// A fault in a description. It displays as `FILE:LINE:COLUMN: what to do`, the line and a caret.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Mistake(String);

impl Mistake {
    pub fn unknown_group(source: &str, group: &str, groups: &[&str]) -> Self {
        let (group, groups) = (brief(group.as_bytes()), visible(groups.join(", ").as_bytes()));
        Self(format!("{source} has no group {group}; it has {groups}"))
    }
}

/// A byte offset in a numbered line.
#[derive(Clone, Copy, Debug, Default)]
pub struct SourcePlace<'a> {
    pub source: &'a str,
    pub number: usize,
    pub line: &'a str,
    pub at: usize,
}

/// All places are equal, so that trees compare by what they say.
impl PartialEq for SourcePlace<'_> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<'a> SourcePlace<'a> {
    pub fn start_of(source: &'a str, text: &'a str) -> Self {
        Self { source, number: 1, line: text.split(['\r', '\n']).next().unwrap_or_default(), at: 0 }
    }

    pub fn mistake(self, message: impl std::fmt::Display) -> Mistake {
        const SHOWN: usize = 60;
        let (before, after) = self.line.split_at(self.at);
        let column = before.chars().count();
        let show = |part: &str, skipped: usize| {
            let kept = part.chars().skip(skipped).take(SHOWN);
            visible(kept.map(|c| if c == '\t' { ' ' } else { c }).collect::<String>().as_bytes())
        };
        let dots = |is_cut: bool| if is_cut { "..." } else { "" };
        let before = dots(column > SHOWN).to_owned() + &show(before, column.saturating_sub(SHOWN));
        let after = show(after, 0) + dots(after.chars().count() > SHOWN);
        let (margin, message) = (before.chars().count(), visible(message.to_string().as_bytes()));
        let Self { source, number, .. } = self;
        Mistake(format!(
            "{source}:{number}:{}: {message}\n  {before}{after}\n  {:margin$}^",
            column + 1,
            ""
        ))
    }
}

/// The one of `known` that `word` may be a slip for.
pub fn nearest<'a>(word: &str, known: &[&'a str]) -> Option<&'a str> {
    let short = |word: &str| word.chars().take(64).collect::<String>().to_lowercase();
    let distance = |other: &str| strsim::osa_distance(&short(word), &short(other));
    let nearest = known.iter().copied().min_by_key(|other| distance(other));
    nearest.filter(|nearest| distance(nearest) <= word.len().div_ceil(2))
}

/// Advice for an unknown word: the nearest of `known`, or the first of them if none is near.
pub fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match nearest(word, &known) {
        Some(nearest) => format!("did you mean {nearest}?"),
        None if known.is_empty() => "no value is read before it".to_owned(),
        None => format!("expected one of {}", known[..known.len().min(12)].join(", ")),
    }
}
