//! The verdict on a solution that talks to an interactor.

use super::checker::{Call, Reply};
use super::dialogue::{self, Dialogue, Party, Stop};
use super::{Referee, RefereeError, helper_fault};
use crate::program::{Executor, Failure, Limits, Outcome, Start, Verdict};
use crate::text::quote;

impl Referee<'_> {
    /// Returns the solution's outcome, with the dialogue as its stdout, and what the interactor wrote
    /// for a checker. Unless it `is_judged`, only the solution's own crashes and limits count.
    pub(super) fn interact(
        &self,
        [solution, interactor]: [&dyn Executor; 2],
        (input, answer): (&[u8], Option<&[u8]>),
        is_judged: bool,
        limits: Limits,
        is_unwanted: &dyn Fn() -> bool,
    ) -> Result<(Outcome, Vec<u8>), RefereeError> {
        let call = Call::new(
            interactor,
            self.checker_arguments,
            [input, b"", answer.unwrap_or_default()],
        )?;
        let helper_limits = self.fresh().helper_limits();
        // Time that the interactor takes is not the solution's.
        let wall =
            limits.wall.zip(helper_limits.wall).map(|(own, other)| own.saturating_add(other));
        let parties = [
            Party {
                program: solution,
                arguments: &[],
                limits: Limits { wall, start: Start::Fresh, ..limits },
            },
            Party { program: interactor, arguments: &call.arguments, limits: helper_limits },
        ];
        let is_final =
            |outcome: &Outcome| matches!(call.reply(outcome), None | Some(Reply::Wrong(_)));
        let dialogue = dialogue::hold(parties, is_final, is_unwanted)?;
        let (reply, output) = (call.reply(&dialogue.interactor), call.output()?);
        let fault = interactor_fault(&dialogue);
        let Dialogue { solution: mut outcome, interactor: mut ending, .. } = dialogue;
        outcome.stdout = dialogue.text;
        outcome.failure = dialogue.solution_stop.and_then(stop_failure).or(outcome.failure);
        let is_first =
            dialogue.has_cut_input || matches!(reply, Some(Reply::Right | Reply::Score(..)));
        // A solution that is left alone may crash for that.
        outcome.failure.take_if(|it| !is_first && it.verdict != Verdict::Idleness);
        if is_unwanted() || (fault.is_none() && (outcome.failure.is_some() || !is_judged)) {
            return Ok((outcome, output));
        }
        outcome.never_started = false;
        outcome.failure = match reply.filter(|_| fault.is_none()) {
            Some(Reply::Wrong(verdict)) => Some(call.failure("interactor", verdict, &ending)),
            Some(Reply::Score(score, full)) if score < full => {
                Some(call.failure("interactor", Verdict::WrongAnswer, &ending))
            }
            Some(_) => match self.checker {
                Some(_) => self.fresh().mark(input, &output, answer)?,
                None => None,
            },
            None => {
                let detail = fault.map(|it| Failure::new(Verdict::RuntimeError, it.into()));
                ending.failure = detail.or(ending.failure);
                return Err(call.fault("interactor", ending, input));
            }
        };
        Ok((outcome, output))
    }

    /// What the interactor writes for a checker after a dialogue with the reference, unless that is too slow.
    pub(super) fn answer_by_dialogue(
        &self,
        programs @ [reference, _]: [&dyn Executor; 2],
        input: &[u8],
        limits: Limits,
        is_unwanted: &dyn Fn() -> bool,
    ) -> Result<Option<super::Answer>, RefereeError> {
        let unchecked = Referee { checker: None, ..*self };
        let (outcome, text) =
            unchecked.interact(programs, (input, None), true, limits, is_unwanted)?;
        match outcome.verdict() {
            _ if is_unwanted() => Ok(None),
            None => Ok(Some(super::Answer { text, time: outcome.usage.time(), losses: 0 })),
            Some(Verdict::TimeLimit | Verdict::MemoryLimit) => Ok(None),
            Some(_) => Err(helper_fault("reference", reference, outcome, input)),
        }
    }
}

/// What the interactor did wrong, whatever its status says.
fn interactor_fault(dialogue: &Dialogue) -> Option<&'static str> {
    match dialogue.interactor_stop {
        Some(Stop::Idle(_)) => Some("it kept waiting after the solution had ended"),
        Some(Stop::Flood) => Some("it kept writing after the solution had ended"),
        _ if dialogue.has_interactor_withheld => Some(
            "it held back its output until its input ended, so it may be the one that does not flush; both must, after each line",
        ),
        _ => None,
    }
}

fn stop_failure(stop: Stop) -> Option<Failure> {
    Some(match stop {
        Stop::Idle(time) => {
            let time = quote::duration(time.as_secs_f64());
            let detail = format!(
                "it neither wrote nor computed for {time}; flush the output after each line"
            );
            Failure::new(Verdict::Idleness, detail)
        }
        Stop::Flood => Failure::new(
            Verdict::OutputLimit,
            "it kept writing after the interactor had ended".into(),
        ),
        Stop::Unwanted => return None,
    })
}
