//! Adds tests to a folder of data, under that folder's own names.

use std::path::Path;

use super::data::{AuditError, Data};
use super::examine::Runnable;
use super::fix::replace;
use crate::package::NewTests;
use crate::text::quote;

/// An input and its answer.
pub type Pair = [Vec<u8>; 2];

pub struct TestWriter<'a> {
    pub data: &'a Data<'a>,
    pub target: &'a Path,
    pub written: Vec<String>,
    pub left_open: Vec<String>,
}

impl TestWriter<'_> {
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

    pub fn add(&mut self, pairs: &[Pair]) -> Result<(), AuditError> {
        if pairs.is_empty() {
            return Ok(());
        }
        std::fs::create_dir_all(self.target).map_err(AuditError::writing(self.target))?;
        let (target, mut new) = (self.target, NewTests::new(&self.data.package, self.target));
        for pair in pairs {
            for (name, text) in new.names_for(pair).into_iter().flatten().zip(pair) {
                if !target.join(&name).exists() {
                    self.write(target, &name, &text[..])?;
                }
            }
        }
        match new.index_change() {
            Some((index, Some(text))) => {
                let name = index.file_name().unwrap_or_default();
                self.write(index.parent().unwrap_or(target), name.as_ref(), text.as_bytes())?
            }
            Some((index, None)) => self.left_open.push(format!(
                "the judge loads the new tests only once you list or count them in {}",
                quote::path(index)
            )),
            None => {}
        }
        Ok(())
    }
}
