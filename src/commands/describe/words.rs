//! What the words of one field have in common.

use crate::description::JOINTS;

/// The digits that a description's number may have, in all and after the point.
const MAX_DIGITS: usize = 36;
const MAX_DECIMALS: usize = 18;
const USUAL_DECIMALS: usize = 6;
/// The most words that are taken for a set.
const MAX_SET: usize = 6;

/// An integer in its one plain spelling.
pub fn integer(word: &str) -> Option<i64> {
    let is_plain = matches!(word.as_bytes(), b"0" | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..]);
    word.parse().ok().filter(|_| is_plain)
}

pub fn is_number(word: &str) -> bool {
    let digits = word.strip_prefix('-').unwrap_or(word);
    digits.starts_with(|it: char| it.is_ascii_digit())
        && digits.bytes().all(|it| it.is_ascii_digit() || it == b'.')
}

/// The whole numbers on either side of a plain decimal, and its digits after the point.
pub fn decimal(word: &str) -> Option<(Extremes<i128>, usize)> {
    let (whole, fraction) = word.split_once('.').unwrap_or((word, ""));
    let digits = whole.strip_prefix('-').unwrap_or(whole);
    let is_plain = is_number(word)
        && (digits == "0" || !digits.starts_with('0'))
        && !word.ends_with('.')
        && !fraction.contains('.')
        && digits.len() + fraction.len() <= MAX_DIGITS;
    let number: i128 = whole.parse().ok().filter(|_| is_plain)?;
    let step = i128::from(fraction.bytes().any(|it| it != b'0'));
    match digits.len() < whole.len() {
        true if number - step == 0 => None,
        true => Some((Extremes { min: number - step, max: number }, fraction.len())),
        false => Some((Extremes { min: number, max: number + step }, fraction.len())),
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extremes<T> {
    pub min: T,
    pub max: T,
}

impl<T: Copy + Ord> Extremes<T> {
    fn only(value: T) -> Self {
        Self { min: value, max: value }
    }

    fn join(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WordKind<'a> {
    Integer(Extremes<i128>),
    Real(Extremes<i128>, Extremes<usize>),
    Set(&'a [String]),
    /// Parts that these characters join.
    Joined(&'a [WordSummary], &'a str),
    Text,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WordSummary {
    pub count: u64,
    /// The words that are numbers, and those that have no digit.
    numeric: u64,
    digitless: u64,
    pub lengths: Extremes<usize>,
    /// A bit for each ASCII character.
    pub characters: u128,
    /// These are `None` once a word has ruled them out.
    numbers: Option<(Extremes<i128>, Extremes<usize>)>,
    set: Option<Vec<String>>,
    parts: Option<(Vec<WordSummary>, String)>,
}

impl WordSummary {
    /// `value` is `word` as an [`integer`].
    pub fn add(&mut self, word: &str, value: Option<i64>) {
        let number = || match value {
            Some(value) => Some((Extremes::only(value.into()), Extremes::only(0))),
            None => decimal(word).map(|(span, decimals)| (span, Extremes::only(decimals))),
        };
        let joiners = || word.matches(JOINTS);
        if self.count == 0 {
            self.lengths = Extremes::only(word.len());
            (self.numbers, self.set) = (number(), Some(Vec::new()));
            let parts = Some(joiners().count() + 1).filter(|parts| (2..=4).contains(parts));
            self.parts = parts.map(|it| (vec![Self::default(); it], joiners().collect()));
        }
        self.count += 1;
        self.numeric += u64::from(value.is_some());
        self.digitless += u64::from(!word.contains(|it: char| it.is_ascii_digit()));
        self.lengths = self.lengths.join(Extremes::only(word.len()));
        self.characters |= word.bytes().fold(0, |all, byte| all | 1 << byte);
        self.numbers =
            self.numbers.and_then(|old| number().map(|new| (old.0.join(new.0), old.1.join(new.1))));
        if let Some(set) = self.set.as_mut().filter(|set| !set.iter().any(|it| it == word)) {
            set.push(word.into());
            self.set.take_if(|set| set.len() > MAX_SET || word.len() > 12);
        }
        self.parts.take_if(|(_, own)| {
            joiners().collect::<String>() != *own || !word.split(JOINTS).all(is_number)
        });
        for (words, part) in
            self.parts.iter_mut().flat_map(|it| it.0.iter_mut().zip(word.split(JOINTS)))
        {
            words.add(part, integer(part));
        }
    }

    /// The summary of the words of both.
    pub fn join(mut self, other: &Self) -> Self {
        if self.count == 0 || other.count == 0 {
            return if self.count == 0 { other.clone() } else { self };
        }
        self.count += other.count;
        self.numeric += other.numeric;
        self.digitless += other.digitless;
        self.lengths = self.lengths.join(other.lengths);
        self.characters |= other.characters;
        self.numbers = self.numbers.zip(other.numbers).map(|(a, b)| (a.0.join(b.0), a.1.join(b.1)));
        Self { set: None, parts: None, ..self }
    }

    /// Makes a string of it, whatever it looks like.
    pub fn take_as_text(&mut self) {
        (self.numbers, self.parts) = (None, None);
    }

    /// Makes a real of it, though no word has shown its decimals.
    pub fn take_as_real(&mut self) {
        self.numbers.iter_mut().for_each(|it| it.1.max = it.1.max.max(USUAL_DECIMALS));
    }

    /// Whether it has both integers and plain words, as if two fields had been taken for one.
    pub fn is_mixed(&self) -> bool {
        self.numeric > 0 && self.digitless > 0 && self.numeric + self.digitless == self.count
    }

    pub fn kind(&self) -> WordKind<'_> {
        let is_word = |word: &String| word.bytes().all(|it| it.is_ascii_alphabetic());
        // Rows of a grid repeat too, but they are made of few letters.
        let is_varied = self.characters.count_ones() > 4;
        match (self.numbers, &self.parts, &self.set) {
            (Some((span, decimals)), ..) if decimals.max <= MAX_DECIMALS => {
                let is_small = i64::try_from(span.min).and(i64::try_from(span.max)).is_ok();
                let digits = span.min.abs().max(span.max).checked_ilog10().unwrap_or(0) as usize;
                match decimals.max {
                    0 if is_small => WordKind::Integer(span),
                    most if digits + most < MAX_DIGITS => WordKind::Real(span, decimals),
                    _ => WordKind::Text,
                }
            }
            (_, Some((parts, joiners)), _) => WordKind::Joined(parts, joiners),
            (.., Some(set))
                if is_varied && self.count >= 2 * set.len() as u64 && set.iter().all(is_word) =>
            {
                WordKind::Set(set)
            }
            _ if self.count == 0 => WordKind::Integer(Extremes::default()),
            _ => WordKind::Text,
        }
    }
}
