//! For small `k`: the largest term at or below the lower bound of each bucket.
//!
//! A bucket holds at most one term, so the term for `n` is its own rung or the next one.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::buckets::{bits_for_one_term, bucket, lower_bound};
use super::{Kind, Route, Scale};
use crate::games::take_away::runs::terms;

#[derive(Debug)]
pub struct Ladder;

impl Kind for Ladder {
    const ROUTE: Route = Route::Ladder;
    const GROUP: u32 = 1;
    const MAY_STRADDLE: bool = true;

    fn words(scale: Scale, k: u32) -> usize {
        Self::cell(scale, scale.max_n, k).0 as usize + 2
    }

    fn build(_: Scale, k: u32, table: &[AtomicU32]) {
        let bits = bits_for_one_term(k);
        let mut terms = terms(k.into()).peekable();
        let mut largest = 0;
        for (rung, bucket) in table.iter().zip(bucket(k, bits)..) {
            while let Some(term) = terms.next_if(|&term| term <= lower_bound(bucket, bits).into()) {
                largest = term as u32;
            }
            rung.store(largest, Relaxed);
        }
    }

    #[inline(always)]
    fn cell(_: Scale, n: u32, k: u32) -> (u32, u32) {
        let bits = bits_for_one_term(k);
        (bucket(n, bits) - bucket(k, bits), 0)
    }

    #[inline(always)]
    fn passes(_: Scale) -> u32 {
        1
    }

    #[inline(always)]
    fn take_terms<const LANES: usize>(
        _: Scale,
        n: &mut [u32; LANES],
        _: &[u32; LANES],
        [rungs, next_rungs]: [[u32; LANES]; 2],
    ) {
        for i in 0..LANES {
            // A rung above `n` wraps to a large difference.
            n[i] = n[i].wrapping_sub(rungs[i]).min(n[i].wrapping_sub(next_rungs[i]));
        }
    }
}
