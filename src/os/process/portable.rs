//! A child where there are no process groups: only it is ended, and only wall time is known.

use std::io;
use std::process::{Child, Command, ExitStatus};

use super::Usage;
use crate::os::cleanup;

/// Dropping it ends the child.
#[derive(Debug)]
pub struct Family {
    pub leader: Child,
}

impl Family {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut registry = cleanup::watched_registry()?;
        let leader = command.spawn()?;
        registry.children.push((leader.id(), |leader| {
            let (mut system, leader) = (sysinfo::System::new(), sysinfo::Pid::from_u32(leader));
            system.refresh_processes(sysinfo::ProcessesToUpdate::Some(&[leader]), true);
            system.process(leader).map(sysinfo::Process::kill);
        }));
        Ok(Self { leader })
    }

    pub fn has_ended(&mut self) -> io::Result<bool> {
        Ok(self.leader.try_wait()?.is_some())
    }

    pub fn sample(&self, _: &mut Usage) {}

    pub fn end(&mut self, _: &mut Usage) -> io::Result<ExitStatus> {
        cleanup::registry().children.retain(|&(child, _)| child != self.leader.id());
        self.leader.kill()?;
        self.leader.wait()
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        let _ = self.end(&mut Usage::default());
    }
}

pub fn describe_status(status: ExitStatus) -> String {
    status.to_string()
}
