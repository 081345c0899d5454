//! What a set of inputs has reached.

mod probes;
mod report;
mod sizes;
mod tally;
mod targets;

pub use probes::{Probes, Survey};
pub use report::{Reach, SizeBand, Witnessed};
pub use targets::{Gap, Reached, Targets};
