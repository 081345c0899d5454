//! The judge problems: one module each, with its format, limits, profiles and known mistakes.

pub mod hdu2516;
pub mod hdu4388;
pub mod uva1567;

#[cfg(feature = "cli")]
pub mod kit;
#[cfg(feature = "cli")]
pub mod list;
