//! A child and all that it starts, on Unix: one process group, and on Linux its escapees too.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::sync::LazyLock;
use std::time::Duration;

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, WaitOptions};
use rustix::process::{getpgid, kill_process, kill_process_group, waitid, waitpid};

use super::{Usage, proc};
use crate::os::cleanup;

/// The children that we had before we started any, such as a shell's `>(tee log)`.
static INHERITED: LazyLock<Vec<u32>> = LazyLock::new(|| proc::children(std::process::id()));

/// Dropping it ends every member.
#[derive(Debug)]
pub struct Family {
    pub leader: Child,
    is_reaped: bool,
}

fn pid(id: u32) -> Pid {
    Pid::from_raw(id as i32).expect("a process id is not 0")
}

impl Family {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut registry = cleanup::watched_registry()?;
        LazyLock::force(&INHERITED);
        // Orphans then become our children, where `end_orphans` finds them.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
        let leader = command.process_group(0).spawn()?;
        registry.children.push((leader.id(), |leader| {
            kill(leader);
            end_orphans(&[]);
        }));
        Ok(Self { leader, is_reaped: false })
    }

    /// Does not reap the leader, so that its id cannot go to a stranger before [`Self::end`].
    pub fn has_ended(&mut self) -> io::Result<bool> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(waitid(WaitId::Pid(pid(self.leader.id())), options)?.is_some())
    }

    /// Adds what the running processes have used so far.
    pub fn sample(&self, usage: &mut Usage) {
        let members = proc::tree(self.leader.id());
        let cpu = members.iter().filter_map(|&member| proc::cpu_time(member));
        usage.cpu = usage.cpu.max(cpu.reduce(|sum, time| sum + time));
        usage.memory = usage.memory.max(members.into_iter().filter_map(proc::peak_memory).max());
    }

    /// Ends every member, and adds the system's final account.
    pub fn end(&mut self, usage: &mut Usage) -> io::Result<ExitStatus> {
        let leader = self.leader.id();
        let mut registry = cleanup::registry();
        kill(leader);
        self.is_reaped = true;
        let reaped = reap(leader);
        registry.children.retain(|&(child, _)| child != leader);
        end_orphans(&registry.children.iter().map(|&(child, _)| child).collect::<Vec<_>>());
        drop(registry);

        let (status, account) = reaped?;
        let time =
            |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1_000);
        usage.cpu = usage.cpu.max(Some(time(account.ru_utime) + time(account.ru_stime)));
        let peak = account.ru_maxrss as u64 * if cfg!(target_vendor = "apple") { 1 } else { 1024 };
        // On Linux a child's peak starts at its parent's, so only a higher one is its own.
        if proc::peak_memory(std::process::id()).is_none_or(|ours| peak > ours + (1 << 20)) {
            usage.memory = usage.memory.max(Some(peak));
        }
        Ok(status)
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        if !self.is_reaped {
            let _ = self.end(&mut Usage::default());
        }
    }
}

fn kill(leader: u32) {
    // Each fails only if there is nothing left to kill. The leader may have left its group.
    let _ = kill_process_group(pid(leader), Signal::KILL);
    let _ = kill_process(pid(leader), Signal::KILL);
}

/// Kills and reaps our children, and so theirs in turn, except in the families of `running`.
fn end_orphans(running: &[u32]) {
    let is_orphan = |&child: &u32| {
        let group = getpgid(Some(pid(child))).ok();
        !INHERITED.contains(&child)
            && !running.iter().any(|&leader| leader == child || Some(pid(leader)) == group)
    };
    loop {
        let children = proc::children(std::process::id()).into_iter().filter(is_orphan);
        let killed: Vec<Pid> = children
            .map(pid)
            .filter(|&orphan| kill_process(orphan, Signal::KILL).is_ok())
            .collect();
        if killed.is_empty() {
            return;
        }
        for orphan in killed {
            let _ = waitpid(Some(orphan), WaitOptions::empty());
        }
    }
}

#[allow(unsafe_code)]
fn reap(child: u32) -> io::Result<(ExitStatus, libc::rusage)> {
    let mut status = 0;
    // SAFETY: zero bytes are a valid `rusage`, and `wait4` only writes through the two pointers.
    let (result, account) = unsafe {
        let mut account = std::mem::zeroed();
        (libc::wait4(child as i32, &mut status, 0, &mut account), account)
    };
    if result < 0 {
        Err(io::Error::last_os_error())
    } else {
        Ok((ExitStatus::from_raw(status), account))
    }
}

/// "exit status 3" or "signal 11 (SIGSEGV)".
pub fn describe_status(status: ExitStatus) -> String {
    match (status.code(), status.signal()) {
        (Some(code), _) => format!("exit status {code}"),
        (_, Some(signal)) => {
            let name = signal_hook::low_level::signal_name(signal).unwrap_or("unknown");
            format!("signal {signal} ({name})")
        }
        _ => status.to_string(),
    }
}
