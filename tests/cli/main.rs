//! The program as its users run it.

mod audit;
mod bench;
mod build;
mod check;
mod compare;
mod describe;
mod described;
mod docs;
#[cfg(unix)]
mod evidence;
mod export;
#[cfg(target_os = "linux")]
mod faults;
mod generate;
#[cfg(target_os = "linux")]
mod hosts;
#[cfg(unix)]
mod interactive;
#[cfg(unix)]
mod keeping;
mod mistakes;
#[cfg(unix)]
mod packages;
#[cfg(unix)]
mod programs;
#[cfg(unix)]
mod protocols;
mod reading;
mod released;
#[cfg(unix)]
mod rules;
#[cfg(target_os = "linux")]
mod runs;
#[cfg(unix)]
mod search;
#[cfg(unix)]
mod shards;
mod solve;
mod stress;
mod support;
#[cfg(unix)]
mod test;
mod validate;
