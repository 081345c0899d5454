//! `stonemill solve`

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};

use super::common::{
    Reading, TROUBLE, cannot_read, cannot_write, complain, describe, name, open, tell,
};
use super::problem::{MoreLimits, ProblemArg};
use super::progress::Progress;
use crate::builtin::other_problem;
use crate::os::{Output, without_archive_extension};
use crate::pipeline::{Source, solve_source};
use crate::task::Solvable;
use crate::text::quote;

/// Write the judge's output for an input of any size
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  stonemill solve uva1567 big.in -o big.out
  stonemill solve hdu4388 tests/*.in.gz --out-dir answers")]
pub struct Args {
    #[command(flatten)]
    problem: ProblemArg,
    /// The input; .gz and .zst are unpacked, and - is stdin
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    /// The file to write, whole or not at all; - is stdout
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    /// Write NAME.ans in DIR for each FILE
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    out_dir: Option<PathBuf>,
    #[command(flatten)]
    limits: MoreLimits,
    #[command(flatten)]
    reading: Reading,
    /// Show no progress bar
    #[arg(short, long)]
    quiet: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let task = self.problem.name.load(self.limits.additions())?;
        let solvable = self.reading.tables.solvable(&task)?;
        let Some(folder) = &self.out_dir else {
            let [file] = &self.files[..] else { bail!("several files need --out-dir DIR") };
            self.solve(&solvable, file, &self.output)?;
            return Ok(ExitCode::SUCCESS);
        };
        let answers = answer_paths(&self.files, folder)?;
        std::fs::create_dir_all(folder).with_context(|| cannot_write(folder))?;
        let results = self
            .files
            .iter()
            .zip(&answers)
            .map(|(file, answer)| self.solve(&solvable, file, answer));
        let failures = results.filter_map(Result::err).inspect(complain).count();
        Ok(if failures == 0 { ExitCode::SUCCESS } else { TROUBLE.into() })
    }

    fn solve(&self, solvable: &Solvable<'_>, file: &Path, out: &Path) -> anyhow::Result<()> {
        let (task, input) = (solvable.task, open(file)?);
        let mut output =
            Output::create(out, input.identity().as_ref()).with_context(|| cannot_write(out))?;
        let options = self.reading.options(&input);
        let progress = Progress::of_bytes(input.size(), !self.quiet && !output.is_terminal());
        let reader = input.reader_with(progress.counter()).with_context(|| cannot_read(file))?;
        let summary =
            solve_source(&solvable.reference(), Source::Owned(reader), &mut output, &options)
                .map_err(|error| describe(error, task, file, out))?;
        drop(progress);
        // Any list of numbers is a file with no closing 0, so only its layout can give it away.
        if let Some(hint) =
            summary.unclosed_opening.and_then(|opening| other_problem(task, &opening))
        {
            tell(format_args!(
                "stonemill: warning: {}: no closing 0, and {hint}",
                name(file, "stdin")
            ));
        }
        output.commit().with_context(|| cannot_write(out))
    }
}

/// The answer file for each input, unless two share one, or one is an input.
fn answer_paths(files: &[PathBuf], folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let inputs: HashSet<PathBuf> =
        files.iter().filter_map(|file| file.canonicalize().ok()).collect();
    let mut writers = HashMap::new();
    let mut answers = Vec::new();
    for file in files {
        let unpacked = without_archive_extension(file).with_extension("ans");
        let file_name = unpacked.file_name().filter(|_| file.as_os_str() != "-");
        let answer =
            folder.join(file_name.context("--out-dir needs each input to be a named file")?);
        let shown = quote::path(&answer);
        if let Some(first) = writers.insert(answer.clone(), file) {
            bail!("{} and {} would both write {shown}", quote::path(first), quote::path(file));
        }
        let is_input = answer.canonicalize().is_ok_and(|answer| inputs.contains(&answer));
        ensure!(!is_input, "{shown} is one of the inputs, and would be overwritten");
        answers.push(answer);
    }
    Ok(answers)
}
