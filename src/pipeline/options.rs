//! The settings of a run.

use std::num::NonZeroUsize;

use crate::cpu::Cpu;

/// More threads than this only wait for the one writer.
const MOST_THREADS: usize = 64;

/// What to do with data after the last case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trailing {
    Refuse,
    /// Stop reading.
    Skip,
    /// Read it unseen, so that an archive still reaches its checksum.
    Drain,
}

/// How a run reads its input and spreads its work.
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) threads: usize,
    pub(crate) trailing: Trailing,
    /// What follows the message about trailing data.
    pub(crate) trailing_advice: &'static str,
    /// Whether the walk sees the file's real bytes, undecoded, and needs its line ends.
    pub(crate) is_strict: bool,
    /// Whether the walk needs to know where each token is, whatever its grammar.
    pub(crate) needs_ends: bool,
    pub(crate) fixed_chunk_size: Option<usize>,
    pub(crate) cpu: Cpu,
}

impl Default for Options {
    /// A worker for each core, and trailing data is an error.
    fn default() -> Self {
        let options = Self::alone();
        options.threads(std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN))
    }
}

impl Options {
    /// One worker. Unlike the default, this does not ask the system for its cores.
    pub(crate) fn alone() -> Self {
        Self {
            threads: 1,
            trailing: Trailing::Refuse,
            trailing_advice: "",
            is_strict: false,
            needs_ends: false,
            fixed_chunk_size: None,
            cpu: Cpu::detect(),
        }
    }

    /// Uses up to this many workers, and at most 64, beside the reader and the writer.
    #[must_use]
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads: threads.get().min(MOST_THREADS), ..self }
    }

    /// Stops after the last case, as a judge's solution would, instead of refusing further data.
    #[must_use]
    pub fn ignore_trailing(self, ignore: bool) -> Self {
        Self { trailing: if ignore { Trailing::Skip } else { Trailing::Refuse }, ..self }
    }

    /// Each chunk costs a few thread switches, but it should stay in the cache with its output.
    /// Chunks shrink as threads grow, which keeps the memory in flight about the same.
    pub(crate) fn chunk_size(&self) -> usize {
        self.fixed_chunk_size.unwrap_or(((4 << 20) / self.threads).min(512 << 10))
    }
}
