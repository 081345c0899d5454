//! The user's programs, from the words that name them.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path};

use anyhow::Context;

use super::common::{tell, warn};
use crate::package::PackageRules;
use crate::program::{IoFiles, Program, Setup, is_source, split_command};
use crate::text::quote;

/// How the user's programs are built.
#[derive(Clone, Copy)]
pub struct Builder<'a> {
    pub setup: &'a Setup,
    /// The package whose judge adds files of its own to a source, such as a grader.
    pub package: Option<&'a PackageRules>,
    /// Otherwise a compiler's command is shown.
    pub is_quiet: bool,
}

impl<'a> Builder<'a> {
    pub fn new(setup: &'a Setup) -> Self {
        Self { setup, package: None, is_quiet: false }
    }

    pub fn with_package(self, package: Option<&'a PackageRules>) -> Self {
        Self { package, ..self }
    }

    pub fn of_words(&self, words: &[OsString]) -> anyhow::Result<Program> {
        let on_build = |command: &str| {
            if !self.is_quiet {
                tell(format_args!("building: {command}"));
            }
        };
        let path = Path::new(&words[0]);
        let is_built = words.len() == 1 && (path.is_dir() || is_source(path));
        let sources = self.package.filter(|_| is_built).map(|it| it.sources_of(path.into()));
        if !is_built && self.package.is_some_and(|it| !it.included.is_empty()) {
            warn(
                "the package's own files, such as a grader, are added only to a source and not to a command",
            );
        }
        Ok(match sources.filter(|it| !it.included.is_empty()) {
            Some(sources) => {
                // They are someone else's code.
                sources
                    .included
                    .iter()
                    .for_each(|it| tell(format_args!("adding the package's {}", quote::path(it))));
                Program::of_sources(&sources, self.setup, on_build)
            }
            None => Program::new(words, self.setup, on_build),
        }?)
    }

    pub fn of_flag(&self, flag: &str, value: &OsStr) -> anyhow::Result<Program> {
        let words = split_command(value).filter(|words| !words.is_empty());
        self.of_words(&words.with_context(|| {
            format!("--{flag} needs a file, or a command with its quotes closed")
        })?)
    }
}

/// Solutions whose verdicts the user knows.
#[derive(Debug, clap::Args)]
pub struct SolutionFlags {
    /// A solution that must pass every test; may be repeated
    #[arg(long, value_name = "PROGRAM")]
    right: Vec<OsString>,
    /// A solution that must fail some test; may be repeated
    #[arg(long, value_name = "PROGRAM")]
    wrong: Vec<OsString>,
}

impl SolutionFlags {
    pub fn is_empty(&self) -> bool {
        self.right.is_empty() && self.wrong.is_empty()
    }

    /// The right ones, and the wrong ones.
    pub fn build(&self, builder: Builder<'_>) -> anyhow::Result<[Vec<Program>; 2]> {
        let all = |flag, values: &[OsString]| -> anyhow::Result<Vec<Program>> {
            values
                .iter()
                .map(|it| Ok(builder.of_flag(flag, it)?.named(quote::path(it.as_ref()))))
                .collect()
        };
        Ok([all("right", &self.right)?, all("wrong", &self.wrong)?])
    }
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
        Setup { files: self.over(IoFiles::default()), ..Setup::default() }
    }

    /// These in the place of those that a package has `stated`. `stdin` and `stdout` name no file.
    pub fn over(&self, stated: IoFiles) -> IoFiles {
        IoFiles {
            input: self.input_file.clone().or(stated.input).filter(|it| it != "stdin"),
            output: self.output_file.clone().or(stated.output).filter(|it| it != "stdout"),
        }
    }
}

/// What to tell the author of a solution that seems to write nothing.
pub fn file_hint(solution: &Program) -> String {
    let files @ IoFiles { input, output } = solution.files();
    let name = |file: &Option<String>, stream: &str| {
        file.as_ref().map_or(stream.into(), |it| quote::path(it.as_ref()))
    };
    let advice = match files.has_any() {
        true => "",
        false => "; remove any freopen, or name its files with --input-file and --output-file",
    };
    format!("it must read {} and write {}{advice}", name(input, "stdin"), name(output, "stdout"))
}
