//! `stonemill gen`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use bytesize::ByteSize;

use super::common::{Jobs, ProblemArg, cannot_write, describe};
use super::progress::Progress;
use crate::games::MAX_VALUE;
use crate::judge::generate::Recipe;
use crate::os::Output;
use crate::text::quote;

/// Generate an input of any size, with values within the judge's limits
#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("amount").required(true), after_help = "\
Profiles:
  uniform  every value uniform over its limits
  log      every value log-uniform over its limits
  edges    bounds, losing piles and their neighbours, with both outcomes in balance
  max      the slowest cases for the textbook method
  few-k    uva1567 only: 16 values of k
  fib      hdu2516 only: one value in eight a Fibonacci number

Examples:
  stonemill gen uva1567 --size 1GiB -o big.in
  stonemill gen hdu2516 --cases 1000 --profile edges --seed 7")]
pub struct Args {
    #[command(flatten)]
    problem: ProblemArg,
    /// The number of cases
    #[arg(long, value_name = "N", group = "amount", value_parser = clap::value_parser!(u64).range(..=MAX_VALUE))]
    cases: Option<u64>,
    /// The size of the file, such as 100KB or 1GiB
    #[arg(long, group = "amount")]
    size: Option<ByteSize>,
    /// How cases are drawn
    #[arg(long, value_name = "P", default_value = "uniform")]
    profile: String,
    /// The same seed always gives the same bytes
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// The file to write, whole or not at all; - is stdout
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    jobs: Jobs,
    /// Show no progress bar
    #[arg(short, long)]
    quiet: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (spec, path) = (self.problem.spec, &self.output);
        let profile = spec.profile(&self.profile).with_context(|| {
            let names: Vec<&str> = spec.profiles.iter().map(|profile| profile.name).collect();
            let asked = quote::brief(self.profile.as_bytes());
            format!("{} has no profile {asked}; it has {}", spec.name, names.join(", "))
        })?;
        let recipe = Recipe { spec, profile, seed: self.seed };
        let size = self.size.map(|size| size.0);
        let cases =
            size.map(|size| recipe.cases_for_size(size).min(MAX_VALUE)).or(self.cases).unwrap_or(0);

        let mut output = Output::create(path, None).with_context(|| cannot_write(path))?;
        let total = size.unwrap_or_else(|| recipe.estimate_size(cases));
        let progress = Progress::of_bytes(Some(total), !self.quiet && !output.is_terminal());
        recipe
            .write(cases, &self.jobs.options(), &mut Counted(&mut output, progress.counter()))
            .map_err(|error| describe(error, spec, Path::new("-"), path))?;
        output.commit().with_context(|| cannot_write(path))?;
        Ok(ExitCode::SUCCESS)
    }
}

/// A writer that tells a function how much each write took.
struct Counted<'a, F>(&'a mut Output, F);

impl<F: Fn(u64)> Write for Counted<'_, F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|&written| self.1(written as u64))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
