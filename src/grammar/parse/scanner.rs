//! The pieces of one line, and mistakes that point into it.

use super::Result;
use crate::grammar::Class;
use crate::text::quote::{brief, visible};

/// A fault in a description. It displays as `FILE:LINE:COLUMN: what to do`, the line and a caret.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Mistake(String);

impl Mistake {
    pub(super) fn unknown_group(source: &str, group: &str, groups: &[&str]) -> Self {
        let (group, groups) = (brief(group.as_bytes()), visible(groups.join(", ").as_bytes()));
        Self(format!("{source} has no group {group}; it has {groups}"))
    }
}

/// A byte offset in a numbered line.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    pub source: &'a str,
    pub number: usize,
    pub line: &'a str,
    pub at: usize,
}

impl<'a> Place<'a> {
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

/// Advice for an unknown word: the nearest of `known`, or all of them if none is near.
pub fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let short = |word: &str| word.chars().take(64).collect::<String>().to_lowercase();
    let distance = |other: &str| strsim::osa_distance(&short(word), &short(other));
    match known.iter().min_by_key(|other| distance(other)) {
        Some(nearest) if distance(nearest) <= word.len().div_ceil(2) => {
            format!("did you mean {nearest}?")
        }
        Some(_) => format!("expected one of {}", known[..known.len().min(12)].join(", ")),
        None => "no value is read before it".to_owned(),
    }
}

pub fn is_name_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Reads a line from left to right. Methods skip white space first, unless they say otherwise.
#[derive(Clone, Copy, Debug)]
pub struct Scanner<'a> {
    here: Place<'a>,
}

impl<'a> Scanner<'a> {
    pub fn new(place: Place<'a>) -> Self {
        Self { here: place }
    }

    /// What is left, with any white space before it.
    pub fn raw(&self) -> &'a str {
        &self.here.line[self.here.at..]
    }

    pub fn rest(&self) -> &'a str {
        self.raw().trim_start()
    }

    /// Where the next piece starts.
    pub fn place(&self) -> Place<'a> {
        Place { at: self.here.line.len() - self.rest().len(), ..self.here }
    }

    /// The text from `start` to the end of the last piece.
    pub fn since(&self, start: Place<'a>) -> &'a str {
        self.here.line.get(start.at..self.here.at).unwrap_or_default()
    }

    pub fn take(&mut self, len: usize) -> &'a str {
        let taken = &self.rest()[..len];
        if len > 0 {
            self.here.at = self.place().at + len;
        }
        taken
    }

    /// The longest run of characters that pass `test` and are not white space.
    pub fn run(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        self.take(rest.find(|c: char| c.is_whitespace() || !test(c)).unwrap_or(rest.len()))
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.rest().starts_with(text);
        self.take(if is_next { text.len() } else { 0 });
        is_next
    }

    /// The value of the first of `choices` whose text comes next.
    pub fn eat_any<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|(text, _)| self.eat(text)).map(|&(_, value)| value)
    }

    /// Takes `word` if it comes next as a whole name.
    pub fn eat_word(&mut self, word: &str) -> bool {
        let mut ahead = *self;
        ahead.name() == Some(word) && self.eat(word)
    }

    pub fn name(&mut self) -> Option<&'a str> {
        self.rest().starts_with(|c: char| c.is_ascii_alphabetic()).then(|| self.run(is_name_part))
    }

    /// Whether only a comment is left.
    pub fn is_done(&self) -> bool {
        self.rest().is_empty() || self.rest().starts_with('#')
    }

    /// A mistake at the next piece, which it quotes.
    pub fn unexpected(&self, advice: impl std::fmt::Display) -> Mistake {
        let found = match self.rest().split_whitespace().next() {
            Some(piece) if !self.is_done() => brief(piece.as_bytes()),
            _ => "the end of the line".to_owned(),
        };
        match self.rest().chars().next() {
            Some('“' | '”' | '‘' | '’' | '\'') => {
                self.place().mistake("write quotes as \"...\"")
            }
            _ => self.place().mistake(format!("found {found}; {advice}")),
        }
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(format!("expected \"{text}\""))) }
    }

    pub fn finish(&self, advice: &str) -> Result<()> {
        if self.is_done() { Ok(()) } else { Err(self.unexpected(advice)) }
    }

    /// Takes the characters up to `close`, each with whether a backslash came before it.
    fn delimited(&mut self, close: char, escapes: &str) -> Result<Vec<(char, bool)>> {
        let (start, mut found) = (self.place(), Vec::new());
        let mut characters = self.rest().char_indices().skip(1);
        while let Some((at, character)) = characters.next() {
            let here = Place { at: start.at + at, ..start };
            match character {
                _ if character == close => {
                    self.take(at + 1);
                    return Ok(found);
                }
                '\\' => match characters.next() {
                    Some((_, escaped)) if escapes.contains(escaped) => found.push((escaped, true)),
                    _ => {
                        return Err(here.mistake(format!(
                            "a backslash escapes only {escapes}; write \\\\ for one"
                        )));
                    }
                },
                _ if character.is_control() || character == '\u{feff}' => {
                    return Err(here.mistake("an invisible character; remove it"));
                }
                _ => found.push((character, false)),
            }
        }
        Err(start.mistake(format!("this is never closed; add {close}")))
    }

    /// The text between quotes, if a quote comes next.
    pub fn quoted(&mut self) -> Result<Option<String>> {
        if !self.rest().starts_with('"') {
            return Ok(None);
        }
        Ok(Some(self.delimited('"', "\"\\")?.into_iter().map(|(character, _)| character).collect()))
    }

    /// A class of characters, such as `[a-z.]`.
    pub fn class(&mut self) -> Result<Class> {
        let start = self.place();
        if !self.rest().starts_with('[') {
            return Err(self.unexpected("expected characters, as in [a-z]"));
        }
        let found = self.delimited(']', "]-\\[")?;
        let text = self.since(start);
        if self.raw().starts_with(['[', '+', '*', '{']) {
            return Err(self.unexpected(
                "a class stands for the whole string; limit its length with len(...)",
            ));
        }
        let (mut rest, mut ranges) = (&found[..], Vec::new());
        loop {
            let (first, last);
            (first, last, rest) = match *rest {
                [] => break,
                [(first, _), ('-', false), (last, _), ref rest @ ..] => (first, last, rest),
                [(only, _), ref rest @ ..] => (only, only, rest),
            };
            if !first.is_ascii() || !last.is_ascii() {
                return Err(
                    start.mistake("a class has only ASCII characters; list other words in {...}")
                );
            } else if first > last {
                let advice =
                    format!("write {last}-{first} for a range, or {first}\\-{last} for a minus");
                return Err(start.mistake(format!("a range runs upward; {advice}")));
            }
            ranges.push(first as u8..=last as u8);
        }
        match *found {
            [] => Err(start.mistake("an empty class; list the characters, as in [a-z]")),
            _ if found.windows(6).any(has_commas_or_quotes) => {
                Err(start.mistake("write ranges side by side, without commas or quotes, as in [a-zA-Z]"))
            }
            [('^', _), _, ..] => {
                Err(start.mistake("there is no negation; list the characters allowed, with any ^ after the first"))
            }
            _ => match as_interval(text) {
                Some((min, max)) => Err(start.mistake(format!(
                    "{text} would be a class of characters; for a range of numbers write {min} <= name <= {max}"
                ))),
                None => Ok(Class::of(|byte| ranges.iter().any(|range| range.contains(&byte)))),
            },
        }
    }
}

/// The ends of a class that is written as statements write an interval: `[1, n]`, `[1..9]`, `[0-10]`.
fn as_interval(class: &str) -> Option<(&str, &str)> {
    let inner = &class[1..class.len() - 1];
    let dashed = inner.split_once('-').filter(|(min, max)| {
        max.len() > 1 && [min, max].iter().all(|it| it.parse::<u64>().is_ok())
    });
    let (min, max) = inner.split_once(',').or(inner.split_once("..")).or(dashed)?;
    let is_end = |end: &str| {
        end.starts_with(is_name_part) && end.chars().all(|c| is_name_part(c) || "^*".contains(c))
    };
    (min.trim().parse::<i64>().is_ok() && is_end(max.trim())).then_some((min.trim(), max.trim()))
}

/// Whether six characters of a class are from the likes of `a-z, A-Z` or `'a'-'z'`.
fn has_commas_or_quotes(part: &[(char, bool)]) -> bool {
    let part: Vec<char> = part.iter().map(|it| it.0).collect();
    matches!(part[..], ['-', _, ',', ' ', _, '-'] | ['\'', _, '\'', '-', '\'', _])
}
