//! The flags that say how solutions are judged, and the helpers that they name.

use std::ffi::OsString;
use std::panic::resume_unwind;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, ensure};
use bytesize::ByteSize;
use clap::ValueEnum;

use super::common::{positive_duration, tell};
use super::programs::{Builder, FileFlags};
use crate::package::{PackageHelper, PackageRules, TestFiles};
use crate::pipeline::ordered;
use crate::program::{Executor, IoFiles, Program, Protocol, Setup};
use crate::referee::{GameOracle, Oracle, Referee};
use crate::suite::{Overrides, build_helper};
use crate::task::Task;
use crate::text::quote;

#[derive(Debug, clap::Args)]
pub struct Judging {
    /// Gives the right answers: a source file, or a command in quotes
    #[arg(long, value_name = "PROGRAM")]
    reference: Option<OsString>,
    /// Judges each output; testlib's are called as PROGRAM INPUT OUTPUT ANSWER
    #[arg(long, value_name = "PROGRAM")]
    checker: Option<OsString>,
    /// Talks to the solution and judges it; an input is then the interactor's
    #[arg(long, value_name = "PROGRAM", conflicts_with_all = ["input_file", "output_file"])]
    interactor: Option<OsString>,
    /// How those two are called [default: testlib, or as the package that holds them has it]
    #[arg(long)]
    protocol: Option<Protocol>,
    /// Reads an input, and exits with 0 or 42 only if it is legal
    #[arg(long, value_name = "PROGRAM")]
    validator: Option<OsString>,
    /// CPU time for one file, such as 1s or 500ms [default: the problem's, or 2s]
    #[arg(long, value_name = "TIME", value_parser = positive_duration)]
    time_limit: Option<Duration>,
    /// Resident memory, such as 64MiB [default: the problem's, or 256MiB]
    #[arg(long, value_name = "SIZE", value_parser = memory_size)]
    memory_limit: Option<ByteSize>,
    #[command(flatten)]
    files: FileFlags,
}

fn memory_size(text: &str) -> Result<ByteSize, String> {
    let size: ByteSize = text.parse()?;
    if size < ByteSize::mb(1) {
        Err("no program fits in that; give a unit, as in 64MiB".into())
    } else {
        Ok(size)
    }
}

/// The reference, the checker, the interactor and the validator, as far as there are any.
#[derive(Debug)]
pub struct Helpers([Option<Program>; 4]);

/// A package's own checker and interactor, as far as they are wanted.
#[derive(Clone, Copy, Default)]
pub struct OwnHelpers<'a> {
    rules: Option<&'a PackageRules>,
    pub checker: Option<&'a PackageHelper>,
    pub interactor: Option<&'a PackageHelper>,
}

impl<'a> OwnHelpers<'a> {
    /// For a solution, to which the package may add files.
    pub fn builder(&self, setup: &'a Setup) -> Builder<'a> {
        Builder { package: self.rules, ..Builder::new(setup) }
    }

    /// Says on stderr what will be run with a `solution`, since that is someone else's code.
    pub fn announce(&self, solution: &Path) {
        for file in self.rules.iter().flat_map(|it| it.sources_of(solution.into()).included) {
            tell(format_args!("adding the package's {}", quote::path(&file)));
        }
        for (role, helper) in [("checker", self.checker), ("interactor", self.interactor)] {
            if let Some(PackageHelper { sources, .. }) = helper {
                tell(format_args!("running the package's {role}: {}", quote::path(&sources.path)));
            }
        }
    }
}

impl Judging {
    fn programs(&self) -> [(&'static str, Option<&OsString>); 4] {
        let Self { reference, checker, interactor, validator, .. } = self;
        [
            ("reference", reference),
            ("checker", checker),
            ("interactor", interactor),
            ("validator", validator),
        ]
        .map(|(flag, value)| (flag, value.as_ref()))
    }

    pub fn overrides(&self) -> Overrides {
        let memory_limit = self.memory_limit.map(|it| it.0);
        Overrides { time_limit: self.time_limit, memory_limit, ..Overrides::default() }
    }

    /// Those of a package's helpers that no flag replaces.
    pub fn own_helpers<'a>(&self, rules: Option<&'a PackageRules>) -> OwnHelpers<'a> {
        let checker = rules.and_then(|it| it.checker.as_ref()).filter(|_| self.checker.is_none());
        let interactor =
            rules.and_then(|it| it.interactor.as_ref()).filter(|_| self.interactor.is_none());
        OwnHelpers { rules, checker, interactor }
    }

    /// For a solution that is judged on these tests.
    pub fn setup(&self, task: &Task, rules: Option<&PackageRules>, tests: &[TestFiles]) -> Setup {
        let (own, stated) =
            (self.files.setup().files, rules.map(|it| it.files.clone()).unwrap_or_default());
        let memory = tests.iter().filter_map(|it| it.rules.memory_limit).max();
        let has_limit = tests.iter().any(|it| it.rules.time_limit.is_some());
        Setup {
            files: IoFiles {
                input: own.input.or(stated.input),
                output: own.output.or(stated.output),
            },
            is_judged: true,
            memory_limit: self.overrides().memory_limit.or(memory).or(Some(task.memory_limit)),
            has_judges_time: self.time_limit.is_none()
                && (has_limit || rules.is_some_and(|it| it.time_rule.is_some())),
        }
    }

    /// Builds its programs and the package's `own`, at the same time as whatever `beside` builds.
    pub fn build_beside<T>(
        &self,
        own: OwnHelpers<'_>,
        setup: &Setup,
        beside: impl FnOnce() -> anyhow::Result<T>,
    ) -> anyhow::Result<(T, Helpers)> {
        let build = |&(flag, value): &(&str, Option<&OsString>)| -> anyhow::Result<_> {
            let helper = match flag {
                "checker" => own.checker,
                "interactor" => own.interactor,
                _ => None,
            };
            let program = match (value, own.rules.zip(helper)) {
                (Some(value), _) if flag == "reference" => own
                    .builder(&Setup { files: setup.files.clone(), ..Setup::default() })
                    .of_flag(flag, value)?,
                (Some(value), _) => Builder::new(&Setup::default())
                    .of_flag(flag, value)?
                    .speaking(usual_protocol(value.as_ref())),
                (_, Some((rules, helper))) => {
                    build_helper(rules, helper).with_context(|| format!("the package's {flag}"))?
                }
                _ => return Ok(None),
            };
            let protocol = self.protocol.unwrap_or(program.protocol());
            ensure!(
                flag != "interactor" || matches!(protocol, Protocol::Testlib | Protocol::Kattis),
                "an interactor's protocol is testlib or kattis"
            );
            Ok(Some(program.speaking(protocol)))
        };
        let (programs, has_own) = (self.programs(), own.checker.or(own.interactor).is_some());
        let has_any = has_own || programs.iter().any(|it| it.1.is_some());
        std::thread::scope(|scope| {
            let build_helpers =
                || ordered::map(if has_any { programs.len() } else { 0 }, &programs, build);
            let thread = has_any
                .then(|| std::thread::Builder::new().spawn_scoped(scope, build_helpers).ok());
            let other = beside()?;
            let built =
                thread.flatten().map(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic)));
            let mut helpers = Helpers(Default::default());
            for (helper, built) in helpers.0.iter_mut().zip(built.unwrap_or_else(build_helpers)) {
                *helper = built?;
            }
            Ok((other, helpers))
        })
    }

    pub fn referee<'a>(
        &self,
        task: &'a Task,
        game: Option<&'a GameOracle<'a>>,
        helpers: &'a Helpers,
        rules: Option<&PackageRules>,
    ) -> Referee<'a> {
        let (plain, [reference, others @ ..]) = (Referee::new(task, game), &helpers.0);
        let [checker, interactor, validator] =
            others.each_ref().map(|it| it.as_ref().map(|it| it as &dyn Executor));
        Referee {
            oracle: reference.as_ref().map(|it| it as &dyn Oracle).or(plain.oracle),
            checker,
            interactor,
            validator,
            time_limit: self.time_limit.unwrap_or(task.time_limit),
            memory_limit: self.memory_limit.map_or(task.memory_limit, |size| size.0),
            output_limit: rules.and_then(|it| it.output_limit),
            ..plain
        }
    }

    /// The flags that give the same again.
    pub fn words(&self) -> Vec<OsString> {
        let time = self.time_limit.map(|time| humantime::format_duration(time).to_string().into());
        let protocol = self.protocol.and_then(|it| it.to_possible_value());
        let IoFiles { input, output } = self.files.setup().files;
        let others = [
            ("protocol", protocol.map(|it| it.get_name().into())),
            ("time-limit", time),
            ("memory-limit", self.memory_limit.map(|it| it.0.to_string().into())),
            ("input-file", input.map(Into::into)),
            ("output-file", output.map(Into::into)),
        ];
        let all =
            self.programs().map(|(flag, value)| (flag, value.cloned())).into_iter().chain(others);
        all.filter_map(|(flag, value)| Some([format!("--{flag}").into(), value?]))
            .flatten()
            .collect()
    }
}

/// Only the Kattis format keeps a helper in such a folder.
fn usual_protocol(path: &Path) -> Protocol {
    let is_kattis = path.iter().any(|it| it == "output_validator" || it == "output_validators");
    if is_kattis { Protocol::Kattis } else { Protocol::Testlib }
}
