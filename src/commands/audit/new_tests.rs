//! Adds tests to a folder of data, under that folder's own names.

use std::fs::File;
use std::path::Path;

use super::data::{AuditError, Data};
use super::examine::Runnable;
use super::fix::replace;
use crate::grammar::Grammar;
use crate::os::folder_of;
use crate::package::{NewTests, TestFiles};
use crate::source::Source;
use crate::suite::is_in_group;
use crate::text::quote;
use crate::validate::Validator;

/// An input and its answer.
pub type Pair = [Vec<u8>; 2];

pub struct TestWriter<'a> {
    pub data: &'a Data<'a>,
    pub target: &'a Path,
    pub written: Vec<String>,
    pub left_open: Vec<String>,
}

impl<'a> TestWriter<'a> {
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
        let (package, target) = (&self.data.package, self.target.canonicalize());
        let is_in_target = |test| target.as_ref().is_ok_and(|it| package.is_under(test, it));
        for test in tests.iter().filter(|it| it.is_valid).map(|it| &it.test) {
            if let Some(name) = package.free_answer_name(test).filter(|_| is_in_target(test))
                && let Some(answer) = self.data.answer_test(test)?
            {
                self.write(&package.root, &name, answer)?;
            }
        }
        Ok(())
    }

    /// The last test in `folder`.
    fn last_in(&self, folder: &Path) -> Option<&'a TestFiles> {
        let (package, real) = (&self.data.package, folder.canonicalize().ok()?);
        let is_there = |test: &&TestFiles| {
            folder_of(&package.root.join(&test.input)).canonicalize().is_ok_and(|it| it == real)
        };
        package.tests.iter().rfind(is_there)
    }

    /// The group that `input` could not join, in `folder` beside its `neighbour`, if there is one.
    fn broken_group(
        &self,
        folder: &Path,
        neighbour: Option<&TestFiles>,
        input: &[u8],
    ) -> Option<String> {
        let Data { package, referee, judged, options, .. } = self.data;
        let real = folder.canonicalize().ok()?;
        let is_broken = |(name, grammar): &&(String, Grammar)| {
            (real.ends_with(name)
                || neighbour.is_some_and(|it| is_in_group(&package.root, it, name)))
                && Validator::new(grammar, judged.any_count)
                    .validate(Source::borrowed(input), options)
                    .is_err()
        };
        let described =
            referee.task.groups.iter().find(is_broken).map(|it| format!("group {}", it.0));
        described.or_else(|| {
            let refusal =
                self.data.own_refusal(neighbour.filter(|_| self.data.has_own_validators())?, input);
            (!matches!(refusal, Ok(None)))
                .then(|| format!("the validators of {}", quote::path(folder)))
        })
    }

    pub fn add(&mut self, pairs: &[Pair]) -> Result<(), AuditError> {
        if pairs.is_empty() {
            return Ok(());
        }
        std::fs::create_dir_all(self.target).map_err(AuditError::writing(self.target))?;
        let (target, mut new) = (self.target, NewTests::new(&self.data.package, self.target));
        let folder = target.join(new.folder());
        let neighbour = self.last_in(&folder);
        for pair in pairs {
            if let Some(group) = self.broken_group(&folder, neighbour, &pair[0]) {
                let note = format!(
                    "some new tests break the limits of {group}, where they would go; name another OUT_DIR"
                );
                self.left_open.extend((!self.left_open.contains(&note)).then_some(note));
                continue;
            }
            for (name, text) in new.names_for(pair).into_iter().flatten().zip(pair) {
                if !target.join(&name).exists() {
                    self.write(target, &name, &text[..])?;
                }
            }
        }
        let Some((root, listing)) = new.listing() else { return Ok(()) };
        match listing.text {
            Ok(text) => {
                for [file, copy] in &listing.copies {
                    let content = File::open(root.join(file))
                        .map_err(AuditError::writing(&root.join(copy)))?;
                    self.write(&root, copy, content)?;
                }
                self.write(&root, &listing.index, text.as_bytes())?
            }
            Err(why) => self.left_open.push(format!(
                "{why}, so you must list or count the new tests in {}",
                quote::path(&root.join(&listing.index))
            )),
        }
        Ok(())
    }
}
