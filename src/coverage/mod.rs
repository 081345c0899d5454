//! What a set of inputs has reached.

mod case_counts;
mod observer;
mod probes;
mod reached;
mod report;
mod sizes;
mod targets;

pub use probes::{Probes, Witnesses};
pub use reached::{Gap, Reached};
pub use report::{BoundsReached, SizeBand, Witnessed};
pub use targets::Targets;
