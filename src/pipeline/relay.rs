//! Running totals that go from each job to the next, such as where its output starts.

use crossbeam_channel::{Receiver, Sender, unbounded};

use super::ordered::{Halt, in_order};

/// One job's link in those totals. Every job must pass the same totals in the same order.
pub struct Relay {
    /// The first job has none, and finds each total at 0.
    earlier: Option<Receiver<u64>>,
    later: Sender<u64>,
}

impl Relay {
    /// The links of a run's jobs, in order.
    pub fn all() -> impl Iterator<Item = Self> + Send {
        let mut latest = None;
        std::iter::repeat_with(move || {
            let (later, next) = unbounded();
            Self { earlier: latest.replace(next), later }
        })
    }

    /// Waits for the next total, and passes on what `step` makes of it. Returns both.
    ///
    /// Gives `None` if an earlier job has ended without passing it.
    pub fn pass(&self, step: impl FnOnce(u64) -> u64) -> Option<[u64; 2]> {
        let before = self.earlier.as_ref().map_or(Some(0), |it| Halt::never().receive_soon(it))?;
        let after = in_order(|| step(before));
        // Sending fails only if there is no next job.
        let _ = self.later.send(after);
        Some([before, after])
    }
}
