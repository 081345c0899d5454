//! Keeps a member's values sorted or increasing, with room left for the rows to come.

use std::ops::Range;

use super::column_rows::ColumnRows;
use super::draw::DrawState;
use super::plan::Column;
use crate::grammar::{Collection, INFINITY, Int, Interval, Scope};

#[derive(Debug)]
pub struct Rising {
    pub member: usize,
    pub is_per_line: bool,
    /// The least step from one value to the next.
    rise: Int,
    /// The most that each row may be.
    ceilings: Vec<Int>,
    floor: Int,
    /// The row after the last of the current case or line.
    end: usize,
}

impl Rising {
    pub fn new(
        state: &mut DrawState<'_>,
        (column, places): (&Column<'_>, &ColumnRows),
        member: usize,
        rise: Int,
        is_per_line: bool,
    ) -> Self {
        let (slot, mut ceilings) = (column.members[member], vec![0; places.rows()]);
        for stretches in places.groups(is_per_line) {
            let mut next = INFINITY;
            for stretch in stretches.iter().rev() {
                let constraints = &column.occurrences[stretch.occurrence].constraints;
                state.recall(column, places, stretch);
                for ceiling in ceilings[stretch.rows.clone()].iter_mut().rev() {
                    next = places.ranges(stretch)[member].max.min(next - rise);
                    // Where only some values are legal, as primes are, each row needs one of those.
                    if constraints.has_gaps
                        && state.narrow(constraints, &[(slot, Interval::up_to(next))]).is_ok()
                    {
                        next = state.ranges.slots[slot].max;
                    }
                    *ceiling = next;
                }
            }
        }
        Self { member, is_per_line, rise, ceilings, floor: -INFINITY, end: places.rows() }
    }

    /// One for each limit on a column's order.
    pub fn all(state: &mut DrawState<'_>, column: &Column<'_>, places: &ColumnRows) -> Vec<Self> {
        let of = |ordered: &&Collection| {
            let member = column.members.iter().position(|&slot| slot == ordered.members[0])?;
            let forbids_ties = |other: &&Collection| {
                other.members == ordered.members
                    && other.property.rise().is_none()
                    && other.scope >= ordered.scope
            };
            let rise =
                ordered.property.rise()?.max(column.collections.iter().any(forbids_ties).into());
            Some(Self::new(state, (column, places), member, rise, ordered.scope == Scope::Line))
        };
        column.collections.iter().filter_map(of).collect()
    }

    pub fn start_line(&mut self, rows: Range<usize>) {
        if self.is_per_line {
            (self.floor, self.end) = (-INFINITY, rows.end);
        }
    }

    pub fn range(&self, row: usize) -> Interval {
        Interval::new(self.floor, self.ceilings[row])
    }

    /// The most that a row may be, if it and the later ones may add up to `most`.
    pub fn most_within_sum(&self, row: usize, most: Int) -> Int {
        let later = (self.end - row - 1) as Int;
        most.saturating_sub(self.rise * later * (later + 1) / 2).div_euclid(later + 1)
    }

    pub fn pass(&mut self, value: Int) {
        self.floor = value + self.rise;
    }
}
