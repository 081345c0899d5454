//! The files that testlib's validators write when asked: bounds reached, and where cases start.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::ops::ControlFlow::{Break, Continue};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::Args as _;

use crate::cli::common::{cannot_read, cannot_write, open};
use crate::coverage::Targets;
use crate::grammar::{Ending, Expr, Grammar, Relation, Role, Rule, Slot, Test, wording};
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

/// The least or the greatest that a value may be.
#[derive(Default)]
struct End {
    constant: Option<String>,
    is_hit: bool,
}

fn overview(grammar: &Grammar, source: Source<'_>, options: &Options) -> anyhow::Result<String> {
    let bounds = Targets::new(grammar);
    let mut seen = bounds.nothing();
    bounds.look("", source, options, None, &mut seen)?;
    let mut values = BTreeMap::<String, [End; 2]>::new();
    for reach in bounds.reaches(&seen) {
        let ends = [(reach.min, reach.min_reached), (reach.max, reach.max_reached)];
        let ends = ends.map(|(bound, is_reached)| match bound.is_null() {
            true => End::default(),
            false => End { constant: Some(bound.to_string()), is_hit: is_reached },
        });
        values.insert(reach.variable, ends);
    }
    let classes = bounds.classes(&seen);
    for (name, is_max, class) in grammar.rules.iter().filter_map(|it| moving_end(grammar, it)) {
        let is_hit = classes.iter().any(|it| it.name == class && it.file.is_some());
        values.entry(name.to_owned()).or_default()[usize::from(is_max)].is_hit |= is_hit;
    }
    let mut lines = [const { String::new() }; 3];
    for (name, [min, max]) in &values {
        let least = if min.is_hit { " min-value-hit" } else { "" };
        let greatest = if max.is_hit { " max-value-hit" } else { "" };
        lines[0] += &format!("\"{name}\":{least}{greatest}\n");
        if min.constant.is_some() || max.constant.is_some() {
            let [min, max] = [min, max].map(|it| it.constant.as_deref().unwrap_or("?"));
            lines[1] += &format!("constant-bounds \"{name}\": {min} {max}\n");
        }
        lines[2] += &format!("variable \"{name}\"\n");
    }
    Ok(lines.concat())
}

/// The value that `rule` bounds by others, whether from above, and the class of the files that hit
/// that bound. As in a testlib validator, it is the value that is read last.
fn moving_end<'a>(grammar: &'a Grammar, rule: &Rule) -> Option<(&'a str, bool, String)> {
    let Test::Compare(comparison) = &rule.test else { return None };
    let (slots, name) = (comparison.slots(), |slot: Slot| &*grammar.slots[slot].name);
    let last = grammar.fields[grammar.field_at(rule.step)?].slot;
    let is_max = |relation| match relation {
        Relation::AtMost | Relation::Below => Some(true),
        Relation::AtLeast | Relation::Above => Some(false),
        Relation::Equal | Relation::Unequal => None,
    };
    let (relation, _) =
        comparison.range_on(last).filter(|_| rule.role != Role::Implied && slots.len() > 1)?;
    let class = match (&comparison.left, comparison.relation, &comparison.right) {
        (&Expr::Slot(a), Relation::Below, &Expr::Slot(b)) => {
            format!("{} = {} - 1", name(a), name(b))
        }
        (&Expr::Slot(a), Relation::Above, &Expr::Slot(b)) => {
            format!("{} = {} + 1", name(a), name(b))
        }
        (&Expr::Slot(a), _, &Expr::Slot(b)) => format!("{} = {}", name(a), name(b)),
        _ => {
            let (slot, (relation, _)) =
                slots.iter().find_map(|&it| Some((it, comparison.range_on(it)?)))?;
            let end = if is_max(relation)? { "greatest" } else { "least" };
            format!("{} = its {end} in {}", name(slot), grammar.limits[rule.limit])
        }
    };
    Some((name(last), is_max(relation)?, class))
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
