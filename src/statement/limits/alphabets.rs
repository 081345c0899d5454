//! The characters or the words that a string may have.

use std::collections::BTreeSet;

use super::{LimitReader, NamedValue, StatedLimit, is_conditional};
use crate::statement::language::{Sentence, Token};
use crate::statement::pattern::{pattern, table};
use crate::statement::sections::Part;

#[derive(Clone, Default)]
struct Alphabet(BTreeSet<u8>);

impl Alphabet {
    /// As a description writes it.
    fn class(&self) -> String {
        let bytes = Vec::from_iter(self.0.iter().copied().filter(|&it| it != b'^'));
        let runs = bytes
            .chunk_by(|a, b| a + 1 == *b && a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric());
        let write = |run: &[u8]| match run {
            [first, _, _, .., last] => format!("{}-{}", char::from(*first), char::from(*last)),
            [sign @ (b']' | b'-' | b'\\')] => format!("\\{}", char::from(*sign)),
            _ => String::from_utf8_lossy(run).into_owned(),
        };
        format!(
            "[{}{}]",
            runs.map(write).collect::<String>(),
            if self.0.contains(&b'^') { "^" } else { "" }
        )
    }
}

/// A word that a sentence quotes or lists, after its place in the shape.
type Listed = (usize, String);

impl LimitReader<'_> {
    pub fn alphabet(&mut self) -> Option<()> {
        if self.counts().is_some() || self.is_under_condition {
            return None;
        }
        let opening = pattern!(
            r"\b(?:consist\w*|contain\w*|compos\w+|made|only|either|is|are|be|of|in|@quality|characters?|letters?)\b"
        );
        let (mut alphabet, listed) =
            (Alphabet::default(), self.quoted(opening.find(self.shape)?.start()));
        let named = self.named_alphabets(&mut alphabet);
        let first = named.into_iter().chain(listed.first().map(|it| it.0)).min()?;
        let denial = pattern!(
            r"\b(?:no|not|doesnot|donot|never|without|first character|last character|begins?|starts?|ends?)\b"
        );
        // The `no` of `no more than 20 letters` is a bound's.
        let before =
            pattern!(r"\b(?:no|not|doesnot) (?:(?:more|less|fewer|longer) than|exceed\w*)")
                .replace_all(&self.shape[..first], "");
        if denial.is_match(&before) || (is_conditional(&before) && listed.len() < 2) {
            return None;
        }
        let is_cut =
            pattern!(r"\b(?:no|not|doesnot|donot|without|but) (?:\w+ ){0,3}(?:Q|@quality|digits)")
                .is_match(&self.shape[first..]);
        let closing = pattern!(r"\b(?:consist\w*|only|either|or|one of|compos\w+)\b|in \{");
        let is_closed = named.is_some() || closing.is_match(self.shape);
        self.add_listed(&mut alphabet, &listed);
        let (words, subject) = (
            self.whole_words(&listed, &alphabet),
            self.subject(first, |it| self.values[it].is_text()),
        );
        for value in subject.values {
            let is_row = self.values[value].is_joined && listed.iter().all(|it| it.1.len() == 1);
            let sets = words
                .clone()
                .filter(|_| !is_row)
                .into_iter()
                .chain((alphabet.0.len() > 1).then(|| alphabet.class()));
            let readings = sets.map(|it| format!("{} in {it}", self.name(value))).collect();
            let limit = self.add_readings(readings);
            (limit.is_doubtful, limit.is_fallback) =
                (subject.is_inferred || !is_closed || is_cut, !is_closed);
        }
        Some(())
    }

    /// Adds single characters, and ranges such as `a to f`.
    fn add_listed(&self, alphabet: &mut Alphabet, listed: &[Listed]) {
        let singles = Vec::from_iter(
            listed.iter().filter(|it| it.1.len() == 1).map(|it| (it.0, it.1.as_bytes()[0])),
        );
        // `The capital letters A and B` are not all of those.
        for kind in [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit] {
            if Vec::from_iter(singles.iter().map(|it| it.1).filter(kind))
                .windows(2)
                .any(|it| it[0] != it[1])
            {
                alphabet.0.retain(|it| !kind(it));
            }
        }
        alphabet.0.extend(singles.iter().map(|it| it.1));
        let through = pattern!(r"^\w+ (?:-|--|to|through|(?:, )?\.\.\.(?: ,)?(?: or| and)?) $");
        for pair in singles.windows(2) {
            let ((start, first), (end, last)) = (pair[0], pair[1]);
            if through.is_match(&self.shape[start..end])
                || self.shape[..start].ends_with("between ")
            {
                alphabet.0.extend(first..=last);
            }
        }
    }

    /// The listed words as a set, if the string may be just one of them.
    fn whole_words(&self, listed: &[Listed], alphabet: &Alphabet) -> Option<String> {
        let mut words = Vec::<&str>::new();
        listed
            .iter()
            .for_each(|it| words.extend((!words.contains(&&it.1[..])).then_some(&it.1[..])));
        let letters = words.iter().filter(|it| it.len() == 1).count();
        let spelling = pattern!(r"\b(?:consist\w*|compos\w+|characters|letters|each character)\b");
        let is_spelt =
            alphabet.0.len() > letters || (letters == words.len() && spelling.is_match(self.shape));
        let write = |word: &&str| match word.bytes().all(|it| it.is_ascii_alphabetic()) {
            true => word.to_string(),
            false => format!("\"{word}\""),
        };
        (words.len() > 1 && !is_spelt && !words.concat().contains(['"', '\\']))
            .then(|| format!("{{{}}}", Vec::from_iter(words.iter().map(write)).join(", ")))
    }

    /// Adds the alphabets that the sentence has names for, and says where the first stands.
    fn named_alphabets(&self, alphabet: &mut Alphabet) -> Option<usize> {
        let named = table![&[(u8, u8)];
            r"\b(?:lower ?case|small (?:\w+ ){0,3}(?:letters?|characters?)|lower (?:and|or) upper)\b" => &[(b'a', b'z')],
            r"\b(?:upper ?case|capital|(?:large|big) (?:\w+ ){0,3}letters?|upper (?:and|or) lower)\b" => &[(b'A', b'Z')],
            r"\balpha ?numeric" => &[(b'a', b'z'), (b'A', b'Z'), (b'0', b'9')],
            r"\b(?:binary (?:strings?|digits|numbers?|sequences?)|bit ?strings?|zeroe?s and ones|ones and zeroe?s)\b" => &[(b'0', b'1')],
            r"(?:\b(?:of|and|or|only|contains?)|,) (?:decimal |@amount )?(?:digits|numerals)\b(?: [^a]| and|$)" => &[(b'0', b'9')],
            r"\bunderscores?\b" => &[(b'_', b'_')],
            r"\bquestion marks?\b" => &[(b'?', b'?')],
            r"\b(?:hyphens|dashes)\b" => &[(b'-', b'-')],
            r"\b(?:dots|periods)\b" => &[(b'.', b'.')],
            r"\bcommas\b" => &[(b',', b',')],
            r"\b(?:asterisks|stars)\b" => &[(b'*', b'*')],
            r"(?:\b(?:and|or)|,) (?:spaces|blanks|space characters)\b|\( space \)" => &[(b' ', b' ')],
        ];
        let mut found = Vec::from_iter(
            named
                .iter()
                .filter_map(|(name, ranges)| Some((name.find(self.shape)?.start(), *ranges))),
        );
        if !found.iter().any(|it| it.1[0].0.is_ascii_alphabetic()) {
            let letters = pattern!(r"\b(?:(?:english|latin) (?:alphabet )?letters|alphabetic(?:al)? (?:letters|characters))\b").find(self.shape);
            found.extend(letters.map(|it| (it.start(), &[(b'a', b'z'), (b'A', b'Z')][..])));
        }
        alphabet.0.extend(found.iter().flat_map(|it| it.1).flat_map(|it| it.0..=it.1));
        found.iter().map(|it| it.0).min()
    }

    /// What is quoted from `start` on, or listed without quotes.
    fn quoted(&self, start: usize) -> Vec<Listed> {
        let bare = pattern!(
            r"\b(?:of|is|are|either|characters|letters|digits|symbols|from|between)(?: only| either| :)? ((?:(?:[NK]\d+|[^\w ]) (?:, \.\.\. , or|, or|, and|,|or|and|to|through) )+(?:[NK]\d+|[^\w ]))|in \{ ([^}]+)"
        );
        let listed = bare.captures(&self.shape[start..]).and_then(|it| it.get(1).or(it.get(2)));
        let listed = listed.map_or(0..0, |it| self.tokens(start + it.start()..start + it.end()));
        let word = |(at, token): (usize, &Token)| {
            let text = self.sentence.words(at..at + 1);
            let is_literal = match token {
                Token::Quote(text) => {
                    return Some((self.sentence.shape.offset(at), text.clone()))
                        .filter(|it| !it.1.is_empty());
                }
                Token::Formula(formula) => formula.symbols().all(|it| self.find(it).is_empty()),
                _ => text != ",",
            };
            (listed.contains(&at) && is_literal && text.len() == 1)
                .then(|| (self.sentence.shape.offset(at), text))
        };
        let words = Vec::from_iter(
            self.sentence.tokens.iter().enumerate().filter_map(word).filter(|it| it.0 >= start),
        );
        // `A length between 1 and 9` lists no characters.
        let is_bound = words.first().is_some_and(|it| {
            pattern!(r"\b(?:length|long)\b (?:\w+ ){0,4}(?:between|from) $")
                .is_match(&self.shape[..it.0])
        });
        if is_bound {
            words.into_iter().filter(|it| self.shape[it.0..].starts_with('Q')).collect()
        } else {
            words
        }
    }

    /// `There is exactly one "S"`.
    fn counts(&mut self) -> Option<()> {
        let phrases = pattern!(
            r"\b(exactly|at least|at most|only) (one|two) (?:[a-z]+ ){0,3}?(Q\d+)|(Q\d+) (?:\w+ ){1,3}(exactly|at least|at most) once"
        );
        let mut is_found = None;
        for found in phrases.captures_iter(self.shape) {
            let group = |a, b| found.get(a).or(found.get(b)).map_or("", |it| it.as_str());
            let is_per_line =
                pattern!(r"\b(?:each|every) (?:of \w+ )?(?:rows?|lines?|columns?|strings?)\b")
                    .is_match(self.shape);
            let Some(Token::Quote(quote)) = self.sentence.token(group(3, 4)) else { continue };
            let subject = self.subject(found.get_match().start(), |it| self.values[it].is_text());
            let (&[value], &[character]) = (&subject.values[..], quote.as_bytes()) else {
                continue;
            };
            let relation = match group(1, 5) {
                "at least" => ">=",
                "at most" => "<=",
                _ => "==",
            };
            let (class, count) =
                (Alphabet([character].into()).class(), 1 + usize::from(group(2, 2) == "two"));
            let scope = if is_per_line && self.values[value].is_many() { " per line" } else { "" };
            self.add_text(format!(
                "count({}, {class}) {relation} {count}{scope}",
                self.name(value)
            ))
            .is_doubtful = subject.is_inferred || is_per_line;
            is_found = Some(());
        }
        is_found
    }
}

/// For strings whose characters are explained one by one: all that the statement quotes.
pub fn quoted_alphabets(sentences: &[Sentence], values: &[NamedValue]) -> Vec<StatedLimit> {
    let quoted = |parts: &[Part]| {
        let tokens =
            sentences.iter().filter(|it| parts.contains(&it.part)).flat_map(|it| &it.tokens);
        let characters = tokens.filter_map(|it| {
            if let Token::Quote(text) = it {
                <[u8; 1]>::try_from(text.as_bytes()).ok()
            } else {
                None
            }
        });
        Some(Alphabet(characters.flatten().collect()))
            .filter(|it| it.0.len() > 1)
            .map(|it| it.class())
    };
    let classes = [
        quoted(&[Part::Input, Part::Constraints]),
        quoted(&[Part::Input, Part::Constraints, Part::Legend]),
    ];
    let limit = |value: &NamedValue| StatedLimit {
        readings: classes.iter().flatten().map(|it| format!("{} in {it}", value.name)).collect(),
        words: "the characters that the statement quotes".into(),
        is_doubtful: true,
        is_fallback: true,
        group: None,
    };
    values
        .iter()
        .filter(|it| it.is_text())
        .map(limit)
        .filter(|it| !it.readings.is_empty())
        .collect()
}
