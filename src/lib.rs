//! x
#![allow(dead_code)]
mod cpu;
pub mod games;
#[cfg(test)]
mod testing;
mod text;
pub mod pipeline;
