//! Bytes to numbers and back. Nothing here does I/O or knows what a case is.
//!
//! Each kernel has a simple version beside its caller, and a test that they agree.

mod buffer;
mod crlf;
pub mod digits;
pub mod edge;
mod extremes;
pub mod kernels;
pub mod lexer;
mod position;
pub mod quote;
mod scan;
mod signs;
mod squeeze;
mod window;

pub use buffer::Buffer;
pub use crlf::is_crlf_copy;
pub use extremes::column_extremes;
pub use position::{Position, count_pairs};
pub use scan::{NO_NUMBER, TokenColumn, scan};
pub use squeeze::Squeezer;
pub use window::Contents;
