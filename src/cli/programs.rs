//! The user's programs, from the words that name them.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path};

use anyhow::Context;

use super::common::tell;
use crate::program::{IoFiles, Program, Setup, split_command};
use crate::text::quote;

/// The program that some words name. A compiler's command is shown unless it `is_quiet`.
pub fn build(words: &[OsString], setup: &Setup, is_quiet: bool) -> anyhow::Result<Program> {
    Ok(Program::new(words, setup, |command| {
        if !is_quiet {
            tell(format_args!("building: {command}"));
        }
    })?)
}

/// The program that a flag's value names.
pub fn of_flag(
    flag: &str,
    value: &OsStr,
    setup: &Setup,
    is_quiet: bool,
) -> anyhow::Result<Program> {
    let words = split_command(value).filter(|words| !words.is_empty());
    let words = words
        .with_context(|| format!("--{flag} needs a file, or a command with its quotes closed"))?;
    build(&words, setup, is_quiet)
}

/// For programs that use `freopen`.
#[derive(Debug, clap::Args)]
pub struct FileFlags {
    /// The program reads this file, in a folder of its own, instead of stdin
    #[arg(long, value_name = "NAME", value_parser = file_name)]
    input_file: Option<String>,
    /// The program writes this file instead of stdout
    #[arg(long, value_name = "NAME", value_parser = file_name)]
    output_file: Option<String>,
}

fn file_name(text: &str) -> Result<String, &'static str> {
    match Vec::from_iter(Path::new(text).components())[..] {
        [Component::Normal(name)] if name == text => Ok(text.into()),
        _ => Err("give just the name that the program opens, such as input.txt"),
    }
}

impl FileFlags {
    /// For a program that is not judged.
    pub fn setup(&self) -> Setup {
        let files = IoFiles { input: self.input_file.clone(), output: self.output_file.clone() };
        Setup { files, ..Setup::default() }
    }
}

/// What to tell the author of a solution that seems to write nothing.
pub fn file_hint(solution: &Program) -> String {
    let IoFiles { input, output } = solution.files();
    let name = |file: &Option<String>, stream: &str| {
        file.as_ref().map_or(stream.into(), |it| quote::path(it.as_ref()))
    };
    let advice = match input.is_none() && output.is_none() {
        true => "; remove any freopen, or name its files with --input-file and --output-file",
        false => "",
    };
    format!("it must read {} and write {}{advice}", name(input, "stdin"), name(output, "stdout"))
}
