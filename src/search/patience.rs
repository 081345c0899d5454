//! How far a slow reference gets, learned from the files that it could not answer in time.

use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use super::sources::Extent;
use crate::referee::Answer;

/// An answer that takes this much longer than the first is not asked for again at that size.
const SLOW: Duration = Duration::from_millis(100);

#[derive(Debug, Default)]
pub struct ReferenceSpeed {
    /// What the reference took on the smallest file.
    start_up: OnceLock<Duration>,
    /// Where it was slow, and whether it answered at all.
    slow: Mutex<Vec<(Extent, bool)>>,
}

impl ReferenceSpeed {
    /// How long to wait. Most references that need long for a small file would need for ever.
    pub fn patience(&self, extent: Extent, time_limit: Duration) -> Duration {
        match self.start_up.get() {
            None => time_limit.saturating_mul(5),
            Some(&start_up) if extent == Extent::FULL => {
                time_limit.saturating_mul(2).saturating_add(start_up)
            }
            Some(&start_up) => (time_limit / 4).max(3 * start_up),
        }
    }

    /// Whether such a file is worth asking for. The first sweep asks for slow answers too.
    pub fn includes(&self, extent: Extent, is_first_sweep: bool) -> bool {
        let slow = self.slow.lock().unwrap_or_else(PoisonError::into_inner);
        slow.iter()
            .all(|&(slow, has_answered)| !extent.covers(slow) || (has_answered && is_first_sweep))
    }

    pub fn record(&self, extent: Extent, answer: Option<&Answer>) {
        let is_quick = |time: Duration| time < 2 * *self.start_up.get_or_init(|| time) + SLOW;
        if !answer.is_some_and(|answer| is_quick(answer.time)) {
            self.slow
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push((extent, answer.is_some()));
        }
    }
}
