//! The pieces of one line.

use crate::description::{CharacterSet, Mistake, Result, SourcePlace};
use crate::text::quote::brief;

pub fn is_name_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// What may follow the last piece of a text: white space, and the DOS end mark.
pub fn is_padding(character: char) -> bool {
    character == '\x1a' || character.is_whitespace()
}

/// Reads a line from left to right. Methods skip white space first, unless they say otherwise.
#[derive(Clone, Copy, Debug)]
pub struct Scanner<'a> {
    here: SourcePlace<'a>,
}

impl<'a> Scanner<'a> {
    pub fn new(place: SourcePlace<'a>) -> Self {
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
    pub fn place(&self) -> SourcePlace<'a> {
        SourcePlace { at: self.here.line.len() - self.rest().len(), ..self.here }
    }

    /// The text from `start` to the end of the last piece.
    pub fn since(&self, start: SourcePlace<'a>) -> &'a str {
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

    /// The value of the LaTeX command that comes next, if it is one of `choices`.
    pub fn eat_command<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        let letters = self.rest().strip_prefix('\\')?;
        let name = letters.split(|c: char| !c.is_ascii_alphabetic()).next()?;
        let &(_, value) = choices.iter().find(|choice| choice.0 == name)?;
        self.take(1 + name.len());
        Some(value)
    }

    /// Whether a colon comes next and ends the line.
    pub fn is_at_last_colon(&self) -> bool {
        let mut ahead = *self;
        ahead.eat(":") && ahead.is_done()
    }

    pub fn name(&mut self) -> Option<&'a str> {
        self.rest().starts_with(|c: char| c.is_ascii_alphabetic()).then(|| self.run(is_name_part))
    }

    /// Whether only a comment is left.
    pub fn is_done(&self) -> bool {
        self.rest().is_empty() || self.rest().starts_with('#')
    }

    /// The comment that comes next.
    pub fn comment(&self) -> Option<String> {
        self.rest().starts_with('#').then(|| self.rest().trim_end_matches(is_padding).to_owned())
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
    /// With no `escapes`, one may come before any.
    fn delimited(&mut self, close: char, escapes: Option<&str>) -> Result<Vec<(char, bool)>> {
        let (start, mut found) = (self.place(), Vec::new());
        let mut characters = self.rest().char_indices().skip(1);
        while let Some((at, character)) = characters.next() {
            let here = SourcePlace { at: start.at + at, ..start };
            match character {
                _ if character == close => {
                    self.take(at + 1);
                    return Ok(found);
                }
                '\\' => match characters.next() {
                    Some((_, next))
                        if escapes.map_or(!next.is_control(), |it| it.contains(next)) =>
                    {
                        found.push((next, true))
                    }
                    _ => {
                        let escapes = escapes.unwrap_or("a visible character");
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
        Ok(Some(
            self.delimited('"', Some("\"\\"))?
                .into_iter()
                .map(|(character, _)| character)
                .collect(),
        ))
    }

    /// A regular expression in quotes, as it is written there.
    pub fn pattern(&mut self) -> Result<&'a str> {
        let start = self.place();
        if !self.rest().starts_with('"') {
            return Err(self.unexpected("expected a pattern in quotes, as in \"[A-Z][0-9]{3}\""));
        }
        self.delimited('"', None)?;
        let quoted = self.since(start);
        Ok(&quoted[1..quoted.len() - 1])
    }

    /// A class of characters, such as `[a-z.]`.
    pub fn class(&mut self) -> Result<CharacterSet> {
        let start = self.place();
        if !self.rest().starts_with('[') {
            return Err(self.unexpected("expected characters, as in [a-z]"));
        }
        let found = self.delimited(']', Some("]-\\["))?;
        let text = self.since(start);
        if self.raw().starts_with(['[', '+', '*', '{']) {
            return Err(self.unexpected(
                "a class stands for the whole string; limit its length with len(...), \
                or write a pattern, as in s matches \"[A-Z][a-z]+\"",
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
                None => Ok(CharacterSet(ranges)),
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
