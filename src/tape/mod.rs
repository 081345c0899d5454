//! The values of a file, or of a stretch of one, apart from their text.

mod read;
mod write;

pub use write::{Detail, Unwritten};

use crate::grammar::{Grammar, Int};

/// Each slot's values in file order. The layout says when to take the next of which.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tape {
    pub columns: Vec<Vec<Int>>,
    /// Each field's strings, end to end. Its column has their lengths.
    pub strings: Vec<Vec<u8>>,
}

impl Tape {
    pub fn new(grammar: &Grammar) -> Self {
        Self {
            columns: vec![Vec::new(); grammar.slots.len()],
            strings: vec![Vec::new(); grammar.fields.len()],
        }
    }

    /// How many values and characters it holds.
    pub fn len(&self) -> usize {
        self.columns.iter().map(Vec::len).chain(self.strings.iter().map(Vec::len)).sum()
    }

    pub fn clear(&mut self) {
        self.columns.iter_mut().for_each(Vec::clear);
        self.strings.iter_mut().for_each(Vec::clear);
    }
}
