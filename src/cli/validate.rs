//! `stonemill validate`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::common::{Jobs, KATTIS_ACCEPT, KATTIS_REJECT, ProblemArg, Protocol, TestlibContext};
use super::common::{describe, judge_failure, tell};
use super::progress::Progress;
use crate::judge::validate::Validator;
use crate::os::Input;
use crate::pipeline::{Error, Source};

/// Check that an input has the statement's exact layout and limits
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Exit status: testlib 0 valid, 3 not; kattis 42 valid, 43 not.

Examples:
  stonemill validate uva1567 01.in
  stonemill validate uva1567 --any-count --protocol kattis < big.in")]
pub struct Args {
    #[command(flatten)]
    problem: ProblemArg,
    /// The input; .gz and .zst are unpacked, and - is stdin
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Allow more cases than the statement does
    #[arg(long)]
    any_count: bool,
    /// Whose exit statuses to use
    #[arg(long, default_value = "testlib")]
    protocol: Protocol,
    #[command(flatten)]
    jobs: Jobs,
    /// Show no progress bar
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    _context: TestlibContext,
}

impl Args {
    pub fn run(self) -> ExitCode {
        let describe = |error| describe(error, self.problem.spec, &self.file, Path::new("-"));
        match (self.validate(), self.protocol) {
            (Ok(()), Protocol::Testlib) => ExitCode::SUCCESS,
            (Ok(()), Protocol::Kattis) => KATTIS_ACCEPT.into(),
            (Err(error @ Error::Input(_)), Protocol::Kattis) => {
                tell(describe(error));
                KATTIS_REJECT.into()
            }
            (Err(error), _) => judge_failure(format_args!("{:#}", describe(error))),
        }
    }

    fn validate(&self) -> Result<(), Error> {
        let input = Input::open(&self.file).map_err(Error::Read)?;
        let progress = Progress::of_bytes(input.size(), !self.quiet);
        let source = Source::Owned(input.reader_with(progress.counter()).map_err(Error::Read)?);
        Validator { spec: self.problem.spec, any_count: self.any_count }
            .validate(source, &self.jobs.options())
    }
}
