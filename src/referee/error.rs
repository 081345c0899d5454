//! The faults of the user's helpers, as against those of the judged program.

use crate::pipeline;
use crate::program::{Executor, Outcome, ProgramError, Protocol};

/// Why there is no verdict. None of these is the judged program's fault.
#[derive(Debug, thiserror::Error)]
pub enum RefereeError {
    #[error(transparent)]
    Program(#[from] ProgramError),
    #[error(transparent)]
    Game(#[from] pipeline::Error),
    #[error(transparent)]
    Helper(Box<HelperFault>),
}

/// A reference, checker, interactor or validator has failed on an input.
#[derive(Debug, thiserror::Error)]
#[error("the {role} {name} failed: {detail}")]
pub struct HelperFault {
    pub role: &'static str,
    name: String,
    protocol: Protocol,
    detail: String,
    pub input: Vec<u8>,
    pub stderr: Vec<u8>,
    /// What was said before, if it failed in a dialogue.
    pub dialogue: Option<Vec<u8>>,
    /// Whether it has answered a smaller file.
    pub managed_smaller: bool,
}

impl RefereeError {
    pub(super) fn after(mut self, dialogue: Vec<u8>) -> Self {
        if let Self::Helper(fault) = &mut self {
            fault.dialogue = Some(dialogue);
        }
        self
    }
}

impl HelperFault {
    /// What the user can do about it, on a new line, or nothing.
    pub fn hint(&self) -> &'static str {
        match self.role {
            "checker" | "interactor"
                if self.protocol == Protocol::Testlib
                    && self.detail.starts_with("exit status")
                    && self.detail != "exit status 3" =>
            {
                "\n  hint: to say \"wrong\", it exits with status 1, as sys.exit(1) does; \
                 a failed assert or an exception is its own fault"
            }
            "reference" if self.managed_smaller => SMALLER_INPUTS,
            _ => "",
        }
    }
}

/// The hint for a reference that fails only on large inputs.
pub const SMALLER_INPUTS: &str =
    "\n  hint: if it is made for small inputs, add a limit, as in --limit 'n <= 100'";

pub(super) fn helper_fault(
    role: &'static str,
    program: &dyn Executor,
    outcome: Outcome,
    input: &[u8],
) -> RefereeError {
    let detail = outcome.failure.map(|failure| failure.detail).unwrap_or_default();
    let (name, input, stderr) = (program.name().to_owned(), input.to_vec(), outcome.stderr);
    RefereeError::Helper(Box::new(HelperFault {
        role,
        name,
        protocol: program.protocol(),
        detail,
        input,
        stderr,
        dialogue: None,
        managed_smaller: false,
    }))
}
