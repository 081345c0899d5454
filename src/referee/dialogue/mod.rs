//! Joins a solution to an interactor, and follows both to their ends.
//!
//! All bytes go by way of us. So neither side meets a broken pipe, and we know which gave up first.

mod relay;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, unbounded};

use crate::program::{Executor, Joined, Limits, Outcome, ProgramError, Streams};
use relay::{Relay, Side};

const TICK: Duration = Duration::from_millis(10);
/// How long the interactor has to refuse what a failed solution said last, before its input ends.
const GRACE: Duration = Duration::from_millis(200);
/// How much longer than the time limit both may wait.
const SLACK: Duration = Duration::from_secs(1);
/// Programs that use under one part in so many of a core are waiting.
const IDLE_SHARE: u32 = 20;

/// One of the two programs.
pub struct Party<'a> {
    pub program: &'a dyn Executor,
    pub arguments: &'a [PathBuf],
    pub limits: Limits,
}

pub struct Dialogue {
    pub solution: Outcome,
    pub interactor: Outcome,
    pub text: Vec<u8>,
    /// Whether the interactor's input ended while it still ran.
    pub has_cut_input: bool,
    pub stall: Option<Stall>,
    /// Whether the interactor had to be stopped, long after the solution had ended.
    pub has_interactor_lingered: bool,
}

/// Each side waited for the other, so both inputs were ended.
#[derive(Clone, Copy, Debug)]
pub struct Stall {
    pub after: Duration,
    /// Whether each then wrote, as one does that has not flushed.
    pub has_solution_written: bool,
    pub has_interactor_written: bool,
}

enum Event {
    Ended(Side, Box<Result<Outcome, ProgramError>>),
    /// Its output has ended.
    Closed(Side),
}

/// What the thread that runs one side shares with the one that watches.
#[derive(Default)]
struct Control {
    cpu_micros: AtomicU64,
    must_stop: AtomicBool,
}

/// Runs the solution and the interactor. The first is stopped once the second has ended in a way that `is_final`.
pub fn hold(
    parties: [Party<'_>; 2],
    is_final: impl Fn(&Outcome) -> bool,
    is_unwanted: &dyn Fn() -> bool,
) -> Result<Dialogue, ProgramError> {
    let (relay, controls, (sender, events)) =
        (Arc::default(), <[Control; 2]>::default(), unbounded());
    let patience = parties[0].limits.cpu.unwrap_or_default().saturating_add(SLACK);
    let [first, second] = Side::BOTH.map(|it| join(it, &relay, &controls[it as usize], &sender));
    let ends = [first.map_err(ProgramError::Join)?, second.map_err(ProgramError::Join)?];
    thread::scope(|scope| {
        let watch = Watch::new(&relay, &controls, patience);
        for ((Party { program, arguments, limits }, joined), side) in
            parties.into_iter().zip(ends).zip(Side::BOTH)
        {
            let (must_stop, sender) = (&controls[side as usize].must_stop, sender.clone());
            let run = move || {
                let streams = Streams { joined: Some(joined), arguments, ..Streams::default() };
                let outcome = program.run(streams, limits, &|| must_stop.load(Relaxed));
                let _ = sender.send(Event::Ended(side, Box::new(outcome)));
            };
            thread::Builder::new().spawn_scoped(scope, run).map_err(ProgramError::Join)?;
        }
        watch.follow(&events, is_final, is_unwanted)
    })
}

/// The thread that carries its output is detached, since a process that got away from us could keep it reading.
fn join<'a>(
    side: Side,
    relay: &Arc<Relay>,
    control: &'a Control,
    sender: &Sender<Event>,
) -> io::Result<Joined<'a>> {
    let (input, (carried, output)) = (relay.open_input(side)?, io::pipe()?);
    let (relay, sender) = (Arc::clone(relay), sender.clone());
    thread::Builder::new().name("relay".into()).spawn(move || {
        relay.carry(side, carried);
        let _ = sender.send(Event::Closed(side));
    })?;
    Ok(Joined { input, output, cpu_micros: &control.cpu_micros })
}

/// Dropping it stops both, so that no error leaves one waiting for the other.
struct Watch<'a> {
    relay: &'a Relay,
    controls: &'a [Control; 2],
    patience: Duration,
    outcomes: [Option<Outcome>; 2],
    open_outputs: usize,
    /// When the solution's output ended, for as long as the interactor has not been told.
    closed_at: Option<Instant>,
    has_cut_input: bool,
    has_interactor_lingered: bool,
    /// The latest sign of life: when, and the bytes and CPU time by then.
    active: (Instant, u64, Duration),
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        Side::BOTH.into_iter().for_each(|it| self.stop(it));
    }
}

impl<'a> Watch<'a> {
    fn new(relay: &'a Relay, controls: &'a [Control; 2], patience: Duration) -> Self {
        let (outcomes, closed_at, has_cut_input, has_interactor_lingered) = Default::default();
        let (active, open_outputs) = ((Instant::now(), 0, Duration::ZERO), 2);
        Self {
            relay,
            controls,
            patience,
            outcomes,
            open_outputs,
            closed_at,
            has_cut_input,
            has_interactor_lingered,
            active,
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
                    let outcome = self.outcomes[side as usize].insert((*outcome)?);
                    // A solution that has closed its output may yet crash or run out of time.
                    if side == Side::Interactor && !self.has_cut_input && is_final(outcome) {
                        self.stop(Side::Solution);
                    }
                }
                Ok(Event::Closed(side)) => {
                    self.open_outputs -= 1;
                    match side {
                        Side::Solution => self.closed_at = Some(Instant::now()),
                        Side::Interactor => self.relay.end_input(Side::Solution),
                    }
                }
                Err(_) => {}
            }
            let is_idle = self.is_idle();
            if (self.open_outputs == 0 || is_idle)
                && let Some(dialogue) = self.finish()
            {
                return Ok(dialogue);
            } else if is_idle {
                self.end_idleness();
            }
            self.pass_on_end();
            let late = self.relay.transcript().late.clone().unwrap_or_default();
            for side in
                Side::BOTH.into_iter().filter(|&it| is_unwanted() || late[it as usize].len() > 3)
            {
                self.stop(side);
            }
        }
    }

    fn stop(&self, side: Side) {
        self.controls[side as usize].must_stop.store(true, Relaxed);
    }

    fn pass_on_end(&mut self) {
        let [solution, interactor] = &self.outcomes;
        let has_ended_well = solution.as_ref().is_some_and(|it| it.failure.is_none());
        // Unless the interactor has heard something or is ending already, it has nothing to say first.
        let needs_grace = !has_ended_well
            && (self.open_outputs == 0 || self.relay.transcript().has_solution_spoken);
        if self.closed_at.take_if(|it| !needs_grace || it.elapsed() > GRACE).is_some() {
            self.has_cut_input |= interactor.is_none();
            self.relay.end_input(Side::Interactor);
        }
    }

    /// Work is no sign of life once the dialogue is broken off, or in an interactor that writes to nobody.
    fn is_idle(&mut self) -> bool {
        let cpu =
            Duration::from_micros(self.controls.iter().map(|it| it.cpu_micros.load(Relaxed)).sum());
        let transcript = self.relay.transcript();
        let is_flood = self.outcomes[0].is_some() && self.relay.is_unheard(Side::Interactor);
        let has_worked = cpu > self.active.2 + self.patience / IDLE_SHARE;
        if transcript.bytes > self.active.1
            || (has_worked && !is_flood && transcript.late.is_none())
        {
            self.active = (Instant::now(), transcript.bytes, cpu);
        }
        self.active.0.elapsed() > self.patience
    }

    fn end_idleness(&mut self) {
        self.active.0 = Instant::now();
        let is_broken_off = self.relay.transcript().late.is_some();
        if self.outcomes[0].is_none() && !is_broken_off {
            self.has_cut_input |= self.outcomes[1].is_none();
            return self.relay.break_off();
        }
        self.has_interactor_lingered = self.outcomes[1].is_none();
        Side::BOTH.into_iter().for_each(|it| self.stop(it));
    }

    /// Gives nothing until both have ended.
    fn finish(&mut self) -> Option<Dialogue> {
        let [solution @ Some(_), interactor @ Some(_)] = &mut self.outcomes else { return None };
        let transcript = self.relay.transcript();
        let stall = transcript.late.as_ref().map(|[solution, interactor]| Stall {
            after: self.patience,
            has_solution_written: !solution.is_empty(),
            // Interactors say -1 to a solution that has broken off.
            has_interactor_written: !matches!(interactor.trim_ascii(), b"" | b"-1"),
        });
        Some(Dialogue {
            solution: solution.take()?,
            interactor: interactor.take()?,
            text: transcript.text(),
            has_cut_input: self.has_cut_input,
            stall,
            has_interactor_lingered: self.has_interactor_lingered,
        })
    }
}
