//! The verdict on a solution that talks to an interactor.

use super::call::{Call, Reply};
use super::dialogue::{self, Dialogue, Party, Stall};
use super::{Answer, Referee, RefereeError, helper_fault};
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
        let call = Call::of_interactor(
            interactor,
            self.checker_arguments,
            [input, answer.unwrap_or_default()],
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
        let mut fault = interactor_fault(&dialogue);
        let Dialogue { solution: mut outcome, interactor: mut ending, stall, .. } = dialogue;
        outcome.stdout = dialogue.text;
        // A solution that is left alone may crash for that.
        let is_first =
            dialogue.has_cut_input || matches!(reply, Some(Reply::Right | Reply::Score(..)));
        outcome.failure = stall.map(idleness).or(outcome.failure.filter(|_| is_first));
        outcome.never_started &= outcome.verdict() == Some(Verdict::RuntimeError);
        if is_unwanted() || (fault.is_none() && (outcome.failure.is_some() || !is_judged)) {
            return Ok((outcome, output));
        }
        if matches!(reply, Some(Reply::Score(score, usual)) if score >= usual && score < 100.0 && self.checker.is_none())
        {
            fault = fault.or(Some("it gives points, and nothing shows whether they are full"));
        }
        outcome.failure = match reply.filter(|_| fault.is_none()) {
            Some(Reply::Wrong(verdict)) => Some(call.failure(verdict, &ending)),
            Some(Reply::Score(score, usual)) if score < usual => {
                Some(call.failure(Verdict::WrongAnswer, &ending))
            }
            Some(_) if self.checker.is_some() => self.fresh().mark(input, &output, answer)?,
            Some(_) => None,
            None => {
                let detail = fault.map(|it| Failure::new(Verdict::RuntimeError, it.into()));
                ending.failure = detail.or(ending.failure);
                return Err(call.fault(ending, input).after(outcome.stdout));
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
    ) -> Result<Option<Answer>, RefereeError> {
        let unchecked = Referee { checker: None, ..*self };
        let (outcome, text) =
            unchecked.interact(programs, (input, None), true, limits, is_unwanted)?;
        match outcome.verdict() {
            _ if is_unwanted() => Ok(None),
            None => Ok(Some(Answer { text, time: outcome.usage.time(), losses: 0 })),
            Some(Verdict::TimeLimit | Verdict::MemoryLimit) => Ok(None),
            Some(_) => {
                Err(helper_fault("reference", reference, outcome.clone(), input)
                    .after(outcome.stdout))
            }
        }
    }
}

/// What the interactor did wrong, whatever its status says.
fn interactor_fault(dialogue: &Dialogue) -> Option<&'static str> {
    match dialogue.stall {
        _ if dialogue.has_interactor_lingered => {
            Some("it kept waiting or writing after its input had ended")
        }
        Some(Stall { has_interactor_written: true, has_solution_written: false, .. }) => Some(
            "it held back its output while the solution waited; it must flush after each line, and not sleep",
        ),
        _ => None,
    }
}

fn idleness(Stall { after, has_interactor_written, .. }: Stall) -> Failure {
    let time = quote::duration(after.as_secs_f64());
    let both = if has_interactor_written { ", in the interactor too" } else { "" };
    let detail =
        format!("it neither wrote nor computed for {time}; flush the output after each line{both}");
    Failure::new(Verdict::Idleness, detail)
}
