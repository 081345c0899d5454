//! What a run may use.

use std::ffi::OsStr;
use std::path::Path;
use std::time::Duration;

use bytesize::ByteSize;

use super::{Failure, Verdict};
use crate::os::process::{Stdout, Usage};
use crate::text::quote;

/// What a language's runtime takes for itself, which judges add to a problem's limits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Allowance {
    pub time: Duration,
    pub memory: u64,
}

impl Allowance {
    pub const fn new(milliseconds: u64, mebibytes: u64) -> Self {
        Self { time: Duration::from_millis(milliseconds), memory: mebibytes << 20 }
    }

    /// For a command that starts with `word`.
    pub fn of_runtime(word: &OsStr) -> Self {
        let name = Path::new(word).file_stem().and_then(OsStr::to_str).unwrap_or_default();
        match name.trim_end_matches(|last: char| last.is_ascii_digit()) {
            "java" | "kotlin" | "scala" | "mono" | "dotnet" => Self::new(1_000, 256),
            "node" | "nodejs" | "pypy" => Self::new(250, 128),
            "python" | "ruby" | "perl" | "php" => Self::new(250, 16),
            _ => Self::default(),
        }
    }
}

/// How a program is started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Start {
    /// As a judge does.
    #[default]
    Fresh,
    /// From a runtime that is up already, if the program has one. No failure may rest on such a run.
    Warm,
}

/// The default has no limit at all.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    pub cpu: Option<Duration>,
    pub wall: Option<Duration>,
    /// Resident bytes.
    pub memory: Option<u64>,
    pub output: Option<u64>,
    pub allowance: Allowance,
    pub start: Start,
    /// For a run with no limit, whose time and memory nobody asks for.
    pub is_unmeasured: bool,
}

impl Limits {
    /// With so much CPU time, and enough wall time that only a program that waits runs out of it.
    pub fn with_time(self, time: Duration) -> Self {
        let wall = time.saturating_mul(2).saturating_add(Duration::from_secs(1));
        Self { cpu: Some(time), wall: Some(wall), ..self }
    }

    pub(super) fn most_cpu(&self) -> Option<Duration> {
        Some(self.cpu?.saturating_add(self.allowance.time))
    }

    pub(super) fn kept_output(&self) -> Stdout {
        Stdout::Kept(self.output.and_then(|most| most.try_into().ok()).unwrap_or(usize::MAX))
    }

    /// Whether half as much time or memory again would be too much.
    #[cfg(target_os = "linux")]
    pub(super) fn is_near(&self, usage: &Usage) -> bool {
        let (cpu, memory) = (usage.cpu.map(|it| it * 3 / 2), usage.memory.map(|it| it * 3 / 2));
        self.broken(&Usage { cpu, memory, ..Usage::default() }).is_some()
    }

    /// The limit that `usage` is over, with both figures.
    pub fn broken(&self, usage: &Usage) -> Option<Failure> {
        let Allowance { time: more_time, memory: more_memory } = self.allowance;
        let size = |bytes| ByteSize(bytes).display().iec().to_string();
        let time = |time: Duration| quote::duration(time.as_secs_f64());
        let beside = |is_none: bool, more: String| match is_none {
            true => String::new(),
            false => format!(" and {more} for its runtime"),
        };
        let is_late = |used: Duration, limit: Duration| used > limit.saturating_add(more_time);
        let time_beside = || beside(more_time.is_zero(), time(more_time));

        let (verdict, detail) = if let Some((used, limit)) = usage.memory.zip(self.memory)
            && used > limit.saturating_add(more_memory)
        {
            let (used, limit) =
                (size(used), size(limit) + &beside(more_memory == 0, size(more_memory)));
            (Verdict::MemoryLimit, format!("reached {used} resident; the limit is {limit}"))
        } else if let Some(limit) = self.output.filter(|&limit| usage.output > limit) {
            (Verdict::OutputLimit, format!("more than {} on stdout", size(limit)))
        } else if let Some((used, limit)) = usage.cpu.zip(self.cpu)
            && is_late(used, limit)
        {
            let (used, limit) = (time(used), time(limit) + &time_beside());
            (Verdict::TimeLimit, format!("reached {used} of CPU time; the limit is {limit}"))
        } else if self.wall.is_some_and(|limit| is_late(usage.wall, limit)) {
            let busy = usage.cpu.map(|cpu| format!(", with {} of CPU time", time(cpu)));
            let (wall, busy) = (time(usage.wall), busy.unwrap_or_default());
            (Verdict::TimeLimit, format!("still running after {wall} of wall-clock time{busy}"))
        } else {
            return None;
        };
        Some(Failure::new(verdict, detail))
    }
}
