//! Where a search's fresh files come from.

mod bounds;
mod legal;
mod sweep;

pub use bounds::{FILES_AT_BOUNDS, file_at_bounds};
pub use legal::{has_open_count, legal_file};
pub use sweep::{Extent, Rounds};
