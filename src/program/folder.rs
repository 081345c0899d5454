//! Decides how a program of several files is built, as the Kattis format has it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;

use super::command::is_executable;
use super::language::{Language, Steps};
use super::{ProgramError, Sources};
use crate::text::quote;

pub enum Plan {
    Compile(SourceFiles),
    /// An executable, after the script that makes it if there is one.
    Run {
        build: Option<PathBuf>,
        run: PathBuf,
    },
}

pub struct SourceFiles {
    pub language: &'static Language,
    /// The one to start from is first.
    pub paths: Vec<PathBuf>,
    /// Where included headers are.
    pub header_folders: Vec<PathBuf>,
}

/// Whatever may write beside its sources is copied to `scratch` first.
pub fn plan(sources: &Sources, scratch: &Path) -> Result<Plan, ProgramError> {
    let Sources { path, included, .. } = sources;
    let unreadable = |cause| ProgramError::Start { word: path.into(), cause };
    let (own, home) = (files_in(path).map_err(unreadable)?, scratch.join("source"));
    let copy = || copy_all(path, &own, included, &home).map_err(unreadable);
    let has_script = |name: &str| path.join(name).is_file();
    if has_script("build") || has_script("run") {
        copy()?;
        let build = has_script("build").then(|| home.join("build"));
        return Ok(Plan::Run { build, run: home.join("run") });
    }
    let Some(language) = commonest_language(&own) else {
        return match &own[..] {
            [only] if is_executable(only) => Ok(Plan::Run { build: None, run: copy()?.remove(0) }),
            _ => Err(ProgramError::Unsupported(format!(
                "{} is in no language that is known here",
                quote::path(path)
            ))),
        };
    };
    let is_gcc = matches!(language.steps, Steps::Gcc(_));
    // The cache knows a C or C++ source by its path.
    let mut paths = match is_gcc || (path.is_file() && included.is_empty()) {
        true => {
            let replaced = HashSet::<_>::from_iter(included.iter().map(|it| it.file_name()));
            let kept = own.iter().filter(|it| !replaced.contains(&it.file_name()));
            kept.chain(included).cloned().collect()
        }
        false => copy()?,
    };
    paths.retain(|it| Language::of_file(it).is_some_and(|it| it.name == language.name));
    paths.sort_by_key(|it| {
        let is_entry = sources.entry.as_ref().is_some_and(|entry| it.ends_with(entry));
        let stem = it.file_stem().unwrap_or_default();
        (!is_entry, stem != "__main__", !stem.eq_ignore_ascii_case("main"))
    });
    let mut header_folders = Vec::from_iter(
        included.iter().filter(|_| is_gcc).filter_map(|it| Some(it.parent()?.into())),
    );
    header_folders.dedup();
    Ok(Plan::Compile(SourceFiles { language, paths, header_folders }))
}

/// In order, and without hidden ones. A file gives itself.
fn files_in(path: &Path) -> io::Result<Vec<PathBuf>> {
    let is_shown = |it: &walkdir::DirEntry| {
        it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries = WalkDir::new(path).follow_links(true).sort_by_file_name();
    let entries = entries.into_iter().filter_entry(is_shown).collect::<Result<Vec<_>, _>>()?;
    Ok(entries.into_iter().filter(|it| it.file_type().is_file()).map(|it| it.into_path()).collect())
}

fn commonest_language(files: &[PathBuf]) -> Option<&'static Language> {
    let languages = Vec::from_iter(files.iter().filter_map(|it| Language::of_file(it)));
    let count = |name| languages.iter().filter(|it| it.name == name).count();
    languages.iter().copied().rev().max_by_key(|it| count(it.name))
}

/// Returns the copies.
fn copy_all(
    root: &Path,
    own: &[PathBuf],
    included: &[PathBuf],
    home: &Path,
) -> io::Result<Vec<PathBuf>> {
    let mut copies = Vec::new();
    for file in own.iter().chain(included) {
        let inner = file.strip_prefix(root).ok().filter(|_| file != root);
        let copy = home.join(inner.or(file.file_name().map(Path::new)).unwrap_or(file));
        fs::create_dir_all(copy.parent().unwrap_or(home))?;
        fs::write(&copy, fs::read(file)?)?;
        allow_running(&copy)?;
        copies.extend((!copies.contains(&copy)).then_some(copy));
    }
    Ok(copies)
}

/// Archives lose this right.
fn allow_running(_path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    fs::set_permissions(_path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}
