//! The tests that some paths name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use crate::cli::common::{cannot_read, unpacked};
use crate::os::cleanup::Temporary;
use crate::os::is_archive;
use crate::package::{Lookup, Package, PackageRules, TestFiles, sample_places};
use crate::program::is_source;
use crate::text::quote;

#[derive(Default)]
pub struct Found {
    /// Their paths are within their roots.
    pub tests: Vec<TestFiles>,
    pub places: Vec<Place>,
    pub rules: Option<PackageRules>,
    /// What should be a test, and cannot be run.
    pub problems: Vec<String>,
    _unpacked: Vec<Temporary>,
}

/// Where one test is.
pub struct Place {
    pub root: PathBuf,
    /// Its input, as the user would name it.
    pub name: PathBuf,
}

impl Found {
    /// With no `paths`, these are the samples in the current folder.
    pub fn at(paths: &[PathBuf]) -> anyhow::Result<Self> {
        let samples = if paths.is_empty() { sample_places("".as_ref()) } else { Vec::new() };
        let (mut found, mut lookup) = (Self::default(), Lookup::default());
        // A shell's `sample*` gives the answers too.
        let answers = HashSet::<_>::from_iter(
            paths.iter().filter_map(|it| Lookup::locate(&lookup.answer(it)?)),
        );
        for path in paths.iter().chain(&samples) {
            ensure!(
                !is_source(path),
                "{} is a program, not a test; it goes last, as in -- solution.cpp",
                quote::path(path)
            );
            if Lookup::locate(path).is_none_or(|it| !answers.contains(&it)) {
                ensure!(
                    !path.is_file() || is_archive(path) || !lookup.is_answer(path),
                    "{} is an answer; name its input",
                    quote::path(path)
                );
                found.add(path)?;
            }
        }
        let has_programs = |it: &PackageRules| {
            it.checker.is_some() || it.interactor.is_some() || it.files.has_any()
        };
        ensure!(
            !found.rules.as_ref().is_some_and(has_programs)
                || found.tests.iter().all(|it| it.rules.matching.is_some()),
            "the package's programs and files are only for its own tests; give the others apart"
        );
        match (found.tests.is_empty(), found.problems.first()) {
            (false, _) => Ok(found),
            (_, Some(problem)) => bail!("no test can be run: {problem}"),
            _ if paths.is_empty() => bail!(
                "no samples here; expected sample*.in, test/ or data/sample/, or name the tests, as in: stonemill test . -- PROGRAM"
            ),
            _ => bail!(
                "no tests in {}; expected pairs such as X.in with X.ans or X.out",
                quote::path(&paths[0])
            ),
        }
    }

    fn add(&mut self, path: &Path) -> anyhow::Result<()> {
        let metadata = path.metadata().with_context(|| cannot_read(path))?;
        let unpacked = unpacked(path)?;
        let is_folder = metadata.is_dir() || unpacked.is_some();
        ensure!(
            is_folder || metadata.is_file(),
            "{} is neither a file nor a folder",
            quote::path(path)
        );
        let package = match &unpacked {
            Some(folder) => Package::read(folder.path()),
            None if is_folder => Package::read(path),
            None => Package::of_file(path),
        };
        let shown = |inner: &Path| match is_folder {
            true if path == Path::new(".") => inner.to_owned(),
            true => path.join(inner),
            false => path.to_owned(),
        };
        let unreadable = package
            .unreadable
            .iter()
            .map(|(file, cause)| (file, format!("cannot read it: {cause}")));
        let absent = package.absent.first().map(|it| {
            (
                it,
                format!(
                    "the package lists {} that it lacks",
                    quote::counted(package.absent.len() as u64, "input")
                ),
            )
        });
        let lone =
            package.lone_answers.iter().map(|it| (it, "an answer without an input".to_owned()));
        let problems = unreadable.chain(absent).chain(lone.filter(|_| package.rules.is_some()));
        self.problems
            .extend(problems.map(|(file, what)| format!("{}: {what}", quote::path(&shown(file)))));
        if let Some(rules) = package.rules {
            let real = |it: &PackageRules| it.root.canonicalize().ok();
            ensure!(
                self.rules.as_ref().is_none_or(|it| real(it) == real(&rules)),
                "these tests are from several packages; give one at a time"
            );
            self.rules = Some(rules);
        }
        self.places.extend(
            package
                .tests
                .iter()
                .map(|it| Place { root: package.root.clone(), name: shown(&it.input) }),
        );
        self.tests.extend(package.tests);
        self._unpacked.extend(unpacked);
        Ok(())
    }
}
