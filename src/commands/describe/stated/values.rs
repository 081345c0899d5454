//! Gives a layout's fields the statement's names and types, and asks what it says of them.

use super::Match;
use crate::commands::describe::draft::{Draft, ROW};
use crate::commands::describe::layout::{BlockId, Field, LayoutEntry, LayoutItem, Looping};
use crate::commands::describe::names::{self, Names};
use crate::commands::describe::sample::Sample;
use crate::commands::describe::words::WordKind;
use crate::statement::{Findings, NamedValue, Statement, ValueType};

const RESERVED: [&str; 3] = ["cases", "repeat", "blank"];
const MAX_NAME: usize = 24;

pub fn name(found: &mut Match<'_>, samples: &[Sample], statement: &Statement) -> (Names, Findings) {
    found.share_words();
    let mut values = found.named_values(&found.names(samples));
    let findings = statement.findings(&mut values.1);
    for (field, value) in values.0.iter().zip(&values.1) {
        let twins = found.twins(*field);
        for words in found
            .fit
            .columns
            .by_field
            .iter_mut()
            .filter(|it| twins.contains(&it.place.field))
            .map(|it| &mut it.words)
        {
            match (value.value_type, words.kind()) {
                (ValueType::Text, WordKind::Integer(_) | WordKind::Real(..)) => {
                    words.take_as_text()
                }
                (ValueType::Real, WordKind::Integer(_)) => words.take_as_real(),
                _ => {}
            }
        }
    }
    let (fields, values) = values;
    let mut names = found.names(samples);
    // A change of type must not change the names that the findings use.
    for (field, value) in fields.into_iter().zip(values) {
        found.twins(field).into_iter().for_each(|it| names[it] = vec![value.name.clone()]);
    }
    (names, findings)
}

impl Match<'_> {
    /// The fields that are this one's value. The lines of a `one of` may share values.
    fn twins(&self, field: Field) -> Vec<Field> {
        let is_named =
            self.values[field].is_some_and(|it| self.outline.values[it].symbol.is_some());
        let is_twin =
            |&it: &Field| it == field || (is_named && self.values[it] == self.values[field]);
        (0..self.values.len()).filter(is_twin).collect()
    }

    /// Lets each field know the words of its twins. What the statement calls one string is not cut up.
    fn share_words(&mut self) {
        let shared = Vec::from_iter((0..self.values.len()).map(|field| {
            let words =
                self.twins(field).into_iter().map(|it| self.fit.columns.by_field[it].words.clone());
            words.reduce(|all, next| all.join(&next)).unwrap_or_default()
        }));
        for ((column, words), value) in
            self.fit.columns.by_field.iter_mut().zip(shared).zip(&self.values)
        {
            column.words = words;
            let is_string = |it: usize| {
                self.outline.values[it].value_type == Some(ValueType::Text)
                    || self.joined.contains(&it)
            };
            if value.is_some_and(is_string) && matches!(column.words.kind(), WordKind::Joined(..)) {
                column.words.take_as_text();
            }
        }
    }

    /// The statement's name where it has one, and otherwise a likely one. No two values share a name.
    fn names(&self, samples: &[Sample]) -> Names {
        let mut names = names::choose(&self.fit, samples);
        let stated = |field: Field| {
            let mut stem = self.outline.values[self.values[field]?].symbol.as_ref()?.stem();
            stem.retain(|it| it.is_ascii_alphanumeric());
            (stem.len() <= MAX_NAME).then_some(stem)
        };
        let mut order = Vec::from_iter(0..names.len());
        order.sort_by_key(|&it| stated(it).is_none());
        let mut used = Vec::from_iter(RESERVED.map(String::from));
        let mut entries = self.fit.layout.blocks.iter().flat_map(|it| &it.entries);
        used.extend(entries.any(LayoutEntry::uses_row).then(|| ROW.into()));
        for field in order {
            let first = self.twins(field)[0];
            if first != field && names[first].len() == names[field].len() {
                names[field] = names[first].clone();
                continue;
            }
            if let ([name], Some(stated)) = (&mut names[field][..], stated(field)) {
                *name = stated;
            }
            for name in &mut names[field] {
                let mut spellings =
                    [name.clone()].into_iter().chain((2..).map(|it| format!("{name}{it}")));
                let free = spellings.find(|it| !used.contains(it)).unwrap_or_default();
                used.push(free.clone());
                *name = free;
            }
        }
        names
    }

    /// Each field that has one name, once, and what the statement's rules need to know of it.
    fn named_values(&self, names: &Names) -> (Vec<Field>, Vec<NamedValue>) {
        let mut values = Vec::new();
        self.add_values(&Draft::new(&self.fit, names.clone()), 0, &[], &mut values);
        values.retain(|it| self.twins(it.0)[0] == it.0 && names[it.0].len() == 1);
        values.into_iter().unzip()
    }

    fn add_values(
        &self,
        draft: &Draft<'_>,
        block: BlockId,
        counts: &[String],
        values: &mut Vec<(Field, NamedValue)>,
    ) {
        let within = |length| {
            Vec::from_iter(
                [draft.length(length).to_string()].into_iter().chain(counts.iter().cloned()),
            )
        };
        for entry in &self.fit.layout.blocks[block].entries {
            let mut add =
                |field, counts| values.push((field, self.named_value(draft, field, counts, block)));
            match entry {
                LayoutEntry::Line(items) => items.iter().for_each(|item| match item {
                    LayoutItem::Array(fields, length) => {
                        fields.clone().for_each(|it| add(it, within(*length)))
                    }
                    _ => add(item.fields().start, counts.to_vec()),
                }),
                LayoutEntry::OneOf(lines) => {
                    lines.iter().flat_map(|it| it.1.clone()).for_each(|it| add(it, counts.to_vec()))
                }
                LayoutEntry::Loop(Looping::Repeat(length), body) => {
                    self.add_values(draft, *body, &within(*length), values)
                }
                LayoutEntry::Loop(_, body) => self.add_values(draft, *body, counts, values),
            }
        }
    }

    fn named_value(
        &self,
        draft: &Draft<'_>,
        field: Field,
        counts: Vec<String>,
        block: BlockId,
    ) -> NamedValue {
        let (column, value) = (&self.fit.columns.by_field[field], self.values[field]);
        let mention = value.map(|it| self.outline.values[it].clone()).unwrap_or_default();
        let value_type = match column.words.kind() {
            _ if column.width().is_some() && mention.value_type != Some(ValueType::Integer) => {
                ValueType::Text
            }
            WordKind::Real(_, decimals) if decimals.max > 0 => ValueType::Real,
            WordKind::Integer(_) | WordKind::Real(..) => ValueType::Integer,
            _ => ValueType::Text,
        };
        NamedValue {
            name: draft.names[field][0].clone(),
            mention,
            value_type,
            line: column.place.first,
            counts,
            is_in_array: column.place.array.is_some(),
            is_in_case: block > 0 && self.fit.layout.cases().is_some(),
            is_count_of_cases: self.fit.layout.is_count_of_cases(field),
            is_joined: value.is_some_and(|it| self.joined.contains(&it)),
        }
    }
}
