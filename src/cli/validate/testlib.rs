//! The files that testlib's validators write when asked: bounds reached, and where cases start.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::ops::ControlFlow::{Break, Continue};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::Args as _;

use crate::cli::common::{cannot_read, cannot_write, open};
use crate::coverage::Targets;
use crate::grammar::{Ending, Grammar, wording};
use crate::os::Output;
use crate::os::cleanup::Temporary;
use crate::pipeline::Options;
use crate::source::Source;
use crate::split::split;

const OVERVIEW_FLAG: &str = "testOverviewLogFileName";

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "testlib's flags, for one valid input; FILE may be stdout or stderr")]
pub struct Logs {
    /// Write which bounds the input reaches
    #[arg(long = OVERVIEW_FLAG, value_name = "FILE")]
    overview: Option<PathBuf>,
    /// Write the input with a mark before each case
    #[arg(long = "testMarkupFileName", value_name = "FILE")]
    markup: Option<PathBuf>,
    /// Write this case, counted from 1
    #[arg(long = "testCase", value_name = "N")]
    case: Option<u64>,
    /// Where that case goes
    #[arg(long = "testCaseFileName", value_name = "FILE", default_value = "stdout")]
    case_file: PathBuf,
}

/// Drops the `--NAME=VALUE` words that rbx passes for its variables, as testlib would.
pub fn without_unknown_flags(mut words: Vec<OsString>) -> Vec<OsString> {
    let flag = |word: &OsString| Some(word.to_str()?.strip_prefix("--")?.to_owned());
    if words.iter().filter_map(flag).any(|flag| flag == OVERVIEW_FLAG) {
        let command = super::Args::augment_args(clap::Command::new("validate"));
        let is_known = |name: &str| command.get_arguments().any(|it| it.get_long() == Some(name));
        words.retain(|word| {
            flag(word).is_none_or(|it| it.split_once('=').is_none_or(|it| is_known(it.0)))
        });
    }
    words
}

/// An input that can be read more than once.
pub struct InputCopy {
    pub path: PathBuf,
    _folder: Temporary,
}

impl Logs {
    /// Gives nothing if no log is wanted.
    pub fn copy_of_input(&self, files: &[PathBuf]) -> anyhow::Result<Option<InputCopy>> {
        if self.overview.is_none() && self.markup.is_none() && self.case.is_none() {
            return Ok(None);
        }
        ensure!(files.len() == 1, "testlib's flags take one input");
        let folder = Temporary::folder().with_context(|| cannot_write(&std::env::temp_dir()))?;
        let (path, input) = (folder.path().join("input"), open(&files[0])?);
        let mut copy = File::create(&path).with_context(|| cannot_write(&path))?;
        input
            .reader()
            .and_then(|mut it| io::copy(&mut it, &mut copy))
            .with_context(|| cannot_read(&files[0]))?;
        Ok(Some(InputCopy { path, _folder: folder }))
    }

    /// Writes the logs of a valid `input`.
    pub fn write(&self, grammar: &Grammar, input: &Path, options: &Options) -> anyhow::Result<()> {
        let source = || anyhow::Ok(open(input)?.source()?);
        if let Some(path) = &self.overview {
            let log = overview(grammar, source()?, options)?;
            write_log(path, |out| Ok(out.write_all(log.as_bytes())?))?;
        }
        if let Some(path) = &self.markup {
            write_log(path, |out| {
                out.write_all(b"MU\xf3\x01")?;
                let mut marked = 0;
                each_stretch(grammar, source()?, options, |case, text| {
                    if case > std::mem::replace(&mut marked, case)
                        && !matches!(grammar.ending, Ending::Single)
                    {
                        write!(out, "!c{case};")?;
                    }
                    text.iter().try_for_each(|byte| match byte {
                        b'!' | b'\\' => out.write_all(&[b'\\', *byte]),
                        _ => out.write_all(&[*byte]),
                    })
                })
            })?;
        }
        self.case.map_or(Ok(()), |wanted| {
            write_log(&self.case_file, |out| {
                each_stretch(grammar, source()?, options, |case, text| {
                    out.write_all(if case == wanted { text } else { &[] })
                })
            })
        })
    }
}

fn write_log(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let written = || {
        let mut out: io::BufWriter<Box<dyn Write>> = io::BufWriter::new(match path.to_str() {
            Some("stdout") => Box::new(Output::in_place("-".as_ref())?),
            Some("stderr") => Box::new(io::stderr()),
            _ => Box::new(Output::in_place(path)?),
        });
        write(&mut out).and_then(|()| Ok(out.flush()?))
    };
    written().with_context(|| cannot_write(path))
}

fn overview(grammar: &Grammar, source: Source<'_>, options: &Options) -> anyhow::Result<String> {
    let bounds = Targets::new(grammar);
    let mut seen = bounds.nothing();
    bounds.look("", source, options, &mut seen)?;
    let (classes, mut lines) = (bounds.classes(&seen), [const { String::new() }; 3]);
    for reach in bounds.reaches(&seen) {
        let name = &reach.variable;
        // A bound that another value sets is reached where the two are equal.
        let mut ties = classes.iter().filter(|it| it.name.split(" = ").any(|side| side == name));
        let is_tied = ties.all(|tie| tie.file.is_some());
        let [(least, min), (greatest, max)] = [
            (reach.min_reached, &reach.min, " min-value-hit"),
            (reach.max_reached, &reach.max, " max-value-hit"),
        ]
        .map(|(is_reached, bound, word)| match bound.is_null() {
            true => (if is_tied { word } else { "" }, "?".to_owned()),
            false => (if is_reached { word } else { "" }, bound.to_string()),
        });
        lines[0] += &format!("\"{name}\":{least}{greatest}\n");
        lines[1] += &format!("constant-bounds \"{name}\": {min} {max}\n");
        lines[2] += &format!("variable \"{name}\"\n");
    }
    Ok(lines.concat())
}

/// Gives `take` the whole text in order, with the case that each stretch lies in. The header's is 0.
fn each_stretch(
    grammar: &Grammar,
    source: Source<'_>,
    options: &Options,
    mut take: impl FnMut(u64, &[u8]) -> io::Result<()>,
) -> anyhow::Result<()> {
    let (mut done, mut written) = (0, Ok(()));
    let mut take = |case, text: &[u8]| if text.is_empty() { Ok(()) } else { take(case, text) };
    split(grammar, source, options, |piece| {
        let starts = [0].into_iter().chain(piece.ends.iter().copied());
        let spans = starts.zip(piece.ends.iter().copied().chain([piece.text.len()]));
        written = take(0, piece.header.text()).and_then(|()| {
            spans
                .zip(done + 1..)
                .try_for_each(|((start, end), case)| take(case, &piece.text[start..end]))
        });
        done += piece.ends.len() as u64;
        if written.is_ok() { Continue(()) } else { Break(()) }
    })?;
    Ok(written.and_then(|()| take(done, &Vec::from(wording::closing_line(grammar))))?)
}
