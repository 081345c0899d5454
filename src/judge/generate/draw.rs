//! One try at a header or a case: each column in turn, onto a tape.

use foldhash::HashMap;

use super::constraints::Constraints;
use super::order::Content;
use super::plan::{Column, Occurrence, Plan};
use super::shapes::Profile;
use super::tape::Tape;
use crate::grammar::{BlockId, BlockKind, Int, Interval, LimitId, Ranges, Slot};
use crate::task::Random;

/// The most bytes that one case may take on the tape.
pub const MAX_BYTES: u64 = 1 << 30;

/// The work after which a case is given up: a few seconds.
pub const MAX_WORK: u64 = 10_000_000;

/// Why a try gave no case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DrawError {
    /// No value was found that meets this limit. Another try may find one.
    Limit(LimitId),
    NoRange(Slot, Interval),
    TooLarge,
}

/// Consecutive values of a column that have the same range.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    pub len: usize,
    /// An index into the column's occurrences.
    pub occurrence: usize,
    /// Stretches on one line of the file have the same number.
    pub line: u64,
    /// Where its known values start in [`Survey::known`], and its ranges in [`Survey::ranges`].
    pub known: usize,
    pub ranges: usize,
}

/// Where a column's values go, and what each may be.
#[derive(Debug, Default)]
pub struct Survey {
    pub stretches: Vec<Stretch>,
    pub known: Vec<Int>,
    /// For each stretch, the range of each member and then of each part's term.
    pub ranges: Vec<Interval>,
}

/// The state of drawing, which a thread keeps from case to case.
#[derive(Debug)]
pub struct Drawer<'a> {
    pub plan: &'a Plan<'a>,
    pub tape: Tape,
    pub random: Random,
    pub profile: Profile,
    /// The range of each slot before any is drawn.
    pub start: Vec<Interval>,
    /// The value of each slot that is in reach.
    pub values: Vec<Int>,
    pub ranges: Ranges,
    /// The strings that another must equal, by fingerprint.
    pub copies: HashMap<Int, Vec<u8>>,
    /// How many distinct strings of each length there are so far.
    pub lengths: HashMap<Int, u64>,
    /// A measure of the time taken, which is the same on every machine.
    pub work: u64,
    /// The limit that last ruled a value out.
    pub blamed: LimitId,
    /// An emptied column, whose memory the next one takes.
    pub spare: Vec<Int>,
    bytes: u64,
}

/// Goes through the rows of some blocks, with the values drawn so far in reach.
struct Tour<'t> {
    column: &'t Column<'t>,
    /// How many of each slot's values are passed.
    taken: Vec<usize>,
    line: u64,
}

type Visit<'v, 'a> = dyn FnMut(&mut Drawer<'a>, BlockId, usize, u64) -> Result<(), DrawError> + 'v;

impl<'a> Drawer<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Self {
        Self {
            plan,
            tape: Tape::new(plan.grammar),
            random: Random::new(0, 0),
            profile: Profile::Uniform,
            start: plan.start.clone(),
            values: vec![0; plan.start.len()],
            ranges: Ranges::new(plan.start.clone()),
            copies: HashMap::default(),
            lengths: HashMap::default(),
            work: 0,
            blamed: 0,
            spare: Vec::new(),
            bytes: 0,
        }
    }

    /// Fills the tape with one row of `root`, which is the file for a header.
    pub fn draw(&mut self, root: BlockId, columns: &'a [Column<'a>]) -> Result<(), DrawError> {
        self.tape.clear();
        self.bytes = 0;
        for column in columns {
            match (column.content, &column.occurrences[..], &column.members[..]) {
                (Content::Sum(sum), ..) => self.add_up(root, column, sum)?,
                (Content::Numbers, [occurrence], &[slot])
                    if occurrence.block == root
                        && occurrence.constraints.is_exact
                        && self.plan.listed(slot).is_none() =>
                {
                    self.narrow_here(&occurrence.constraints)?;
                    let range = self.bounded(slot, self.ranges.slots[slot])?;
                    self.tape.columns[slot].push(self.profile.draw(
                        &mut self.random,
                        range,
                        self.plan.is_size[slot],
                    ));
                }
                (Content::Numbers, ..) => self
                    .survey(root, column)
                    .and_then(|survey| self.draw_numbers(column, &survey))?,
                (Content::Strings(field), ..) => self
                    .survey(root, column)
                    .and_then(|it| self.draw_strings(column, field, &it))?,
            }
            if column.occurrences[0].block == root {
                column
                    .members
                    .iter()
                    .for_each(|&slot| self.values[slot] = self.tape.columns[slot][0]);
            }
        }
        Ok(())
    }

    /// `range`, if it has both ends, cut to what the slot can hold.
    pub fn bounded(&self, slot: Slot, range: Interval) -> Result<Interval, DrawError> {
        let most = Int::pow(10, 37);
        let held = if self.plan.grammar.is_real(slot) {
            Interval::new(-most, most)
        } else {
            Interval::I64
        };
        match range.intersect(held) {
            _ if !range.is_bounded() => Err(DrawError::NoRange(slot, range)),
            _ if range.is_empty() => Err(DrawError::Limit(self.blamed)),
            held if held.is_empty() => Err(DrawError::NoRange(slot, range)),
            range => Ok(range),
        }
    }

    /// Whether a case has had all the time that it may take, with a column of so many rows under way.
    pub fn is_overworked(&self, rows: usize) -> bool {
        self.work > MAX_WORK + 64 * rows as u64 + self.bytes
    }

    /// Counts bytes toward [`MAX_BYTES`].
    pub fn spend_bytes(&mut self, bytes: Int) -> Result<(), DrawError> {
        self.bytes = self.bytes.saturating_add(bytes.try_into().unwrap_or(u64::MAX));
        if self.bytes > MAX_BYTES { Err(DrawError::TooLarge) } else { Ok(()) }
    }

    /// Narrows with the known slots as they are in `ranges`, and with some further bounds.
    pub fn narrow(
        &mut self,
        constraints: &Constraints<'_>,
        bounds: &[(Slot, Interval)],
    ) -> Result<(), DrawError> {
        self.work += 1;
        constraints.free.iter().for_each(|&slot| self.ranges.slots[slot] = self.start[slot]);
        for &(slot, bound) in bounds {
            self.ranges.slots[slot] = self.ranges.slots[slot].intersect(bound);
        }
        if constraints.free.iter().all(|&slot| !self.ranges.slots[slot].is_empty()) {
            match constraints.system.narrow(&mut self.ranges) {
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

    /// Puts the values that a stretch knows back in `ranges`.
    pub fn recall(&mut self, occurrence: &Occurrence<'_>, survey: &Survey, stretch: &Stretch) {
        for (&slot, &value) in occurrence.known.iter().zip(&survey.known[stretch.known..]) {
            self.ranges.slots[slot] = Interval::only(value);
        }
    }

    fn survey(&mut self, root: BlockId, column: &Column<'_>) -> Result<Survey, DrawError> {
        let mut survey = Survey::default();
        self.tour(root, column, &mut |drawer, block, len, line| {
            let Some(index) =
                column.occurrences.iter().position(|occurrence| occurrence.block == block)
            else {
                return Ok(());
            };
            let occurrence = &column.occurrences[index];
            let stretch = Stretch {
                len,
                occurrence: index,
                line,
                known: survey.known.len(),
                ranges: survey.ranges.len(),
            };
            drawer.narrow_here(&occurrence.constraints)?;
            let watched =
                column.members.iter().chain(occurrence.sum_parts.iter().map(|part| &part.term));
            survey.ranges.extend(watched.map(|&slot| drawer.ranges.slots[slot]));
            survey.known.extend(occurrence.known.iter().map(|&slot| drawer.values[slot]));
            survey.stretches.push(stretch);
            drawer.spend_bytes((size_of::<Int>() * column.members.len()) as Int * len as Int)
        })?;
        Ok(survey)
    }

    fn add_up(&mut self, root: BlockId, column: &Column<'_>, sum: usize) -> Result<(), DrawError> {
        let (sum, mut totals) = (&self.plan.grammar.sums[sum], Vec::<Int>::new());
        self.tour(root, column, &mut |drawer, block, _, _| {
            totals.extend(
                column.occurrences.iter().any(|occurrence| occurrence.block == block).then_some(0),
            );
            let terms = sum.terms.iter().filter(|(within, _)| *within == block);
            if let Some(total) = totals.last_mut() {
                for (_, term) in terms {
                    let more = term.value(&drawer.values).and_then(|it| it.checked_add(*total));
                    *total = more.ok_or(DrawError::Limit(sum.limit))?;
                }
            }
            Ok(())
        })?;
        self.tape.columns[column.members[0]] = totals;
        Ok(())
    }

    /// Calls `visit` with each row's block, 1 and its line, or just once for all of a steady repeat.
    fn tour(
        &mut self,
        root: BlockId,
        column: &Column<'_>,
        visit: &mut Visit<'_, 'a>,
    ) -> Result<(), DrawError> {
        self.enter(&mut Tour { column, taken: vec![0; self.values.len()], line: 0 }, root, 1, visit)
    }

    fn enter(
        &mut self,
        tour: &mut Tour<'_>,
        block: BlockId,
        rows: usize,
        visit: &mut Visit<'_, 'a>,
    ) -> Result<(), DrawError> {
        let (grammar, column) = (self.plan.grammar, tour.column);
        for &slot in self.plan.reads[block].iter().filter(|&&slot| column.is_drawn[slot]) {
            self.values[slot] = *self.tape.columns[slot]
                .get(tour.taken[slot])
                .ok_or(DrawError::Limit(self.blamed))?;
            tour.taken[slot] += rows;
        }
        tour.line += u64::from(grammar.as_repeat(block).is_none_or(|repeat| !repeat.is_array));
        visit(self, block, rows, tour.line)?;
        for child in grammar.children(block).filter(|&child| column.entered[child]) {
            match &grammar.blocks[child].kind {
                BlockKind::Line { choice, number } if self.values[*choice] == *number => {
                    self.enter(tour, child, 1, visit)?
                }
                BlockKind::Repeat(repeat) => {
                    let count = repeat
                        .count
                        .value(&self.values)
                        .filter(|&count| count >= 0)
                        .ok_or(DrawError::Limit(self.blamed))?;
                    let count = usize::try_from(count)
                        .ok()
                        .filter(|&count| count as u64 <= MAX_BYTES / 16)
                        .ok_or(DrawError::TooLarge)?;
                    let is_one_run =
                        matches!(column.content, Content::Numbers | Content::Strings(_))
                            && column.occurrences.iter().any(|occurrence| {
                                occurrence.block == child && occurrence.is_steady
                            })
                            && (repeat.is_array || !column.is_per_line())
                            && !grammar.children(child).any(|inner| column.entered[inner]);
                    if is_one_run && count > 0 {
                        self.enter(tour, child, count, visit)?;
                        continue;
                    }
                    for row in 1..=count {
                        self.values[repeat.index] = row as Int;
                        self.spend_bytes(16)?;
                        self.enter(tour, child, 1, visit)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}
