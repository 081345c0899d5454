//! The verdict of a checker on one output.

use std::fs;

use super::call::{Call, Reply};
use super::{RefereeError, helper_fault};
use crate::program::{
    Executor, Failure, Limits, Outcome, ProgramError, Protocol, Streams, Verdict,
};

/// Judges an `output`. Without an `answer`, the checker gets an empty file for it.
pub fn ask_checker(
    checker: &dyn Executor,
    arguments: &[String],
    limits: Limits,
    input: &[u8],
    output: &[u8],
    answer: Option<&[u8]>,
) -> Result<Option<Failure>, RefereeError> {
    let run = |texts: [&[u8]; 3]| {
        let call = Call::new(checker, arguments, texts)?;
        let stdin =
            (checker.protocol() == Protocol::Kattis).then(|| fs::File::open(call.path("output")));
        let stdin = stdin.transpose().map_err(ProgramError::Temporary)?;
        let streams = Streams { input: stdin, arguments: &call.arguments, ..Streams::default() };
        let outcome = checker.run(streams, limits, &|| false)?;
        match call.reply(&outcome) {
            Some(reply) => Ok((reply, outcome, call)),
            None => Err(call.fault(outcome, input)),
        }
    };
    let (reply, outcome, call) = run([input, output, answer.unwrap_or_default()])?;
    let verdict = match reply {
        Reply::Right => return Ok(None),
        Reply::Wrong(verdict) => verdict,
        Reply::Score(score, usual) if score < usual => Verdict::WrongAnswer,
        // No status says what the full score is, so the checker is asked what the answer gets.
        Reply::Score(score, usual) => {
            match answer.map(|it| run([input, it, it])).transpose()?.map(|it| it.0) {
                Some(Reply::Score(full, _)) if score >= full => return Ok(None),
                Some(Reply::Right) if score >= 100.0 => return Ok(None),
                Some(Reply::Right) if score > usual => Verdict::WrongAnswer,
                Some(Reply::Score(..) | Reply::Wrong(_)) => Verdict::WrongAnswer,
                _ => {
                    let detail = format!(
                        "it gives {score} points, and no score for an answer shows whether that is full"
                    );
                    let failure = Some(Failure::new(Verdict::RuntimeError, detail));
                    return Err(helper_fault(
                        "checker",
                        checker,
                        Outcome { failure, ..outcome },
                        input,
                    ));
                }
            }
        }
    };
    Ok(Some(call.failure(verdict, &outcome)))
}
