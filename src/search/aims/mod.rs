//! What a search is for: a file that a solution fails, that has some answer, or that closes a gap.

mod answer;
mod failure;
mod gap;

pub use answer::find_answer;
pub use failure::{Stress, StressBudget, StressEvent};
pub use gap::{Seeker, Sought};
