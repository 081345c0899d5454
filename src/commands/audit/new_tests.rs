//! Adds tests to a folder of data, under that folder's own names.

use std::path::{Path, PathBuf};

use super::data::{AuditError, Data};
use super::examine::Runnable;
use super::fix::replace;
use crate::package::{Index, kattis_root};
use crate::package::{Listing, Test};
use crate::package::{numbering, renumbered};
use crate::text::quote;

/// An input and its answer.
pub type Pair = [Vec<u8>; 2];

pub struct Writer<'a> {
    pub data: &'a Data<'a>,
    pub target: &'a Path,
    pub written: Vec<String>,
    pub left_open: Vec<String>,
}

impl Writer<'_> {
    fn write(
        &mut self,
        root: &Path,
        name: &Path,
        content: impl std::io::Read,
    ) -> Result<(), AuditError> {
        replace(root, name, content)?;
        self.written.push(quote::name(&root.join(name)));
        Ok(())
    }

    /// Answers the inputs in the target that have no answer, as an interrupted run leaves them.
    pub fn complete_pairs(&mut self, tests: &[Runnable]) -> Result<(), AuditError> {
        let (listing, target) = (&self.data.listing, self.target.canonicalize());
        let is_in_target = |test: &&Test| {
            let folder =
                listing.root.join(&test.input).parent().and_then(|it| it.canonicalize().ok());
            folder
                .zip(target.as_ref().ok())
                .is_some_and(|(folder, target)| folder.starts_with(target))
        };
        for test in tests.iter().filter(|it| it.is_valid).map(|it| &it.test) {
            if let Some(name) = listing.free_answer_name(test).filter(|_| is_in_target(&test))
                && let Some(answer) = self.data.answer_test(test)?
            {
                self.write(&listing.root, &name, answer)?;
            }
        }
        Ok(())
    }

    pub fn add(&mut self, pairs: &[Pair]) -> Result<(), AuditError> {
        if pairs.is_empty() {
            return Ok(());
        }
        std::fs::create_dir_all(self.target).map_err(AuditError::writing(self.target))?;
        let (audited, own) = (&self.data.listing, Listing::new(self.target));
        let (model, is_kattis) = model_name(audited, &own);
        let same_series = |path: &PathBuf| {
            numbering(path)
                .filter(|it| {
                    Some(&it.0) == numbering(&renumbered(&model, 1)).as_ref().map(|it| &it.0)
                })
                .map(|it| it.1)
        };
        let known = [&own, audited]
            .into_iter()
            .flat_map(|it| it.tests.iter().map(|test| &test.input).chain(&it.absent));
        let index = index_of(audited, &own);
        let first = known.filter_map(same_series).max().map_or(1, |last| last.saturating_add(1));
        let (mut numbers, mut added) = (first.., 0);
        for [input, answer] in pairs {
            let holder = |listing: &Listing| {
                let is_same = |test: &&Test| {
                    let path = listing.root.join(&test.input);
                    path.metadata().is_ok_and(|it| it.len() == input.len() as u64)
                        && std::fs::read(path).is_ok_and(|it| it == *input)
                };
                listing.tests.iter().find(is_same).cloned()
            };
            let names = |input: PathBuf| match own.tests.iter().any(|it| !it.answers.is_empty())
                || is_kattis
            {
                true => [own.answer_name(&input, is_kattis), input],
                false => [audited.answer_name(&input, false), input],
            };
            // A file that holds the same is what an interrupted run left.
            let is_free = |names: &[PathBuf; 2]| {
                let is_free = |(name, text): (&PathBuf, &Vec<u8>)| {
                    own.root.join(name).symlink_metadata().is_err()
                        || std::fs::read(own.root.join(name)).is_ok_and(|it| it == *text)
                };
                names.iter().zip([answer, input]).all(is_free)
            };
            let [answer_name, input_name] = match holder(&own) {
                Some(test) if test.answers.is_empty() && !test.is_ambiguous => names(test.input),
                None if holder(audited).is_none() => {
                    added += 1;
                    numbers
                        .by_ref()
                        .map(|it| names(renumbered(&model, it)))
                        .find(is_free)
                        .expect("numbers do not run out")
                }
                _ => continue,
            };
            for (name, text) in [(input_name, input), (answer_name, answer)] {
                if !own.root.join(&name).exists() {
                    self.write(&own.root, &name, &text[..])?;
                }
            }
        }
        index.filter(|_| added > 0).map_or(Ok(()), |index| {
            self.extend_index(&index, added, numbers.start - first == added)
        })
    }

    /// Makes the package's system load the new tests, or says that the user must.
    fn extend_index(
        &mut self,
        index: &Index,
        added: u64,
        has_no_gap: bool,
    ) -> Result<(), AuditError> {
        let root = index.path.parent().unwrap_or(self.target);
        match index.with_more(added).filter(|_| has_no_gap).zip(index.path.file_name()) {
            Some((text, name)) => self.write(root, name.as_ref(), text.as_bytes()),
            None => {
                self.left_open.push(format!(
                    "the judge loads the new tests only once you add them to {}",
                    quote::path(&index.path)
                ));
                Ok(())
            }
        }
    }
}

/// The index of the package that the target is or lies in.
fn index_of(audited: &Listing, own: &Listing) -> Option<Index> {
    let target = own.root.canonicalize().ok()?;
    let has_tests_there = |test: &Test| {
        audited.root.join(&test.input).canonicalize().is_ok_and(|it| it.starts_with(&target))
    };
    own.indexes
        .last()
        .or(audited.indexes.last().filter(|_| audited.tests.iter().any(has_tests_there)))
        .cloned()
}

/// The input, within the target, that new ones are named after, and whether it is Kattis's.
fn model_name(audited: &Listing, own: &Listing) -> (PathBuf, bool) {
    let is_sample = |test: &&Test| test.is_kattis && test.input.iter().any(|it| it == "sample");
    let last = |listing: &Listing| listing.tests.iter().rfind(|it| !is_sample(it)).cloned();
    if let Some(test) = last(own) {
        return (test.input, test.is_kattis);
    }
    if let Some((root, target)) = kattis_root(&own.root).zip(own.root.canonicalize().ok()) {
        let secret = root.join("data/secret");
        return (secret.strip_prefix(target).unwrap_or(Path::new("")).join("1.in"), true);
    }
    last(audited).map_or(("1.in".into(), false), |test| {
        // Of its folders, only one that stands for inputs is part of its name.
        let has_side =
            test.answers.first().is_some_and(|answer| answer.parent() != test.input.parent());
        let parts = test.input.iter().count().saturating_sub(1 + usize::from(has_side));
        (test.input.iter().skip(parts).collect(), test.is_kattis)
    })
}
