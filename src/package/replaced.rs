//! Keeps a user's file before it is replaced, under a name that no judge loads.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::formats::PackageFolder;
use crate::os::folder_of;

const FOLDER: &str = ".stonemill-replaced";

/// Keeps `file`, which lies in or under `root`, and returns where.
pub fn keep(root: &Path, file: &Path) -> io::Result<PathBuf> {
    let name = Path::new(file.file_name().unwrap_or_default());
    // problemtools refuses a package with a hidden folder anywhere in it.
    let real = folder_of(file).canonicalize()?;
    let beside = PackageFolder::of(&real).and_then(|package| {
        let home = package.root.parent()?;
        Some((home.to_owned(), real.strip_prefix(home).ok()?.join(name)))
    });
    let (home, within) =
        beside.unwrap_or((root.to_owned(), file.strip_prefix(root).unwrap_or(name).to_owned()));
    let numbered = |number: u64| {
        let mut path = home.join(FOLDER).join(&within).into_os_string();
        path.push(format!(".{number}.old"));
        PathBuf::from(path)
    };
    let is_free = |path: &PathBuf| path.symlink_metadata().is_err();
    let kept = (1..).map(numbered).find(is_free).expect("numbers do not run out");
    kept.parent().map_or(Ok(()), fs::create_dir_all)?;
    // A hard link costs no space, and is as good as a copy once the old name is gone.
    if file.is_symlink() || fs::hard_link(file, &kept).is_err() {
        fs::copy(file, &kept)?;
    }
    Ok(kept)
}

/// As [`keep`], in the file's own folder.
pub fn keep_beside(file: &Path) -> io::Result<PathBuf> {
    keep(file.parent().unwrap_or("".as_ref()), file)
}
