//! Guesses limits from the values that a layout read in the samples.

use super::columns::{Regularity, SeenColumn};
use super::draft::{Draft, number};
use super::layout::Length;
use super::words::{Extremes, WordKind, WordSummary};
use crate::description::Relation::{self, AtMost, Equal};
use crate::description::{CharacterSet, Claim, Form, Formula, Measure, Property, WrittenWord};

impl Draft<'_> {
    /// The kind and the range of each value, as the samples have them.
    pub fn seen_limits(&self) -> Vec<Claim<'_>> {
        let mut limits = Vec::new();
        if self.fit.layout.cases().is_some_and(|it| it.0.length().is_none()) {
            let cases = self.fit.files.iter().map(|file| file.cases).max().unwrap_or(1);
            limits.push(compare(Form::Name("cases").into(), AtMost, number(cases)));
        }
        for place in self.fit.layout.places() {
            let (column, names) =
                (&self.fit.columns.by_field[place.field], &self.names[place.field]);
            match (column.words.kind(), column.width()) {
                (WordKind::Integer(span), _) if self.fit.layout.is_count_of_cases(place.field) => {
                    limits.push(range(
                        self.name(place.field),
                        Extremes { min: span.min.min(1), ..span },
                    ));
                }
                (_, Some(width)) => limits.extend([
                    class(&names[0], &column.words),
                    compare(measure(Measure::Length, &names[0]), Equal, self.name(width)),
                ]),
                (WordKind::Joined(parts, _), _) => {
                    limits.extend(names.iter().zip(parts).flat_map(|it| own_limits(it.0, it.1)));
                }
                _ => limits.extend(own_limits(&names[0], &column.words)),
            }
        }
        limits
    }

    /// Further limits that the samples keep, perhaps by chance.
    pub fn chance_limits(&self) -> Vec<Claim<'_>> {
        let is_integer = |it: &&SeenColumn| {
            matches!(it.words.kind(), WordKind::Integer(_)) && it.width().is_none()
        };
        let places = self.fit.layout.places();
        let columns = places.iter().map(|place| &self.fit.columns.by_field[place.field]);
        let mut properties = Vec::new();
        for column in columns.filter(is_integer).filter(|column| column.words.count > 0) {
            let field = column.place.field;
            // The nearest bound says the most.
            let bounds = column.at_most.iter().map(|&other| &self.fit.columns.by_field[other]);
            let bound = bounds.filter(is_integer).min_by_key(|it| match it.words.kind() {
                WordKind::Integer(span) => (!self.fit.layout.is_length(it.place.field), span.max),
                _ => (true, i128::MAX),
            });
            properties.extend(
                bound.map(|it| compare(self.name(field), AtMost, self.name(it.place.field))),
            );
            let property = column.properties.first().filter(|_| column.longest > 2);
            properties.extend(property.and_then(|&property| self.collection(column, property)));
        }
        properties
    }

    fn collection(&self, column: &SeenColumn, seen: Regularity) -> Option<Claim<'_>> {
        let (mut vertices, mut names) = (None, vec![self.name(column.place.field)]);
        let property = match seen {
            Regularity::Tree { first } => {
                let Length::Linear { field, .. } = column.place.repeat? else { return None };
                let last = self.length(Length::Linear { times: 1, field, plus: first - 1 });
                vertices = Some(Box::new([number(first), last]));
                names.push(self.name(column.place.field + 1));
                Property::Tree
            }
            Regularity::Permutation => Property::Permutation,
            Regularity::Increasing => Property::Increasing,
            Regularity::Sorted => Property::Sorted,
            Regularity::Distinct => Property::Distinct,
        };
        Some(Claim::Collection { property, vertices, names })
    }
}

fn measure(measure: Measure, name: &str) -> Formula<'_> {
    Form::Measure(measure, Box::new(Form::Name(name).into())).into()
}

fn compare<'a>(left: Formula<'a>, relation: Relation, right: Formula<'a>) -> Claim<'a> {
    Claim::Chain(vec![vec![left], vec![right]], vec![relation])
}

fn range(value: Formula<'_>, Extremes { min, max }: Extremes<i128>) -> Claim<'_> {
    Claim::Chain(vec![vec![number(min)], vec![value], vec![number(max)]], vec![AtMost; 2])
}

fn own_limits<'a>(name: &'a str, words: &WordSummary) -> Vec<Claim<'a>> {
    let value = Form::Name(name).into();
    match words.kind() {
        WordKind::Integer(span) => vec![range(value, span)],
        WordKind::Real(span, Extremes { min, max }) => {
            let relation = if min == max { Equal } else { AtMost };
            let decimals = measure(Measure::Decimals, name);
            vec![range(value, span), compare(decimals, relation, number(max as u64))]
        }
        WordKind::Set(set) => {
            let words = set.iter().map(|word| WrittenWord { text: word.clone(), is_quoted: false });
            vec![Claim::Words(vec![value], words.collect())]
        }
        _ => {
            let lengths =
                Extremes { min: words.lengths.min as i128, max: words.lengths.max as i128 };
            vec![class(name, words), range(measure(Measure::Length, name), lengths)]
        }
    }
}

/// The characters seen. Several of one alphabet stand for all of it.
fn class<'a>(name: &'a str, words: &WordSummary) -> Claim<'a> {
    let (mut left, mut ranges) = (words.characters, Vec::new());
    for (first, last, several) in [(b'a', b'z', 5), (b'A', b'Z', 5), (b'0', b'9', 3)] {
        let alphabet = (first..=last).fold(0, |all, byte| all | 1u128 << byte);
        if (left & alphabet).count_ones() >= several {
            ranges.push(first..=last);
            left &= !alphabet;
        }
    }
    // A `^` at the start would look like a negation, and a comma in the middle like a list.
    let others = (b' '..=b'~').filter(|byte| !b"^,".contains(byte)).chain(*b",^");
    ranges.extend(others.filter(|byte| left >> byte & 1 == 1).map(|byte| byte..=byte));
    Claim::Characters(vec![Form::Name(name).into()], CharacterSet(ranges))
}
