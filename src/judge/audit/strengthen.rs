//! Writes test files beside a user's data.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::layout;
use crate::judge::suite::TestFile;
use crate::os::Output;

/// Writes each of the named `files` that neither `data` nor `folder` holds, under a name that is free.
pub fn strengthen(
    files: &[(&str, TestFile)],
    data: &Path,
    folder: &Path,
) -> io::Result<Vec<PathBuf>> {
    fs::create_dir_all(folder)?;
    let existing: Vec<_> =
        [data, folder].into_iter().flat_map(|root| layout::list(root).tests).collect();
    let mut written = Vec::new();
    let mut numbers = 1..;
    for (kind, file) in files {
        let is_same = |path: &Path| {
            path.metadata().is_ok_and(|metadata| metadata.len() == file.input.len() as u64)
                && fs::read(path).is_ok_and(|bytes| bytes == file.input)
        };
        if existing.iter().any(|test| is_same(&test.input)) {
            continue;
        }
        let paths = |number: u64| {
            ["in", "ans", "out"]
                .map(|extension| folder.join(format!("strong-{number:02}-{kind}.{extension}")))
        };
        let is_free =
            |paths: &[PathBuf; 3]| paths.iter().all(|path| path.symlink_metadata().is_err());
        let [input, answer, _] =
            numbers.by_ref().map(paths).find(is_free).expect("numbers do not run out");
        for (path, bytes) in [(input, &file.input), (answer, &file.answer)] {
            Output::write_whole(&path, bytes)?;
            written.push(path);
        }
    }
    Ok(written)
}
