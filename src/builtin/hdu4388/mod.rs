//! HDU 4388, Stone Game II.

#[cfg(feature = "cli")]
mod bounds;
#[cfg(feature = "cli")]
mod data;
#[cfg(feature = "cli")]
mod mistakes;

#[cfg(feature = "cli")]
pub use data::PROBLEM;

use std::sync::atomic::AtomicBool;

use crate::cpu::Cpu;
use crate::games::splitting::{first_player_wins, first_player_wins_within};
use crate::games::stone_game_ii;
use crate::pipeline::{Cases, Format, Problem, Refusal};

const FORMAT: Format = Format::list("pile").labelled().words(&["No", "Yes"]);

/// A whole number of vectors that holds any case within the judge's limits.
const WINDOW: usize = 56;

/// HDU 4388: [`stone_game_ii`] for each list of piles.
///
/// The answer is 1 for `Yes` and 0 for `No`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hdu4388;

impl Problem for Hdu4388 {
    fn format(&self) -> Format {
        FORMAT
    }

    fn answer(&self, case: &[u64]) -> Result<u64, Refusal> {
        Ok(stone_game_ii(case)?.into())
    }

    fn answer_all(
        &self,
        mut cases: Cases<'_>,
        answers: &mut Vec<u64>,
        _: &AtomicBool,
    ) -> Result<(), Refusal> {
        // The pipeline has checked the range.
        Cpu::detect().vectorize(
            #[inline(always)]
            || {
                while let Some(window) = cases.numbers().get(1..)
                    && let Some(piles) = cases.next()
                {
                    let wins = match window.first_chunk::<WINDOW>() {
                        Some(window) if piles.len() <= WINDOW => {
                            first_player_wins_within(window, piles.len())
                        }
                        _ => first_player_wins(piles),
                    };
                    answers.push(wins.into());
                }
            },
        );
        Ok(())
    }

    fn condense(&self, piles: &mut Vec<u64>) {
        // Only the parity of the moves counts, and a pile of 3 has exactly one move.
        *piles = if first_player_wins(piles) { vec![3] } else { Vec::new() };
    }
}
