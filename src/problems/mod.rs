//! The judge problems: one module each, with its format, limits, profiles and known mistakes.

pub mod hdu2516;
pub mod hdu4388;
pub mod uva1567;

#[cfg(feature = "cli")]
pub mod kit;
#[cfg(feature = "cli")]
pub mod list;

// Batches go to the games unchecked, which is right only if the scanner has the same limit.
const _: () = assert!(crate::text::lexer::MAX_NUMBER == crate::games::MAX_VALUE);
