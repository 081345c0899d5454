//! Finds legal values for one row, as near to its candidate as it can.

use super::candidates::Candidates;
use super::constraints::Constraints;
use super::draw::DrawState;
use super::plan::{Column, Occurrence};
use super::shapes::{self, Profile};
use crate::grammar::{Gathered, Int, Interval, Property, Slot};

/// How many ranges a first, quick search looks at. Most rows need one.
const QUICK: u64 = 24;
/// Enough to halve a range of 128 bits down to one value, several times over.
const THOROUGH: u64 = 4_096;

/// How many spare candidates are tried for a row whose range is its own.
const SPARES: usize = 64;

/// What the rows before and after demand of a row's slots, and what they would prefer.
#[derive(Debug, Default)]
pub struct RowBounds {
    pub must: Vec<(Slot, Interval)>,
    pub fair: Vec<(Slot, Interval)>,
}

/// One row of a column, with what is demanded of it.
pub struct Row<'r, 'a> {
    pub state: &'r mut DrawState<'a>,
    pub column: &'r Column<'r>,
    pub occurrence: &'r Occurrence<'r>,
    /// Each member's range by the limits on this row alone.
    pub own_ranges: &'r [Interval],
    pub gathered: &'r mut [Gathered],
    pub bounds: &'r mut RowBounds,
    pub index: usize,
    pub rows: usize,
    /// Whether an order or a sum ties it to other rows.
    pub is_tied: bool,
}

/// The first value of `range` from one end that `narrow` leaves, by halving it at most `effort` times.
fn first_left(
    range: Interval,
    upward: bool,
    effort: &mut u64,
    mut narrow: impl FnMut(Interval) -> Option<Interval>,
) -> Option<Int> {
    let (mut next, mut waiting) = (Some(range), Vec::new());
    while let Some(tried) = next.take().or_else(|| waiting.pop()) {
        *effort = effort.checked_sub(1)?;
        let Some(left @ Interval { min, max }) =
            Some(tried).filter(|it| !it.is_empty()).and_then(&mut narrow)
        else {
            continue;
        };
        let end = if upward { min } else { max };
        if tried.single().is_some() || narrow(Interval::only(end)).is_some() {
            return Some(end);
        }
        let middle = min + left.span() / 2;
        let (low, high) = (
            Interval::new(min + Int::from(upward), middle),
            Interval::new(middle + 1, max - Int::from(!upward)),
        );
        waiting.extend(if upward { [high, low] } else { [low, high] });
        waiting.retain(|&it| it != Interval::only(end));
    }
    None
}

impl DrawState<'_> {
    /// A legal value of `slot` in `range`, near `candidate`.
    pub fn nearest(
        &mut self,
        constraints: &Constraints<'_>,
        slot: Slot,
        range: Interval,
        candidate: Int,
    ) -> Option<Int> {
        let candidate = range.clamp(candidate);
        [(Interval::new(candidate, range.max), true), (Interval::new(range.min, candidate), false)]
            .into_iter()
            .find_map(|(part, upward)| {
                first_left(part, upward, &mut { THOROUGH }, |it| {
                    self.narrow(constraints, &[(slot, it)]).ok().map(|()| self.ranges.slots[slot])
                })
            })
    }
}

impl Row<'_, '_> {
    /// What a member may be, within `range` and the bounds so far.
    fn allowed(&mut self, member: usize, range: Interval) -> Option<Interval> {
        let slot = self.column.members[member];
        if self.occurrence.constraints.is_exact {
            let bounds = self.bounds.must.iter().filter(|bound| bound.0 == slot);
            let range = bounds.fold(range.intersect(self.own_ranges[member]), |all, bound| {
                all.intersect(bound.1)
            });
            return Some(range).filter(|range| !range.is_empty());
        }
        self.bounds.must.push((slot, range));
        let result = self.state.narrow(&self.occurrence.constraints, &self.bounds.must);
        self.bounds.must.pop();
        result.ok().map(|()| self.state.ranges.slots[slot])
    }

    /// Calls `action` with what has been gathered of each collection, and its part of `tuple`.
    fn all_collections(
        &mut self,
        tuple: &[Int],
        action: fn(&mut Gathered, Property, &[Int]) -> bool,
    ) -> bool {
        let (Self { column, state, index, gathered, .. }, mut part) = (self, Vec::new());
        let mut collections = column.collections.iter().zip(&mut **gathered);
        collections.all(|(collection, gathered)| {
            let is_all = collection.members == column.members;
            if !is_all {
                part.clear();
                part.extend(collection.members.iter().map(|&slot| {
                    match column.members.iter().position(|&it| it == slot) {
                        Some(member) => tuple[member],
                        None => state.tape.columns[slot][*index],
                    }
                }));
            }
            action(gathered, collection.property, if is_all { tuple } else { &part }) || {
                state.blamed = collection.limit;
                false
            }
        })
    }

    fn is_new(&mut self, tuple: &[Int]) -> bool {
        self.all_collections(tuple, Gathered::admits)
            && self.state.has_string_left(self.column, tuple[0])
    }

    /// Whether the row may be `tuple`.
    fn fits(&mut self, tuple: &[Int]) -> bool {
        let (last, start) = (tuple.len() - 1, self.bounds.must.len());
        let is_legal = if self.occurrence.constraints.is_exact {
            (0..=last).all(|member| self.allowed(member, Interval::only(tuple[member])).is_some())
        } else {
            self.bounds.must.extend(
                self.column
                    .members
                    .iter()
                    .zip(&tuple[..last])
                    .map(|(&slot, &value)| (slot, Interval::only(value))),
            );
            self.allowed(last, Interval::only(tuple[last])).is_some()
        };
        self.bounds.must.truncate(start);
        is_legal && self.is_new(tuple)
    }

    /// Sets `tuple` to an unused candidate that fits, or else to a random one that may not.
    ///
    /// If all rows `are_alike`, a candidate that does not fit this one is dropped.
    pub fn take_any(
        &mut self,
        candidates: &mut Candidates,
        are_alike: bool,
        tuple: &mut Vec<Int>,
    ) -> bool {
        let is_graph = self.column.collections.iter().any(|it| it.property.is_graph());
        for _ in
            0..if are_alike { candidates.unused.len() } else { candidates.unused.len().min(SPARES) }
        {
            let Some(index) = candidates.unused.pop_front() else { break };
            candidates.load(index, tuple);
            for _ in 0..=usize::from(is_graph) {
                if self.fits(tuple) {
                    return true;
                }
                // An edge may fit the other way round.
                tuple.reverse();
            }
            candidates.unused.extend((!are_alike).then_some(index));
        }
        for (member, value) in tuple.iter_mut().enumerate() {
            if let Ok(range) =
                self.state.bounded(self.column.members[member], self.own_ranges[member])
            {
                *value = shapes::uniform(&mut self.state.random, range);
            }
        }
        false
    }

    /// Makes `tuple` legal, within its fair share of each sum if it can. Returns whether it is.
    pub fn settle(&mut self, tuple: &mut [Int]) -> bool {
        let start = self.bounds.must.len();
        self.bounds.must.extend(&self.bounds.fair);
        let is_fair = self.fits(tuple) || self.search(0, tuple, &mut { QUICK });
        self.bounds.must.truncate(start);
        // A guess is cheap enough for many rows, and may end far from the candidate.
        let (may_guess, mut effort) = (!self.is_tied, THOROUGH + 4 * self.rows as u64);
        is_fair
            || (may_guess && self.rows > 1 && self.guess(tuple))
            || (!self.state.is_overworked(self.rows) && self.search(0, tuple, &mut effort))
            || (may_guess && self.rows == 1 && self.guess(tuple))
    }

    /// Where legal values are sparse, as divisors are, small ones and the ends are the likeliest.
    fn guess(&mut self, tuple: &mut [Int]) -> bool {
        let mut guess = tuple.to_vec();
        for profile in [Profile::Log; 16].into_iter().chain([Profile::Greatest, Profile::Least]) {
            for (member, value) in guess.iter_mut().enumerate() {
                *value = self
                    .range(member)
                    .map_or(*value, |it| profile.draw(&mut self.state.random, it, false));
            }
            if self.fits(&guess) {
                tuple.copy_from_slice(&guess);
                return true;
            }
        }
        self.guess_multiple(tuple)
    }

    /// A value that must share a factor with another is a multiple of it, or all but never found.
    fn guess_multiple(&mut self, tuple: &mut [Int]) -> bool {
        let (&mut [candidate], Some(range)) = (&mut *tuple, self.range(0)) else { return false };
        for &slot in &self.occurrence.constraints.known {
            let Some(other @ 1..) = self.state.ranges.slots[slot].abs().single() else { continue };
            for multiple in [candidate / other * other, other] {
                if range.contains(multiple) && self.fits(&[multiple]) {
                    tuple[0] = multiple;
                    return true;
                }
            }
        }
        false
    }

    /// What a member may be, if it can be drawn.
    fn range(&mut self, member: usize) -> Option<Interval> {
        let range = self.allowed(member, Interval::ALL)?;
        self.state.bounded(self.column.members[member], range).ok()
    }

    /// Gives each member from this one on the nearest value that leaves the others one.
    fn search(&mut self, member: usize, tuple: &mut [Int], effort: &mut u64) -> bool {
        let Some(&slot) = self.column.members.get(member) else { return self.is_new(tuple) };
        let Some(range) = self.range(member) else { return false };
        let keeps_near = self.is_tied || self.state.profile == Profile::Greatest;
        let candidate = match tuple[member] {
            candidate if keeps_near || range.contains(candidate) => range.clamp(candidate),
            _ => self.state.profile_for(slot).draw(
                &mut self.state.random,
                range,
                self.state.plan.sizes.is_size[slot],
            ),
        };
        // One way must not use up the effort of both.
        let mut efforts = [*effort - *effort / 2, *effort / 2];
        for ((mut part, upward), own) in [
            (Interval::new(candidate, range.max), true),
            (Interval::new(range.min, candidate - 1), false),
        ]
        .into_iter()
        .zip(&mut efforts)
        {
            while let Some(value) = first_left(part, upward, own, |it| self.allowed(member, it)) {
                tuple[member] = value;
                self.bounds.must.push((slot, Interval::only(value)));
                let is_found = self.search(member + 1, tuple, own);
                self.bounds.must.pop();
                if is_found {
                    return true;
                }
                self.state.work += 1;
                part = if upward {
                    Interval::new(value + 1, part.max)
                } else {
                    Interval::new(part.min, value - 1)
                };
            }
        }
        *effort = efforts[0] + efforts[1];
        false
    }

    /// Puts a legal tuple on the tape.
    pub fn keep(&mut self, tuple: &[Int]) {
        self.all_collections(tuple, Gathered::insert);
        if self.column.distinct_strings.is_some() {
            *self.state.lengths.entry(tuple[0]).or_default() += 1;
        }
        self.column
            .members
            .iter()
            .zip(tuple)
            .for_each(|(&slot, &value)| self.state.tape.columns[slot].push(value));
        self.state.fill_stores(self.column);
    }
}
