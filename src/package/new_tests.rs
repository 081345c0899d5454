//! Names new tests after those that a package has.

use std::fs;
use std::path::{Path, PathBuf};

use super::formats::{self, PackageFolder};
use super::index::{Listing, Pair};
use super::model::{Package, TestFiles};
use super::names::{numbering, renumbered};
use super::owners::as_given;

/// The tests being added to a target folder, which may be a package's own, a part of it or apart.
pub struct NewTests<'a> {
    package: &'a Package,
    target: Package,
    /// The test, within the target, that new ones are named after.
    model: TestFiles,
    next_number: u64,
    /// Within the target.
    added: Vec<Pair>,
}

impl<'a> NewTests<'a> {
    /// The folder `target` must exist.
    pub fn new(package: &'a Package, target: &Path) -> Self {
        let target = Package::without_rules(target);
        let model = model(package, &target);
        let series = numbering(&renumbered(&model.input, 1)).map(|it| it.0);
        let inputs = [&target, package]
            .into_iter()
            .flat_map(|it| it.tests.iter().map(|test| &test.input).chain(&it.absent));
        let numbers = inputs.filter_map(|it| numbering(it));
        let last = numbers.filter(|it| Some(&it.0) == series.as_ref()).map(|it| it.1).max();
        let next_number = last.map_or(1, |last| last.wrapping_add(1));
        Self { package, target, model, next_number, added: Vec::new() }
    }

    /// The folder within the target that they go to.
    pub fn folder(&self) -> &Path {
        self.model.input.parent().unwrap_or(Path::new(""))
    }

    /// Names within the target for an input and its answer, unless that test is there already.
    pub fn names_for(&mut self, texts: &[Vec<u8>; 2]) -> Option<[PathBuf; 2]> {
        if let Some(test) = test_with(&self.target, &texts[0]) {
            return test.lacks_answer().then(|| self.names(test));
        } else if test_with(self.package, &texts[0]).is_some() {
            return None;
        }
        loop {
            let input = renumbered(&self.model.input, self.next_number);
            self.next_number = self.next_number.wrapping_add(1);
            let names = self.names(&TestFiles::new(input, self.model.format));
            // A file that holds the same is what an interrupted run left.
            let is_free = |(name, text): (&PathBuf, &Vec<u8>)| {
                let path = self.target.root.join(name);
                path.symlink_metadata().is_err() || holds(&path, text)
            };
            if names.iter().zip(texts).all(is_free) {
                self.added.push(names.clone());
                return Some(names);
            }
        }
    }

    fn names(&self, test: &TestFiles) -> [PathBuf; 2] {
        let has_answers = self.target.tests.iter().any(|it| !it.answers.is_empty());
        let example = if has_answers { &self.target } else { self.package };
        [test.input.clone(), example.answer_name(test)]
    }

    /// The nearest package that must list the new tests, and what that takes.
    pub fn listing(&self) -> Option<(PathBuf, Listing)> {
        let target = self.target.root.canonicalize().ok()?;
        target.join(&self.added.first()?[0]).ancestors().skip(1).find_map(|root| {
            let within = |name: &PathBuf| {
                let path = target.join(name);
                path.strip_prefix(root).unwrap_or(&path).to_owned()
            };
            let new = Vec::from_iter(self.added.iter().map(|it| it.each_ref().map(within)));
            let listing = formats::fitting(root).find_map(|format| format.list(root, &new))?;
            Some((as_given(root, &self.target.root, &target), listing))
        })
    }
}

fn holds(path: &Path, text: &[u8]) -> bool {
    path.metadata().is_ok_and(|it| it.is_file() && it.len() == text.len() as u64)
        && fs::read(path).is_ok_and(|it| it == text)
}

fn test_with<'a>(package: &'a Package, input: &[u8]) -> Option<&'a TestFiles> {
    package.tests.iter().find(|test| holds(&package.root.join(&test.input), input))
}

fn model(package: &Package, target: &Package) -> TestFiles {
    let is_sample = |test: &TestFiles| test.format.is_some_and(|it| it.is_sample(&test.input));
    let [own, other] = [target, package].map(|it| it.tests.iter().rfind(|test| !is_sample(test)));
    let first_of_format = || {
        let place = PackageFolder::of(&target.root.canonicalize().ok()?)?;
        let first = place.format.first_input()?;
        let input = first.strip_prefix(&place.within).ok().or(first.file_name().map(Path::new))?;
        Some(TestFiles::new(input.to_owned(), Some(place.format)))
    };
    let moved = |test: &TestFiles| {
        // Of its folders, only one that stands for inputs is part of its name.
        let has_side = test.answers.first().is_some_and(|it| it.parent() != test.input.parent());
        let parts = test.input.iter().count().saturating_sub(1 + usize::from(has_side));
        TestFiles::new(test.input.iter().skip(parts).collect(), test.format)
    };
    let model = own.cloned().or_else(first_of_format).or(other.map(moved));
    model.unwrap_or(TestFiles::new("1.in".into(), None))
}
