//! A program's source, in the form in which another machine can build it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::language::{Call, Language, Steps};
use super::{Program, is_source};
use crate::os::folder_of;
use crate::text::quote::shell_word;

const MOST_NESTING: usize = 50;

pub struct Portable {
    /// Plain, as judges demand.
    pub name: String,
    /// With the headers of its own that it includes.
    pub text: Vec<u8>,
    /// Lines for a shell in its folder. One that runs it may be anywhere, and has that folder in `$here`.
    pub build: Option<String>,
    pub run: String,
}

impl Program {
    /// Its one source file, even if a command such as `python3 a.py` names that.
    fn only_source(&self) -> Option<&Path> {
        match (&self.source, &self.command[..]) {
            (Some(source), _) => Some(&**source).filter(|_| self.arguments == 0),
            (None, [script] | [_, script]) if self.folder.is_none() => {
                Some(Path::new(script)).filter(|it| is_source(it) && it.is_file())
            }
            _ => None,
        }
    }

    /// Gives nothing unless it is one source file. It is named `stem` unless its language minds.
    pub fn portable(&self, stem: Option<&str>) -> io::Result<Option<Portable>> {
        let Some((source, language)) =
            self.only_source().and_then(|it| Some((it, Language::of_file(it)?)))
        else {
            return Ok(None);
        };
        let last = self.build.last().and_then(|it| it.last()).filter(|_| language.name == "Java");
        let own = last.map_or(source, Path::new).file_stem().unwrap_or_default().to_string_lossy();
        let plain = |it: char| if it.is_ascii_alphanumeric() { it } else { '_' };
        let stem =
            stem.filter(|_| last.is_none()).map_or(own.chars().map(plain).collect(), String::from);
        let name = format!(
            "{}.{}",
            stem.trim_start_matches('_').replace("__", "_"),
            language.extensions[0]
        );
        let name = if name.starts_with('.') { format!("solution{name}") } else { name };

        let mut text = Vec::new();
        match &self.instrumented {
            Some(built) => inline(
                source,
                &header_folders(&built.recipe.compiler),
                &mut HashSet::new(),
                0,
                &mut text,
            )?,
            None => text = fs::read(source)?,
        }
        let main = self.command.last().map(shell_word).unwrap_or_default();
        let line = |(tool, arguments): &Call, folder: &str| {
            let word = |word: &str| match word {
                "SOURCE" | "SOURCES" => format!("{folder}/{name}"),
                "MAIN" => main.clone(),
                _ => word.replace("OUT", folder),
            };
            let words =
                [tool.usual, tool.flags].into_iter().filter(|it| !it.is_empty()).map(String::from);
            Vec::from_iter(words.chain(arguments.split(' ').map(word))).join(" ")
        };
        let here = "\"$here\"";
        let (build, run) = match &language.steps {
            Steps::Native(compiler) | Steps::Gcc(compiler) => {
                (Some(line(compiler, ".")), format!("{here}/main"))
            }
            Steps::Compiled(compiler, runner) => (Some(line(compiler, ".")), line(runner, here)),
            Steps::Interpreted(runner, _) => (None, line(runner, here)),
        };
        Ok(Some(Portable { name, text, build, run }))
    }
}

/// The folders that a compiler's `-I` flags name.
fn header_folders(compiler: &[std::ffi::OsString]) -> Vec<PathBuf> {
    let apart = compiler.windows(2).filter(|it| it[0] == "-I").map(|it| it[1].clone().into());
    let joined = compiler
        .iter()
        .filter_map(|it| it.to_str()?.strip_prefix("-I"))
        .filter(|it| !it.is_empty());
    apart.chain(joined.map(Into::into)).collect()
}

/// Appends a C source, with each header of the user's in the place where it is first included.
fn inline(
    path: &Path,
    folders: &[PathBuf],
    seen: &mut HashSet<PathBuf>,
    depth: usize,
    out: &mut Vec<u8>,
) -> io::Result<()> {
    let text = fs::read(path)?;
    let text = text.strip_prefix(crate::text::lexer::BOM).unwrap_or(&text);
    for line in text.split_inclusive(|&it| it == b'\n') {
        let directive = str::from_utf8(line)
            .ok()
            .and_then(|it| it.trim().strip_prefix('#'))
            .map(str::trim_start);
        let header = directive.and_then(|it| {
            let rest = it.strip_prefix("include")?.trim_start();
            let name = rest.get(1..)?.split(['"', '>']).next()?;
            let own = rest.starts_with('"').then(|| folder_of(path));
            let places =
                own.into_iter().chain(folders.iter().map(|it| &**it)).map(|it| it.join(name));
            places
                .filter(|it| it.is_file() && depth < MOST_NESTING)
                .find_map(|it| it.canonicalize().ok())
        });
        match header {
            Some(header) if seen.insert(header.clone()) => {
                inline(&header, folders, seen, depth + 1, out)?;
                out.push(b'\n');
            }
            Some(_) => {}
            None if depth > 0 && directive == Some("pragma once") => {}
            None => out.extend(line),
        }
    }
    Ok(())
}
