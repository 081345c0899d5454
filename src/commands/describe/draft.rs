//! A layout and what was seen in it, as the text of a description.

use super::layout::{BlockId, Entry, Field, Item, Layout, Length, Passes};
use super::names;
use super::survey::{Column, Property, Survey};
use super::words::{Kind, Span, Words, integer};

pub struct Draft<'a> {
    layout: &'a Layout,
    survey: &'a Survey,
    names: Vec<Vec<String>>,
}

impl<'a> Draft<'a> {
    pub fn new(layout: &'a Layout, survey: &'a Survey) -> Self {
        Self { layout, survey, names: names::choose(layout, survey) }
    }

    /// The lines of the `input` section.
    pub fn input(&self) -> Vec<String> {
        self.block(0)
    }

    fn block(&self, block: BlockId) -> Vec<String> {
        let nested = |head: String, lines: Vec<String>| {
            [head].into_iter().chain(lines.iter().map(|line| format!("  {line}"))).collect()
        };
        let lines = |entry: &Entry| match entry {
            Entry::Line(items) if items.is_empty() => vec!["blank".into()],
            Entry::Line(items) => vec![spaced(items.iter().map(|item| self.item(item)))],
            Entry::OneOf(lines) => {
                let mut lines: Vec<String> = (lines.iter())
                    .map(|(key, fields)| {
                        spaced(
                            [literal(key)]
                                .into_iter()
                                .chain(fields.clone().map(|it| self.value(it))),
                        )
                    })
                    .collect();
                lines.sort();
                nested("one of:".into(), lines)
            }
            Entry::Loop(passes, body) => {
                let head = match passes {
                    Passes::Repeat(length) => format!("repeat {}:", self.length(*length)),
                    Passes::Cases(count) => format!("cases {}:", self.name(*count)),
                    Passes::CasesUntil(line) => {
                        format!("cases until {}:", spaced(line.split(' ').map(literal)))
                    }
                    Passes::CasesUntilEnd => "cases until end:".into(),
                };
                nested(head, self.block(*body))
            }
        };
        self.layout.blocks[block].entries.iter().flat_map(lines).collect()
    }

    fn item(&self, item: &Item) -> String {
        let values = spaced(item.fields().map(|field| self.value(field)));
        match item {
            Item::Array(_, length) if values.bytes().all(|it| it.is_ascii_alphanumeric()) => {
                format!("{values}[{}]", self.length(*length))
            }
            Item::Array(_, length) => format!("({values})[{}]", self.length(*length)),
            _ => values,
        }
    }

    fn name(&self, field: Field) -> &str {
        &self.names[field][0]
    }

    fn value(&self, field: Field) -> String {
        let Kind::Joined(_, joiners) = self.survey.columns[field].words.kind() else {
            return self.name(field).into();
        };
        let later = joiners.chars().zip(&self.names[field][1..]);
        later.fold(self.name(field).into(), |all, (joiner, name)| format!("{all}{joiner}{name}"))
    }

    fn length(&self, length: Length) -> String {
        let plus = |number: i64| if number == 0 { String::new() } else { format!("{number:+}") };
        match length {
            Length::Constant(number) => number.to_string(),
            Length::Linear { times: 1, field, plus: it } => {
                format!("{}{}", self.name(field), plus(it))
            }
            Length::Linear { times, field, plus: it } => {
                format!("{times}*{}{}", self.name(field), plus(it))
            }
            Length::Power { field, plus: it } => format!("2^{}{}", self.name(field), plus(it)),
            Length::Product(a, b) if a == b => format!("{}^2", self.name(a)),
            Length::Product(a, b) => format!("{}*{}", self.name(a), self.name(b)),
            Length::Sum(a, b) => format!("{}+{}", self.name(a), self.name(b)),
        }
    }

    /// The limits that the samples keep, where one had as many as `cases`.
    pub fn limits(&self, cases: u64) -> Vec<String> {
        let mut limits = Vec::new();
        if self.layout.cases().is_some_and(|it| it.0.length().is_none()) {
            limits.push(format!("cases <= {cases}"));
        }
        for place in self.layout.places() {
            let (column, names) = (&self.survey.columns[place.field], &self.names[place.field]);
            match (column.words.kind(), column.width()) {
                (Kind::Integer(span), _) if self.layout.is_count_of_cases(place.field) => {
                    limits.push(range(&names[0], Span { min: span.min.min(1), ..span }));
                }
                (_, Some(width)) => limits.extend([
                    class(&names[0], &column.words),
                    format!("len({}) == {}", names[0], self.name(width)),
                ]),
                (Kind::Joined(parts, _), _) => {
                    limits.extend(names.iter().zip(parts).flat_map(|it| own_limits(it.0, it.1)));
                }
                _ => limits.extend(own_limits(&names[0], &column.words)),
            }
        }
        limits
    }

    /// Further limits that the samples keep, perhaps by chance.
    pub fn properties(&self) -> Vec<String> {
        let is_integer =
            |it: &&Column| matches!(it.words.kind(), Kind::Integer(_)) && it.width().is_none();
        let places = self.layout.places();
        let columns = places.iter().map(|place| &self.survey.columns[place.field]);
        let mut properties = Vec::new();
        for column in columns.filter(is_integer).filter(|column| column.words.count > 0) {
            let (field, name) = (column.place.field, self.name(column.place.field));
            // The nearest bound says the most.
            let bounds = column.at_most.iter().map(|&other| &self.survey.columns[other]);
            let bound = bounds.filter(is_integer).min_by_key(|it| match it.words.kind() {
                Kind::Integer(span) => (!self.layout.is_length(it.place.field), span.max),
                _ => (true, i128::MAX),
            });
            properties.extend(bound.map(|it| format!("{name} <= {}", self.name(it.place.field))));
            let property = column.properties.first().filter(|_| column.longest > 2);
            properties.extend(property.and_then(|property| match *property {
                Property::Tree { first } => {
                    let Length::Linear { field: size, .. } = column.place.repeat? else {
                        return None;
                    };
                    let last =
                        self.length(Length::Linear { times: 1, field: size, plus: first - 1 });
                    Some(format!("tree({first}..{last}, {name}, {})", self.name(field + 1)))
                }
                Property::Permutation => Some(format!("permutation({name})")),
                Property::Increasing => Some(format!("increasing({name})")),
                Property::Sorted => Some(format!("sorted({name})")),
                Property::Distinct => Some(format!("distinct({name})")),
            }));
        }
        properties
    }
}

fn spaced(words: impl Iterator<Item = String>) -> String {
    words.collect::<Vec<_>>().join(" ")
}

fn literal(word: &str) -> String {
    if integer(word).is_some() { word.into() } else { format!("\"{word}\"") }
}

fn range(name: &str, span: Span<impl std::fmt::Display>) -> String {
    format!("{} <= {name} <= {}", span.min, span.max)
}

fn own_limits(name: &str, words: &Words) -> Vec<String> {
    match words.kind() {
        Kind::Integer(span) => vec![range(name, span)],
        Kind::Real(span, decimals) => {
            let relation = if decimals.min == decimals.max { "==" } else { "<=" };
            vec![range(name, span), format!("decimals({name}) {relation} {}", decimals.max)]
        }
        Kind::Set(set) => vec![format!("{name} in {{{}}}", set.join(", "))],
        _ => vec![class(name, words), range(&format!("len({name})"), words.lengths)],
    }
}

/// The characters seen. Several of one alphabet stand for all of it.
fn class(name: &str, words: &Words) -> String {
    let (mut left, mut ranges) = (words.characters, String::new());
    for (first, last, several) in [(b'a', b'z', 5), (b'A', b'Z', 5), (b'0', b'9', 3)] {
        let alphabet = (first..=last).fold(0, |all, byte| all | 1u128 << byte);
        if (left & alphabet).count_ones() >= several {
            ranges.extend([first, b'-', last].map(char::from));
            left &= !alphabet;
        }
    }
    // A `^` at the start would look like a negation, and a comma in the middle like a list.
    let others = (b' '..=b'~').filter(|byte| !b"^,".contains(byte)).chain(*b",^");
    let others = others.filter(|byte| left >> byte & 1 == 1).map(|byte| match char::from(byte) {
        special @ (']' | '-' | '\\') => format!("\\{special}"),
        plain => plain.into(),
    });
    format!("{name} in [{ranges}{}]", others.collect::<String>())
}
