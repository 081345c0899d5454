//! One try at a header or a case: each column in turn, onto a tape.

use std::sync::Arc;

use foldhash::HashMap;

use super::constraints::Constraints;
use super::order::Content;
use super::plan::{Column, Plan};
use super::shapes::{Motif, Profile};
use super::sizes::Scale;
use crate::grammar::{BlockId, Cursor, Int, Interval, LimitId, Ranges, Slot, ValueKind};
use crate::tape::{Detail, Tape, Unwritten};
use crate::task::Random;
use crate::text::Buffer;

/// The most bytes that one case may take on the tape.
pub const MAX_BYTES: u64 = 1 << 30;

/// The work after which a try is given up, beside an allowance for its size.
const MAX_WORK: u64 = 1_000_000;

/// Why a try gave no case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DrawError {
    /// No value was found that meets this limit. Another try may find one.
    Limit(LimitId),
    NoRange(Slot, Interval),
    TooLarge,
}

/// The state of drawing, which a thread keeps from case to case.
#[derive(Debug)]
pub struct DrawState<'a> {
    pub plan: &'a Plan<'a>,
    pub tape: Tape,
    pub random: Random,
    pub profile: Profile,
    pub scale: Scale,
    /// How many times the range of a size is cut by a quarter, after tries that failed.
    pub cuts: u32,
    /// The range of each slot before any is drawn.
    pub start: Vec<Interval>,
    /// The value of each slot that is in reach.
    pub values: Vec<Int>,
    pub ranges: Ranges,
    /// The strings that another must equal, by fingerprint.
    pub copies: HashMap<Int, Vec<u8>>,
    pub header_copies: Arc<HashMap<Int, Vec<u8>>>,
    /// Decides which rows have the least and the greatest value.
    pub salt: [usize; 2],
    /// How many distinct strings of each length there are so far.
    pub lengths: HashMap<Int, u64>,
    /// What the strings of this try are cut from, if they are related.
    pub motif: Option<Motif>,
    /// The other ends of the edges whose first ends were drawn last, and the slot that takes them.
    pub other_ends: Option<(Slot, Vec<Int>)>,
    /// A length that stays near the root of its range in this try, which makes a graph dense.
    pub short_length: Option<Slot>,
    /// A measure of the time taken, which is the same on every machine.
    pub work: u64,
    /// The limit that last ruled a value out.
    pub blamed: LimitId,
    /// An emptied column, whose memory the next one takes.
    pub spare: Vec<Int>,
    bytes: u64,
}

impl<'a> DrawState<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Self {
        Self {
            plan,
            tape: Tape::new(plan.grammar),
            random: Random::new(0, 0),
            profile: Profile::Uniform,
            scale: plan.scale,
            cuts: 0,
            start: plan.start.clone(),
            values: vec![0; plan.start.len()],
            ranges: Ranges::new(plan.start.clone()),
            copies: HashMap::default(),
            header_copies: Arc::default(),
            salt: [0; 2],
            lengths: HashMap::default(),
            motif: None,
            other_ends: None,
            short_length: None,
            work: 0,
            blamed: 0,
            spare: Vec::new(),
            bytes: 0,
        }
    }

    /// Fills the tape with one row of `root`, which is the file for a header.
    pub fn draw(&mut self, root: BlockId, columns: &'a [Column<'a>]) -> Result<(), DrawError> {
        self.tape.clear();
        self.copies.clear();
        if !self.plan.grammar.stores.is_empty() {
            self.salt = [(); 2].map(|()| self.random.below(1 << 31) as usize);
        }
        (self.bytes, self.work, self.other_ends) = (0, 0, None);
        self.motif = (self.profile.is_varied() && self.random.one_in(2)).then(Motif::default);
        let mut fields = self.plan.grammar.fields.iter();
        let mut is_number =
            |slot| fields.any(|it| it.slot == slot && !matches!(it.kind, ValueKind::Text(_)));
        self.short_length = match self.plan.sizes.case_lengths[..] {
            [first, _, ..]
                if is_number(first) && self.profile.is_varied() && self.scale != Scale::FULL =>
            {
                self.random.one_in(2).then_some(first)
            }
            _ => None,
        };
        for column in columns {
            match column.content {
                Content::Sum(sum) => self.add_up(root, column, sum)?,
                Content::Numbers if self.is_lone(root, column) => self.draw_lone(column)?,
                Content::Numbers => {
                    let mut places = self.column_rows(root, column)?;
                    self.narrow_backward(column, &mut places)?;
                    self.draw_numbers(column, &places)?;
                    self.arrange_polygons(column, &places);
                }
                Content::Strings(field) => self
                    .column_rows(root, column)
                    .and_then(|it| self.draw_strings(column, field, &it))?,
            }
            // Rows may have changed places since they were stored.
            column.stores.iter().for_each(|&it| self.ranges.stores[it] = Arc::default());
            self.fill_stores(column);
            if column.occurrences[0].block == root {
                column
                    .members
                    .iter()
                    .for_each(|&slot| self.values[slot] = self.tape.columns[slot][0]);
            }
        }
        Ok(())
    }

    /// Whether a column is one number that may be anything in its range.
    fn is_lone(&self, root: BlockId, column: &Column<'_>) -> bool {
        matches!(&column.occurrences[..], [only] if only.block == root && only.constraints.is_exact)
            && matches!(column.members[..], [slot] if self.plan.listed(slot).is_none())
    }

    fn draw_lone(&mut self, column: &Column<'_>) -> Result<(), DrawError> {
        let slot = column.members[0];
        self.narrow_here(&column.occurrences[0].constraints)?;
        let range = self.range_to_draw(slot, self.ranges.slots[slot])?;
        self.tape.columns[slot].push(self.profile.draw(
            &mut self.random,
            range,
            self.plan.sizes.is_size[slot],
        ));
        Ok(())
    }

    /// The part of `range` that this try draws from.
    pub fn range_to_draw(&mut self, slot: Slot, range: Interval) -> Result<Interval, DrawError> {
        let (range, slot) = (self.bounded(slot, range)?, self.plan.term_of(slot).unwrap_or(slot));
        let mut range = self.scale.cut(self.plan.grammar, &self.plan.sizes, slot, range);
        if self.profile == Profile::Zeros(Some(slot)) {
            range.max = range.clamp(range.max / 2);
        }
        if self.short_length == Some(slot) {
            range.max = range.clamp(range.min + (3 * range.span()).max(0).isqrt());
        }
        // Another size may be the one at fault, so some are left whole.
        if self.cuts == 0 || !self.plan.sizes.is_size[slot] || self.random.one_in(4) {
            return Ok(range);
        }
        Ok(Interval::new(
            range.min,
            range.min + (0..self.cuts).fold(range.span(), |span, _| span * 3 / 4),
        ))
    }

    /// Sets up a first try, at full size.
    pub fn restart(&mut self, random: Random, profile: Profile) {
        (self.random, self.profile, self.scale, self.cuts) = (random, profile, self.plan.scale, 0);
    }

    /// Appends the tape's text, as [`Tape::write`] does.
    pub fn write(
        &self,
        cursor: &mut Cursor,
        end: usize,
        detail: Detail,
        out: &mut Buffer<u8>,
    ) -> Result<(), DrawError> {
        self.tape.write(self.plan.grammar, cursor, end, detail, out).map_err(|cause| match cause {
            Unwritten::TooShort => DrawError::Limit(self.blamed),
            Unwritten::TooLarge => DrawError::TooLarge,
        })
    }

    /// `range`, if it has both ends, cut to what the slot can hold.
    pub fn bounded(&self, slot: Slot, range: Interval) -> Result<Interval, DrawError> {
        if let Some(term) = self.plan.term_of(slot).filter(|_| !range.is_empty()) {
            // Only `min(a)` or `max(a)` of no values lies outside the range of `a`.
            let usual = Some(range.intersect(self.start[term])).filter(|it| !it.is_empty());
            return usual.map_or(Ok(Interval::only(range.clamp(0))), |it| self.bounded(term, it));
        }
        let most = Int::pow(10, 37);
        let held = if self.plan.grammar.is_wide(slot) {
            Interval::new(-most, most)
        } else {
            Interval::I64
        };
        match range.intersect(held) {
            _ if !range.is_bounded() => Err(DrawError::NoRange(slot, range)),
            _ if range.is_empty() => Err(DrawError::Limit(self.blamed)),
            // An integer is drawn up to its bounds or not at all.
            held if held != range
                && !self.plan.grammar.is_real(slot)
                && self.plan.grammar.is_wide(slot) =>
            {
                Err(DrawError::NoRange(slot, range))
            }
            held if held.is_empty() => Err(DrawError::NoRange(slot, range)),
            range => Ok(range),
        }
    }

    /// Whether a try has had all the time that it may take, with a column of so many rows under way.
    pub fn is_overworked(&self, rows: usize) -> bool {
        self.work > MAX_WORK + 256 * rows as u64 + self.bytes
    }

    /// Counts bytes toward the most that a case may take.
    pub fn spend_bytes(&mut self, bytes: Int) -> Result<(), DrawError> {
        self.bytes = self.bytes.saturating_add(bytes.try_into().unwrap_or(u64::MAX));
        if self.bytes > self.plan.most_bytes { Err(DrawError::TooLarge) } else { Ok(()) }
    }

    /// Narrows with the known slots as they are in `ranges`, and with some further bounds.
    pub fn narrow(
        &mut self,
        constraints: &Constraints<'_>,
        bounds: &[(Slot, Interval)],
    ) -> Result<(), DrawError> {
        constraints.free.iter().for_each(|&slot| self.ranges.slots[slot] = self.start[slot]);
        for &(slot, bound) in bounds {
            self.ranges.slots[slot] = self.ranges.slots[slot].intersect(bound);
        }
        if constraints.free.iter().all(|&slot| !self.ranges.slots[slot].is_empty()) {
            let result = constraints.system.narrow(&mut self.ranges);
            self.work += 1 + std::mem::take(&mut self.ranges.rules_applied) / 2;
            match result {
                Ok(()) => return Ok(()),
                Err(limit) => self.blamed = limit,
            }
        }
        Err(DrawError::Limit(self.blamed))
    }

    /// Narrows with the values that are in reach.
    pub fn narrow_here(&mut self, constraints: &Constraints<'_>) -> Result<(), DrawError> {
        constraints
            .known
            .iter()
            .for_each(|&slot| self.ranges.slots[slot] = Interval::only(self.values[slot]));
        self.narrow(constraints, &[])
    }
}
