//! [`Stop`]: why a command ends early, and the exit status for that.

use std::process::ExitCode;

use super::console::{print_fault, print_message};
use crate::engine::error::Error;
use crate::engine::script::Fault;

const FAULT_STATUS: u8 = 1;
const USAGE_STATUS: u8 = 2;
const FINDINGS_STATUS: u8 = 3;
/// What a shell gives a program that Ctrl-C has ended: 128 and the number of SIGINT.
pub const INTERRUPTED_STATUS: u8 = 130;

pub enum Stop {
    /// Something is wrong with a script or a file.
    Fault(Fault),
    /// Something is wrong with the arguments.
    Usage(String),
    /// `check` has found faults in the shots, and has printed them.
    Findings,
    Interrupted,
    /// The program that was reading standard output has closed it, as `head` does.
    ClosedPipe,
}

impl Stop {
    pub fn usage(message: impl std::fmt::Display) -> Stop {
        Stop::Usage(message.to_string())
    }

    /// Fails with all of these faults, if there are any. It prints all but the last, which [`Stop::report`] will.
    pub fn if_any(mut faults: Vec<Fault>) -> Result<(), Stop> {
        let Some(last) = faults.pop() else { return Ok(()) };
        for fault in &faults {
            print_fault(fault);
        }
        Err(Stop::Fault(last))
    }

    /// Prints the error, if it is one, and returns the exit status.
    pub fn report(self) -> ExitCode {
        match self {
            Stop::Fault(fault) => {
                print_fault(&fault);
                FAULT_STATUS.into()
            }
            Stop::Usage(message) => {
                print_message(format_args!("error: {message}"));
                USAGE_STATUS.into()
            }
            Stop::Findings => FINDINGS_STATUS.into(),
            Stop::Interrupted => INTERRUPTED_STATUS.into(),
            Stop::ClosedPipe => ExitCode::SUCCESS,
        }
    }
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Stop {
        Stop::Fault(fault)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Fault(error.into())
    }
}

/// A bare I/O error is always one of standard output. Those of files become an [`Error`], with the file's name.
impl From<std::io::Error> for Stop {
    fn from(error: std::io::Error) -> Stop {
        match error.kind() {
            std::io::ErrorKind::BrokenPipe => Stop::ClosedPipe,
            _ => Error::file("standard output", format!("cannot write: {error}")).into(),
        }
    }
}
