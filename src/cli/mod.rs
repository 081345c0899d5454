//! The command line: one file for each command, arguments in and a report out.

mod audit;
mod bench;
mod build;
mod check;
mod common;
mod compare;
mod describe;
mod explain;
mod export;
mod generate;
mod helpers;
mod judging;
mod problem;
mod programs;
mod progress;
mod samples;
mod saving;
mod screen;
mod solve;
mod stress;
mod test;
mod validate;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::cpu::Cpu;
use crate::os::memory;
pub use crate::os::memory::Allocator;
use crate::text::quote;
use common::{JUDGE_FAILURE, TROUBLE, complain, warn_last};

/// A fast judge toolkit for any multi-case problem, with three stone games built in
#[derive(Debug, Parser)]
#[command(
    name = "stonemill",
    version,
    after_help = "\
Run a solution on the samples, and then break it:
  stonemill test -- solution.cpp
  stonemill describe sample.in > problem.mill
  stonemill stress problem.mill --reference brute.py -- solution.cpp

Make the tests of your own problem:
  stonemill build problem.mill --reference right.cpp -o package

Solve a gigabyte of a built-in problem (uva1567, hdu2516 or hdu4388):
  stonemill gen uva1567 --size 1GiB -o big.in
  stonemill solve uva1567 big.in -o big.out"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    Test(test::Args),
    Describe(describe::Args),
    Stress(stress::Args),
    Build(build::Args),
    Gen(generate::Args),
    Solve(solve::Args),
    Validate(validate::Args),
    Export(export::Args),
    Check(check::Args),
    Compare(compare::Args),
    Audit(audit::Args),
    Explain(explain::Args),
    Bench(bench::Args),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(stonemill completions bash)")]
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    let name = words.get(1).and_then(|word| word.to_str()).unwrap_or_default();
    let serves_judge = matches!(name, "check" | "validate");
    words = match name {
        "check" => words.into_iter().map(check::respell).collect(),
        "validate" => validate::without_unknown_flags(words),
        _ => words,
    };
    memory::share_one_heap_if_capped();
    memory::FAILURE.get_or_init(|| {
        if serves_judge { ("FAIL ", JUDGE_FAILURE) } else { ("stonemill: ", TROUBLE) }
    });
    let command = match Cli::try_parse_from(&words) {
        Ok(cli) => cli.command,
        // To a judge system, clap's status of 2 would blame the contestant.
        Err(error) if error.use_stderr() && serves_judge => {
            return common::judge_failure(
                error.to_string().trim_start_matches("error: ").trim_end(),
            );
        }
        Err(error) => error.exit(),
    };
    let result = match command {
        Command::Solve(args) => args.run(),
        Command::Gen(args) => args.run(),
        Command::Validate(args) => Ok(args.run()),
        Command::Export(args) => args.run(),
        Command::Check(args) => Ok(args.run()),
        Command::Compare(args) => args.run(),
        Command::Test(args) => args.run(),
        Command::Stress(args) => args.run(),
        Command::Build(args) => args.run(),
        Command::Describe(args) => args.run(),
        Command::Explain(args) => args.run(),
        Command::Audit(args) => args.run(),
        Command::Bench(args) => args.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "stonemill", &mut script);
            screen::print(&String::from_utf8_lossy(&script)).map(|()| ExitCode::SUCCESS)
        }
    };
    if let Some(wanted) = Cpu::unavailable() {
        let (wanted, used) = (quote::visible(wanted.as_bytes()), Cpu::detect().name());
        warn_last(format!("STONEMILL_CPU={wanted} is not available here, so {used} was used"));
    }
    common::give_last_warnings();
    match result {
        Ok(status) => status,
        Err(error) if common::is_closed_stdout(&error) => ExitCode::SUCCESS,
        Err(error) => {
            complain(&error);
            TROUBLE.into()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arguments_are_consistent_and_every_command_has_an_example() {
        Cli::command().debug_assert();
        for command in Cli::command().get_subcommands() {
            let example = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(example.contains(&format!("stonemill {}", command.get_name())), "{example}");
        }
    }
}
