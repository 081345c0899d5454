//! Where each name is read, and from where it is in reach.

use crate::description::{Formula, Result, suggest};
use crate::grammar::{BlockId, Expr, FieldId, Grammar, Repeat, RepeatKind, Slot};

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
    /// A sum, or the least or greatest of some values. Its name is its text.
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

    /// The array or `repeat` in each of whose rows it is read, if it is read nowhere else.
    pub fn only_repeat<'g>(&self, grammar: &'g Grammar) -> Option<(BlockId, &'g Repeat)> {
        let (&[(_, block)], Meaning::Field(_)) = (&self.reads[..], self.meaning) else {
            return None;
        };
        grammar.repeats_around(block).next().filter(|&(own, _)| own == block)
    }

    /// The arrays that it is read in.
    pub fn arrays<'g>(&self, grammar: &'g Grammar) -> impl Iterator<Item = (BlockId, &'g Repeat)> {
        let repeats =
            self.reads.iter().filter_map(|&(_, block)| Some((block, grammar.as_repeat(block)?)));
        repeats.filter(|(_, repeat)| repeat.kind == RepeatKind::Array)
    }

    /// Whether its only array or `repeat` has ended before a step, in a block around that step.
    pub fn is_complete_at(&self, grammar: &Grammar, (step, block): (usize, BlockId)) -> bool {
        self.only_repeat(grammar).is_some_and(|(own, _)| {
            grammar.blocks[own].steps.end <= step
                && grammar.encloses(grammar.blocks[own].parent, block)
        })
    }

    /// If a step is in a later array or `repeat` of its own length, that length and the slot that
    /// numbers the later one's rows.
    pub fn by_position<'g>(
        &self,
        grammar: &'g Grammar,
        site: (usize, BlockId),
    ) -> Option<(&'g Expr, Slot)> {
        let (_, own) = self.only_repeat(grammar).filter(|_| self.is_complete_at(grammar, site))?;
        let mut same = grammar.repeats_around(site.1).filter(|(block, it)| {
            it.count == own.count && grammar.blocks[*block].steps.start > self.reads[0].0
        });
        // In a square table, it could go with the rows as well as with the columns.
        same.next().filter(|_| same.next().is_none()).map(|(_, later)| (&own.count, later.index))
    }

    /// Whether it can have had a value in the case or the header by the time of a step.
    pub fn may_precede(&self, grammar: &Grammar, (step, block): (usize, BlockId)) -> bool {
        self.reads.iter().any(|&(at, within)| {
            at < step || grammar.repeats_around(within).any(|(it, _)| grammar.encloses(it, block))
        })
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

    /// A name that is in reach at a step, and the block that it is read in.
    pub fn in_reach(
        &self,
        grammar: &Grammar,
        name: &Formula<'_>,
        site: (usize, BlockId),
    ) -> Result<(&Named, BlockId)> {
        let named = &self.0[self.find(name)?];
        let (_, block) = named.read_for(grammar, site).ok_or_else(|| {
            let rule = "name a single value, read earlier in the same block or an enclosing one";
            name.place.mistake(format!("{} is not in reach here; {rule}", name.text))
        })?;
        Ok((named, block))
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
                None if ["i", "j"].contains(&name) => format!(
                    "unknown name {name}; an array's name alone means each of its values, \
                    prev(a) is the one before, and index(a) is its position"
                ),
                None => format!(
                    "unknown name {name}; {}",
                    suggest(name, values.map(|named| &*named.name))
                ),
            })
        })
    }
}
