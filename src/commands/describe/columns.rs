//! What the samples show of each field of a layout: its kind, its range, and how it relates to others.

use super::layout::{Field, FieldPlace, Layout, Length};
use super::reading::WordObserver;
use super::words::{WordKind, WordSummary, integer};
use crate::grammar::{self, Gathered};

/// The most values of one case that are kept to look for a property.
const MAX_KEPT: usize = 1 << 21;

/// What may hold of a field's values within each case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Regularity {
    /// With the next field, as edges on the vertices from `first` on.
    Tree {
        first: i64,
    },
    Permutation,
    Increasing,
    Sorted,
    Distinct,
}

impl Regularity {
    fn holds(self, values: &[i64], next: &[i64]) -> bool {
        let sorted = || {
            let mut values = values.to_vec();
            values.sort_unstable();
            values
        };
        match self {
            Self::Tree { first } => values.len() == next.len() && is_tree(first, values, next),
            Self::Permutation => sorted().into_iter().eq(1..=values.len() as i64),
            Self::Increasing => values.is_sorted_by(|a, b| a < b),
            Self::Sorted => values.is_sorted(),
            Self::Distinct => sorted().is_sorted_by(|a, b| a < b),
        }
    }
}

fn is_tree(first: i64, from: &[i64], to: &[i64]) -> bool {
    let (mut edges, vertices) = (Gathered::default(), first..=first + from.len() as i64);
    from.iter().zip(to).all(|(&a, &b)| {
        vertices.contains(&a)
            && vertices.contains(&b)
            && edges.insert(grammar::Property::Tree, &[a.into(), b.into()])
    })
}

#[derive(Debug)]
pub struct SeenColumn {
    pub place: FieldPlace,
    pub words: WordSummary,
    /// The fields that it never exceeds, those that never exceed it, and those that give its length.
    pub at_most: Vec<Field>,
    pub at_least: Vec<Field>,
    widths: Vec<Field>,
    /// The strongest first.
    pub properties: Vec<Regularity>,
    /// The most values that one case has.
    pub longest: usize,
    kept: Vec<i64>,
}

impl SeenColumn {
    /// Whether its values could be positions among so many things as `size` says.
    pub fn is_within(&self, size: Field) -> bool {
        self.at_most.contains(&size)
            && matches!(self.words.kind(), WordKind::Integer(span) if span.min >= 0)
    }

    pub fn equals(&self, other: Field) -> bool {
        self.at_most.contains(&other) && self.at_least.contains(&other)
    }

    /// The value that gives this string's length, as for a grid.
    pub fn width(&self) -> Option<Field> {
        let WordSummary { lengths, count, characters, .. } = self.words;
        let is_telling = match self.words.kind() {
            // Digits are a number, unless that would be too much of a coincidence.
            WordKind::Integer(span) => {
                let is_clear = lengths.min < lengths.max || characters.count_ones() <= 2;
                span.min >= 0 && count > 1 && lengths.max > 2 && is_clear
            }
            WordKind::Real(_, decimals) => decimals.max == 0,
            WordKind::Text => lengths.max > 1,
            _ => false,
        };
        // Where rows and columns are as many, the rows' count is the less likely.
        let widths = self.widths.iter().copied().filter(|_| is_telling);
        widths.min_by_key(|&field| self.place.repeat.is_some_and(|it| it.uses(field)))
    }
}

#[derive(Debug)]
pub struct SeenColumns {
    pub by_field: Vec<SeenColumn>,
}

impl SeenColumns {
    pub fn new(layout: &Layout) -> Self {
        let mut places = layout.places();
        places.sort_by_key(|place| place.field);
        let column = |place: &FieldPlace| {
            let mut reach = place.reach.clone();
            reach.retain(|&field| !layout.is_count_of_cases(field));
            let is_edge = matches!(place.repeat, Some(Length::Linear { times: 1, plus: -1, .. }))
                && (place.column(), place.array) == (0, None)
                && places.get(place.field + 1).is_some_and(|next| next.column() == 1);
            let trees =
                [1, 0].map(|first| Regularity::Tree { first }).into_iter().filter(|_| is_edge);
            let others = [
                Regularity::Permutation,
                Regularity::Increasing,
                Regularity::Sorted,
                Regularity::Distinct,
            ];
            SeenColumn {
                place: place.clone(),
                words: WordSummary::default(),
                at_most: reach.clone(),
                at_least: reach.clone(),
                widths: if layout.is_length(place.field) { Vec::new() } else { reach },
                properties: trees.chain(others).filter(|_| !place.is_single()).collect(),
                longest: 0,
                kept: Vec::new(),
            }
        };
        Self { by_field: places.iter().map(column).collect() }
    }

    /// A field that is an integer only now and then gives no string its length.
    pub fn drop_false_widths(&mut self) {
        let is_integer = |it: &SeenColumn| matches!(it.words.kind(), WordKind::Integer(_));
        let integers = Vec::from_iter(self.by_field.iter().map(is_integer));
        self.by_field.iter_mut().for_each(|it| it.widths.retain(|&field| integers[field]));
    }
}

impl WordObserver for SeenColumns {
    const WANTS_WORDS: bool = true;

    fn word(&mut self, field: Field, word: &str, values: &[Option<i64>]) {
        let (column, value) = (&mut self.by_field[field], integer(word));
        column.words.add(word, value);
        column.at_most.retain(|&other| value.is_some() && value <= values[other]);
        column.at_least.retain(|&other| value >= values[other]);
        column.widths.retain(|&other| values[other] == Some(word.len() as i64));
        match value.filter(|_| column.kept.len() < MAX_KEPT && !column.place.is_single()) {
            Some(value) => column.kept.push(value),
            None => column.properties.clear(),
        }
    }

    fn boundary(&mut self) {
        let mut rest = &mut self.by_field[..];
        while let [column, later @ ..] = rest {
            if !column.kept.is_empty() {
                let next = later.first().map_or(&[][..], |next| &next.kept);
                column.properties.retain(|property| property.holds(&column.kept, next));
                column.longest = column.longest.max(column.kept.len());
                column.kept.clear();
            }
            rest = later;
        }
    }
}
