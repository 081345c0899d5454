//! `stonemill explain`

use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, anyhow, ensure};

use super::common::{ProblemArg, cannot_write};
use super::screen::{HEADING, Screen, paint};
use crate::games::take_away::{admit, runs};
use crate::os::Output;
use crate::pipeline::{Shape, describe_flaw};
use crate::problems::uva1567;
use crate::text::lexer::tokens;

/// Show the answer to one case, and the reason
#[derive(Debug, clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "\
Examples:
  stonemill explain uva1567 19 3
  stonemill explain hdu4388 1 2 3
  stonemill explain uva1567 --losing 3 --up-to 100"
)]
pub struct Args {
    #[command(flatten)]
    problem: ProblemArg,
    /// The case: n and k for uva1567, n for hdu2516, the piles (without their count) for hdu4388
    #[arg(value_name = "NUMBER", value_parser = number, required_unless_present = "losing")]
    case: Vec<u64>,
    /// List the losing piles of uva1567 for this k, one a line
    #[arg(long, value_name = "K", value_parser = number, requires = "up_to", conflicts_with = "case")]
    losing: Option<u64>,
    /// The largest pile to list
    #[arg(long, value_name = "N", value_parser = number, requires = "losing", conflicts_with = "case")]
    up_to: Option<u64>,
}

/// Reads a number as an input file would hold it.
fn number(word: &str) -> Result<u64, String> {
    let expected = "expected a whole number from 1 to 10^18";
    match tokens(word.as_bytes(), 0).collect::<Vec<_>>()[..] {
        [ref token] => match token.value {
            Ok(0) => Err(expected.into()),
            Ok(number) => Ok(number),
            Err(flaw) => {
                Err(format!("{}; {expected}", describe_flaw(word.trim().as_bytes(), flaw)))
            }
        },
        _ => Err(expected.into()),
    }
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self.losing.zip(self.up_to) {
            Some((k, largest)) => self.list_losing_piles(k, largest)?,
            None => self.explain()?,
        }
        Ok(ExitCode::SUCCESS)
    }

    fn explain(&self) -> anyhow::Result<()> {
        let (spec, case) = (self.problem.spec, &self.case);
        if let Shape::Fields(names) = spec.format.shape {
            ensure!(
                case.len() == names.len(),
                "a case of {} is {}",
                spec.name,
                names.join(" and ")
            );
        }
        let answer = (spec.solver)(0).answer(case).map_err(|refusal| anyhow!(refusal))?;
        let explanation = (spec.explain)(case);
        let mut screen = Screen::default();
        screen.line(format_args!(
            "{}: {}",
            paint(HEADING, spec.format.spell(answer)),
            explanation.meaning
        ));
        let margin = explanation.steps.iter().map(|(heading, _)| heading.len()).max().unwrap_or(0);
        for (heading, text) in &explanation.steps {
            screen.wrapped(margin, heading, text);
        }
        screen.print()
    }

    fn list_losing_piles(&self, k: u64, largest: u64) -> anyhow::Result<()> {
        ensure!(
            self.problem.spec.name == uva1567::SPEC.name,
            "--losing is for uva1567; hdu2516 is its k = 2"
        );
        admit(largest, k)?;
        let stdout = Path::new("-");
        let write_all = || {
            let mut output = BufWriter::with_capacity(1 << 16, Output::create(stdout, None)?);
            runs::terms(k)
                .take_while(|&pile| pile <= largest)
                .try_for_each(|pile| writeln!(output, "{pile}"))?;
            output.flush()
        };
        write_all().with_context(|| cannot_write(stdout))
    }
}
