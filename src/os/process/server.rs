//! A runtime that stays up, and runs its program once for each request. For Linux.
//!
//! Every run has the server's own streams: stdin is a file that we refill, and the others are pipes.
//! The server is given a folder with two named pipes, and each message is one write to one of them.
//!
//! - A message to `requests` has fields with NUL between them: the seconds of CPU time after which
//!   the system should end the run, a file for its trace, and then its arguments. The first two may
//!   be empty.
//! - A message to `replies` has three numbers with spaces between them: the status as `wait` gives
//!   it, microseconds of CPU time, and peak KiB or 0 for the server's own. One comes when the server
//!   is ready, and one after each run.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::fs::{CWD, MemfdFlags, Mode, OFlags, memfd_create, mkfifoat};

use super::group::{ProcessGroup, last_resort_seconds};
use super::{Captured, Exit, Running, SAMPLE_PERIOD, Stdout, Usage, Watching, proc, watch};

/// A write of up to this much reaches a pipe in one piece.
const MOST_IN_MESSAGE: usize = 4096;
const START_TIME: Duration = Duration::from_secs(30);

/// One run.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub input: Option<&'a File>,
    pub arguments: &'a [&'a OsStr],
    pub trace: Option<&'a Path>,
    pub most_cpu: Option<Duration>,
}

/// Dropping it ends the server and any run.
#[derive(Debug)]
pub struct Server {
    group: ProcessGroup,
    stdin: File,
    requests: File,
    replies: File,
    reply: Option<[u64; 3]>,
    /// The CPU time of the server and of all earlier runs.
    earlier_cpu: Option<Duration>,
}

impl Server {
    /// Starts a `command` that knows of `folder`, and waits until it is ready.
    pub fn start(command: &mut Command, folder: &Path) -> io::Result<Self> {
        let pipe = |name: &str| {
            let path = folder.join(name);
            mkfifoat(CWD, &path, Mode::RUSR | Mode::WUSR)?;
            // With both ends, opening does not wait for the server.
            let flags = OFlags::RDWR | OFlags::NONBLOCK | OFlags::CLOEXEC;
            rustix::fs::open(path, flags, Mode::empty()).map(File::from)
        };
        let (requests, replies) = (pipe("requests")?, pipe("replies")?);
        let stdin = File::from(memfd_create("stdin", MemfdFlags::CLOEXEC)?);
        command.stdin(stdin.try_clone()?).stdout(Stdio::piped()).stderr(Stdio::piped());
        let group = ProcessGroup::spawn(command, None)?;
        let mut server = Self { group, stdin, requests, replies, reply: None, earlier_cpu: None };
        let greeting = server.follow(Stdout::Kept(0), |usage| usage.wall > START_TIME)?;
        greeting.status.map(|_| server).ok_or(io::ErrorKind::TimedOut.into())
    }

    /// As [`run`](super::run). After an error or a run that was stopped, the server is of no use.
    pub fn run(
        &mut self,
        request: Request<'_>,
        stdout: Stdout,
        must_stop: impl Fn(&Usage) -> bool,
    ) -> io::Result<Exit> {
        let seconds = request.most_cpu.map(|time| last_resort_seconds(time).to_string());
        let settings = [seconds.as_ref().map(OsStr::new), request.trace.map(Path::as_os_str)];
        let fields = [&settings.map(Option::unwrap_or_default), request.arguments].concat();
        let message = fields.join(OsStr::new("\0"));
        if message.len() > MOST_IN_MESSAGE {
            return Err(io::ErrorKind::ArgumentListTooLong.into());
        }
        self.stdin.rewind()?;
        let length = request.input.map_or(Ok(0), |mut it| io::copy(&mut it, &mut self.stdin))?;
        self.stdin.set_len(length)?;
        self.stdin.rewind()?;
        self.requests.write_all(message.as_encoded_bytes())?;
        self.follow(stdout, must_stop)
    }

    /// Waits for the next reply.
    fn follow(&mut self, stdout: Stdout, must_stop: impl Fn(&Usage) -> bool) -> io::Result<Exit> {
        (self.reply, self.earlier_cpu) = (None, None);
        let mut captured = Captured::new(stdout);
        let (_, mut usage) =
            watch(self, Instant::now(), &mut captured, Watching::default(), must_stop)?;
        let status = self.reply.map(|[status, microseconds, kibibytes]| {
            let reported = (kibibytes > 0).then_some(kibibytes << 10);
            let peak = reported.or_else(|| proc::peak_memory(self.group.leader));
            usage.memory = usage.memory.max(peak);
            usage.cpu = usage.cpu.max(Some(Duration::from_micros(microseconds)));
            ExitStatus::from_raw(status as i32)
        });
        self.group.end_orphans();
        self.group.drain(&mut captured)?;
        Ok(captured.into_exit(status, usage))
    }
}

impl Running for Server {
    const FIRST_SAMPLE: Duration = SAMPLE_PERIOD;

    fn wait(&mut self, pause: Duration, captured: &mut Captured) -> io::Result<bool> {
        if self.group.wait_or(Some(self.replies.as_fd()), pause, captured)? {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        let mut message = [0; 64];
        let length = match self.replies.read(&mut message) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Ok(false),
            length => length?,
        };
        let text = String::from_utf8_lossy(&message[..length]);
        let numbers = Vec::from_iter(text.split(' ').map_while(|number| number.parse().ok()));
        self.reply = Some(numbers.try_into().map_err(|_| io::ErrorKind::InvalidData)?);
        Ok(true)
    }

    /// Most runs end before the first sample, so that is where the count of CPU time starts.
    fn sample(&mut self, usage: &mut Usage) {
        let mut whole = Usage::default();
        self.group.sample(&mut whole);
        self.earlier_cpu = self.earlier_cpu.or(whole.cpu);
        let own = whole.cpu.zip(self.earlier_cpu).map(|(all, earlier)| all.saturating_sub(earlier));
        (usage.cpu, usage.memory) = (usage.cpu.max(own), usage.memory.max(whole.memory));
    }
}
