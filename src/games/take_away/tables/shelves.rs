//! Where each 32-bit table is, and when to build it.
//!
//! A table is written once, by the thread that claims it, and published with one release store.
//! Readers take no lock and never wait: until the table is there, they walk the runs.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};

use super::arena::{Arena, LINE_WORDS};
use super::budget::{Budget, Rent};
use super::{Kind, MAX_K, Offsets, Route};
use crate::cpu::{Cpu, prefetch};
use crate::games::take_away::queue::{Column, UNROLL, for_each_unrolled};
use crate::games::take_away::runs::estimate_runs;

/// Room for every table of every kind.
const ALL_TABLES_BYTES: usize = 144 << 20;
/// A power of two, so that a mask takes the place of a bounds check.
const GROUPS: usize = (MAX_K as usize).div_ceil(Offsets::GROUP as usize).next_power_of_two();
/// Walking one run takes about as long as building this many words.
const WORDS_PER_RUN: usize = 4;
/// Mapping the arena and clearing its first huge page, in runs walked.
const ARENA_PRICE: u64 = 30_000;

/// The tables of all three kinds.
#[derive(Debug)]
pub struct Shelves {
    /// Mapped only once that pays, so that a small input reserves nothing.
    arena: OnceLock<Option<Arena>>,
    arena_bytes: usize,
    arena_rent: Rent,
    ladders: Shelf,
    offsets: Shelf,
    checkpoints: Shelf,
}

/// The tables of one kind, by group of `k`.
#[derive(Debug)]
struct Shelf {
    /// Each table's address in the arena, or 0. Kept apart from `plans` to stay in the cache.
    bases: Box<[AtomicU32; GROUPS]>,
    plans: Box<[Plan]>,
}

#[derive(Debug, Default)]
struct Plan {
    rent: Rent,
    claimed: AtomicBool,
}

impl Shelf {
    fn new() -> Self {
        Self {
            bases: Box::new([const { AtomicU32::new(0) }; GROUPS]),
            plans: (0..GROUPS).map(|_| Plan::default()).collect(),
        }
    }
}

impl Shelves {
    pub fn new(table_memory: usize) -> Self {
        Self {
            arena: OnceLock::new(),
            arena_rent: Rent::default(),
            arena_bytes: table_memory.min(ALL_TABLES_BYTES),
            ladders: Shelf::new(),
            offsets: Shelf::new(),
            checkpoints: Shelf::new(),
        }
    }

    #[inline(always)]
    fn of<K: Kind>(&self) -> &Shelf {
        match K::ROUTE {
            Route::Ladder => &self.ladders,
            Route::Offsets => &self.offsets,
            Route::Checkpoints => &self.checkpoints,
            Route::Finished => unreachable!("no kind serves finished cases"),
        }
    }

    /// The words behind every address located so far.
    fn arena(&self) -> &[AtomicU32] {
        static NO_TABLES: [AtomicU32; 2] = [const { AtomicU32::new(0) }; 2];
        self.arena.get().and_then(Option::as_ref).map_or(&NO_TABLES, Arena::words)
    }

    /// Finds the address of the table of each of `len` groups, or 0, and starts to fetch its cell.
    #[inline(never)]
    pub fn locate<K: Kind>(&self, len: usize, groups: &Column, cells: &Column, bases: &mut Column) {
        let (arena, shelf) = (self.arena(), &*self.of::<K>().bases);
        for_each_unrolled(len, |i| {
            bases[i] = shelf[groups[i] as usize % GROUPS].load(Acquire);
            prefetch(arena, bases[i].wrapping_add(cells[i]) as usize);
        });
    }

    /// Loads the words at each of `len` addresses, which are located ones or 0.
    #[inline(never)]
    pub fn load<K: Kind>(
        &self,
        len: usize,
        addresses: &mut Column,
        low: &mut Column,
        high: &mut Column,
    ) {
        let arena = self.arena();
        addresses[len..][..UNROLL].fill(0);
        for_each_unrolled(len, |i| K::load(arena, addresses[i], &mut low[i], &mut high[i]));
    }

    /// The address of the table for a case that found none, if it is there by now or pays to build.
    /// Otherwise the walk that the case must make counts toward building it.
    #[cold]
    pub fn demand<K: Kind>(&self, cpu: Cpu, n: u32, k: u32, budget: &Budget) -> Option<u32> {
        let (shelf, group) = (self.of::<K>(), (k - 1) / K::GROUP);
        let (published, plan) = (&shelf.bases[group as usize], &shelf.plans[group as usize]);
        if plan.claimed.load(Relaxed) {
            return Some(published.load(Acquire)).filter(|&base| base != 0);
        }
        let first_k = group * K::GROUP + 1;
        let (words, runs) = (K::words(first_k), estimate_runs(n.into(), k.into()));
        let padded = words.next_multiple_of(LINE_WORDS);
        if self.arena.get().is_none() && !self.arena_rent.pay(runs, ARENA_PRICE) {
            return None;
        }
        let arena = self.arena.get_or_init(|| Arena::new(self.arena_bytes)).as_ref()?;
        if !plan.rent.pay(runs, (words / WORDS_PER_RUN) as u64)
            || plan.claimed.swap(true, Relaxed)
            || !budget.claim(padded * size_of::<u32>())
        {
            return None;
        }
        let base = arena.allocate(padded)?;
        cpu.vectorize(
            #[inline(always)]
            || K::build(first_k, &arena.words()[base..base + words]),
        );
        published.store(base as u32, Release);
        Some(base as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Checkpoints, Ladder, MAX_LADDER_K};
    use super::*;

    fn bytes<K: Kind>(first_k: u32, last_k: u32) -> usize {
        let groups = (first_k..=last_k).step_by(K::GROUP as usize);
        groups.map(|k| K::words(k).next_multiple_of(LINE_WORDS) * size_of::<u32>()).sum()
    }

    #[test]
    fn the_arena_has_room_for_every_table() {
        let total = bytes::<Ladder>(1, MAX_LADDER_K)
            + bytes::<Offsets>(MAX_LADDER_K + 1, MAX_K as u32)
            + bytes::<Checkpoints>(MAX_LADDER_K + 1, 9_999);
        assert!(total < ALL_TABLES_BYTES, "{total}");
    }
}
