//! Bytes to numbers and back. Nothing here does I/O or knows what a case is.
//!
//! Each kernel in `words` and `x86` has a plain twin beside its caller, and a test that they agree.

mod buffer;
pub mod digits;
pub mod edge;
pub mod lexer;
mod position;
pub mod quote;
mod scan;
mod signs;
mod squeeze;
mod window;
mod words;
#[cfg(target_arch = "x86_64")]
pub mod x86;

pub use buffer::Buffer;
pub use position::Position;
pub use scan::{NO_NUMBER, TokenColumn, scan};
pub use squeeze::Squeezer;
pub use window::Contents;
