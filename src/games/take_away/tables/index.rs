//! Where each 32-bit table is, and when to build it.
//!
//! A table is written once, by the thread that claims it, and published with one release store.
//! Readers take no lock and never wait: until the table is there, they walk the runs.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::sync::{Arc, OnceLock};

use super::arena::{Arena, LINE_BYTES, LINE_WORDS};
use super::budget::{Budget, MissCost};
use super::{Kind, Offsets, Route, Scale};
use crate::cpu::Cpu;
use crate::games::take_away::runs::estimate_runs;

/// Walking one run takes about as long as building this many words at the finest spacing.
const WORDS_PER_RUN: usize = 4;
/// Mapping the arena and clearing its first huge page, in runs walked.
const ARENA_PRICE: u64 = 30_000;

/// The tables of all three kinds, for one scale. Dropping it gives their memory back.
#[derive(Debug)]
pub struct TableIndex {
    pub scale: Scale,
    budget: Arc<Budget>,
    claimed_bytes: AtomicUsize,
    /// Mapped only once that pays, so that a small input reserves nothing.
    arena: OnceLock<Option<Arena>>,
    arena_misses: MissCost,
    kinds: [Groups; 3],
}

/// The tables of one kind, by group of `k`.
#[derive(Debug)]
struct Groups {
    /// Each table's address in the arena, or 0. Kept apart from `plans` to stay in the cache.
    bases: Box<[AtomicU32]>,
    plans: Box<[Plan]>,
}

#[derive(Debug, Default)]
struct Plan {
    misses: MissCost,
    is_claimed: AtomicBool,
}

impl TableIndex {
    pub fn new(scale: Scale, budget: Arc<Budget>) -> Self {
        let len = scale.max_k.div_ceil(Offsets::GROUP).max(scale.max_ladder_k);
        let groups = || Groups {
            bases: (0..len).map(|_| AtomicU32::new(0)).collect(),
            plans: (0..len).map(|_| Plan::default()).collect(),
        };
        let (claimed_bytes, arena, arena_misses) = Default::default();
        let kinds = [groups(), groups(), groups()];
        Self { scale, budget, claimed_bytes, arena, arena_misses, kinds }
    }

    /// An empty index to replace this one, which also holds `n` and `k`.
    pub fn widened(&self, n: u32, k: u32) -> Self {
        let others = self.budget.spent().saturating_sub(self.claimed_bytes.load(Relaxed));
        Self::new(self.scale.widened(n, k, self.budget.limit - others), Arc::clone(&self.budget))
    }

    #[inline(always)]
    fn of<K: Kind>(&self) -> &Groups {
        match K::ROUTE {
            Route::Ladder => &self.kinds[0],
            Route::Offsets => &self.kinds[1],
            Route::Checkpoints => &self.kinds[2],
            _ => unreachable!("no table serves the other routes"),
        }
    }

    /// The words behind every address located so far.
    #[inline(always)]
    pub fn arena(&self) -> &[AtomicU32] {
        static NO_TABLES: [AtomicU32; 2] = [const { AtomicU32::new(0) }; 2];
        self.arena.get().and_then(Option::as_ref).map_or(&NO_TABLES, Arena::words)
    }

    /// The address of each table of a kind, or 0.
    #[inline(always)]
    pub fn bases<K: Kind>(&self) -> &[AtomicU32] {
        &self.of::<K>().bases
    }

    /// The address of the table for a case that found none, if it is there by now or pays to build.
    /// Otherwise the walk that the case must make counts toward building it.
    #[cold]
    pub fn demand<K: Kind>(&self, cpu: Cpu, n: u32, k: u32) -> Option<u32> {
        let (Self { scale, budget, .. }, groups, group) =
            (self, self.of::<K>(), (k - 1) / K::GROUP);
        let (published, plan) = (&groups.bases[group as usize], &groups.plans[group as usize]);
        if plan.is_claimed.load(Relaxed) {
            return Some(published.load(Acquire)).filter(|&base| base != 0);
        }
        let first_k = group * K::GROUP + 1;
        let (words, runs) = (K::words(*scale, first_k), estimate_runs(n.into(), k.into()));
        if self.arena.get().is_none() && !self.arena_misses.add(runs, ARENA_PRICE) {
            return None;
        }
        let arena = self
            .arena
            .get_or_init(|| Arena::new(scale.bytes().min(budget.limit.saturating_add(LINE_BYTES))));
        let (price, padded) = (
            words * K::passes(*scale) as usize / WORDS_PER_RUN,
            words.next_multiple_of(LINE_WORDS),
        );
        if !plan.misses.add(runs, price as u64) || plan.is_claimed.swap(true, Relaxed) {
            return None;
        }
        if !budget.claim(padded * size_of::<u32>()) {
            // An index that this one replaces may be about to give its memory back.
            plan.is_claimed.store(false, Relaxed);
            return None;
        }
        self.claimed_bytes.fetch_add(padded * size_of::<u32>(), Relaxed);
        let Some(base) = arena.as_ref().and_then(|arena| arena.allocate(padded)) else {
            budget.warn();
            return None;
        };
        cpu.vectorize(
            #[inline(always)]
            || K::build(*scale, first_k, &self.arena()[base..base + words]),
        );
        published.store(base as u32, Release);
        Some(base as u32)
    }
}

impl Drop for TableIndex {
    fn drop(&mut self) {
        self.budget.release(*self.claimed_bytes.get_mut());
    }
}
