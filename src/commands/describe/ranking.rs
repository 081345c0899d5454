//! Picks the likeliest layouts: those whose cost in the search, with the doubt on them, is least.

use std::cmp::Reverse;
use std::io;

use super::choices::Cost;
use super::doubt::doubt;
use super::fit::{Fit, Misfit, confirm};
use super::sample::Sample;
use super::search::{LayoutChoice, LayoutSearch};

/// A layout that costs at most so much more than the best is worth showing.
const CLOSE: Cost = 10;
/// So many layouts may be read through the samples: fewer of large samples than of small ones.
const CONFIRMED_BYTES: u64 = 8 << 20;
const MOST_CONFIRMED: u64 = 2_000;
/// These many may be tried on samples of any size, until one fits.
const MISFITS: u64 = 8;
/// A larger sample than this shows a layout no better.
const TELLING_BYTES: u64 = 1 << 10;

pub enum Ranking {
    Found { best: Fit, second: Option<Fit> },
    NoFit { furthest: Option<LayoutChoice> },
}

pub fn allowed_confirmations(samples: &[Sample]) -> u64 {
    let bytes: u64 = samples.iter().map(|sample| sample.bytes).sum();
    (CONFIRMED_BYTES / bytes.max(1)).clamp(3, MOST_CONFIRMED)
}

/// It also puts the most telling of `samples` first.
pub fn rank(samples: &mut [Sample], objection: &dyn Fn(&Fit) -> Cost) -> io::Result<Ranking> {
    // In a tiny sample, sizes are alike and arrays look like single values. A huge one is slow to try.
    samples.sort_by_key(|sample| (Reverse(sample.bytes.min(TELLING_BYTES)), sample.bytes));
    let allowed = allowed_confirmations(samples);
    let mut search = LayoutSearch::new(samples);
    let (mut fits, mut confirmed) = (Vec::<(Cost, Fit)>::new(), 0);
    while confirmed < allowed + if fits.is_empty() { MISFITS } else { 0 } {
        // Doubt only adds to a cost, so no later layout can beat one that is this cheap.
        let most = fits.first().map_or(Cost::MAX, |it| it.0 + CLOSE);
        let Some(layout) = search.next(samples, most) else { break };
        confirmed += 1;
        match confirm(layout, samples)? {
            (fit, None) if fit.has_integer_lengths() => {
                fits.push((search.cost + doubt(&fit, samples) + objection(&fit), fit));
                fits.sort_by_key(|it| it.0);
                fits.truncate(2);
            }
            (_, None) => {}
            // The layout goes on in a part that the search has not seen.
            (_, Some(it)) if fits.is_empty() && samples[it.sample].lengthen_start()? => {
                (search, confirmed) = (LayoutSearch::new(samples), 0);
            }
            (Fit { layout, .. }, Some(Misfit { sample, reading })) => {
                search.fail(LayoutChoice { layout, sample, reading });
            }
        }
    }
    let mut fits = fits.into_iter();
    let Some((least, best)) = fits.next() else {
        return Ok(Ranking::NoFit { furthest: search.furthest });
    };
    Ok(Ranking::Found { best, second: fits.find(|it| it.0 <= least + CLOSE).map(|it| it.1) })
}
