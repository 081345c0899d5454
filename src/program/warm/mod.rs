//! Runs from a runtime that is up already: a fork of Python, or new classes in one JVM.

mod runtime;

use std::ffi::OsString;
use std::fs::File;
use std::io::{Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use runtime::Runtime;

use super::{Limits, Streams, Verdict};
use crate::os::process::{Exit, Request, Server};

/// A larger input outweighs the start, and a server would hold a copy of it.
const MOST_INPUT: u64 = 8 << 20;
/// A new server brings a new seed for Python's hashes, and frees what a JVM has kept.
const RUNS_PER_SERVER: u32 = 1_000;

/// One program's servers: as many as it has had callers at once.
#[derive(Debug)]
pub struct Servers {
    runtime: Runtime,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    /// Each with the number of its runs.
    idle: Vec<(Server, u32)>,
    served: u64,
    /// Runs that had to be made afresh, at more than twice the cost.
    wasted: u64,
}

impl Servers {
    /// For the likes of `python3 -u a.py x`.
    pub fn of_python(command: &[OsString]) -> Option<Self> {
        Runtime::of_python(command).map(Self::new)
    }

    /// For a `command` that ends with `-cp CLASSES MAIN`, whose classes came from `compiler`.
    pub fn of_java(
        command: &[OsString],
        arguments: &[OsString],
        compiler: &OsString,
    ) -> Option<Self> {
        Runtime::of_java(command, arguments, compiler).map(Self::new)
    }

    /// With this working folder.
    pub fn in_folder(mut self, folder: &Path) -> Self {
        self.runtime.home = Some(folder.into());
        self
    }

    fn new(runtime: Runtime) -> Self {
        Self { runtime, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` asks for a fresh run, with `streams` as they were.
    pub fn run(
        &self,
        streams: &Streams<'_>,
        limits: &Limits,
        is_unwanted: &dyn Fn() -> bool,
    ) -> Option<Exit> {
        let mut input = streams.input.as_ref();
        let is_small =
            |file: &File| file.metadata().is_ok_and(|it| it.is_file() && it.len() <= MOST_INPUT);
        if streams.output.is_some() || !input.is_none_or(is_small) {
            return None;
        }
        let position = input.as_mut().map(Seek::stream_position).transpose().ok()?;
        // A server's figures are too rough for a narrow pass, and its memory is not all the run's.
        let is_clear = |exit: &Exit| match limits.broken(&exit.usage) {
            Some(failure) => failure.verdict != Verdict::MemoryLimit,
            None => !limits.is_near(&exit.usage),
        };
        let exit = self.serve(streams, None, limits, is_unwanted, is_clear);
        if let (None, Some((mut input, position))) = (&exit, input.zip(position)) {
            input.seek(SeekFrom::Start(position)).ok()?;
        }
        exit
    }

    /// Has a run write its trace to `target`, if this runtime can.
    pub fn trace(&self, streams: &Streams<'_>, target: &Path, limits: &Limits) -> Option<Exit> {
        self.serve(streams, Some(target), limits, &|| false, |_| true)
    }

    pub fn can_trace(&self) -> bool {
        self.runtime.can_trace()
    }

    fn serve(
        &self,
        streams: &Streams<'_>,
        trace: Option<&Path>,
        limits: &Limits,
        is_unwanted: &dyn Fn() -> bool,
        is_usable: impl Fn(&Exit) -> bool,
    ) -> Option<Exit> {
        let idle = match &mut *self.state() {
            state if state.wasted > 2 + state.served / 4 => return None,
            state => state.idle.pop(),
        };
        let mut server = idle.or_else(|| Some((self.runtime.start()?, 0)));
        let arguments = self.runtime.arguments.iter().map(|it| it.as_os_str());
        let arguments =
            &Vec::from_iter(arguments.chain(streams.arguments.iter().map(|it| it.as_os_str())));
        let (input, most_cpu) = (streams.input.as_ref(), limits.most_cpu());
        let request = Request { input, arguments, trace, most_cpu };
        let must_stop = |usage: &_| limits.broken(usage).is_some() || is_unwanted();
        let exit = server.as_mut().map(|(it, _)| it.run(request, limits.kept_output(), must_stop));
        let exit = exit.and_then(Result::ok).filter(is_usable);

        // A JVM's peak memory would count against its later runs.
        let is_sound =
            exit.as_ref().is_some_and(|it| it.status.is_some() && !limits.is_near(&it.usage));
        let kept = server.filter(|&(_, runs)| is_sound && runs < RUNS_PER_SERVER);
        let mut state = self.state();
        state.idle.extend(kept.map(|(server, runs)| (server, runs + 1)));
        *if exit.is_some() { &mut state.served } else { &mut state.wasted } += 1;
        exit
    }
}
