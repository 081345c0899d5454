//! Runs another program under limits, and leaves nothing of it behind. This is not a sandbox.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "portable.rs")]
mod group;
#[cfg(unix)]
mod proc;

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crossbeam_channel::{RecvTimeoutError, Sender, bounded};

use group::ProcessGroup;
pub use group::{describe_status, stack_size};

/// How much of the end of a program's stderr is kept.
const STDERR_TAIL: usize = 64 << 10;
const MOST_IN_PIPE: u64 = 1 << 20;

/// What a program has used, where the system tells.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub wall: Duration,
    /// Of the program and all it started.
    pub cpu: Option<Duration>,
    /// The peak resident bytes of its largest process.
    pub memory: Option<u64>,
    /// The bytes written to a piped stdout.
    pub output: u64,
}

impl Usage {
    /// CPU time if that is known.
    pub fn time(&self) -> Duration {
        self.cpu.unwrap_or(self.wall)
    }
}

/// How a program ended.
#[derive(Debug)]
pub struct Exit {
    /// `None` if it was stopped.
    pub status: Option<ExitStatus>,
    pub usage: Usage,
    /// The start of a piped stdout.
    pub stdout: Vec<u8>,
    /// The end of a piped stderr.
    pub stderr: Vec<u8>,
    /// Why the file for its stdout does not have all of it.
    pub write_error: Option<io::Error>,
}

/// Where a program's stdout goes.
#[derive(Debug)]
pub enum Stdout {
    /// Into the [`Exit`], up to so many bytes.
    Kept(usize),
    /// Into a file, by way of us: few programs notice that a write has failed.
    File(File),
}

#[derive(Debug, Default)]
struct Captured {
    stdout: Vec<u8>,
    stdout_len: u64,
    stderr: VecDeque<u8>,
    write_error: Option<io::Error>,
}

/// Runs `command` until it ends or `must_stop` says so.
///
/// Should we be killed, the system ends each of its processes soon after `most_cpu`.
///
/// # Errors
///
/// The program could not be started or waited for.
pub fn run(
    command: &mut Command,
    stdout: Stdout,
    most_cpu: Option<Duration>,
    must_stop: impl Fn(&Usage) -> bool,
) -> io::Result<Exit> {
    let start = Instant::now();
    let mut group = ProcessGroup::spawn(command, most_cpu)?;
    let captured = Arc::new(Mutex::new(Captured::default()));
    let (open, all_closed) = bounded(0);
    drain(group.leader.stdout.take(), &captured, open.clone(), move |captured, bytes| {
        captured.stdout_len += bytes.len() as u64;
        match &stdout {
            Stdout::Kept(most) => {
                captured.stdout.extend(&bytes[..bytes.len().min(most - captured.stdout.len())])
            }
            Stdout::File(_) if captured.write_error.is_some() => {}
            Stdout::File(file) => captured.write_error = (&*file).write_all(bytes).err(),
        }
    })?;
    drain(group.leader.stderr.take(), &captured, open, |captured, bytes| {
        captured.stderr.extend(bytes);
        captured.stderr.drain(..captured.stderr.len().saturating_sub(STDERR_TAIL));
    })?;

    let (mut usage, mut next_sample) = (Usage::default(), Duration::from_millis(2));
    let mut closed_at = None;
    let has_ended = loop {
        // The pipes close a moment before most programs end, so only then do we poll.
        let pause = next_sample.saturating_sub(start.elapsed());
        if let Some(closed_at) = closed_at {
            std::thread::sleep(pause.min((start.elapsed() - closed_at) / 4));
        } else if all_closed.recv_timeout(pause) == Err(RecvTimeoutError::Disconnected) {
            closed_at = Some(start.elapsed());
        }
        let has_ended = group.has_ended()?;
        usage.wall = start.elapsed();
        if has_ended {
            break true;
        }
        if usage.wall >= next_sample {
            next_sample = usage.wall + usage.wall.min(Duration::from_millis(10));
            group.sample(&mut usage);
            usage.output = lock(&captured).stdout_len;
            if lock(&captured).write_error.is_some() || must_stop(&usage) {
                break false;
            }
        }
    };
    let status = group.end(&mut usage)?;

    // The pipes close with the last process, unless one got away from us. A slow disk may keep us
    // from the rest of a pipe for long, but then there is progress.
    let (at_end, mut so_far) = (lock(&captured).stdout_len, None);
    while all_closed.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout)
        && let now = lock(&captured).stdout_len
        && so_far.replace(now) != Some(now)
        && now - at_end <= MOST_IN_PIPE
    {}
    let Captured { stdout, stdout_len, stderr, write_error } =
        std::mem::take(&mut *lock(&captured));
    usage.output = stdout_len;
    let status = has_ended.then_some(status);
    Ok(Exit { status, usage, stdout, stderr: stderr.into(), write_error })
}

fn lock(captured: &Mutex<Captured>) -> MutexGuard<'_, Captured> {
    captured.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Reads `pipe` on a thread of its own, so that the program never blocks, and then drops `open`.
fn drain(
    pipe: Option<impl Read + Send + 'static>,
    captured: &Arc<Mutex<Captured>>,
    open: Sender<()>,
    keep: impl Fn(&mut Captured, &[u8]) + Send + 'static,
) -> io::Result<()> {
    let Some(mut pipe) = pipe else { return Ok(()) };
    let captured = Arc::clone(captured);
    let read_all = move || {
        let mut buffer = [0; 64 << 10];
        while let Ok(read @ 1..) = pipe.read(&mut buffer) {
            keep(&mut lock(&captured), &buffer[..read]);
        }
        drop(open);
    };
    std::thread::Builder::new().name("pipe".into()).spawn(read_all).map(drop)
}
