//! The input grammar, one number at a time.

use super::{Format, Shape};

/// What the next number of the input means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The number of cases.
    Count,
    /// The field with this index.
    Field(usize),
    /// The length of a list.
    Length,
    /// The item of a list with this index.
    Item(u64),
    /// Nothing: the cases are over.
    Trailing,
}

/// A place in the grammar of a [`Format`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cursor {
    pub role: Role,
    /// The case count, once read.
    pub declared: Option<u64>,
    /// The cases that are complete.
    pub done: u64,
    /// The length of the latest list.
    pub length: u64,
}

impl Cursor {
    /// The start of a file.
    pub fn new(format: &Format) -> Self {
        let mut cursor = Self { role: Role::Count, declared: None, done: 0, length: 0 };
        if !format.is_counted {
            cursor.finish_cases(format, 0);
        }
        cursor
    }

    /// Whether the next number would be the first of a case.
    #[inline(always)]
    pub fn is_between_cases(&self) -> bool {
        matches!(self.role, Role::Field(0) | Role::Length)
    }

    /// Whether `number` here is the 0 that ends an uncounted file.
    #[inline(always)]
    pub fn is_closed_by(&self, format: &Format, number: u64) -> bool {
        number == 0 && !format.is_counted && self.is_between_cases()
    }

    /// Whether `number` may come next.
    pub fn accepts(&self, format: &Format, number: u64) -> bool {
        match self.role {
            Role::Count | Role::Length => true,
            Role::Trailing => false,
            Role::Field(_) | Role::Item(_) => {
                number > 0 || format.allows_zero || self.is_closed_by(format, number)
            }
        }
    }

    /// Moves past `number`. Returns whether a statement's layout ends the line after it.
    #[inline(always)]
    pub fn step(&mut self, format: &Format, number: u64) -> bool {
        match (self.role, format.shape) {
            _ if self.is_closed_by(format, number) => self.role = Role::Trailing,
            (Role::Trailing, _) => {}
            (Role::Count, _) => {
                self.declared = Some(number);
                self.finish_cases(format, 0);
            }
            (Role::Length, _) if number > 0 => (self.role, self.length) = (Role::Item(0), number),
            (Role::Field(index), Shape::Fields(names)) if index + 1 < names.len() => {
                self.role = Role::Field(index + 1);
                return false;
            }
            (Role::Item(index), _) if index + 1 < self.length => {
                self.role = Role::Item(index + 1);
                return false;
            }
            _ => self.finish_cases(format, 1),
        }
        true
    }

    /// Moves past `count` more cases, to the start of the next.
    #[inline(always)]
    pub fn finish_cases(&mut self, format: &Format, count: u64) {
        self.done += count;
        self.role = match format.shape {
            _ if self.declared == Some(self.done) => Role::Trailing,
            Shape::Fields(_) => Role::Field(0),
            Shape::List(_) => Role::Length,
        };
    }

    /// Whether the file may end here, for a lenient reader.
    pub fn may_end(&self, format: &Format) -> bool {
        self.role == Role::Trailing
            || (!format.is_counted && self.is_between_cases() && self.done > 0)
    }

    /// What messages call the next number.
    pub fn subject(&self, format: &Format) -> String {
        match (self.role, format.shape) {
            (Role::Field(index), Shape::Fields(names)) => names[index].to_owned(),
            (Role::Length, Shape::List(item)) => format!("the {item} count"),
            (Role::Item(index), Shape::List(item)) => format!("{item} {}", index + 1),
            (Role::Count, _) => "the case count".to_owned(),
            _ => "the end of the file".to_owned(),
        }
    }

    /// The case that the next number belongs to.
    pub fn case(&self) -> Option<u64> {
        (!matches!(self.role, Role::Count | Role::Trailing)).then_some(self.done + 1)
    }
}
