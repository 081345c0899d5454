//! Reader, workers and ordered sink, over a [`Grammar`](crate::grammar::Grammar).
//!
//! A line is not a case, so a chunk's first case number is known only once the chunk before it is
//! counted. Workers therefore scan their chunks at once, pass one small *carry* from chunk to
//! chunk, and go on in parallel. A chunk that holds a fault never passes the carry on, and the
//! sink takes chunks in order, so the fault reported is always the first in the file.

mod cases;
mod error;
mod format;
mod options;
pub mod ordered;
mod parts;
mod pool;
mod problem;
mod quick;
mod reader;
mod records;
mod reference;
mod relay;
mod render;
mod solve;
mod stream;
#[cfg(test)]
mod tests;

pub use cases::Cases;
pub use error::{Error, InputError};
pub use format::Format;
pub use options::{Options, Trailing};
pub use pool::{Pool, Pooled};
pub use problem::{Problem, Refusal};
pub use quick::QuickMap;
pub use records::KEPT_ITEMS;
pub use reference::{Answered, Answers, Reference};
pub use relay::Relay;
pub use render::Style;
pub use solve::{solve, solve_source};
pub use stream::{Batch, Skim, Stage, Summary, stream};
