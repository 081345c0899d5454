//! Pairs inputs with answers, in the folder layouts of the common judge systems.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::os::without_archive_extension;

/// An input, and the file that should hold its answer.
#[derive(Debug, PartialEq, Eq)]
pub struct Test {
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
}

/// What a folder holds. Each list is in order of name.
#[derive(Debug, Default)]
pub struct Listing {
    pub tests: Vec<Test>,
    pub lone_answers: Vec<PathBuf>,
    pub unreadable: Vec<(PathBuf, String)>,
}

/// What a file is. Where a test has both kinds of answer, the earlier kind counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Input,
    Answer,
    Output,
}

/// Lists the tests in `root` and its subfolders.
pub fn list(root: &Path) -> Listing {
    let mut listing = Listing::default();
    let mut groups: BTreeMap<PathBuf, Vec<(Role, PathBuf)>> = BTreeMap::new();
    let real_root = root.canonicalize().unwrap_or_default();
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(is_wanted) {
        let path = match entry {
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) => entry.into_path(),
            Err(error) => {
                let cause = error.io_error().map_or("a loop of links".into(), ToString::to_string);
                listing.unreadable.push((error.path().unwrap_or(root).to_owned(), cause));
                continue;
            }
        };
        let inner = path.strip_prefix(root).unwrap_or(&path);
        match classify(&without_archive_extension(inner), is_in_kattis_data(&real_root.join(inner)))
        {
            // Opening a FIFO could wait for ever.
            Some(_) if !path.is_file() => {
                listing.unreadable.push((path, "not a regular file".into()))
            }
            Some((role, test)) => groups.entry(test).or_default().push((role, path)),
            None => {}
        }
    }
    for mut files in groups.into_values() {
        files.sort();
        let answer =
            files.iter().find(|(role, _)| *role != Role::Input).map(|(_, path)| path.clone());
        files.retain(|(role, _)| *role == Role::Input);
        if files.is_empty() {
            listing.lone_answers.extend(answer.clone());
        }
        listing
            .tests
            .extend(files.into_iter().map(|(_, input)| Test { input, answer: answer.clone() }));
    }
    listing
}

/// Hidden files are not tests, and Kattis's `invalid_*` folders are invalid on purpose.
fn is_wanted(entry: &DirEntry) -> bool {
    let name = entry.file_name().as_encoded_bytes();
    let is_skipped =
        name.starts_with(b".") || (entry.file_type().is_dir() && name.starts_with(b"invalid_"));
    entry.depth() == 0 || !is_skipped
}

fn is_in_kattis_data(path: &Path) -> bool {
    path.ancestors()
        .any(|folder| folder.ends_with("data/sample") || folder.ends_with("data/secret"))
}

/// A file's role, and a name that it shares with the other files of its test.
fn classify(path: &Path, is_kattis: bool) -> Option<(Role, PathBuf)> {
    let lower = |name: &OsStr| name.to_string_lossy().to_lowercase();
    let (stem, extension) = (path.file_stem()?, path.extension().map(lower).unwrap_or_default());
    let mut folders: Vec<&OsStr> = path.parent()?.iter().collect();
    let mut side = None;
    for folder in folders.iter_mut().rev() {
        side = match &*lower(folder) {
            "in" | "input" => Some(Role::Input),
            "out" | "output" => Some(Role::Output),
            _ => continue,
        };
        *folder = OsStr::new("*");
        break;
    }

    let lower_stem = lower(stem);
    let numbered = |prefix| lower_stem.strip_prefix(prefix).map(OsStr::new);
    let (role, name) = match &*extension {
        "in" => (Role::Input, stem),
        "ans" => (Role::Answer, stem),
        "out" if !is_kattis => (Role::Output, stem),
        "" | "a" if stem.as_encoded_bytes().iter().all(u8::is_ascii_digit) => {
            (if extension == "a" { Role::Answer } else { Role::Input }, stem)
        }
        "txt" => match (numbered("input"), numbered("output")) {
            (Some(name), _) => (Role::Input, name),
            (_, Some(name)) => (Role::Output, name),
            _ => (side?, stem),
        },
        _ => return None,
    };
    // `input1.txt` and `1.in` are different tests.
    let family = if extension == "txt" { "txt" } else { "" };
    Some((role, folders.into_iter().chain([name, OsStr::new(family)]).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_layout_pairs_up() {
        let pairs = [
            ("a/x.IN", "a/x.out"),
            ("b/01", "b/01.a"),
            ("c/in/x.in", "c/out/x.out"),
            ("c/in/x.txt", "c/out/x.txt"),
            ("d/Input1.TXT", "d/output1.txt"),
            ("data/secret/big/x.in.gz", "data/secret/big/x.ans"),
        ];
        let ignored =
            ["data/secret/big/x.out", "data/invalid_input/x.in", ".git/12", "a/notes.txt"];
        // The root's own name says nothing about `notes.txt`.
        let outer = tempfile::tempdir().unwrap();
        let root = tempfile::Builder::new()
            .prefix("output")
            .rand_bytes(0)
            .tempdir_in(outer.path())
            .unwrap();
        for name in pairs.iter().flat_map(|&(a, b)| [a, b]).chain(ignored).chain(["e/lone.ans"]) {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, "").unwrap();
        }
        let listing = list(root.path());
        let test = |(input, answer)| Test {
            input: root.path().join(input),
            answer: Some(root.path().join(answer)),
        };
        assert_eq!(listing.tests, pairs.map(test));
        assert_eq!(listing.lone_answers, [root.path().join("e/lone.ans")]);
    }
}
