//! The built-in problems. Each is a description, a solver, and cases for generating and auditing.

pub mod hdu2516;
pub mod hdu4388;
pub mod uva1567;

#[cfg(feature = "cli")]
mod guess;
#[cfg(feature = "cli")]
mod load;
#[cfg(all(test, feature = "cli"))]
mod tests;

#[cfg(feature = "cli")]
pub use {
    guess::{doubts, likely_cause},
    load::{ALL, built_in, described, groups_with_limits, undescribed},
};

// Batches go to the games unchecked, which is right only if the pipeline has the same limit.
const _: () = assert!(crate::text::lexer::MAX_NUMBER == crate::games::MAX_VALUE);
