//! What tables may cost, in memory and in time.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};

/// The memory that all tables together may take.
#[derive(Debug)]
pub struct Budget {
    limit: usize,
    spent: AtomicUsize,
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self { limit, spent: AtomicUsize::new(0) }
    }

    /// Claims `bytes` if that many are left.
    pub fn claim(&self, bytes: usize) -> bool {
        let add = |spent: usize| spent.checked_add(bytes).filter(|&sum| sum <= self.limit);
        self.spent.fetch_update(Relaxed, Relaxed, add).is_ok()
    }

    #[cfg(test)]
    pub fn spent(&self) -> usize {
        self.spent.load(Relaxed)
    }
}

/// The work done so far for want of a table, counted in runs walked.
///
/// A table is built when this reaches its price. Whatever the input, that costs at most about
/// twice the better of building at once and never building.
#[derive(Debug, Default)]
pub struct Rent(AtomicU32);

impl Rent {
    /// What it costs to fall off the fast path, before any run is walked.
    const OVERHEAD: u64 = 8;

    /// Adds a walk. Returns true to the one caller that reaches `price`, and starts again.
    pub fn pay(&self, runs_walked: u64, price: u64) -> bool {
        let total = |paid| u64::from(paid) + runs_walked + Self::OVERHEAD;
        let update = |paid| Some(if total(paid) >= price { 0 } else { total(paid) as u32 });
        self.0.fetch_update(Relaxed, Relaxed, update).is_ok_and(|paid| total(paid) >= price)
    }
}
