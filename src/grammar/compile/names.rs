//! Where each name is read, and from where it is in reach.

use crate::description::{Formula, Result, suggest};
use crate::grammar::{BlockId, FieldId, Grammar, Slot};

#[derive(Debug)]
pub struct Named {
    pub name: String,
    pub slot: Slot,
    pub meaning: Meaning,
    /// The step that sets it, and that step's block. Only the lines of a `one of` give it several.
    pub reads: Vec<(usize, BlockId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Field(FieldId),
    /// The `i` of `repeat n as i`.
    Row,
    /// `cases`, the number of cases, whether or not the file states it.
    Cases,
    /// A sum. Its name is its text.
    Sum,
}

impl Named {
    /// The read that a step in `block` would see.
    pub fn read_for(
        &self,
        grammar: &Grammar,
        (step, block): (usize, BlockId),
    ) -> Option<(usize, BlockId)> {
        self.reads
            .iter()
            .copied()
            .find(|&(at, within)| at <= step && grammar.encloses(within, block))
    }
}

#[derive(Debug, Default)]
pub struct Names(pub Vec<Named>);

impl Names {
    pub fn position(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|named| named.name == name)
    }

    pub fn add(
        &mut self,
        name: &str,
        slot: Slot,
        meaning: Meaning,
        reads: Vec<(usize, BlockId)>,
    ) -> usize {
        self.0.push(Named { name: name.to_owned(), slot, meaning, reads });
        self.0.len() - 1
    }

    /// The index of a formula that is a name.
    pub fn find(&self, formula: &Formula<'_>) -> Result<usize> {
        let name = formula.text;
        self.position(name).ok_or_else(|| {
            let stem =
                name.rsplit_once('_').map(|(stem, _)| stem).or(name.strip_suffix(['i', 'j']));
            let values = self.0.iter().filter(|named| named.meaning != Meaning::Sum);
            formula.place.mistake(match stem.filter(|stem| self.position(stem).is_some()) {
                Some(stem) => format!(
                    "unknown name {name}; write {stem} alone, which means each of its values"
                ),
                None if name == "cases" => {
                    "\"cases\" counts the cases, and here there is no such line".to_owned()
                }
                None => format!(
                    "unknown name {name}; {}",
                    suggest(name, values.map(|named| &*named.name))
                ),
            })
        })
    }
}
