//! What is kept of a program's output.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Write};
use std::process::ExitStatus;

use super::{Exit, Usage};

/// How much of the end of a program's stderr is kept.
pub const STDERR_TAIL: usize = 64 << 10;
/// The same where all of stdout is, as for a compiler. One error about a template can take 20 KiB.
const TOOL_STDERR_TAIL: usize = 8 << 20;

/// Where a program's stdout goes.
#[derive(Debug)]
pub enum Stdout {
    /// Into the [`Exit`], up to so many bytes.
    Kept(usize),
    /// Into a file, by way of us: few programs notice that a write has failed.
    File(File),
}

/// Gives a [`Captured`] some bytes of one stream.
pub type Keep = fn(&mut Captured, &[u8]);

#[derive(Debug)]
pub struct Captured {
    target: Stdout,
    stdout: Vec<u8>,
    stderr: VecDeque<u8>,
    pub stdout_len: u64,
    pub write_error: Option<io::Error>,
}

impl Captured {
    pub fn new(target: Stdout) -> Self {
        let (stdout, stderr) = Default::default();
        Self { target, stdout, stderr, stdout_len: 0, write_error: None }
    }

    pub fn keep_stdout(&mut self, bytes: &[u8]) {
        self.stdout_len += bytes.len() as u64;
        match &mut self.target {
            Stdout::Kept(most) => {
                self.stdout.extend(&bytes[..bytes.len().min(*most - self.stdout.len())]);
            }
            Stdout::File(_) if self.write_error.is_some() => {}
            Stdout::File(file) => self.write_error = file.write_all(bytes).err(),
        }
    }

    pub fn keep_stderr(&mut self, bytes: &[u8]) {
        self.stderr.extend(bytes);
        let is_tool = matches!(self.target, Stdout::Kept(usize::MAX));
        let kept = if is_tool { TOOL_STDERR_TAIL } else { STDERR_TAIL };
        self.stderr.drain(..self.stderr.len().saturating_sub(kept));
    }

    pub fn into_exit(self, status: Option<ExitStatus>, usage: Usage) -> Exit {
        let Self { stdout, stderr, stdout_len, write_error, .. } = self;
        let usage = Usage { output: stdout_len, ..usage };
        Exit { status, usage, stdout, stderr: stderr.into(), write_error }
    }
}
