//! What a search is for: a file that a solution fails, that has some answer or that closes a gap, or
//! files that kill many wrong programs.

mod answer;
mod failure;
mod gap;
mod kills;
mod stress;

pub use answer::find_answer;
pub use failure::StressBudget;
pub use gap::{Seeker, Sought};
pub use kills::{KillBudget, KillError, KillSearch, Programs, Witness};
pub use stress::{Stress, StressEvent};
