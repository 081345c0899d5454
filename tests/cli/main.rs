//! The program as its users run it.

mod audit;
mod bench;
mod check;
mod described;
mod docs;
#[cfg(target_os = "linux")]
mod faults;
mod generate;
mod reading;
mod released;
mod solve;
mod stress;
mod support;
mod validate;
