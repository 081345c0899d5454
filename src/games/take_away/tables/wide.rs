//! Tables for cases past the judge's limits: sorted runs, searched by bisection.
//!
//! A table serves one `k` up to a power of 16, so modest piles never pay for the runs up to
//! 10^18. Tables live in a fixed hash table of write-once slots, which readers probe without locks.

use std::sync::OnceLock;

use super::budget::{Budget, Rent};
use crate::games::MAX_VALUE;
use crate::games::take_away::runs::{Run, Runs, estimate_runs};

/// Runs from one stored run to the next, as long as steps follow from `k` alone.
const STRIDE: u64 = 16;
/// Bits of `n` from one size of table to the next.
const LEVEL_BITS: u32 = 4;
/// Fewer runs than this are quicker to walk than to look up.
const FEW_RUNS: u64 = 8;
const PROBES: usize = 16;
const MOST_SLOTS: usize = 1 << 17;
/// The directory has a slot for each so many bytes of the budget.
const BYTES_PER_SLOT: usize = 2048;

#[derive(Debug)]
pub struct WideTables {
    directory: OnceLock<Box<[Slot]>>,
    slots: usize,
}

#[derive(Debug, Default)]
struct Slot {
    /// Shared by the keys that hash here, so that a `k` seen once takes no slot.
    rent: Rent,
    table: OnceLock<Box<Table>>,
}

#[derive(Debug)]
struct Table {
    key: Key,
    /// Empty while the claiming thread builds it, and for good if the budget is spent.
    runs: OnceLock<Box<[Run]>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Key {
    k: u64,
    largest_n: u64,
}

impl Key {
    fn new(n: u64, k: u64) -> Self {
        let bits = (n.ilog2() + 1).next_multiple_of(LEVEL_BITS);
        Self { k, largest_n: (u64::MAX >> (u64::BITS - bits)).min(MAX_VALUE) }
    }

    fn hash(self) -> usize {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let mixed = self.k.wrapping_mul(64) ^ u64::from(self.largest_n.leading_zeros());
        (mixed.wrapping_mul(GOLDEN_RATIO) >> 32) as usize
    }

    /// A bound on the size of [`Self::build`]'s table.
    fn stored_runs(self) -> usize {
        let Self { k, largest_n } = self;
        let all = estimate_runs(largest_n, k);
        let plain = estimate_runs(largest_n.min(k.saturating_mul(k).saturating_mul(k)), k);
        (plain / STRIDE + (all - plain) + k.min(all) / STRIDE + 2) as usize
    }

    fn build(self) -> Box<[Run]> {
        let mut stored = Vec::with_capacity(self.stored_runs());
        let mut runs = Runs::new(self.k);
        let mut follows_plainly = true;
        while runs.current().first <= self.largest_n {
            // Store each run that a lookup could not reach without the slower cursor.
            if !follows_plainly || runs.walked().is_multiple_of(STRIDE) {
                stored.push(runs.current());
            }
            follows_plainly = runs.current().plain_gap(self.k).is_some();
            runs.advance();
        }
        stored.into()
    }
}

impl WideTables {
    pub fn new(table_memory: usize) -> Self {
        Self { directory: OnceLock::new(), slots: (table_memory / BYTES_PER_SLOT).min(MOST_SLOTS) }
    }

    /// What is left of `n` after taking the largest term, for an admitted case.
    pub fn remainder(&self, n: u64, k: u64, budget: &Budget) -> u64 {
        if n / k < FEW_RUNS {
            return Runs::new(k).seek(n).remainder(n);
        }
        let key = Key::new(n, k);
        let mut claimed = self.probe(key, budget).map_while(|slot| slot.table.get());
        let table = claimed.find(|table| table.key == key);
        if let Some(stored) = table.and_then(|table| table.runs.get()) {
            let start = stored[stored.partition_point(|run| run.first <= n) - 1];
            return Runs::resume(k, start).seek(n).remainder(n);
        }
        let mut runs = Runs::new(k);
        let remainder = runs.seek(n).remainder(n);
        if table.is_none() {
            self.charge(key, runs.walked(), budget);
        }
        remainder
    }

    /// The slots where `key` may be, in order.
    fn probe(&self, key: Key, budget: &Budget) -> impl Iterator<Item = &Slot> {
        let slots = self.directory.get_or_init(|| {
            let affordable = budget.claim(self.slots * size_of::<Slot>());
            (0..if affordable { self.slots } else { 0 }).map(|_| Slot::default()).collect()
        });
        let (before, after) = slots.split_at(key.hash().checked_rem(slots.len()).unwrap_or(0));
        after.iter().chain(before).take(PROBES)
    }

    fn charge(&self, key: Key, runs_walked: u64, budget: &Budget) {
        // Twice the cost of building, so that no single case builds a table.
        let price = 2 * estimate_runs(key.largest_n, key.k) + 64;
        let home = self.probe(key, budget).next();
        if !home.is_some_and(|slot| slot.rent.pay(runs_walked, price)) {
            return;
        }
        let is_usable = |slot: &&Slot| slot.table.get().is_none_or(|table| table.key == key);
        if let Some(slot) = self.probe(key, budget).find(is_usable)
            && budget.claim(size_of::<Table>())
            && slot.table.set(Box::new(Table { key, runs: OnceLock::new() })).is_ok()
            && let Some(table) = slot.table.get()
            && budget.claim(key.stored_runs() * size_of::<Run>())
        {
            table.runs.get_or_init(|| key.build());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_is_no_larger_than_the_memory_claimed_for_it() {
        for k in [1, 2, 3, 7, 16, 100, 513, 4_000, 30_000] {
            for n in (0..60).step_by(4).map(|bits| 1 << bits) {
                let key = Key::new(n, k);
                assert!(key.build().len() <= key.stored_runs(), "{key:?}");
            }
        }
    }
}
