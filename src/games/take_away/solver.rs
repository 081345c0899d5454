//! Solves many cases at once, in columns.
//!
//! Cache misses and mispredicted branches are the cost, not arithmetic. So each round splits the
//! unfinished cases by table kind without branches, and takes one term from each case of a kind
//! in four plain loops: compute cells, prefetch, load, finish. The compiler turns the first and
//! the last into vector code.

use super::queue::{CAPACITY, Column, EMPTY_COLUMN, Queue, k_of, slot_of, tag};
use super::runs::Runs;
use super::tables::{Budget, Checkpoints, Kind, Ladder, MAX_K, MAX_N, Offsets, Route};
use super::tables::{Shelves, WideTables};
use super::{LOSE, admit, last_remainder};
use crate::cpu::{Cpu, prefetch};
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
    open: Queue,
    next: Queue,
    chosen: Queue,
    routes: Column,
    cells: Column,
    words: [Column; 2],
    /// The places in `chosen` whose table does not exist, with their remainders.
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
        let mut space = Workspace {
            open: Queue::EMPTY,
            next: Queue::EMPTY,
            chosen: Queue::EMPTY,
            routes: EMPTY_COLUMN,
            cells: EMPTY_COLUMN,
            words: [EMPTY_COLUMN; 2],
            misses: Vec::new(),
            answers: [0; CAPACITY],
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
        let mut all_narrow = true;
        let Queue { stones, tags, len } = &mut space.open;
        *len = cases.len();
        for (slot, ((&[n, k], stones), tags)) in cases.iter().zip(stones).zip(tags).enumerate() {
            let narrow = is_narrow(n, k);
            all_narrow &= narrow;
            // A pile of 0 takes no route.
            *stones = if narrow { n as u32 } else { 0 };
            *tags = tag(if narrow { k as u32 } else { 1 }, slot);
        }
        space.answers.fill(LOSE as u32);

        let mut first_round = true;
        while space.open.len > 0 {
            let mut taken = 0;
            let Queue { stones, tags, len } = &space.open;
            for ((route, &n), &tag) in space.routes[..*len].iter_mut().zip(stones).zip(tags) {
                *route = Route::of(n, k_of(tag)) as u32;
                taken |= *route;
            }
            space.next.len = 0;
            self.take_term::<Ladder>(space, taken, first_round);
            self.take_term::<Offsets>(space, taken, first_round);
            self.take_term::<Checkpoints>(space, taken, first_round);
            space.open.copy_from(&space.next);
            first_round = false;
        }
        out.extend(space.answers[..cases.len()].iter().map(|&answer| u64::from(answer)));
        all_narrow
    }

    /// Takes the largest term from each open case of kind `K`, and queues what needs more.
    #[inline(always)]
    fn take_term<K: Kind>(&self, space: &mut Workspace, routes_taken: u32, first_round: bool) {
        if routes_taken & K::ROUTE as u32 == 0 {
            return;
        }
        let Workspace { open, next, chosen, routes, cells, words, misses, answers } = space;
        chosen.len = 0;
        chosen.take(self.cpu, open, routes, K::ROUTE as u32);
        let len = chosen.len;
        let (stones, tags) = (&mut chosen.stones[..len], &chosen.tags[..len]);
        let [low, high] = words;
        let (results, low, high) = (&mut cells[..len], &mut low[..len], &mut high[..len]);

        for i in 0..len {
            results[i] = K::cell(stones[i], k_of(tags[i]));
        }
        let shelf = self.shelves.of::<K>();
        let arena = self.shelves.arena();
        for i in 0..len {
            let k = k_of(tags[i]);
            if let Some(base) = shelf.base::<K>(k) {
                results[i] += base;
                prefetch(arena, results[i] as usize);
            } else {
                results[i] = 0;
                misses.push((i, self.remainder_without_table::<K>(stones[i], k)));
            }
        }
        // The first table, and with it the arena, may have appeared during that loop.
        let arena = self.shelves.arena();
        for i in 0..len {
            [low[i], high[i]] = K::load(arena, results[i]);
        }
        for i in 0..len {
            results[i] = K::remainder(stones[i], k_of(tags[i]), [low[i], high[i]]);
        }
        for (i, remainder) in misses.drain(..) {
            results[i] = remainder;
        }

        let mut any_unfinished = 0;
        let (found, unfinished) = (low, high);
        for i in 0..len {
            // With nothing left, the pile was itself a term: the answer, unless it was all of n.
            found[i] = if results[i] == 0 && !first_round { stones[i] } else { results[i] };
            stones[i] = results[i];
            unfinished[i] = u32::from(results[i] > k_of(tags[i]) + 1);
            any_unfinished |= unfinished[i];
        }
        for i in 0..len {
            answers[slot_of(tags[i])] = found[i];
        }
        if any_unfinished != 0 {
            next.take(self.cpu, chosen, &words[1], 1);
        }
    }

    /// Walks the runs, and counts that work toward building the missing table.
    #[cold]
    fn remainder_without_table<K: Kind>(&self, n: u32, k: u32) -> u32 {
        let mut runs = Runs::new(k.into());
        let remainder = runs.seek(n.into()).remainder(n.into());
        self.shelves.charge::<K>(self.cpu, k, runs.walked(), &self.budget);
        remainder as u32
    }
}

/// Whether a case is within the range of the 32-bit tables.
#[inline(always)]
fn is_narrow(n: u64, k: u64) -> bool {
    (n.wrapping_sub(1) < MAX_N) & (k.wrapping_sub(1) < MAX_K)
}
