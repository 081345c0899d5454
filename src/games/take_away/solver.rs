//! Solves many cases at once, in columns.
//!
//! Cache misses and mispredicted branches are the cost, not arithmetic. So the cases are split by
//! table kind without branches, and one term is taken from all the cases of a kind together.

use std::cell::Cell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::lookup::Lookup;
use super::queue::{CAPACITY, Column, Queue};
use super::tables::{Budget, Checkpoints, Ladder, MAX_K, MAX_N, Offsets, Route, Scale};
use super::tables::{TableIndex, WideTables};
use super::{LOSE, admit, last_remainder};
use crate::cpu::Cpu;
use crate::games::OutOfRange;

/// A wider scale slows every case, so it waits for more than one case in so many to need it.
const RARE: usize = 256;

/// Answers cases from tables that it builds once they pay, and shares among threads.
#[derive(Debug)]
pub struct Solver {
    cpu: Cpu,
    budget: Arc<Budget>,
    narrow: Mutex<Arc<TableIndex>>,
    wide: WideTables,
}

/// The columns that one thread works in.
struct Workspace {
    all: Queue,
    routes: Column,
    current: Queue,
    next: Queue,
    lookup: Lookup,
}

thread_local! {
    /// Kept between calls, because clearing it takes as long as solving some hundred cases.
    static WORKSPACE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
}

impl Solver {
    /// A solver whose tables stay within `budget`.
    pub fn new(cpu: Cpu, budget: Budget) -> Self {
        let budget = Arc::new(budget);
        let narrow = TableIndex::new(Scale::first(budget.limit), Arc::clone(&budget));
        Self { cpu, narrow: Mutex::new(narrow.into()), wide: WideTables::new(&budget), budget }
    }

    /// The bytes that tables take now.
    #[cfg(test)]
    pub fn table_bytes(&self) -> usize {
        self.budget.spent()
    }

    pub(super) fn narrow(&self) -> MutexGuard<'_, Arc<TableIndex>> {
        self.narrow.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Appends the least winning move, or [`LOSE`], for each `[n, k]` up to the first refused one.
    ///
    /// Once `halt` is set, it may stop short.
    pub fn solve(
        &self,
        cases: &[[u64; 2]],
        answers: &mut Vec<u64>,
        halt: &AtomicBool,
    ) -> Result<(), OutOfRange> {
        let mut space = WORKSPACE.take().unwrap_or_else(|| {
            let [all, current, next] = [Queue::EMPTY; 3];
            Box::new(Workspace { all, routes: Column::EMPTY, current, next, lookup: Lookup::EMPTY })
        });
        let mut tables = Arc::clone(&self.narrow());
        for batch in cases.chunks(CAPACITY).take_while(|_| !halt.load(Relaxed)) {
            let start = answers.len();
            let mut solve_narrow = |tables: &TableIndex| {
                answers.truncate(start);
                batch.chunks(1 << tables.scale.slot_bits).fold(true, |are_narrow, cases| {
                    are_narrow
                        & self.cpu.vectorize(
                            #[inline(always)]
                            || self.solve_narrow(tables, cases, &mut space, answers),
                        )
                })
            };
            if solve_narrow(&tables) {
                continue;
            }
            if let Some(wider) = self.widen(tables.scale, batch) {
                tables = wider;
                solve_narrow(&tables);
            }
            for (slot, &[n, k]) in batch.iter().enumerate() {
                if tables.scale.holds(n, k) {
                    continue;
                }
                let admitted = admit(n, k);
                if admitted.is_err() || halt.load(Relaxed) {
                    answers.truncate(start + slot);
                    return admitted;
                }
                answers[start + slot] =
                    last_remainder(n, k, |n| self.wide.remainder(n, k, &self.budget));
            }
        }
        WORKSPACE.set(Some(space));
        Ok(())
    }

    /// Tables that hold more of `cases` than `scale` does, if enough cases would gain.
    fn widen(&self, scale: Scale, cases: &[[u64; 2]]) -> Option<Arc<TableIndex>> {
        let would_gain =
            |&&[n, k]: &&[u64; 2]| !scale.holds(n, k) && n <= MAX_N && k <= MAX_K && n > k + 1;
        let (mut count, mut n, mut k) = (0, 0, 0);
        for case in cases.iter().filter(would_gain) {
            (count, n, k) = (count + 1, n.max(case[0]), k.max(case[1]));
        }
        (count * RARE > cases.len()).then(|| {
            let mut tables = self.narrow();
            if !tables.scale.holds(n, k) {
                *tables = Arc::new(tables.widened(n as u32, k as u32));
            }
            Arc::clone(&tables)
        })
    }

    /// Appends an answer for each case, right for the narrow ones, and says whether all are.
    #[inline(always)]
    fn solve_narrow(
        &self,
        tables: &TableIndex,
        cases: &[[u64; 2]],
        space: &mut Workspace,
        out: &mut Vec<u64>,
    ) -> bool {
        let Workspace { all, routes, current, next, lookup } = space;
        let (mut current, mut next) = (current, next);
        let (cpu, len) = (self.cpu, cases.len());
        let taken = route_all(tables.scale, cases, all, routes);
        let is_taken = |route: Route| taken & route as u32 != 0;
        lookup.answers[..len].fill(LOSE as u32);
        if is_taken(Route::LowestBit) {
            for ((answer, &n), &route) in
                lookup.answers[..len].iter_mut().zip(&*all.stones).zip(&**routes)
            {
                let bit = n & n.wrapping_neg();
                *answer =
                    if (route == Route::LowestBit as u32) & (bit != n) { bit } else { LOSE as u32 };
            }
        }
        let select = |queue: &mut Queue, route: Route| {
            if is_taken(route) {
                queue.take(cpu, all, routes, route as u32);
            }
        };

        // What checkpoints leave is within the reach of offsets, and what offsets leave is a term.
        (current.len, next.len) = (0, 0);
        select(current, Route::Checkpoints);
        lookup.take_term::<Checkpoints, 32>(cpu, tables, current);
        next.take(cpu, current, &lookup.unfinished, 1);
        select(next, Route::Offsets);
        lookup.take_term::<Offsets, 32>(cpu, tables, next);

        current.len = 0;
        select(current, Route::Ladder);
        while current.len > 0 {
            lookup.take_term::<Ladder, 32>(cpu, tables, current);
            next.len = 0;
            next.take(cpu, current, &lookup.unfinished, 1);
            std::mem::swap(&mut current, &mut next);
        }
        out.extend(lookup.answers[..len].iter().map(|&answer| u64::from(answer)));
        !is_taken(Route::Beyond)
    }
}

/// Fills `all` and `routes` with `cases`, and returns the set of the routes that they take.
#[inline(always)]
fn route_all(scale: Scale, cases: &[[u64; 2]], all: &mut Queue, routes: &mut Column) -> u32 {
    let mut taken = 0;
    all.len = cases.len();
    let (stones, tags) = (&mut all.stones[..all.len], &mut all.tags[..all.len]);
    for ((&[n, k], stones), tags) in cases.iter().zip(&mut *stones).zip(&mut *tags) {
        (*stones, *tags) = (n as u32, k as u32);
    }
    let bits = cases.as_flattened().iter().fold(0, |bits, number| bits | number);
    if u32::try_from(bits).is_err() {
        // No scale holds a pile of 0.
        let wide = stones.iter_mut().zip(cases).filter(|(_, [n, k])| u32::try_from(n | k).is_err());
        wide.for_each(|(stones, _)| *stones = 0);
    }
    for (((route, &n), k), slot) in
        routes.iter_mut().zip(&*stones).zip(tags).zip(0..CAPACITY as u32)
    {
        *route = scale.route(n, *k) as u32;
        taken |= *route;
        *k = scale.tag(*k, slot);
    }
    taken
}
