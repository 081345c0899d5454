//! Bytes to numbers and back. Nothing here does I/O or knows what a case is.
//!
//! Each vector kernel in `avx2` has a plain twin beside its caller, and a test that they agree.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod buffer;
pub mod digits;
pub mod edge;
pub mod lexer;
mod position;
pub mod quote;
mod scan;
mod squeeze;

pub use buffer::Buffer;
pub use position::Position;
pub use scan::scan;
pub use squeeze::Squeezer;
