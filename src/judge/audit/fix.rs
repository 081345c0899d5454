//! Writes the answers that are wrong or missing, and keeps every file that it replaces.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::data::{AuditError, Data};
use super::layout::{Listing, Test};
use super::replaced::keep;
use super::report::Fixed;
use crate::os::Output;

/// Writes an answer for each of the `valid` tests that has none, and in the place of each faulty one.
pub fn fix(data: &Data<'_>, valid: &[(Test, Vec<PathBuf>)]) -> Result<Vec<Fixed>, AuditError> {
    let (listing, mut fixed) = (&data.listing, Vec::new());
    for (test, faulty) in valid {
        let missing =
            test.answers.is_empty().then(|| listing.answer_name(&test.input, test.is_kattis));
        for name in faulty.iter().chain(&missing) {
            let Some(answer) = data.answer_test(test)? else { break };
            let kept =
                replace(listing, name, answer)?.map(|path| path.to_string_lossy().into_owned());
            fixed.push(Fixed { file: name.to_string_lossy().into_owned(), kept });
        }
    }
    Ok(fixed)
}

/// Puts `content` under a name in the folder, whole or not at all. Returns where the old file is kept.
///
/// A link is replaced, not followed: it may lead to an input, or to another test's answer.
pub fn replace(
    listing: &Listing,
    name: &Path,
    mut content: impl Read,
) -> Result<Option<PathBuf>, AuditError> {
    let path = listing.root.join(name);
    let mut write = || {
        let folder = path.parent().unwrap_or(&listing.root);
        let mut output =
            fs::create_dir_all(folder).and_then(|()| Output::create_over_link(&path))?;
        io::copy(&mut content, &mut output)?;
        output.commit_keeping(|old| keep(&listing.root, old))
    };
    write().map_err(AuditError::writing(&path))
}
