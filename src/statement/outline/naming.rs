//! Names for the values whose own phrase gave them none.

use super::{Mention, Outline, OutlineItem, OutlineStep, ValueId, ValueType};
use crate::statement::language::{Formula, Sentence, Symbol, Token};
use crate::statement::sections::Part;

/// How many sentences may go on about a value, with the one that introduces it.
const NEAR: usize = 3;
const MAX_NAMES: usize = 60;

impl Outline {
    /// The first single value that has no name and could be a count.
    pub(super) fn unnamed_single(&self) -> Option<ValueId> {
        let is_free = |&id: &ValueId| {
            let Mention { symbol, length, place, .. } = &self.values[id];
            symbol.is_none()
                && length.is_none()
                && place.is_some()
                && !self.steps.contains(&OutlineStep::Cases(Some(id)))
        };
        (0..self.values.len()).find(is_free)
    }

    /// In `The first line has one integer. Then n lines follow`, that integer is n.
    pub(super) fn name_counts(&mut self) {
        let rows = self.steps.iter().filter_map(|step| match step {
            OutlineStep::Rows { count, .. } => count.clone(),
            _ => None,
        });
        let counts =
            Vec::from_iter(self.values.iter().filter_map(|it| it.length.clone()).chain(rows));
        for symbol in counts.iter().flat_map(Formula::symbols) {
            if let Some(value) = self
                .unnamed_single()
                .filter(|_| !self.knows(symbol) && symbol.base.len() == 1 && !symbol.is_index())
            {
                self.values[value].symbol = Some(symbol.clone());
            }
        }
    }

    /// Gives each value without a name the first new one that follows it, before any other value does.
    /// A line of which nothing was said takes them all.
    pub(super) fn name_the_rest(&mut self, sentences: &[Sentence]) {
        for step in 0..self.steps.len() {
            let OutlineStep::Line(items) = self.steps[step].clone() else { continue };
            if let [OutlineItem::Untold(line)] = items[..] {
                let symbols = self.new_names(self.near(line, sentences));
                let mention = self.values[line].clone();
                let is_row = step > 0 && matches!(self.steps[step - 1], OutlineStep::Rows { .. });
                let items = symbols.into_iter().map(|symbol| {
                    let is_array =
                        symbol.is_running() && (!is_row || symbol.indices.concat().len() > 1);
                    let value = self.add(Mention { symbol: Some(symbol), ..mention.clone() });
                    if is_array {
                        OutlineItem::Array(vec![value], None)
                    } else {
                        OutlineItem::Value(value)
                    }
                });
                if let items @ [_, ..] = &Vec::from_iter(items)[..] {
                    (self.steps[step], self.values[line]) =
                        (OutlineStep::Line(items.into()), Mention::default());
                }
                continue;
            }
            for &id in items.iter().flat_map(OutlineItem::values) {
                let is_array = self.values[id].length.is_some();
                if self.values[id].symbol.is_none() {
                    let mut symbols = self.new_names(self.near(id, sentences)).into_iter();
                    let Mention { place, value_type, .. } = self.values[id];
                    let string = place.filter(|_| value_type == Some(ValueType::Text));
                    let lengths = string.map_or(Vec::new(), |it| sentences[it.0].lengths());
                    let symbol = symbols
                        .find(|it| !(lengths.contains(it) || is_array && it.indices.is_empty()));
                    self.values[id].symbol =
                        symbol.map(|it| if is_array { Symbol::new(&it.base, "i") } else { it });
                }
            }
        }
    }

    /// If the constraints have as many new names as there are values without one, they go in order.
    pub(super) fn name_by_constraints(&mut self, sentences: &[Sentence]) {
        let constraints =
            sentences.iter().filter(|it| it.part == Part::Constraints).flat_map(|it| &it.tokens);
        let symbols = self.new_names(constraints.filter(|it| matches!(it, Token::Chain(..))));
        let is_unnamed = |it: &&mut Mention| it.symbol.is_none() && it.place.is_some();
        let unnamed = Vec::from_iter(self.values.iter_mut().filter(is_unnamed));
        if unnamed.len() == symbols.len() {
            unnamed
                .into_iter()
                .zip(symbols)
                .for_each(|(value, symbol)| value.symbol = Some(symbol));
        }
    }

    /// The tokens from a value on, up to the sentence of the next.
    fn near<'s>(
        &self,
        value: ValueId,
        sentences: &'s [Sentence],
    ) -> impl Iterator<Item = &'s Token> {
        let (number, token) = self.values[value].place.unwrap_or((sentences.len(), 0));
        let later = self.values.iter().filter_map(|it| it.place).find(|it| it.0 > number);
        let count = later.map_or(NEAR, |it| NEAR.min(it.0 - number));
        let near = sentences[number..].iter().take(count).filter(|it| it.part == Part::Input);
        near.flat_map(|it| &it.tokens).skip(token)
    }

    fn new_names<'s>(&self, tokens: impl Iterator<Item = &'s Token>) -> Vec<Symbol> {
        let mut symbols = Vec::<Symbol>::new();
        for symbol in tokens.flat_map(Token::names).take(MAX_NAMES) {
            if !self.knows(&symbol)
                && !symbol.is_index()
                && symbols.iter().all(|it| it.stem() != symbol.stem())
            {
                symbols.push(symbol);
            }
        }
        symbols
    }
}
