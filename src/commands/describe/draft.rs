//! A layout with names, as the `input` of a description's syntax tree.

use super::fit::Fit;
use super::layout::{BlockId, Field, LayoutEntry, LayoutItem, Length, Looping};
use super::names::Names;
use super::words::{WordKind, integer};
use crate::description::Op::{Add, Multiply, Power, Subtract};
use crate::description::{
    Alternative, Atom, CasesEnd, Form, Formula, InputBlock, InputEntry, InputItem,
};
use crate::description::{SourcePlace, TokenPart, WrittenWord};

/// The name of a row's number.
pub const ROW: &str = "i";

pub struct Draft<'a> {
    pub fit: &'a Fit,
    pub names: Names,
}

impl<'a> Draft<'a> {
    pub fn new(fit: &'a Fit, names: Names) -> Self {
        Self { fit, names }
    }

    /// The lines of the `input` section.
    pub fn input(&self) -> InputBlock<'_> {
        self.block(0)
    }

    fn block(&self, block: BlockId) -> InputBlock<'_> {
        self.fit.layout.blocks[block].entries.iter().map(|entry| self.entry(entry).into()).collect()
    }

    fn entry(&self, entry: &LayoutEntry) -> InputEntry<'_> {
        match entry {
            LayoutEntry::Line(items) if items.is_empty() => InputEntry::Blank,
            LayoutEntry::Line(items) => {
                InputEntry::Line(items.iter().map(|it| self.item(it)).collect())
            }
            LayoutEntry::OneOf(lines) => {
                let mut lines = lines.clone();
                lines.sort_by_key(|(key, _)| literal(key).to_string());
                let lines = lines.into_iter().map(|(key, fields)| {
                    let key = InputItem::Token(vec![part(Atom::Word(literal(&key)), None)]);
                    let values = fields.map(|field| self.token(field));
                    Alternative::from([key].into_iter().chain(values).collect::<Vec<_>>()).into()
                });
                InputEntry::OneOf(lines.collect())
            }
            LayoutEntry::Loop(passes, body) => {
                let is_numbered =
                    self.fit.layout.blocks[*body].entries.iter().any(LayoutEntry::uses_row);
                let (body, row) =
                    (self.block(*body), is_numbered.then_some((SourcePlace::default(), ROW)));
                let end = match passes {
                    Looping::Repeat(length) => {
                        return InputEntry::Repeat { count: self.length(*length), row, body };
                    }
                    Looping::Cases(count) => CasesEnd::Count(self.name(*count)),
                    Looping::CasesUntil(line) => {
                        CasesEnd::ClosingLine(line.split(' ').map(literal).collect())
                    }
                    Looping::CasesUntilEnd => CasesEnd::EndOfFile,
                };
                InputEntry::Cases { place: SourcePlace::default(), end, body }
            }
        }
    }

    fn item(&self, item: &LayoutItem) -> InputItem<'_> {
        match item {
            LayoutItem::Value(field) | LayoutItem::Text(field) => self.token(*field),
            LayoutItem::Array(fields, length) => {
                let tokens = fields.clone().map(|field| self.token(field));
                InputItem::Array(tokens.collect(), self.length(*length))
            }
        }
    }

    pub fn name(&self, field: Field) -> Formula<'_> {
        Form::Name(&self.names[field][0]).into()
    }

    fn token(&self, field: Field) -> InputItem<'_> {
        let mut joints = match self.fit.columns.by_field[field].words.kind() {
            WordKind::Joined(_, joints) => joints.chars(),
            _ => "".chars(),
        };
        let parts = self.names[field].iter().map(|name| part(Atom::Name(name), joints.next()));
        InputItem::Token(parts.collect())
    }

    pub fn length(&self, length: Length) -> Formula<'_> {
        let name = |field| self.name(field);
        let (base, plus) = match length {
            Length::Constant(value) => (number(value), 0),
            Length::Linear { times: 1, field, plus } => (name(field), plus),
            Length::Linear { times, field, plus } => {
                (number(times).with(Multiply, name(field)), plus)
            }
            Length::Power { field, shift, plus } => {
                let exponent = self.length(Length::Linear { times: 1, field, plus: shift });
                (number(2).with(Power, exponent), plus)
            }
            Length::Product(a, b) if a == b => (name(a).with(Power, number(2)), 0),
            Length::Product(a, b) => (name(a).with(Multiply, name(b)), 0),
            Length::Sum(a, b) => (name(a).with(Add, name(b)), 0),
            Length::Triangle { from: Some(field), plus } => {
                (name(field).with(Subtract, Form::Name(ROW).into()), plus)
            }
            Length::Triangle { from: None, plus } => (Form::Name(ROW).into(), plus),
        };
        match plus {
            0 => base,
            ..0 => base.with(Subtract, number(-plus)),
            _ => base.with(Add, number(plus)),
        }
    }
}

fn part(atom: Atom<'_>, joint: Option<char>) -> TokenPart<'_> {
    TokenPart { place: SourcePlace::default(), atom, joint }
}

fn literal(word: &str) -> WrittenWord {
    WrittenWord { text: word.into(), is_quoted: integer(word).is_none() }
}

pub fn number<'a>(value: impl Into<i128>) -> Formula<'a> {
    match value.into() {
        value @ ..0 => Form::Negate(Box::new(number(-value))).into(),
        value => Form::Integer(value).into(),
    }
}
