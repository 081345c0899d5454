//! Every problem that the commands know, and telling their files apart.

mod guess;
#[cfg(test)]
mod tests;

pub use guess::{likely_cause, other_problem};

use super::kit::Spec;
use super::{hdu2516, hdu4388, uva1567};

/// A new problem needs only an entry here.
pub static ALL: &[&Spec] = &[&uva1567::SPEC, &hdu2516::SPEC, &hdu4388::SPEC];
