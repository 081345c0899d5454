//! Where the files of a failure are kept.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};

use super::common::{cannot_write, tell};
use super::screen::plain_excerpt;
use crate::os::{Output, given};
use crate::package::keep_beside;
use crate::referee::{Attempt, HelperFault};
use crate::text::quote;

/// Where a failure's files go.
#[derive(Debug, clap::Args)]
pub struct Saving {
    /// The folder for a failure's files [default: a new one]
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
}

impl Saving {
    /// Writes `failure.EXTENSION` for each text, in a folder that is named after `command` by default.
    pub fn save(&self, command: &str, texts: &[(&str, Option<&[u8]>)]) -> anyhow::Result<PathBuf> {
        let path = |folder: &Path, extension| folder.join("failure").with_extension(extension);
        let folder = match &self.save {
            Some(folder) if texts.iter().any(|it| given::is_protected(&path(folder, it.0))) => {
                new_folder(&folder.join(command)).with_context(|| cannot_write(folder))
            }
            Some(folder) => std::fs::create_dir_all(folder)
                .map(|()| folder.clone())
                .with_context(|| cannot_write(folder)),
            None => new_folder(command.as_ref())
                .context("cannot make a folder for the failure; name one with --save"),
        }?;
        let mut kept = None;
        for &(extension, text) in texts {
            let path = path(&folder, extension);
            let written = || match text {
                Some(text) => {
                    let mut output = Output::create(&path)?;
                    output.write_all(text)?;
                    output.commit_keeping(keep_beside)
                }
                // An earlier failure's file would pass for this one's.
                None if path.is_file() => keep_beside(&path)
                    .and_then(|kept| std::fs::remove_file(&path).map(|()| Some(kept))),
                None => Ok(None),
            };
            kept = kept.or(written().with_context(|| cannot_write(&path))?);
        }
        if let Some(home) = kept.as_deref().and_then(Path::parent) {
            tell(format_args!("stonemill: the earlier failure is kept in {}", quote::path(home)));
        }
        Ok(folder)
    }

    /// Saves a failed run, with its stdout under the extension `output`.
    pub fn save_attempt(
        &self,
        command: &str,
        attempt: &Attempt,
        output: &str,
    ) -> anyhow::Result<PathBuf> {
        let texts = [
            ("in", Some(&attempt.input[..])),
            ("ans", attempt.answer.as_ref().map(|answer| &answer.text[..])),
            (output, Some(&attempt.outcome.stdout[..])),
            ("err", Some(&attempt.outcome.stderr[..]).filter(|text| !text.is_empty())),
        ];
        self.save(command, &texts)
    }

    /// The error for a program that failed on `input`, which this saves.
    pub fn failed_on(
        &self,
        command: &str,
        what: String,
        input: &[u8],
        stderr: &[u8],
    ) -> anyhow::Error {
        let texts = [("in", Some(input)), ("ans", None), ("out", None), ("err", Some(stderr))];
        let saved = match self.save(command, &texts) {
            Ok(folder) => {
                format!("its input is saved as {}", quote::path(&folder.join("failure.in")))
            }
            Err(error) => format!("{error:#}"),
        };
        anyhow!("{what}{}\n  {saved}", quote::last_lines(stderr))
    }

    pub fn helper_failed(&self, command: &str, fault: &HelperFault) -> anyhow::Error {
        if fault.role == "generator" {
            return anyhow!("{fault}{}", quote::last_lines(&fault.stderr));
        }
        let indented = |text: &[u8], focus| {
            String::from_iter(plain_excerpt(text, focus).lines().map(|it| format!("\n    {it}")))
        };
        let dialogue = fault
            .dialogue
            .as_ref()
            .map(|it| format!("\n  after the dialogue{}", indented(it, usize::MAX)));
        let what = format!(
            "{fault}\n  on the input{}{}",
            indented(&fault.input, 0),
            dialogue.unwrap_or_default()
        );
        anyhow!("{}{}", self.failed_on(command, what, &fault.input, &fault.stderr), fault.hint())
    }
}

/// Makes the first of `NAME-1`, `NAME-2` and so on that does not exist.
fn new_folder(name: &Path) -> io::Result<PathBuf> {
    let is_taken = |made: &io::Result<PathBuf>| {
        made.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::AlreadyExists)
    };
    let numbered = |number: u64| {
        PathBuf::from(OsString::from_iter([name.as_os_str(), format!("-{number}").as_ref()]))
    };
    (1..)
        .map(numbered)
        .map(|folder| std::fs::create_dir(&folder).map(|()| folder))
        .find(|made| !is_taken(made))
        .expect("numbers do not run out")
}
