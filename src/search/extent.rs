//! How large a file is, coarsely, in the three ways that make a brute force slow.

use crate::coverage::Reached;
use crate::generate::Sizes;
use crate::grammar::{Grammar, Int};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extent {
    cases: u32,
    pub length: u32,
    pub value: u32,
}

impl Extent {
    pub fn of(grammar: &Grammar, sizes: &Sizes, file: &Reached) -> Self {
        let (mut length, mut value) = (0, 0);
        for slot in grammar.measured_slots().filter(|&it| it != grammar.case_count()) {
            let (range, declared) = (file.ranges[slot], &grammar.slots[slot]);
            if range.is_empty() {
            } else if sizes.is_length[slot] {
                length = length.max(range.max - declared.range.min.max(0));
            } else if sizes.is_free_value(grammar, slot) {
                value = value.max(range.abs().max / Int::pow(10, declared.scale));
            }
        }
        Self { cases: bits(file.cases.into()) / 3, length: steps(length), value: bits(value) / 3 }
    }

    /// For a file of which nothing else is known.
    pub fn of_text(text: &[u8]) -> Self {
        Self { cases: 0, length: steps(text.len() as Int / 4), value: 0 }
    }

    /// Whether it is no smaller than `other` in any way.
    pub fn covers(self, other: Self) -> bool {
        self.cases >= other.cases && self.length >= other.length && self.value >= other.value
    }
}

fn bits(value: Int) -> u32 {
    value.checked_ilog2().map_or(0, |it| it + 1)
}

/// Each short length is a step of its own, since one more may double the time.
fn steps(length: Int) -> u32 {
    if length < 16 { length.max(0) as u32 } else { 11 + bits(length) }
}
