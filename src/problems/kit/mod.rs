//! The parts that a problem is described with, for the commands that judge and generate.

mod explanation;
mod probe;
mod random;
mod spec;

pub use explanation::Explanation;
pub use probe::{Answered, CRASH, Probe, Seen, Trial};
pub use random::Random;
pub use spec::{Bounds, Case, Limits, Profile, Spec};
