//! How far a slow reference gets, learned from the files that it could not answer in time.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use super::Evaluator;
use super::extent::Extent;
use super::sources::RoundFile;
use crate::referee::{Answer, RefereeError};

/// One file in so many is asked for even where short waits have been in vain.
const RETRY: u64 = 32;
/// Less time than this, beyond that of the quickest run, is noise.
pub const NOTABLE_TIME: Duration = Duration::from_millis(100);

/// How long a file's answer is worth waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    /// It is one of very many that are alike.
    Short,
    Usual,
    /// It is one of the largest.
    Long,
    /// Only such answers are missing for a proof.
    Last,
}

#[derive(Debug, Default)]
pub struct ReferenceSpeed {
    /// What the reference took on the first file.
    start_up: OnceLock<Duration>,
    timeouts: Mutex<Vec<(Extent, Patience)>>,
}

impl ReferenceSpeed {
    fn timeouts(&self) -> MutexGuard<'_, Vec<(Extent, Patience)>> {
        self.timeouts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The right answer if it is worth asking for, and how long that took.
    pub fn answer(
        &self,
        evaluator: &Evaluator<'_>,
        round: u64,
        RoundFile { input, patience, .. }: &RoundFile,
        extent: Extent,
        is_over: &dyn Fn() -> bool,
    ) -> Result<(Option<Answer>, Duration), RefereeError> {
        let is_unwanted = || is_over() || !self.includes(extent, *patience, round);
        if evaluator.referee.oracle.is_none() || is_unwanted() {
            return Ok((None, Duration::ZERO));
        }
        let time = self.time(*patience, evaluator.referee.time_limit);
        let answer = evaluator.answer(input, time, &is_unwanted)?;
        if answer.is_some() || !is_unwanted() {
            self.record(extent, *patience, answer.as_ref());
        }
        let taken = answer.as_ref().map_or(time, |it| it.time);
        Ok((answer, taken))
    }

    /// Most references that need long for a small file would need for ever.
    fn time(&self, patience: Patience, time_limit: Duration) -> Duration {
        let Some(&start_up) = self.start_up.get() else { return time_limit.saturating_mul(5) };
        let is_brute_force = || self.timeouts().iter().any(|it| it.1 != Patience::Short);
        let long = time_limit.saturating_mul(2).saturating_add(start_up);
        match patience {
            Patience::Short => Duration::from_millis(100) + 3 * start_up,
            Patience::Last => long,
            Patience::Long if !is_brute_force() => long,
            _ => (time_limit / 4).max(3 * start_up),
        }
    }

    /// Whether a round's file is worth asking for.
    fn includes(&self, extent: Extent, patience: Patience, round: u64) -> bool {
        let heeds_short = patience == Patience::Short && !round.is_multiple_of(RETRY);
        let rules_out = |&(slow, waited): &(Extent, Patience)| {
            extent.covers(slow) && (waited != Patience::Short || heeds_short)
        };
        patience == Patience::Last || !self.timeouts().iter().any(rules_out)
    }

    fn record(&self, extent: Extent, patience: Patience, answer: Option<&Answer>) {
        let (mut timeouts, timeout) = (self.timeouts(), (extent, patience));
        match answer {
            None if timeouts.contains(&timeout) => {}
            None => timeouts.push(timeout),
            // Then it was not the size that made those files slow.
            Some(answer) if patience == Patience::Short => {
                timeouts.retain(|&(slow, waited)| waited != patience || !extent.covers(slow));
                self.start_up.get_or_init(|| answer.time);
            }
            Some(answer) => _ = self.start_up.get_or_init(|| answer.time),
        }
    }
}

/// The microseconds of the quickest round so far.
#[derive(Debug)]
pub struct Quickest(AtomicU64);

impl Default for Quickest {
    fn default() -> Self {
        Self(AtomicU64::new(u64::MAX))
    }
}

impl Quickest {
    /// Takes a round's time. Returns how many of the quickest that is, if it is notably long, or else 0.
    pub fn delay(&self, time: Duration) -> u64 {
        let micros = time.as_micros() as u64;
        let quickest = Duration::from_micros(self.0.fetch_min(micros, Relaxed).min(micros));
        let is_long = time > 3 * quickest + NOTABLE_TIME;
        if is_long {
            time.div_duration_f64(quickest.max(Duration::from_millis(1))) as u64
        } else {
            0
        }
    }
}
