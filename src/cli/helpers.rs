//! Builds the reference, the checker, the interactor and the validator.

use std::ffi::OsStr;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::programs::Builder;
use crate::package::{PackageHelper, PackageRules};
use crate::pipeline::ordered;
use crate::program::{Executor, Program, ProgramError, Protocol, Setup};
use crate::suite::build_helper;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Reference,
    Checker,
    Interactor,
    Validator,
}

impl Role {
    /// Also that of its flag.
    pub fn name(self) -> &'static str {
        match self {
            Self::Reference => "reference",
            Self::Checker => "checker",
            Self::Interactor => "interactor",
            Self::Validator => "validator",
        }
    }
}

#[derive(Clone, Copy)]
pub enum HelperSource<'a> {
    Flag(&'a OsStr),
    Package(&'a PackageRules, &'a PackageHelper),
}

/// The helpers that are wanted.
pub struct HelperPlan<'a> {
    pub sources: Vec<(Role, HelperSource<'a>)>,
    pub protocol: Option<Protocol>,
    /// The reference is built as a solution is, but it is not judged.
    pub solutions: Builder<'a>,
}

#[derive(Debug, Default)]
pub struct Helpers {
    programs: Vec<(Role, Program)>,
    /// Those of the package that do not build, each with its path there.
    pub broken: Vec<(PathBuf, ProgramError)>,
}

impl Helpers {
    pub fn get(&self, role: Role) -> Option<&Program> {
        self.programs.iter().find(|it| it.0 == role).map(|it| &it.1)
    }
}

impl HelperPlan<'_> {
    /// Builds them all, at the same time as whatever `beside` builds.
    pub fn build_beside<T>(
        &self,
        beside: impl FnOnce() -> anyhow::Result<T>,
    ) -> anyhow::Result<(T, Helpers)> {
        let build_all = || {
            ordered::map(self.sources.len(), &self.sources, |&(role, source)| {
                self.build(role, source)
            })
        };
        let (other, built) = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().spawn_scoped(scope, build_all);
            let other = beside();
            (
                other,
                thread.map_or_else(
                    |_| build_all(),
                    |it| it.join().unwrap_or_else(|panic| resume_unwind(panic)),
                ),
            )
        });
        let (other, mut helpers) = (other?, Helpers::default());
        for (&(role, source), built) in self.sources.iter().zip(built) {
            match (built.map_err(anyhow::Error::downcast), source) {
                (Ok(program), _) => helpers.programs.push((role, program)),
                (Err(Ok(error @ ProgramError::Build(_))), HelperSource::Package(rules, helper)) => {
                    helpers.broken.push((rules.within(&helper.sources.path).into(), error));
                }
                (Err(error), _) => return Err(error.map_or_else(|other| other, Into::into)),
            }
        }
        Ok((other, helpers))
    }

    fn build(&self, role: Role, source: HelperSource<'_>) -> anyhow::Result<Program> {
        let program = match source {
            HelperSource::Package(rules, helper) => build_helper(rules, helper)?,
            HelperSource::Flag(value) if role == Role::Reference => {
                let setup =
                    &Setup { files: self.solutions.setup.files.clone(), ..Setup::default() };
                Builder { setup, ..self.solutions }.of_flag(role.name(), value)?
            }
            HelperSource::Flag(value) => Builder::new(&Setup::default())
                .of_flag(role.name(), value)?
                .speaking(usual_protocol(value.as_ref())),
        };
        let protocol = self.protocol.unwrap_or(program.protocol());
        ensure!(
            role != Role::Interactor || matches!(protocol, Protocol::Testlib | Protocol::Kattis),
            "an interactor's protocol is testlib or kattis"
        );
        Ok(program.speaking(protocol))
    }
}

/// Only the Kattis format keeps a helper in such a folder.
fn usual_protocol(path: &Path) -> Protocol {
    let is_kattis = path.iter().any(|it| it == "output_validator" || it == "output_validators");
    if is_kattis { Protocol::Kattis } else { Protocol::Testlib }
}
