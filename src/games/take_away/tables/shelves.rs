//! Where each 32-bit table is, and when to build it.
//!
//! A table is written once, by the thread that claims it, and published with one release store.
//! Readers take no lock and never wait: until the table is there, they walk the runs.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};

use super::arena::{Arena, LINE_WORDS};
use super::budget::{Budget, Rent};
use super::{Kind, MAX_K, MAX_LADDER_K, Offsets, Route};
use crate::cpu::Cpu;

/// Room for every table of every kind.
const ALL_TABLES_BYTES: usize = 224 << 20;
/// Walking one run takes about as long as building this many words.
const WORDS_PER_RUN: usize = 2;

/// The tables of all three kinds.
#[derive(Debug)]
pub struct Shelves {
    /// Mapped when the first table is built, so that a small input reserves nothing.
    arena: OnceLock<Option<Arena>>,
    arena_bytes: usize,
    ladders: Shelf,
    offsets: Shelf,
    checkpoints: Shelf,
}

/// The tables of one kind, by group of `k`.
#[derive(Debug)]
pub struct Shelf {
    /// Each table's address in the arena, or 0. Kept apart from `plans` to stay in the cache.
    bases: Box<[AtomicU32]>,
    plans: Box<[Plan]>,
}

#[derive(Debug, Default)]
struct Plan {
    rent: Rent,
    claimed: AtomicBool,
}

impl Shelf {
    fn new(groups: u32) -> Self {
        Self {
            bases: (0..groups).map(|_| AtomicU32::new(0)).collect(),
            plans: (0..groups).map(|_| Plan::default()).collect(),
        }
    }

    /// The address of the table for `k`, if it is built.
    #[inline(always)]
    pub fn base<K: Kind>(&self, k: u32) -> Option<u32> {
        Some(self.bases[((k - 1) / K::GROUP) as usize].load(Acquire)).filter(|&base| base != 0)
    }
}

impl Shelves {
    pub fn new(table_memory: usize) -> Self {
        let groups = (MAX_K as u32).div_ceil(Offsets::GROUP);
        Self {
            arena: OnceLock::new(),
            arena_bytes: table_memory.min(ALL_TABLES_BYTES),
            ladders: Shelf::new(MAX_LADDER_K),
            offsets: Shelf::new(groups),
            checkpoints: Shelf::new(groups),
        }
    }

    #[inline(always)]
    pub fn of<K: Kind>(&self) -> &Shelf {
        match K::ROUTE {
            Route::Ladder => &self.ladders,
            Route::Offsets => &self.offsets,
            Route::Checkpoints => &self.checkpoints,
            Route::Finished => unreachable!("no kind serves finished cases"),
        }
    }

    /// The words behind every address that [`Shelf::base`] has returned so far, and address 0.
    #[inline(always)]
    pub fn arena(&self) -> &[AtomicU32] {
        static NO_TABLES: [AtomicU32; 2] = [const { AtomicU32::new(0) }; 2];
        self.arena.get().and_then(Option::as_ref).map_or(&NO_TABLES, Arena::words)
    }

    /// Counts a walk made for want of the table for `k`, and builds the table once that pays.
    pub fn charge<K: Kind>(&self, cpu: Cpu, k: u32, runs_walked: u64, budget: &Budget) {
        let group = (k - 1) / K::GROUP;
        let first_k = group * K::GROUP + 1;
        let words = K::words(first_k);
        let padded = words.next_multiple_of(LINE_WORDS);
        let shelf = self.of::<K>();
        let plan = &shelf.plans[group as usize];
        if plan.claimed.load(Relaxed)
            || !plan.rent.pay(runs_walked, (words / WORDS_PER_RUN) as u64)
            || plan.claimed.swap(true, Relaxed)
            || !budget.claim(padded * size_of::<u32>())
        {
            return;
        }
        if let Some(arena) = self.arena.get_or_init(|| Arena::new(self.arena_bytes))
            && let Some(base) = arena.allocate(padded)
        {
            cpu.vectorize(
                #[inline(always)]
                || K::build(first_k, &arena.words()[base..base + words]),
            );
            shelf.bases[group as usize].store(base as u32, Release);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Checkpoints, Ladder};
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
