//! Joins a solution to an interactor, and records what passes between them and how each ends.
//!
//! All bytes go by way of us. So neither side meets a broken pipe, and we know which gave up first.

use std::collections::VecDeque;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, unbounded};

use super::MOST_OUTPUT;
use crate::program::{Executor, Joined, Limits, Outcome, ProgramError, Streams};

/// How much of a dialogue's end is kept.
const MOST_KEPT: usize = 256 << 10;
const TICK: Duration = Duration::from_millis(10);
/// How long the interactor has to refuse what a failed solution said last, before its input ends.
const GRACE: Duration = Duration::from_millis(200);
/// Programs that use under one part in so many of a core are waiting.
const IDLE_SHARE: u32 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Side {
    Solution,
    Interactor,
}

/// One of the two programs.
pub struct Party<'a> {
    pub program: &'a dyn Executor,
    pub arguments: &'a [PathBuf],
    pub limits: Limits,
}

pub struct Dialogue {
    pub solution: Outcome,
    pub interactor: Outcome,
    /// Its lines, after `>` if the solution wrote them and `<` if the interactor did.
    pub text: Vec<u8>,
    /// Whether the interactor's input ended while it still ran.
    pub has_cut_input: bool,
    /// Why we stopped either side.
    pub solution_stop: Option<Stop>,
    pub interactor_stop: Option<Stop>,
    /// Whether the interactor, in its turn, let out what it had written only when its input ended.
    pub has_interactor_withheld: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// Nothing was said or computed for this long.
    Idle(Duration),
    /// It kept on writing after the other had gone.
    Flood,
    Unwanted,
}

enum Event {
    Ended(Side, Result<Outcome, ProgramError>),
    /// Its output has ended, and dropping this tells the other side so.
    Closed(Side, PipeWriter),
}

#[derive(Default)]
struct Shared {
    transcript: Mutex<Transcript>,
    sides: [SideState; 2],
}

#[derive(Default)]
struct SideState {
    cpu_micros: AtomicU64,
    /// The bytes that it wrote when nobody could read them.
    unheard: AtomicU64,
    must_stop: AtomicBool,
}

#[derive(Default)]
struct Transcript {
    text: VecDeque<u8>,
    is_cut: bool,
    bytes: u64,
    last_speaker: Option<Side>,
}

impl Transcript {
    fn add(&mut self, side: Side, bytes: &[u8]) {
        if self.last_speaker.replace(side) != Some(side) && self.is_within_line() {
            self.text.push_back(b'\n');
        }
        for line in bytes.split_inclusive(|&it| it == b'\n') {
            if !self.is_within_line() {
                self.text.extend(if side == Side::Solution { b"> " } else { b"< " });
            }
            self.text.extend(line);
        }
        self.bytes += bytes.len() as u64;
        self.is_cut |= self.text.len() > MOST_KEPT;
        self.text.drain(..self.text.len().saturating_sub(MOST_KEPT));
    }

    fn is_within_line(&self) -> bool {
        self.text.back().is_some_and(|&it| it != b'\n')
    }
}

impl Shared {
    fn transcript(&self) -> std::sync::MutexGuard<'_, Transcript> {
        self.transcript.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn relay(&self, side: Side, mut from: PipeReader, to: &mut PipeWriter) {
        let mut buffer = vec![0; 64 << 10];
        loop {
            let bytes = match from.read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => return,
                Ok(count) => &buffer[..count],
            };
            let unheard = &self.sides[side as usize].unheard;
            // A flood must not push the dialogue out.
            if unheard.load(Relaxed) == 0 {
                self.transcript().add(side, bytes);
            }
            if to.write_all(bytes).is_err() {
                unheard.fetch_add(bytes.len() as u64, Relaxed);
            }
        }
    }
}

/// Runs both to their ends. The solution is stopped once the interactor has ended and `is_final` says so.
pub fn hold(
    parties: [Party<'_>; 2],
    is_final: impl Fn(&Outcome) -> bool,
    is_unwanted: &dyn Fn() -> bool,
) -> Result<Dialogue, ProgramError> {
    let (shared, (sender, events)) = (&Arc::new(Shared::default()), unbounded());
    let patience = parties[0].limits.cpu.unwrap_or_default().max(Duration::from_secs(1));
    let ends = || {
        let [(solution_input, to_solution), (interactor_input, to_interactor)] =
            [io::pipe()?, io::pipe()?];
        Ok([
            (
                Side::Solution,
                solution_input,
                start_relay(Side::Solution, to_interactor, shared, &sender)?,
            ),
            (
                Side::Interactor,
                interactor_input,
                start_relay(Side::Interactor, to_solution, shared, &sender)?,
            ),
        ])
    };
    let ends = ends().map_err(ProgramError::Join)?;
    thread::scope(|scope| {
        let _stop = StopBoth(shared);
        for (Party { program, arguments, limits }, (side, input, output)) in
            parties.into_iter().zip(ends)
        {
            let (state, sender) = (&shared.sides[side as usize], sender.clone());
            let run = move || {
                let joined = Some(Joined { input, output, cpu_micros: &state.cpu_micros });
                let streams = Streams { joined, arguments, ..Streams::default() };
                let outcome = program.run(streams, limits, &|| state.must_stop.load(Relaxed));
                let _ = sender.send(Event::Ended(side, outcome));
            };
            thread::Builder::new().spawn_scoped(scope, run).map_err(ProgramError::Join)?;
        }
        Watch::new(shared, patience).follow(&events, is_final, is_unwanted)
    })
}

/// Returns the pipe that `side` is to write to. The thread is detached, since a process that got
/// away from us could keep it reading.
fn start_relay(
    side: Side,
    mut to: PipeWriter,
    shared: &Arc<Shared>,
    sender: &Sender<Event>,
) -> io::Result<PipeWriter> {
    let ((from, output), shared, sender) = (io::pipe()?, Arc::clone(shared), sender.clone());
    thread::Builder::new().name("relay".into()).spawn(move || {
        shared.relay(side, from, &mut to);
        let _ = sender.send(Event::Closed(side, to));
    })?;
    Ok(output)
}

/// Lets no error leave a program waiting for the other.
struct StopBoth<'a>(&'a Shared);

impl Drop for StopBoth<'_> {
    fn drop(&mut self) {
        self.0.sides.iter().for_each(|it| it.must_stop.store(true, Relaxed));
    }
}

struct Watch<'a> {
    shared: &'a Shared,
    patience: Duration,
    outcomes: [Option<Outcome>; 2],
    stops: [Option<Stop>; 2],
    open_outputs: usize,
    /// The interactor's input, which the solution closed at that time.
    held: Option<(PipeWriter, Instant)>,
    has_cut_input: bool,
    /// The latest sign of life: when, and the bytes and CPU time by then.
    active: (Instant, u64, Duration),
    /// If the dialogue stalled in the interactor's turn, the bytes by then.
    stalled_at: Option<u64>,
}

impl<'a> Watch<'a> {
    fn new(shared: &'a Shared, patience: Duration) -> Self {
        let (outcomes, stops, held, has_cut_input, stalled_at) = Default::default();
        let (active, open_outputs) = ((Instant::now(), 0, Duration::ZERO), 2);
        Self {
            shared,
            patience,
            outcomes,
            stops,
            open_outputs,
            held,
            has_cut_input,
            active,
            stalled_at,
        }
    }

    fn follow(
        mut self,
        events: &Receiver<Event>,
        is_final: impl Fn(&Outcome) -> bool,
        is_unwanted: &dyn Fn() -> bool,
    ) -> Result<Dialogue, ProgramError> {
        loop {
            match events.recv_timeout(TICK) {
                Ok(Event::Ended(side, outcome)) => {
                    let outcome = self.outcomes[side as usize].insert(outcome?);
                    // A solution that has closed its output may yet crash or run out of time.
                    if side == Side::Interactor && !self.has_cut_input && is_final(outcome) {
                        self.stop(Side::Solution, Stop::Unwanted);
                    }
                }
                Ok(Event::Closed(side, other_input)) => {
                    self.open_outputs -= 1;
                    if side == Side::Solution {
                        self.held = Some((other_input, Instant::now()));
                    }
                }
                Err(_) => {}
            }
            let is_idle = self.is_idle();
            if self.open_outputs == 0 || is_idle {
                match self.outcomes {
                    [Some(_), Some(_)] => return Ok(self.finish()),
                    _ if is_idle => self.end_idleness(),
                    _ => {}
                }
            }
            self.release_input();
            for side in [Side::Solution, Side::Interactor] {
                if self.shared.sides[side as usize].unheard.load(Relaxed) > MOST_OUTPUT {
                    self.stop(side, Stop::Flood);
                } else if is_unwanted() {
                    self.stop(side, Stop::Unwanted);
                }
            }
        }
    }

    fn stop(&mut self, side: Side, cause: Stop) {
        if self.outcomes[side as usize].is_none() {
            self.stops[side as usize].get_or_insert(cause);
            self.shared.sides[side as usize].must_stop.store(true, Relaxed);
        }
    }

    fn release_input(&mut self) {
        let [solution, interactor] = &self.outcomes;
        let has_ended_well = solution.as_ref().is_some_and(|it| it.failure.is_none());
        if self.held.take_if(|it| has_ended_well || it.1.elapsed() > GRACE).is_some() {
            self.has_cut_input = interactor.is_none();
        }
    }

    fn is_idle(&mut self) -> bool {
        let cpu = self.shared.sides.iter().map(|it| it.cpu_micros.load(Relaxed)).sum();
        let (bytes, cpu) = (self.shared.transcript().bytes, Duration::from_micros(cpu));
        if bytes > self.active.1 || cpu > self.active.2 + self.patience / IDLE_SHARE {
            self.active = (Instant::now(), bytes, cpu);
        }
        self.active.0.elapsed() > self.patience
    }

    /// The solution goes first. What the interactor then does shows whether it was the cause.
    fn end_idleness(&mut self) {
        let side = if self.outcomes[0].is_none() { Side::Solution } else { Side::Interactor };
        let transcript = self.shared.transcript();
        let is_solutions_turn =
            transcript.last_speaker == Some(Side::Interactor) || transcript.is_within_line();
        if side == Side::Solution && !is_solutions_turn {
            self.stalled_at = Some(transcript.bytes);
        }
        drop(transcript);
        self.stop(side, Stop::Idle(self.patience));
        self.active.0 = Instant::now();
    }

    fn finish(self) -> Dialogue {
        let Transcript { text, is_cut, bytes, .. } = std::mem::take(&mut *self.shared.transcript());
        let start = if is_cut { &b"(the start is left out)\n"[..] } else { b"" };
        let text = Vec::from_iter(start.iter().copied().chain(text));
        // Interactors say -1 to a solution that has broken off.
        let has_interactor_withheld = self.stalled_at.is_some_and(|it| bytes > it)
            && !text.trim_ascii_end().ends_with(b"< -1");
        let ([solution, interactor], [solution_stop, interactor_stop]) =
            (self.outcomes.map(|it| it.expect("both have ended")), self.stops);
        let has_cut_input = self.has_cut_input;
        Dialogue {
            solution,
            interactor,
            text,
            has_cut_input,
            solution_stop,
            interactor_stop,
            has_interactor_withheld,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_of_a_transcript_has_its_speaker() {
        let mut transcript = Transcript::default();
        for (side, text) in [
            (Side::Interactor, "3\n1 "),
            (Side::Interactor, "2\n"),
            (Side::Solution, "? 1"),
            (Side::Interactor, "no\n"),
        ] {
            transcript.add(side, text.as_bytes());
        }
        assert_eq!(Vec::from(transcript.text), b"< 3\n< 1 2\n> ? 1\n< no\n");
    }
}
