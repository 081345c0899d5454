//! The lengths and the alphabets of strings.

use std::collections::BTreeSet;

use super::{LimitReader, NamedValue, StatedLimit, is_conditional};
use crate::statement::language::{Formula, Sentence, Token};
use crate::statement::outline::ValueId;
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

impl LimitReader<'_> {
    pub fn lengths(&mut self) {
        for value in self.introduced().into_iter().filter(|&it| self.values[it].is_joined) {
            if let Some(length) =
                self.mentions[value].length.as_ref().and_then(|it| self.bind_one(it))
            {
                self.add(
                    &Formula::text(self.measure(value)).then(" == ", length),
                    0..self.sentence.tokens.len(),
                );
            }
        }
        let phrases = pattern!(concat!(
            r"\b(?:(?:of|with|has|have|having) (?:the |a )?(?:same |equal )?(?:length|size) (?:of |exactly |equal to )*(@amount)",
            r"|length (?:of (?:\w+ ){1,3})?(?:is|equals) (?:exactly |equal to )?(@amount)",
            r"|(?:of|contains?|containing|has|with|is a|is|are|exactly) (@amount) (?:@quality )*(?:characters?|letters?|digits?|symbols?)\b)",
        ));
        for found in phrases.captures_iter(self.shape) {
            let (range, (_, [amount])) = (found.get_match().range(), found.extract());
            let is_partial =
                pattern!(r"^ (?:or (?:less|fewer|more|K)|to |after|[QK]\d+ (?:$|[.]|, the|in ))")
                    .is_match(&self.shape[range.end..]);
            let subject = self.subject(range.start, |it| self.values[it].is_text());
            let length = self.sentence.amount(amount).and_then(|it| self.bind_one(&it));
            let Some(length) =
                length.filter(|_| !is_partial && !is_conditional(&self.shape[..range.start]))
            else {
                continue;
            };
            // `Two letters a and b` are one each.
            let listed = pattern!("^ @names")
                .find(&self.shape[range.end..])
                .map_or(Vec::new(), |it| self.named(it.as_str()));
            for value in
                subject.values.into_iter().filter(|it| listed.len() < 2 || !listed.contains(it))
            {
                let text = Formula::text(self.measure(value)).then(" == ", length.clone());
                self.add(&text, self.tokens(range.clone())).is_doubtful |= subject.is_inferred;
            }
        }
        let single = pattern!(
            r"(@names) (?:is|are) (?:an? |one of (?:the )?)(?:@quality )*(?:letter|character)|\b(?:a|one) (?:@quality )*(?:letter|character) (N\d+)"
        );
        for found in single.captures_iter(self.shape) {
            let is_within = pattern!(r"\b(?:of|in) (?:\w+ )?$")
                .is_match(&self.shape[..found.get_match().start()]);
            let values = self.named(found.extract::<1>().1[0]).into_iter().filter(|&it| {
                self.values[it].is_text() && !self.values[it].is_joined && !is_within
            });
            for value in Vec::from_iter(values) {
                self.add(
                    &Formula::text(format!("{} == 1", self.measure(value))),
                    self.tokens(found.get_match().range()),
                )
                .is_fallback = true;
            }
        }
        if let Some(found) = pattern!(r"\b(?:non ?empty|not empty)\b").find(self.shape) {
            for value in self.subject(found.end(), |it| self.values[it].is_text()).values {
                self.add(
                    &Formula::text(format!("1 <= {}", self.measure(value))),
                    self.tokens(found.range()),
                )
                .is_fallback = true;
            }
        }
    }

    pub fn alphabet(&mut self) {
        let is_text = |it: ValueId| self.values[it].is_text();
        if self.counts().is_some() || self.is_under_condition {
            return;
        }
        let start = pattern!(r"\b(?:consist\w*|contain\w*|compos\w+|made|only|either|is|are|be|of|in|@quality|characters?|letters?)\b").find(self.shape);
        let Some(start) = start.map(|it| it.start()) else { return };
        let (mut alphabet, words) = (Alphabet::default(), self.quoted(start));
        let first = self
            .named_alphabets(&mut alphabet)
            .into_iter()
            .chain(words.first().map(|it| it.0))
            .min();
        let Some(first) = first else { return };
        let subject = self.subject(first, is_text);
        let is_denied = pattern!(r"\b(?:no|not|doesnot|never|without|first character|last character|begins?|starts?|ends?)\b").is_match(&self.shape[..first]);
        if is_denied || is_conditional(&self.shape[..first]) && words.len() < 2 {
            return;
        }
        let is_closed = !alphabet.0.is_empty()
            || pattern!(r"\b(?:consist\w*|only|either|or|one of|compos\w+)\b|in \{")
                .is_match(self.shape);
        let mut set = Vec::<String>::new();
        words.iter().for_each(|it| set.extend((!set.contains(&it.1)).then(|| it.1.clone())));
        // `The capital letters A and B` are not all of those.
        for kind in [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit] {
            if set.iter().filter(|it| it.len() == 1 && kind(&it.as_bytes()[0])).count() > 1 {
                alphabet.0.retain(|it| !kind(it));
            }
        }
        let has_range = pattern!(r"[QNK]\d+ (?:-|--|to|through|(?:, )?\.\.\.)")
            .is_match(&self.shape[first..])
            || self.shape.contains("between Q");
        let is_set = alphabet.0.is_empty()
            && !has_range
            && set.len() > 1
            && set.iter().all(|it| !it.contains(['"', '\\']));
        for (at, (end, word)) in words.iter().enumerate().filter(|it| it.1.1.len() == 1) {
            let range = words.get(at + 1).filter(|next| {
                pattern!(r"^\w+ (?:-|--|to|through|(?:, )?\.\.\.(?: ,)?(?: or| and)?) $")
                    .is_match(&self.shape[*end..next.0])
            });
            let is_between =
                self.shape[..*end].ends_with("between ") || self.shape[..*end].ends_with("from ");
            let last = range.or(words.get(at + 1).filter(|_| is_between)).map_or(word, |it| &it.1);
            alphabet.0.extend(word.as_bytes()[0]..=last.as_bytes()[0].max(word.as_bytes()[0]));
        }
        for value in subject.values {
            let name = self.name(value).to_owned();
            let class = (!alphabet.0.is_empty() && (words.len() > 1 || alphabet.0.len() > 1))
                .then(|| format!("{name} in {}", alphabet.class()));
            let quoted = set.iter().map(|it| {
                if it.bytes().all(|it| it.is_ascii_alphabetic()) {
                    it.clone()
                } else {
                    format!("\"{it}\"")
                }
            });
            let is_whole = set.iter().any(|it| it.len() > 1) || !self.values[value].is_joined;
            let one_of = (is_set && is_whole)
                .then(|| format!("{name} in {{{}}}", Vec::from_iter(quoted).join(", ")));
            let is_of_letters =
                pattern!(r"\b(?:consist\w*|compos\w+|characters|letters|each character)\b")
                    .is_match(self.shape)
                    && set.iter().all(|it| it.len() == 1);
            let readings =
                Vec::from_iter(one_of.filter(|_| !is_of_letters).into_iter().chain(class));
            if !readings.is_empty() {
                let limit = self.add_text("");
                (limit.readings, limit.is_doubtful, limit.is_fallback) =
                    (readings, subject.is_inferred || !is_closed, !is_closed);
            }
        }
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

    /// What is quoted from `start` on, or listed without quotes, each with its place in the shape.
    fn quoted(&self, start: usize) -> Vec<(usize, String)> {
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
