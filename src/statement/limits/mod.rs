//! The limits that a statement puts on the values of a layout, as lines of a description.

mod alphabets;
mod bounds;
mod comparisons;
mod elements;
mod graphs;
mod hedges;
mod lengths;
mod promises;
mod rare_cases;
mod subjects;
mod types;

use std::collections::HashSet;
use std::ops::Range;

use super::judging::is_about_resources;
use super::language::{Chain, Formula, Piece, Sentence, Symbol, Token};
use super::outline::{Mention, ValueType};
use super::pattern::pattern;
use super::sections::Part;
use hedges::{is_conditional, is_open, is_partial};

/// A value of the layout that the samples confirmed.
#[derive(Clone, Debug)]
pub struct NamedValue {
    pub name: String,
    /// It is empty if the statement does not seem to have this value.
    pub mention: Mention,
    pub value_type: ValueType,
    /// Values of one line have the same number.
    pub line: usize,
    /// The length of its array and the count of each `repeat` around it, the innermost first.
    pub counts: Vec<String>,
    pub is_in_array: bool,
    pub is_in_case: bool,
    pub is_count_of_cases: bool,
    /// Whether it is one string where the statement has a row of characters.
    pub is_joined: bool,
}

impl NamedValue {
    fn is_many(&self) -> bool {
        !self.counts.is_empty()
    }

    fn is_text(&self) -> bool {
        self.value_type == ValueType::Text
    }
}

/// One line for a description.
#[derive(Clone, Debug, Default)]
pub struct StatedLimit {
    /// The ways to read it, the likeliest first.
    pub readings: Vec<String>,
    /// What the statement says, in printable ASCII.
    pub words: String,
    pub is_doubtful: bool,
    /// It is wanted only where no other limit says as much.
    pub is_fallback: bool,
    /// The subtask that it is for.
    pub group: Option<String>,
}

impl StatedLimit {
    pub fn new(text: String, words: &str) -> Self {
        Self { readings: vec![text], words: words.into(), ..Self::default() }
    }
}

#[derive(Debug, Default)]
pub struct Findings {
    pub limits: Vec<StatedLimit>,
    /// The sentences that look like limits, and that were not understood in full.
    pub unread: Vec<String>,
    /// Whether a subtask has no limit that was read, as with `No additional constraints`.
    pub has_open_group: bool,
}

/// Reads one sentence. Each file here gives it the rules for one kind of limit.
struct LimitReader<'a> {
    values: &'a [NamedValue],
    mentions: &'a [Mention],
    glosses: &'a [&'a str],
    sentences: &'a [Sentence],
    /// The names that the statement's comparisons are about.
    compared: &'a HashSet<&'a str>,
    number: usize,
    sentence: &'a Sentence,
    shape: &'a str,
    /// Whether a line above, such as `For the remaining cases:`, restricts it.
    is_under_condition: bool,
    /// Each limit, with the tokens that state it.
    found: Vec<(StatedLimit, Range<usize>)>,
    has_missed: bool,
}

pub fn read(sentences: &[Sentence], values: &mut [NamedValue]) -> Findings {
    let mentions = Vec::from_iter(values.iter().map(|it| it.mention.clone()));
    types::correct(sentences, &mentions, values);
    let chains = sentences.iter().flat_map(|it| &it.tokens).filter_map(|token| match token {
        Token::Chain(chain, _) => Some(chain),
        _ => None,
    });
    let compared = &chains.flat_map(Chain::subjects).map(|it| &it.base[..]).collect();
    let glosses = &subjects::glosses(sentences, &mentions);
    let (mut findings, mut condition) = (Findings::default(), None);
    for (number, sentence) in sentences.iter().enumerate() {
        let (shape, is_under_condition) =
            (&sentence.shape.text[..], condition == Some(&sentence.part));
        let mut reader = LimitReader {
            values,
            mentions: &mentions,
            glosses,
            sentences,
            compared,
            number,
            sentence,
            shape,
            is_under_condition,
            found: Vec::new(),
            has_missed: false,
        };
        reader.read();
        reader.found.retain(|it| !it.0.readings.is_empty());
        reader.weigh_hedges();
        if reader.is_unread() {
            findings.unread.push(sentence.all_words());
        }
        findings.limits.extend(reader.found.into_iter().map(|it| it.0));
        if shape.ends_with(':') && sentence.part != Part::Input {
            condition = is_conditional(shape).then_some(&sentence.part);
        }
    }
    findings.has_open_group = sentences.iter().any(|sentence| {
        matches!(&sentence.part, Part::Subtask(group @ Some(_))
            if findings.limits.iter().all(|it| it.group != *group))
    });
    findings.limits.extend(borrowed_ranges(&findings.limits, values));
    findings.limits.extend(alphabets::quoted_alphabets(sentences, values));
    findings
}

/// A name that comes back, as `u` may in a query, is likely to keep its range.
fn borrowed_ranges(limits: &[StatedLimit], values: &[NamedValue]) -> Vec<StatedLimit> {
    let stem =
        |it: &NamedValue| it.mention.symbol.as_ref().filter(|_| it.is_many()).map(Symbol::stem);
    let mut borrowed = Vec::new();
    for (at, value) in values.iter().enumerate().filter(|it| stem(it.1).is_some()) {
        let mut others = values[..at].iter().chain(&values[at + 1..]);
        let Some(namesake) = others.find(|it| stem(it) == stem(value)) else {
            continue;
        };
        let range = |limit: &StatedLimit| {
            let sides =
                pattern!(r"^([^<]+ <=? )([^<]+)( <=? [^<]+)$").captures(limit.readings.first()?)?;
            let text = format!("{}{}{}", &sides[1], value.name, &sides[3]);
            let limit = StatedLimit {
                readings: vec![text],
                is_doubtful: true,
                is_fallback: true,
                ..limit.clone()
            };
            sides[2].split(", ").any(|it| it == namesake.name).then_some(limit)
        };
        borrowed.extend(limits.iter().find_map(range));
    }
    borrowed
}

impl LimitReader<'_> {
    fn read(&mut self) {
        match self.sentence.part {
            Part::Output | Part::Aside | Part::Subtask(None) => {}
            _ if is_about_resources(self.sentence) && !self.shape.contains('R') => {}
            // The story has other things with the same names, so it only fills gaps.
            Part::Legend => {
                self.comparisons();
                self.graphs();
                self.numbering();
                self.alphabet();
                for (limit, _) in &mut self.found {
                    (limit.is_doubtful, limit.is_fallback) = (true, true);
                }
            }
            _ if super::outline::is_about_the_end(self.sentence) && !self.shape.contains("( R") => {
                self.bounds()
            }
            _ => {
                self.comparisons();
                self.bounds();
                self.signs();
                self.lengths();
                self.alphabet();
                self.decimals();
                self.numbering();
                self.promises();
                self.graphs();
            }
        }
    }

    fn is_unread(&self) -> bool {
        let is_promise = pattern!(
            r"\b(?:guarantee\w*|assume\w*|assured|ensured|always|never|no two|at most|at least|distinct|unique|exceed\w*|forest|(?:greater|less|more|larger|smaller) than|divisible)\b"
        );
        let is_about_types = pattern!(
            r"^(?:\w+ |, )*(?:is|are|be) (?:all |an |given as )?integers?(?: values?)?(?: \.)?$|:$"
        );
        let is_empty = self.found.is_empty()
            && !is_about_resources(self.sentence)
            && !is_about_types.is_match(self.shape);
        match self.sentence.part {
            Part::Input => self.has_missed || (is_empty && is_promise.is_match(self.shape)),
            Part::Constraints | Part::Subtask(Some(_)) => {
                self.has_missed || (is_empty && self.sentence.tokens.len() > 2)
            }
            Part::Subtask(None) => self.shape.contains('R'),
            _ => false,
        }
    }

    /// Adds a limit that these tokens state. It has a second reading if a power may have been flattened.
    fn add(&mut self, formula: &Formula, tokens: Range<usize>) -> &mut StatedLimit {
        let reading = |is_power: bool| {
            formula.write(|piece| match piece {
                Piece::Either(power, plain) => Some(if is_power { power } else { plain }.clone()),
                _ => None,
            })
        };
        let mut readings = Vec::from_iter([true, false].into_iter().filter_map(reading));
        readings.dedup();
        let limit = self.push(readings, tokens);
        limit.is_doubtful = limit.readings.len() > 1;
        limit
    }

    fn push(&mut self, readings: Vec<String>, tokens: Range<usize>) -> &mut StatedLimit {
        let group =
            if let Part::Subtask(group) = &self.sentence.part { group.clone() } else { None };
        let words = self.sentence.words(tokens.clone());
        self.found.push((StatedLimit { readings, words, group, ..StatedLimit::default() }, tokens));
        &mut self.found.last_mut().expect("one was just added").0
    }

    /// Adds a limit that the whole sentence states.
    fn add_text(&mut self, text: impl ToString) -> &mut StatedLimit {
        self.add_readings(vec![text.to_string()])
    }

    fn add_readings(&mut self, readings: Vec<String>) -> &mut StatedLimit {
        self.push(readings, 0..self.sentence.tokens.len())
    }

    /// The tokens of a stretch of the shape.
    fn tokens(&self, stretch: Range<usize>) -> Range<usize> {
        self.sentence.shape.tokens(stretch)
    }
}
