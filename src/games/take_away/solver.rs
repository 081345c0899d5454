//! Solves many cases at once, in columns.
//!
//! Cache misses and mispredicted branches are the cost, not arithmetic. So the cases are split by
//! table kind without branches, and one term is taken from each case of a kind in plain loops:
//! compute cells, prefetch, load, finish. The compiler turns the first and the last into vector
//! code.

use super::queue::{CAPACITY, Column, EMPTY_COLUMN, Queue, k_of, slot_of, tag};
use super::runs::Runs;
use super::tables::{Budget, Checkpoints, Kind, Ladder, MAX_K, MAX_N, Offsets, Route};
use super::tables::{Shelves, WideTables};
use super::{LOSE, admit, last_remainder};
use crate::cpu::Cpu;
use crate::games::OutOfRange;

/// Answers cases from tables that it builds once they pay, and shares among threads.
#[derive(Debug)]
pub struct Solver {
    cpu: Cpu,
    budget: Budget,
    shelves: Shelves,
    wide: WideTables,
}

/// The columns that one thread works in.
struct Workspace {
    all: Queue,
    routes: Column,
    current: Queue,
    next: Queue,
    scratch: Scratch,
}

struct Scratch {
    cells: Column,
    words: [Column; 2],
    /// Once a term is taken, whether each case needs another.
    unfinished: Column,
    /// The places in a queue whose table does not exist, with their remainders.
    misses: Vec<(usize, u32)>,
    answers: [u32; CAPACITY],
}

impl Solver {
    /// A solver whose tables take at most `table_memory` bytes.
    pub fn new(cpu: Cpu, table_memory: usize) -> Self {
        Self {
            cpu,
            budget: Budget::new(table_memory),
            shelves: Shelves::new(table_memory),
            wide: WideTables::new(table_memory),
        }
    }

    /// The bytes that tables take now.
    #[cfg(test)]
    pub fn table_bytes(&self) -> usize {
        self.budget.spent()
    }

    /// Appends the least winning move, or [`LOSE`], for each `[n, k]` up to the first refused one.
    pub fn solve(&self, cases: &[[u64; 2]], answers: &mut Vec<u64>) -> Result<(), OutOfRange> {
        let scratch = Scratch {
            cells: EMPTY_COLUMN,
            words: [EMPTY_COLUMN; 2],
            unfinished: EMPTY_COLUMN,
            misses: Vec::new(),
            answers: [0; CAPACITY],
        };
        let mut space = Workspace {
            all: Queue::EMPTY,
            routes: EMPTY_COLUMN,
            current: Queue::EMPTY,
            next: Queue::EMPTY,
            scratch,
        };
        for batch in cases.chunks(CAPACITY) {
            let start = answers.len();
            let all_narrow = self.cpu.vectorize(
                #[inline(always)]
                || self.solve_narrow(batch, &mut space, answers),
            );
            if all_narrow {
                continue;
            }
            for (slot, &[n, k]) in batch.iter().enumerate() {
                if !is_narrow(n, k) {
                    admit(n, k).inspect_err(|_| answers.truncate(start + slot))?;
                    answers[start + slot] =
                        last_remainder(n, k, |n| self.wide.remainder(n, k, &self.budget));
                }
            }
        }
        Ok(())
    }

    /// Appends an answer for each case, right for the narrow ones, and says whether all are.
    #[inline(always)]
    fn solve_narrow(&self, cases: &[[u64; 2]], space: &mut Workspace, out: &mut Vec<u64>) -> bool {
        let Workspace { all, routes, current, next, scratch } = space;
        let (mut current, mut next) = (current, next);
        let mut all_narrow = true;
        all.len = cases.len();
        let (stones, tags) = (&mut all.stones[..all.len], &mut all.tags[..all.len]);
        for (((&[n, k], stones), tags), slot) in
            cases.iter().zip(&mut *stones).zip(&mut *tags).zip(0..CAPACITY)
        {
            let narrow = is_narrow(n, k);
            all_narrow &= narrow;
            // A pile of 0 takes no route.
            *stones = if narrow { n as u32 } else { 0 };
            *tags = tag(if narrow { k as u32 } else { 1 }, slot);
        }
        let mut taken = 0;
        for ((route, &n), &tag) in routes.iter_mut().zip(&*stones).zip(&*tags) {
            *route = Route::of(n, k_of(tag)) as u32;
            taken |= *route;
        }
        scratch.answers.fill(LOSE as u32);
        let select = |queue: &mut Queue, route: Route| {
            if taken & route as u32 != 0 {
                queue.take(self.cpu, all, routes, route as u32);
            }
        };

        // What checkpoints leave is within the reach of offsets, and what offsets leave is a term.
        (current.len, next.len) = (0, 0);
        select(current, Route::Checkpoints);
        self.take_term::<Checkpoints>(current, scratch, 0);
        next.take(self.cpu, current, &scratch.unfinished, 1);
        let seasoned = next.len;
        select(next, Route::Offsets);
        self.take_term::<Offsets>(next, scratch, seasoned);

        current.len = 0;
        select(current, Route::Ladder);
        let mut seasoned = 0;
        while current.len > 0 {
            self.take_term::<Ladder>(current, scratch, seasoned);
            next.len = 0;
            next.take(self.cpu, current, &scratch.unfinished, 1);
            std::mem::swap(&mut current, &mut next);
            seasoned = current.len;
        }
        out.extend(scratch.answers[..cases.len()].iter().map(|&answer| u64::from(answer)));
        all_narrow
    }

    /// Takes the largest term from each case of `queue`. The first `seasoned` have lost one before.
    #[inline(always)]
    fn take_term<K: Kind>(&self, queue: &mut Queue, scratch: &mut Scratch, seasoned: usize) {
        let len = queue.len;
        let (stones, tags) = (&mut queue.stones[..len], &queue.tags[..len]);
        let Scratch { cells, words: [low, high], unfinished, misses, answers } = scratch;
        let (groups, bases) = (&mut *low, &mut *high);
        for (((cell, group), &n), &tag) in
            cells.iter_mut().zip(&mut *groups).zip(&*stones).zip(tags)
        {
            *cell = K::cell(n, k_of(tag));
            *group = (k_of(tag) - 1) / K::GROUP;
        }
        self.shelves.locate::<K>(len, groups, cells, bases);
        let mut least_base = u32::MAX;
        for (cell, &base) in cells[..len].iter_mut().zip(&*bases) {
            least_base = least_base.min(base);
            *cell = (base + *cell) * u32::from(base != 0);
        }
        if least_base == 0 {
            for i in (0..len).filter(|&i| bases[i] == 0) {
                let (n, k) = (stones[i], k_of(tags[i]));
                match self.shelves.demand::<K>(self.cpu, n, k, &self.budget) {
                    Some(base) => cells[i] = base + K::cell(n, k),
                    None => misses.push((i, walk(n, k))),
                }
            }
        }
        self.shelves.load::<K>(len, cells, low, high);

        let remainders = &mut cells[..len];
        let words = low.iter().zip(&*high);
        for (((left, &n), &tag), (&low, &high)) in
            remainders.iter_mut().zip(&*stones).zip(tags).zip(words)
        {
            *left = K::remainder(n, k_of(tag), [low, high]);
        }
        for (i, remainder) in misses.drain(..) {
            remainders[i] = remainder;
        }

        // With nothing left, the pile was itself a term: the answer, unless it was all of n.
        stones[seasoned..].fill(LOSE as u32);
        let found = &mut low[..len];
        for ((found, stones), &left) in found.iter_mut().zip(stones).zip(&*remainders) {
            let pile = std::mem::replace(stones, left);
            *found = if left == 0 { pile } else { left };
        }
        for ((unfinished, &left), &tag) in unfinished.iter_mut().zip(&*remainders).zip(tags) {
            *unfinished = u32::from(left > k_of(tag) + 1);
        }
        for (&found, &tag) in found.iter().zip(tags) {
            answers[slot_of(tag)] = found;
        }
    }
}

/// A remainder with no table.
#[cold]
fn walk(n: u32, k: u32) -> u32 {
    Runs::new(k.into()).seek(n.into()).remainder(n.into()) as u32
}

/// Whether a case is within the range of the 32-bit tables.
#[inline(always)]
fn is_narrow(n: u64, k: u64) -> bool {
    (n.wrapping_sub(1) < MAX_N) & (k.wrapping_sub(1) < MAX_K)
}
