//! Reader, workers and ordered sink, for any [`Problem`].
//!
//! A line is not a case, so a chunk's first case number is known only once the chunk before it is
//! counted. Workers therefore scan their chunks at once, pass one small *carry* from chunk to
//! chunk, and go on in parallel. A chunk that holds a fault never passes the carry on, and the
//! sink takes chunks in order, so the fault reported is always the first in the file.

mod cases;
mod cursor;
mod fault;
mod format;
pub mod ordered;
mod pool;
mod problem;
mod reader;
mod render;
mod solve;
mod split;
mod stream;
#[cfg(test)]
mod tests;

pub use cases::Cases;
pub use cursor::{Cursor, Role};
pub use fault::{Error, InputError, describe_flaw};
pub use format::{Format, Shape};
pub use pool::{Pool, Pooled};
pub use problem::{Problem, Refusal};
pub use reader::{Source, decode};
pub use render::render;
pub use solve::{Options, answer_batch, solve, solve_source};
pub use split::KEPT_ITEMS;
pub use stream::{Batch, Summary, Trailing, stream};
