//! For `n > k(k + 1)`, where a run is only a term or two long.
//!
//! The table stores the largest term at or below the lower bound of each bucket, with its step. A
//! lookup walks the few terms of its bucket from there. As in [`offsets`](super::offsets), a row
//! serves a group of `k`.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::buckets::{bits_for_one_term, bucket, lower_bound};
use super::offsets::{GROUP, Row};
use super::{Kind, Route, Scale, to_float, to_integer};

/// The terms that one pass walks, and the most in a bucket at the finest spacing.
const TERMS_IN_PASS: u32 = 16;
const ROW_WORDS: usize = 2 * GROUP;

#[derive(Debug)]
pub struct Checkpoints;

/// A term, and all it takes to find the next one by adding and comparing.
///
/// It holds while `step <= k(k + 1)`, where the gap between steps is `step / k`, rounded up. That
/// is true of every `k` too large for a ladder. Sums wrap only for words that are not a checkpoint.
#[derive(Clone, Copy)]
struct Walk {
    term: u32,
    step: u32,
    gap: u32,
    /// How far `term` is below `k * step`, the last term that the step follows.
    slack: u32,
    /// `k * gap`, the last step that the gap follows.
    gap_reach: u32,
}

impl Walk {
    #[inline(always)]
    fn new(k: u32, term: u32, step: u32) -> Self {
        let gap = to_integer((to_float(step) / to_float(k)).ceil());
        let slack = k.wrapping_mul(step).wrapping_sub(term);
        Self { term, step, gap, slack, gap_reach: k.wrapping_mul(gap) }
    }

    #[inline(always)]
    fn advance(&mut self, k: u32) {
        let add_if = |due: bool, sum: u32, more: u32| sum.wrapping_add(if due { more } else { 0 });
        self.term = self.term.wrapping_add(self.step);
        self.slack = self.slack.wrapping_sub(self.step);
        let step_grows = (self.slack as i32) < 0;
        self.step = add_if(step_grows, self.step, self.gap);
        self.slack = add_if(step_grows, self.slack, self.gap_reach);
        let gap_grows = self.step as i32 > self.gap_reach as i32;
        self.gap = add_if(gap_grows, self.gap, 1);
        self.gap_reach = add_if(gap_grows, self.gap_reach, k);
    }
}

/// The precision of the buckets for the group of `k`, and the first bucket it needs.
#[inline(always)]
fn buckets_of(scale: Scale, k: u32) -> (u32, u32) {
    let first_k = k - (k - 1) % Checkpoints::GROUP;
    // Groups end on powers of two, so all of a group need the same precision.
    let bits = bits_for_one_term(k) - (TERMS_IN_PASS.ilog2() + scale.spacing);
    (bits, bucket(first_k * first_k, bits))
}

/// Moves each lane to its largest term at or below `bound`, if that is within one pass.
#[inline(always)]
fn walk_toward(bound: u32, first_k: u32, terms: &mut [u32; GROUP], steps: &mut [u32; GROUP]) {
    for lane in 0..GROUP {
        let k = first_k + lane as u32;
        let mut walk = Walk::new(k, terms[lane], steps[lane]);
        let (mut term, mut step) = (walk.term, walk.step);
        for _ in 0..TERMS_IN_PASS {
            walk.advance(k);
            if walk.term <= bound {
                (term, step) = (walk.term, walk.step);
            }
        }
        (terms[lane], steps[lane]) = (term, step);
    }
}

impl Kind for Checkpoints {
    const ROUTE: Route = Route::Checkpoints;
    const GROUP: u32 = GROUP as u32;

    fn words(scale: Scale, first_k: u32) -> usize {
        Self::cell(scale, scale.max_n, first_k).0 as usize + ROW_WORDS
    }

    #[inline(always)]
    fn build(scale: Scale, first_k: u32, table: &[AtomicU32]) {
        let (bits, first_bucket) = buckets_of(scale, first_k);
        let first_bound = lower_bound(first_bucket, bits);

        // Start from a run that lies below the first bucket for the whole group.
        let run = first_bound / (first_k + Self::GROUP);
        let mut row = Row::new(first_k);
        row.seek(run);
        let mut steps = [run; GROUP];
        let mut terms: [u32; GROUP] = std::array::from_fn(|lane| {
            (first_k + lane as u32) * (run - 1) + 1 + u32::from(row.offsets[lane])
        });

        for (words, bucket) in table.as_chunks::<ROW_WORDS>().0.iter().zip(first_bucket..) {
            let bound = lower_bound(bucket, bits);
            while terms
                .iter()
                .zip(steps)
                .fold(false, |any, (term, step)| any | (term + step <= bound))
            {
                walk_toward(bound, first_k, &mut terms, &mut steps);
            }
            for (lane, [term, step]) in words.as_chunks().0.iter().enumerate() {
                term.store(terms[lane], Relaxed);
                step.store(steps[lane], Relaxed);
            }
        }
    }

    #[inline(always)]
    fn cell(scale: Scale, n: u32, k: u32) -> (u32, u32) {
        let (bits, first_bucket) = buckets_of(scale, k);
        ((bucket(n, bits) - first_bucket) * ROW_WORDS as u32 + (k - 1) % Self::GROUP * 2, 0)
    }

    #[inline(always)]
    fn take_terms<const LANES: usize>(
        scale: Scale,
        n: &mut [u32; LANES],
        k: &[u32; LANES],
        [mut terms, mut steps]: [[u32; LANES]; 2],
    ) {
        for _ in 1..Self::passes(scale) {
            for i in 0..LANES {
                let mut walk = Walk::new(k[i], terms[i], steps[i]);
                for _ in 0..TERMS_IN_PASS {
                    walk.advance(k[i]);
                }
                let is_within = walk.term <= n[i];
                terms[i] = if is_within { walk.term } else { terms[i] };
                steps[i] = if is_within { walk.step } else { steps[i] };
            }
        }
        for i in 0..LANES {
            let mut walk = Walk::new(k[i], terms[i], steps[i]);
            let mut remainder = n[i].wrapping_sub(terms[i]);
            for _ in 0..TERMS_IN_PASS {
                walk.advance(k[i]);
                // A term above `n` wraps to a large difference.
                remainder = remainder.min(n[i].wrapping_sub(walk.term));
            }
            n[i] = remainder;
        }
    }
}
