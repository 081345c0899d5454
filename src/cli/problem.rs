//! The PROBLEM argument, and the flags that add limits to it.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::error::{ContextKind, ContextValue};

use super::common::{cannot_read, warn_last};
use crate::builtin::{ALL, built_in, described};
use crate::description::MAX_SIZE;
use crate::grammar::compile::Additions;
use crate::os::{Input, given};
use crate::program::is_source;
use crate::source::decode;
use crate::task::{BuiltIn, Task};

#[derive(Clone, Debug)]
pub enum ProblemName {
    /// With the name that it was called by.
    BuiltIn(&'static BuiltIn, &'static str),
    Path(PathBuf),
}

/// Reads PROBLEM. Help and completions list the built-in names.
#[derive(Clone, Copy, Debug)]
pub struct ProblemParser;

fn names() -> impl Iterator<Item = PossibleValue> {
    ALL.iter().map(|problem| {
        let aliases: Vec<&str> = problem.aliases.iter().map(|alias| alias.0).collect();
        let help = match &aliases[..] {
            [] => problem.title.to_owned(),
            aliases => format!("{} (also {})", problem.title, aliases.join(", ")),
        };
        PossibleValue::new(problem.name).aliases(aliases).help(help)
    })
}

/// The built-in problem of this name or alias, with the name in its own spelling.
pub fn find_built_in(word: &OsStr) -> Option<(&'static BuiltIn, &'static str)> {
    ALL.iter().find_map(|&problem| {
        let mut names = problem.aliases.iter().map(|alias| alias.0).chain([problem.name]);
        Some((problem, names.find(|name| word.eq_ignore_ascii_case(name))?))
    })
}

impl TypedValueParser for ProblemParser {
    type Value = ProblemName;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        word: &OsStr,
    ) -> Result<ProblemName, clap::Error> {
        let name = word.to_string_lossy().to_ascii_lowercase();
        // Any other file is more likely an input, given where the problem was forgotten.
        if name.contains(".mill") || name.starts_with("/dev/") {
            return Ok(ProblemName::Path(word.into()));
        }
        if let Some((problem, name)) = find_built_in(word) {
            return Ok(ProblemName::BuiltIn(problem, name));
        }
        let unknown = PossibleValuesParser::new(names()).parse_ref(command, arg, word).err();
        let mut error =
            unknown.unwrap_or_else(|| clap::Error::new(clap::error::ErrorKind::InvalidValue));
        let tip = match is_source(word.as_ref()) {
            true => "a program comes after PROBLEM, or after `--`",
            false => "PROBLEM may also be the path of a description, whose name ends in .mill",
        };
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
        Err(error)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(names()))
    }
}

impl ProblemName {
    /// Reads a word that clap has taken as plain text, and refuses a wrong one as clap would.
    pub fn parse_or_exit(word: &OsStr) -> Self {
        let mut command = clap::Command::new("stonemill").arg(clap::Arg::new("PROBLEM"));
        command.build();
        let parsed = ProblemParser.parse_ref(&command, command.get_positionals().next(), word);
        parsed.unwrap_or_else(|error| error.exit())
    }

    pub fn load(&self, additions: Additions<'_>) -> anyhow::Result<Task> {
        let task = match self {
            Self::BuiltIn(problem, name) => built_in(problem, name, additions)?,
            Self::Path(path) => {
                given::protect(path);
                let text = read_description(path).with_context(|| cannot_read(path))?;
                described(&path.to_string_lossy(), &text, additions)?
            }
        };
        task.doubts.iter().for_each(warn_last);
        Ok(task)
    }

    /// As a command line would give it.
    pub fn word(&self) -> &OsStr {
        match self {
            Self::BuiltIn(_, name) => name.as_ref(),
            Self::Path(path) => path.as_ref(),
        }
    }
}

/// The text of a file, or enough of it to show that it is too large.
fn read_description(path: &Path) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    decode(Input::open(path)?.reader()?).take(MAX_SIZE as u64 + 1).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[derive(Debug, clap::Args)]
pub struct ProblemArg {
    /// The path of a .mill description, or a built-in problem
    #[arg(value_name = "PROBLEM", value_parser = ProblemParser)]
    pub name: ProblemName,
}

/// Limits beyond a problem's own.
#[derive(Debug, clap::Args)]
pub struct MoreLimits {
    /// Add a limit, such as 'n <= 100'; may be repeated
    #[arg(long = "limit", value_name = "LIMIT", allow_hyphen_values = true)]
    limits: Vec<String>,
    /// Add the description's "limits NAME:" section; ignored if it has no such sections
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
}

impl MoreLimits {
    pub fn additions(&self) -> Additions<'_> {
        Additions { group: self.group.as_deref(), limits: &self.limits }
    }

    /// The flags that give the same limits again.
    pub fn words(&self) -> Vec<OsString> {
        let limits = self.limits.iter().flat_map(|limit| ["--limit", limit]);
        limits
            .chain(self.group.iter().flat_map(|group| ["--group", group]))
            .map(OsString::from)
            .collect()
    }
}
