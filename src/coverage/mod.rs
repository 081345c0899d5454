//! What a set of inputs has reached.

mod case_counts;
mod probes;
mod report;
mod sizes;
mod targets;

pub use probes::{Probes, Witnesses};
pub use report::{BoundsReached, SizeBand, Witnessed};
pub use targets::{Gap, Reached, Targets};
