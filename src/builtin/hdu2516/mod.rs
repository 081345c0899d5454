//! HDU 2516, Fibonacci nim.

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
use crate::games::fibonacci::{is_fibonacci, is_small_fibonacci};
use crate::games::fibonacci_nim;
use crate::pipeline::{Cases, Format, Problem, Refusal};

const FORMAT: Format = Format::fields(&["n"]).until_zero().words(&["Second win", "First win"]);

/// The cases that stay in the first-level cache from one pass to the next.
const BATCH: usize = 512;

/// HDU 2516: [`fibonacci_nim`] for each `n`, up to a closing 0.
///
/// The answer is 1 for `First win` and 0 for `Second win`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hdu2516;

impl Problem for Hdu2516 {
    fn format(&self) -> Format {
        FORMAT
    }

    fn answer(&self, case: &[u64]) -> Result<u64, Refusal> {
        let &[n] = case else { return Err("a case is one number, n".into()) };
        Ok(fibonacci_nim(n)?.into())
    }

    fn answer_all(
        &self,
        cases: Cases<'_>,
        answers: &mut Vec<u64>,
        _: &AtomicBool,
    ) -> Result<(), Refusal> {
        // The pipeline has checked the range.
        Cpu::detect().vectorize(
            #[inline(always)]
            || {
                for piles in cases.numbers().chunks(BATCH) {
                    if u32::try_from(piles.iter().fold(0, |bits, n| bits | n)).is_ok() {
                        answers.extend(
                            piles.iter().map(|&n| u64::from(!is_small_fibonacci(n as u32))),
                        );
                    } else {
                        answers.extend(piles.iter().map(|&n| u64::from(!is_fibonacci(n))));
                    }
                }
            },
        );
        Ok(())
    }
}
