//! Tells which files in a package are programs, and in which language.

use std::fs;
use std::path::{Path, PathBuf};

use crate::program::is_executable;

/// The Kattis format's code for each language, and its extensions.
const LANGUAGES: [(&str, &[&str]); 17] = [
    ("c", &["c"]),
    ("cpp", &["cpp", "cc", "cxx", "c++", "C"]),
    ("csharp", &["cs"]),
    ("go", &["go"]),
    ("haskell", &["hs"]),
    ("java", &["java"]),
    ("javascript", &["js"]),
    ("kotlin", &["kt"]),
    ("lisp", &["lisp", "cl"]),
    ("ocaml", &["ml"]),
    ("pascal", &["pas"]),
    ("php", &["php"]),
    ("python2", &["py2"]),
    ("python3", &["py", "py3"]),
    ("ruby", &["rb"]),
    ("rust", &["rs"]),
    ("scala", &["scala"]),
];
/// Why a submission cannot be run.
pub const PYTHON_2: &str = "it is in Python 2";
const HEADERS: [&str; 3] = ["h", "hpp", "hh"];
/// The extensions of what people and compilers leave among programs.
const CLUTTER: [&str; 11] =
    ["md", "txt", "yaml", "in", "ans", "out", "class", "pyc", "o", "hi", "exe"];

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|it| own == *it))
}

pub fn is_header(path: &Path) -> bool {
    has_extension(path, &HEADERS)
}

/// The language of a file, or of the first source in a folder.
pub fn language_of(program: &Path) -> Option<&'static str> {
    files_of(program).iter().find_map(|it| language_of_name(it))
}

fn language_of_name(file: &Path) -> Option<&'static str> {
    Some(LANGUAGES.iter().find(|it| has_extension(file, it.1))?.0)
}

/// Whether a file is named after a source, as `a.cpp.bak` is.
fn is_set_aside(file: &Path) -> bool {
    language_of_name(file).is_none() && language_of_name(&file.with_extension("")).is_some()
}

/// A program's one file, or the files under its folder. Links to folders within it are not followed.
fn files_of(program: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(program).sort_by_file_name().into_iter().flatten();
    entries.map(|it| it.into_path()).filter(|it| it.is_file()).collect()
}

/// The text of each of a program's files that has any.
pub fn texts_of(program: &Path) -> impl Iterator<Item = String> {
    let files = files_of(program)
        .into_iter()
        .filter(|it| !has_extension(it, &["class", "pyc", "o", "exe"]));
    files.filter_map(|it| Some(String::from_utf8_lossy(&fs::read(it).ok()?).into_owned()))
}

/// In order, and without hidden ones.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let all = fs::read_dir(folder).into_iter().flatten().flatten();
    let shown = all.filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths = Vec::from_iter(shown.map(|it| it.path()));
    paths.sort();
    paths
}

/// The files and folders in `folder` that may be programs, in languages that we know or not.
pub fn programs_in(folder: &Path) -> Vec<PathBuf> {
    let is_program = |path: &PathBuf| match (path.is_dir(), path.extension()) {
        (true, _) => !path.ends_with("__pycache__") && !entries(path).is_empty(),
        (false, None) => is_executable(path),
        (false, Some(_)) => {
            !is_header(path) && !has_extension(path, &CLUTTER) && !is_set_aside(path)
        }
    };
    entries(folder).into_iter().filter(is_program).collect()
}
