//! A program that starts no process.

use std::io::{Write, read_to_string};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::os::process::Usage;
use crate::program::{
    Executor, Failure, Limits, Outcome, ProgramError, Start, Streams, Trace, Verdict,
};

/// From its stdin and the files that it is given, to its stdout or an exit status other than 0.
pub struct Function<F> {
    body: F,
    /// What each run claims to take.
    pub time: Duration,
    /// What it claims beyond that, by its input.
    pub more_time: Option<fn(&str) -> Duration>,
    pub source: &'static str,
    pub trace: Option<fn(&str) -> Trace>,
    /// The exit status of every run that starts in one way, whatever the body says.
    pub status: Option<(Start, i32)>,
    runs: AtomicUsize,
}

impl<F: Fn(&[String]) -> Result<String, i32> + Sync> Function<F> {
    pub fn new(body: F) -> Self {
        let (time, more_time, source, trace, status, runs) = Default::default();
        Self { body, time, more_time, source, trace, status, runs }
    }

    pub fn runs(&self) -> usize {
        self.runs.load(Relaxed)
    }
}

impl<F: Fn(&[String]) -> Result<String, i32> + Sync> Executor for Function<F> {
    fn name(&self) -> &str {
        "function"
    }

    fn source_text(&self) -> Vec<u8> {
        self.source.into()
    }

    fn trace(&self, input: &[u8], _: Duration) -> Option<Trace> {
        Some(self.trace?(str::from_utf8(input).ok()?))
    }

    fn run(
        &self,
        Streams { input, output, arguments, .. }: Streams<'_>,
        limits: Limits,
        _: &dyn Fn() -> bool,
    ) -> Result<Outcome, ProgramError> {
        self.runs.fetch_add(1, Relaxed);
        let files = arguments.iter().map(std::fs::read_to_string);
        let texts: Result<Vec<_>, _> = input.map(read_to_string).into_iter().chain(files).collect();
        let texts = texts.unwrap();
        let time = self.time + self.more_time.map_or(Duration::ZERO, |more| more(&texts[0]));
        let status = self.status.filter(|it| it.0 == limits.start).map(|it| it.1);
        let result = status.map_or_else(|| (self.body)(&texts), Err);
        let (status, mut stdout) = (result.clone().err(), result.unwrap_or_default().into_bytes());
        if let Some(mut file) = output {
            file.write_all(&std::mem::take(&mut stdout)).unwrap();
        }
        let usage = Usage { cpu: Some(time), ..Usage::default() };
        let crash =
            status.map(|it| Failure::new(Verdict::RuntimeError, format!("exit status {it}")));
        let broken = limits.broken(&usage);
        let (code, failure) = (broken.is_none().then_some(status.unwrap_or(0)), broken.or(crash));
        Ok(Outcome {
            failure,
            code,
            usage,
            stdout,
            stderr: Vec::new(),
            never_started: false,
            start: limits.start,
        })
    }
}
