//! `stonemill describe`

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;

use super::common::{cannot_read, name};
use super::problem::find_built_in;
use super::screen;
use crate::commands::describe::{Answer, Sample, describe};
use crate::os::open_reader;
use crate::package::Lookup;
use crate::source::decode;

/// The bytes of an answer that are looked at.
const ANSWER_START: u64 = 1 << 20;

/// Draft a description from sample inputs, or print a built-in problem's
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  stonemill describe sample.in > problem.mill
  stonemill describe uva1567 > mine.mill")]
pub struct Args {
    /// Sample inputs ("-" is stdin), or one built-in problem. An answer beside a sample is read too
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let built_in = match &self.files[..] {
            [word] if !word.is_file() => find_built_in(word.as_os_str()),
            _ => None,
        };
        let text = match built_in {
            Some((problem, name)) => problem.description_as(name),
            None => self.draft()?,
        };
        screen::print(&text).map(|()| ExitCode::SUCCESS)
    }

    fn draft(&self) -> anyhow::Result<String> {
        let mut lookup = Lookup::default();
        let mut tests = Vec::from_iter(self.files.iter().map(|it| (it, lookup.answer(it))));
        // `describe sample.*` names the answers too.
        let answers: HashSet<PathBuf> =
            tests.iter().filter_map(|(_, answer)| Lookup::locate(answer.as_ref()?)).collect();
        tests.retain(|(file, _)| Lookup::locate(file).is_none_or(|it| !answers.contains(&it)));
        let (mut samples, mut answer) = (Vec::new(), None);
        for (sample, (path, own_answer)) in tests.into_iter().enumerate() {
            let read = open_reader(path).and_then(|it| Sample::read(name(path, "stdin"), it));
            samples.push(read.with_context(|| cannot_read(path))?);
            if let Some(path) = own_answer.filter(|_| answer.is_none()) {
                answer = Some(read_answer(sample, &path)?);
            }
        }
        Ok(describe(&mut samples, answer.as_ref())?)
    }
}

fn read_answer(sample: usize, path: &Path) -> anyhow::Result<Answer> {
    let mut bytes = Vec::new();
    let read =
        open_reader(path).and_then(|it| decode(it).take(ANSWER_START).read_to_end(&mut bytes));
    let is_whole = (read.with_context(|| cannot_read(path))? as u64) < ANSWER_START;
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n");
    Ok(Answer { sample, text, is_whole })
}
